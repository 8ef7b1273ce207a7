variable "enable_cache" {
  type = bool
}

variable "enable_audit" {
  type = bool
}

resource "terraform_data" "cache" {
  count = var.enable_cache ? 1 : 0
  input = "cache"
}

resource "terraform_data" "audit_log" {
  count = var.enable_audit ? 1 : 0
  input = "audit"
}

resource "terraform_data" "server" {
  input = {
    cache     = var.enable_cache
    log_level = var.enable_audit ? "debug" : "warn"
  }
}
