data "null_data_source" "account" {
  inputs = { region = "north" }
}

resource "terraform_data" "role" {
  triggers_replace = data.null_data_source.account.outputs["region"]
}
