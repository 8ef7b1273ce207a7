variable "subnets" {
  type = list(string)
}

resource "terraform_data" "mount" {
  for_each = toset(var.subnets)
  input    = each.value
}
