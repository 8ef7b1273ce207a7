enable_cache = true
enable_audit = false
