# A ship's bridge: an officer who is drowsy, asleep, distracted or away, as well as falls and fights.
rules:
  fall:
    enabled: true
  person_down:
    enabled: true
  fight:
    enabled: true
  fatigue:
    enabled: true
  distraction:
    enabled: true
  unattended:
    enabled: true
