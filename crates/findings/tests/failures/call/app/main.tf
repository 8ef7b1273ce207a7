variable "zones" {}

module "zone" {
  source   = "./zone"
  for_each = toset(split(",", var.zones))
  name     = each.key
}
