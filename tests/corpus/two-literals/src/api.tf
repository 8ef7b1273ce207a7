resource "null_resource" "api" {
  triggers = {
    image = "runtime:1.5"
  }
}

resource "terraform_data" "route" {
  input = null_resource.api.id
}
