variable "name" {
  type = string
}

resource "terraform_data" "server" {
  input = var.name
}

resource "terraform_data" "backup" {
  input = "${var.name}-nightly"
}
