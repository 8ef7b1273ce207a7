resource "null_resource" "api" {
  triggers = {
    image = "runtime:1.4"
  }
}

resource "terraform_data" "route" {
  input = null_resource.api.id
}
