resource "terraform_data" "zones" {
  input = "a,b"
}

module "app" {
  source = "./app"
  zones  = terraform_data.zones.output
}
