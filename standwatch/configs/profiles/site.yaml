# A building site: unsafe actions near a marked edge, and falls on the floor or over the edge.
rules:
  fall:
    enabled: true
  fight:
    enabled: true
  person_down:
    enabled: true
  edge:
    enabled: true
