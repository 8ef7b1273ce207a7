variable "key_id" {}

module "queue" {
  source = "./queue"
  key_id = var.key_id
}

output "queue_id" {
  value = module.queue.id
}
