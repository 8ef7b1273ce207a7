variable "subnet_ids" {
  type = list(string)
}

module "storage" {
  source  = "./storage"
  subnets = var.subnet_ids
}
