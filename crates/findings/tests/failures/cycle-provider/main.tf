provider "tls" {
  proxy {
    url = "http://127.0.0.1:9/${terraform_data.proxy.id}"
  }
}

resource "tls_private_key" "proxy" {
  algorithm = "ED25519"
}

resource "terraform_data" "proxy" {
  input = tls_private_key.proxy.id
}
