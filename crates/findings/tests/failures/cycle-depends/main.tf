resource "terraform_data" "key" {
  input = "rsa"
}

resource "terraform_data" "alarm" {
  input = module.app.queue_id
}

module "app" {
  source     = "./app"
  key_id     = terraform_data.key.id
  depends_on = [terraform_data.alarm]
}
