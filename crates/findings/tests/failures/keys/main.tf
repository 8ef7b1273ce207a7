resource "terraform_data" "subnet_a" {
  input = "10.0.1.0/24"
}

resource "terraform_data" "subnet_b" {
  input = "10.0.2.0/24"
}

locals {
  subnet_ids = [terraform_data.subnet_a.id, terraform_data.subnet_b.id]
}

module "app" {
  source     = "./app"
  subnet_ids = local.subnet_ids
}
