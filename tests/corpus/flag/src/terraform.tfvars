enable_cache = true
enable_audit = true
