queues = {
  emails   = { retries = 3 }
  orders   = { retries = 8 }
}
