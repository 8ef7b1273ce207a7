product     = "shop"
environment = "staging"
