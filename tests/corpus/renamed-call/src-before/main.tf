module "cache" {
  source = "./store"
  name   = "sessions"
}

module "db" {
  source = "./store"
  name   = "orders"
}
