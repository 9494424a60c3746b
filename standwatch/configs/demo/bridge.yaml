site:
  cameras:
    bridge-phone:
      zones:
        helm: {kind: controls, points: [[0.3, 0.7], [0.7, 0.7], [0.7, 1], [0.3, 1]]}
