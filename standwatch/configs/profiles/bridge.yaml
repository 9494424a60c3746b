# A ship's bridge: an officer who is drowsy or asleep, as well as falls.
rules:
  fall:
    enabled: true
  person_down:
    enabled: true
