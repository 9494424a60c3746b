# The shipped body recogniser. `scripts/rebuild-model body` makes its data and exports it.
network:
  name: body-st-gcn
  size: compact

classes: [fall, lying, on_floor, upright]
multi_label: true

sampling:
  kind: windows
  seconds: 4
  frames: 28
  per_track: 3
  oversample: {fall: 0.2, going_down: 0.25}
  scored_every: 1

augment:
  mirror: 0.5
  rotate: 6
  scale: 0.15
  stretch: 0.12
  speed: 0.08
  hide_joints: 0.02

split:
  validation: 0.04
  test: 0.06

schedule:
  epochs: 14
  batch_size: 128
  learning_rate: 0.005
  weight_decay: 0.05
  average: 0.15
  keep: last

seed: 0
