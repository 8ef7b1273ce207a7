locals {
  tiers = { blog = "basic", shop = "premium", wiki = "premium" }

  engines = {
    basic   = "15.7"
    premium = "17.2"
  }

  database_ids = { for name, database in terraform_data.database : name => database.id }
}

resource "terraform_data" "database" {
  for_each         = local.tiers
  triggers_replace = local.engines[each.value]
}

resource "terraform_data" "site" {
  for_each = local.tiers
  input    = local.database_ids[each.key]
}
