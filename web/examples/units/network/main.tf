variable "database_zone" {
  default = "eu-west-1b"
}

resource "terraform_data" "network" {
  input = "10.20.0.0/16"
}

resource "terraform_data" "database_subnet" {
  input            = { network = terraform_data.network.id, range = "10.20.8.0/24" }
  triggers_replace = var.database_zone
}

output "database_subnet" {
  value = { id = terraform_data.database_subnet.id, zone = var.database_zone }
}
