resource "terraform_data" "key" {
  input = "Signs cookies"
}
