data "terraform_remote_state" "database" {
  backend = "local"
  config  = { path = "../database/terraform.tfstate" }
}

resource "terraform_data" "service" {
  input = { replicas = 3, database_host = data.terraform_remote_state.database.outputs.host }
}
