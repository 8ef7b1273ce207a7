module "cache" {
  source = "./store"
  name   = "sessions"
}

module "database" {
  source = "./store"
  name   = "orders"
}
