network_range = "10.60.0.0/16"
cost_centre   = "4250"
log_days      = 30
