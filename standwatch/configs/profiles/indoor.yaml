# Rooms, corridors and workshops: falls, fights, signs of illness, and people left on the floor.
rules:
  fall:
    enabled: true
  fight:
    enabled: true
  person_down:
    enabled: true
  danger_sign:
    enabled: true
