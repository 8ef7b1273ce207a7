variable "key_id" {}

resource "terraform_data" "queue" {
  input = var.key_id
}

output "id" {
  value = terraform_data.queue.id
}
