zones = [
  "north",
  "east",
  "south",
]
