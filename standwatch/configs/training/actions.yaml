# The shipped action recogniser. `scripts/rebuild-model actions` makes its data and trains it.
network:
  name: st-gcn
  size: compact
  centred: true
  stem: 3
  widths: [32, 32]
  strides: [2, 1]
  kernel: 3
  pooling: dense
  dropout: 0.1

classes: [stand, walk, sit, lie, sit_down, stand_up, fall, run, jump, squat, quick_squat,
          quick_rise, stagger, phone_ear, phone_hand, smoking, controls, slumped, punch, kick,
          push, vomit, clutch_head, clutch_chest, clutch_neck, clutch_back, limp, throw, point,
          touch_pocket, wave, clap, drop, bend, kneel, reach_up]
multi_label: true
calibrate: true

sampling:
  kind: windows
  seconds: 3
  frames: 36
  per_track: 18
  oversample: {fall: 0.02, punch: 0.02, push: 0.02, kick: 0.015, smoking: 0.02, phone_ear: 0.015,
               stagger: 0.015, vomit: 0.015, clutch_head: 0.01, clutch_chest: 0.015, run: 0.01,
               jump: 0.01, quick_squat: 0.015, quick_rise: 0.015, sit_down: 0.015,
               stand_up: 0.015, squat: 0.01, phone_hand: 0.01, controls: 0.01, slumped: 0.01,
               clutch_neck: 0.005, clutch_back: 0.005, limp: 0.005, throw: 0.008, point: 0.005,
               touch_pocket: 0.005, wave: 0.005, clap: 0.005, drop: 0.005}
  scored_every: 1

augment:
  mirror: 0.5
  rotate: 6
  scale: 0.12
  stretch: 0.1
  speed: 0.1
  noise: 0.004
  hide_joints: 0.01

split:
  validation: {part: [validation]}
  test: {part: [test]}

schedule:
  epochs: 4
  batch_size: 128
  learning_rate: 0.005
  weight_decay: 0.1
  average: 0.1
  keep: last

seed: 0
