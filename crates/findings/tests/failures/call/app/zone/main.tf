variable "name" {}

resource "terraform_data" "host" {
  input = var.name
}
