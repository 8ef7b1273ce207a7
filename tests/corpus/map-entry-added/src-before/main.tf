variable "queues" {
  type = map(object({ retries = number }))
}

resource "terraform_data" "queue" {
  for_each = var.queues
  input    = { name = each.key, retries = each.value.retries }
}

resource "terraform_data" "alarm" {
  for_each = var.queues
  input    = "${each.key} has failed ${each.value.retries + 1} times"
}

resource "terraform_data" "dashboard" {
  input = join(", ", keys(var.queues))
}
