"""Makes a multi-label network's scores mean what they say, whatever was oversampled."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from standwatch.training.fitting import logits_of
from standwatch.training.networks.network import Network
from standwatch.training.samples import UNKNOWN, Samples

_FEWEST_SAMPLES = 10


@torch.no_grad()
def calibrate(network: Network, validation: Samples, batch_size: int) -> None:
    """Platt's scaling for each class, folded into the classifier so that it costs nothing."""
    logits = logits_of(network, validation.scored_batches(batch_size)).numpy()
    for row, targets in enumerate(validation.targets[validation.scored].T):
        known = targets != UNKNOWN
        if np.bincount(targets[known], minlength=2).min() < _FEWEST_SAMPLES:
            continue
        fit = LogisticRegression().fit(logits[known, row, None], targets[known])
        slope, shift = float(fit.coef_[0, 0]), float(fit.intercept_[0])
        network.classifier.weight[row] *= slope
        network.classifier.bias[row] = slope * network.classifier.bias[row] + shift
