resource "local_file" "build" {
  filename = "out.txt"
  content = "new"
}
resource "terraform_data" "upload" {
  input = filemd5("out.txt")
  depends_on = [local_file.build]
}
