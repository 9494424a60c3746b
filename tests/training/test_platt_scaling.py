from types import SimpleNamespace

import numpy as np
import torch
from torch import nn

from standwatch.training.clip_metrics import calibration_error
from standwatch.training.networks.network import Network
from standwatch.training.platt_scaling import calibrate
from standwatch.training.samples import UNKNOWN


def test_scores_inflated_by_oversampling_come_back_and_a_rare_class_is_left_alone():
    rng = np.random.default_rng(0)
    evidence = rng.normal(-2, 2, (8000, 1)).astype(np.float32)
    targets = np.zeros((len(evidence), 2), np.int8)
    targets[:, 0] = rng.random(len(evidence)) < 1 / (1 + np.exp(-evidence[:, 0]))
    targets[:500, 0], targets[:3, 1] = UNKNOWN, 1
    backbone = nn.Identity()
    backbone.width = 1
    network = Network(backbone, 0, 2)
    nn.init.constant_(network.classifier.weight, 2)
    nn.init.constant_(network.classifier.bias, 3)

    def scores():
        return network(torch.from_numpy(evidence[4000:])).sigmoid().detach().numpy()

    validation = SimpleNamespace(
        targets=targets,
        scored=np.arange(4000),
        scored_batches=lambda size: [(evidence[:4000], targets[:4000])],
    )
    before = scores()
    calibrate(network, validation, 64)
    assert calibration_error(before[:, 0], targets[4000:, 0]) > 0.2
    assert calibration_error(scores()[:, 0], targets[4000:, 0]) < 0.04
    assert np.array_equal(scores()[:, 1], before[:, 1])
