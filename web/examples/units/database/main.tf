data "terraform_remote_state" "network" {
  backend = "local"
  config  = { path = "../network/terraform.tfstate" }
}

locals {
  subnet = data.terraform_remote_state.network.outputs.database_subnet
}

resource "terraform_data" "disk" {
  input            = { size_gb = 500 }
  triggers_replace = local.subnet.zone
}

resource "terraform_data" "server" {
  input            = { disk = terraform_data.disk.id }
  triggers_replace = local.subnet.id
}

output "host" {
  value = "${terraform_data.server.id}.internal"
}
