variable "prefix" {
  type = string
}

module "database" {
  source = "./database"
  name   = "${var.prefix}-db"
}

resource "terraform_data" "dashboard" {
  input = "Health of ${var.prefix}"
}

output "database_id" {
  value = module.database.id
}
