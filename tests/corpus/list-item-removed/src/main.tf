variable "zones" {
  type = list(string)
}

resource "terraform_data" "subnet" {
  count            = length(var.zones)
  triggers_replace = var.zones[count.index]
}

resource "terraform_data" "gateway" {
  input = terraform_data.subnet[0].id
}

resource "terraform_data" "monitor" {
  input = terraform_data.subnet[1].id
}
