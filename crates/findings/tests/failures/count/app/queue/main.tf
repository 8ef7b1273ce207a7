variable "key_id" {
  type = string
}

locals {
  is_encrypted = var.key_id != ""
}

resource "terraform_data" "grant" {
  count = local.is_encrypted ? 1 : 0
  input = var.key_id
}
