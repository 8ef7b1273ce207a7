variable "name" {
  type = string
}

resource "terraform_data" "server" {
  triggers_replace = var.name
}

resource "terraform_data" "user" {
  triggers_replace = terraform_data.server.id
}

output "id" {
  value = terraform_data.server.id
}
