variable "product" {
  type = string
}

variable "environment" {
  type = string
}

module "app" {
  source = "./app"
  prefix = "${var.product}-${var.environment}"
}

resource "terraform_data" "billing" {
  input = var.product
}

resource "terraform_data" "backup" {
  input = module.app.database_id
}
