resource "null_resource" "worker" {
  triggers = {
    image = "runtime:1.5"
  }
}

resource "terraform_data" "schedule" {
  input = null_resource.worker.id
}
