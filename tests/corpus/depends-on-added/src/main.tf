module "worker" {
  source = "./worker"

  depends_on = [terraform_data.key]
}
