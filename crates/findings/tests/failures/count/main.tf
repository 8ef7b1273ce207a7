module "keys" {
  source = "./keys"
}

module "app" {
  source = "./app"
  key_id = module.keys.id
}
