resource "terraform_data" "key" {
  input = "rsa"
}

output "id" {
  value = terraform_data.key.id
}
