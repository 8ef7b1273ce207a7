queues = {
  emails   = { retries = 3 }
  invoices = { retries = 5 }
  orders   = { retries = 8 }
}
