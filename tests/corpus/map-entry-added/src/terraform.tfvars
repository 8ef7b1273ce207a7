queues = {
  emails   = { retries = 3 }
  invoices = { retries = 5 }
  orders   = { retries = 8 }
  refunds  = { retries = 2 }
}
