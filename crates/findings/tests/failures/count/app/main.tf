variable "key_id" {
  type    = string
  default = ""
}

module "queue" {
  source = "./queue"
  key_id = var.key_id
}
