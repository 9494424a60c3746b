# Teaches a recogniser the alerts that were marked true or false, from `events --dataset`:
# train feedback --from body, or --from actions. windows.yaml explains the keys.
rehearse: 200
sampling: {kind: windows, per_track: 8, oversample: {judged: 0.2}}
augment: {mirror: 0.5, rotate: 6, scale: 0.15, speed: 0.08}
split: {validation: 0, test: 0}  # verdicts are too few to spare; test: 0.2 holds out whole days
schedule: {epochs: 4, batch_size: 32, learning_rate: 0.0003, weight_decay: 0, mixed_precision: false}
