product     = "shop"
environment = "stg"
