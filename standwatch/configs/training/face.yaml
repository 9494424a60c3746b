# The shipped face recogniser. docs/cards/face.md says how its data is made.
network:
  name: face-st-gcn
  size: compact
  layout: face70

classes: [normal, eyes_shut, yawn, both]
multi_label: false

sampling:
  kind: windows
  seconds: 2
  frames: 10
  per_track: 10
  oversample: {eyes_shut: 0.1, yawn: 0.08, both: 0.08}
  scored_every: 0.2

augment:
  mirror: 0.5
  rotate: 2
  scale: 0.05
  stretch: 0.05
  speed: 0.1
  noise: 0.003
  late_start: 0.05

split:
  validation: 0.03
  test: {source: [held-out]}

schedule:
  epochs: 10
  batch_size: 64
  learning_rate: 0.005
  weight_decay: 0.05
  average: 0.15
  keep: last

seed: 0
