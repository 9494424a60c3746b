"""Layers that the networks share. Features are (batch, channels, frames, joints).

In memory the channels come last, which makes training on a CPU about twice as fast. The
permutations here cost nothing in that order, and keep it.
"""

from typing import Literal

import torch
from torch import Tensor, nn

from standwatch.risk.layouts import Layout
from standwatch.training.networks.graphs import parents

Pooling = Literal["mean", "timed", "dense"]
_DENSE_FRAME, _DENSE_WIDTH = 128, 256


def difference(values: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
    """The change since the previous frame, and where it is known: seen in both frames."""
    known = seen[:, :, 1:] * seen[:, :, :-1]
    change = (values[:, :, 1:] - values[:, :, :-1]) * known
    return nn.functional.pad(change, (0, 0, 1, 0)), nn.functional.pad(known, (0, 0, 1, 0))


def length(vectors: Tensor) -> Tensor:
    """Along the channels, which it keeps."""
    return vectors.square().sum(dim=1, keepdim=True).sqrt()


def mean_over_time(values: Tensor, known: Tensor) -> Tensor:
    """Of the frames where they are known, or 0 if there is none."""
    return (values * known).sum(dim=2, keepdim=True) / known.sum(dim=2, keepdim=True).clamp(min=1)


def shortened(frames: int, stride: int) -> int:
    return -(-frames // stride)


def temporal_conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, (kernel, 1), (stride, 1), (kernel // 2, 0), bias=False)


def pointwise(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))


class Standardise(nn.Module):
    """ST-GCN's input normalisation: a mean and a spread for each channel of each joint."""

    def __init__(self, channels: int, joints: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(channels * joints)

    def forward(self, values: Tensor, seen: Tensor) -> Tensor:
        _, channels, frames, joints = values.shape
        rows = self.norm(values.permute(0, 2, 3, 1).reshape(-1, joints * channels))
        values = rows.reshape(-1, frames, joints, channels).permute(0, 3, 1, 2)
        # `seen` stays as it is: where training never hid a joint, its spread would be nil.
        return torch.cat([values * seen, seen], dim=1)


class Centring(nn.Module):
    """Positions from the shoulders, or from whatever is seen in a frame that has none."""

    weights: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        weights = [1.0 if name.endswith("shoulder") else 1e-3 for name in layout.joints]
        self.register_buffer("weights", torch.tensor(weights), persistent=False)

    def forward(self, positions: Tensor, seen: Tensor) -> Tensor:
        weights = seen * self.weights
        total = weights.sum(dim=3, keepdim=True).clamp(min=1e-3)
        return (positions - (positions * weights).sum(dim=3, keepdim=True) / total) * seen


class Inputs(nn.Module):
    """Standardised positions, perhaps bones and velocities, and `seen` as the last channel.

    If `centred`, positions are from each frame's shoulders, and only velocities show travel.
    """

    parents: Tensor

    def __init__(
        self, layout: Layout, coordinates: int, bones: bool, velocities: bool, centred: bool = False
    ) -> None:
        super().__init__()
        self.bones, self.velocities = bones, velocities
        self.centring = Centring(layout) if centred else None
        self.channels = coordinates * (1 + bones + velocities) + 1
        self.standardise = Standardise(self.channels - 1, len(layout.joints))
        self.register_buffer("parents", torch.tensor(parents(layout)), persistent=False)

    def forward(self, skeletons: Tensor) -> Tensor:
        positions, seen = skeletons[:, :-1], skeletons[:, -1:]
        values = [self.centring(positions, seen) if self.centring else positions]
        if self.bones:
            parent = skeletons.index_select(3, self.parents)
            values.append((positions - parent[:, :-1]) * seen * parent[:, -1:])
        if self.velocities:
            values.append(difference(positions, seen)[0])
        return self.standardise(torch.cat(values, dim=1), seen)


class Stem(nn.Module):
    """What makes a compact network cheap: it shortens time before the first graph convolution.

    It also tells each joint which one it is, which a deep network works out from the graph.
    """

    def __init__(self, inputs: int, outputs: int, joints: int, stride: int) -> None:
        super().__init__()
        self.conv = temporal_conv(inputs, outputs, 2 * stride + 1, stride)
        self.norm = nn.BatchNorm2d(outputs)
        self.identity = nn.Parameter(0.5 * torch.randn(1, outputs, 1, joints))

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(self.conv(x))
        return torch.relu(x + self.identity.to(x.dtype))


class GraphConv(nn.Module):
    """The sum over subsets k of A_k X W_k, for a graph of ([batch,] subsets, joints, joints)."""

    def __init__(self, inputs: int, outputs: int, subsets: int, bias: bool = False) -> None:
        super().__init__()
        self.weights = nn.Conv2d(subsets * inputs, outputs, 1, bias=bias)

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        _, channels, frames, joints = x.shape
        subsets = graph.shape[-3]
        rows = graph.transpose(-3, -2).reshape(-1, 1, joints * subsets, joints).to(x.dtype)
        heard = rows @ x.permute(0, 2, 3, 1)
        heard = heard.reshape(-1, frames, joints, subsets * channels)
        return self.weights(heard.permute(0, 3, 1, 2))


class Stride(nn.Module):
    """Keeps every nth frame, counting back from the newest."""

    def __init__(self, stride: int) -> None:
        super().__init__()
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        if self.stride == 1:
            return x
        first = (x.shape[2] - 1) % self.stride
        return x.permute(0, 2, 3, 1)[:, first :: self.stride].permute(0, 3, 1, 2)


class Block(nn.Module):
    """An ST-GCN unit: graph convolution, a module over time, and a residual."""

    def __init__(
        self, inputs: int, outputs: int, stride: int, subsets: int, temporal: nn.Module
    ) -> None:
        super().__init__()
        self.spatial = GraphConv(inputs, outputs, subsets)
        self.norm = nn.BatchNorm2d(outputs)
        self.temporal = temporal
        self.residual = nn.Sequential(Stride(stride))
        if inputs != outputs:
            self.residual.append(pointwise(inputs, outputs))

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        heard = torch.relu(self.norm(self.spatial(x, graph)))
        return torch.relu(self.temporal(heard) + self.residual(x))


class Pool(nn.Module):
    """Averages the joints. `mean` averages time too; `timed` keeps it, to tell now from before.

    `dense` learns its own mix of the joints and then of the frames. Where a hand is beside the
    head takes several graph layers to work out, and an average blurs it again.
    """

    def __init__(self, pooling: Pooling, channels: int, frames: int, joints: int) -> None:
        super().__init__()
        self.pooling = pooling
        self.width = {"mean": channels, "timed": channels * frames, "dense": _DENSE_WIDTH}[pooling]
        if pooling == "dense":
            self.of_joints = _dense(joints * channels, _DENSE_FRAME)
            self.of_frames = _dense(frames * _DENSE_FRAME, _DENSE_WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        _, channels, frames, joints = x.shape
        x = x.permute(0, 2, 3, 1)
        if self.pooling == "dense":
            by_frame = self.of_joints(x.reshape(-1, joints * channels))
            return self.of_frames(by_frame.reshape(-1, frames * _DENSE_FRAME))
        by_frame = x.mean(dim=2)
        return by_frame.flatten(1) if self.pooling == "timed" else by_frame.mean(dim=1)


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU())
