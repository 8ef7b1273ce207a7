zones = [
  "north",
  "south",
]
