resource "terraform_data" "key" {
  input = { users = local.users }
}

locals {
  users = [module.app.queue_id]
}

module "app" {
  source = "./app"
  key_id = terraform_data.key.id
}
