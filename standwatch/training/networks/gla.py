"""GLA, sections 2 and 3 of its paper: weighted joints, a GCN, a graph Bi-LSTM and attention."""

from dataclasses import replace
from typing import Any, ClassVar

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from standwatch.risk.layouts import BODY25, Layout
from standwatch.training.networks.blocks import (
    GraphConv,
    Inputs,
    Pool,
    Pooling,
    Stem,
    length,
    pointwise,
    shortened,
)
from standwatch.training.networks.graphs import partitions
from standwatch.training.networks.network import Backbone, Conversion, NetworkSettings

_CHEST = replace(BODY25, joints=("neck",))


class GlaSettings(NetworkSettings):
    COMPACT: ClassVar[dict[str, Any]] = {
        "widths": (32, 48),
        "hidden": 32,
        "layers": 1,
        "stem": 4,
        "bones": True,
        "velocities": True,
        "pooling": "timed",
        "dropout": 0.1,
    }

    name: str = "gla"
    joint_weights: bool = True
    widths: tuple[PositiveInt, ...] = Field((64, 128, 256), min_length=1)  # of the GCN's layers
    hidden: PositiveInt = 256
    layers: PositiveInt = 3  # table 1
    bidirectional: bool = True  # table 1
    attention: bool = True
    stem: PositiveInt | None = None
    bones: bool = False
    velocities: bool = False
    centred: bool = False
    pooling: Pooling = "mean"  # `timed` adds the newest frame's features to the pooled ones
    dropout: float = Field(default=0.5, ge=0, lt=1)

    def backbone(self, layout: Layout, coordinates: int, frames: int) -> Backbone:
        return Gla(self, layout, coordinates, frames)


class JointWeights(nn.Module):
    """Equation 6: a joint's distance from the chest, averaged over a frame and the next."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.chest = Conversion(layout, _CHEST)

    def forward(self, skeletons: Tensor) -> Tensor:
        chest = self.chest(skeletons)
        known = skeletons[:, -1:] * chest[:, -1:]
        far = length(skeletons[:, :-1] - chest[:, :-1]) * known
        total, count = (x + nn.functional.pad(x[:, :, 1:], (0, 0, 0, 1)) for x in (far, known))
        return total / count.clamp(min=1) * known


class GraphLstm(nn.Module):
    """Equations 7 to 11: an LSTM whose gates are graph convolutions."""

    def __init__(self, inputs: int, hidden: int, subsets: int, backward: bool) -> None:
        super().__init__()
        self.from_input = GraphConv(inputs, 4 * hidden, subsets, bias=True)
        self.from_state = GraphConv(hidden, 4 * hidden, subsets)
        self.order = -1 if backward else 1

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        states: list[Tensor] = []
        cell: Tensor | float = 0.0
        for gates in self.from_input(x, graph).split(1, dim=2)[:: self.order]:
            if states:
                gates = gates + self.from_state(states[-1], graph)
            forget, enter, output, candidate = gates.chunk(4, dim=1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
            states.append(output.sigmoid() * cell.tanh())
        return torch.cat(states[:: self.order], dim=2)


class LstmLayer(nn.Module):
    """Equations 12 to 14: a pass each way through time, and their weighted sum."""

    def __init__(self, inputs: int, hidden: int, subsets: int, bidirectional: bool) -> None:
        super().__init__()
        ways = (False, True) if bidirectional else (False,)
        self.passes = nn.ModuleList(GraphLstm(inputs, hidden, subsets, way) for way in ways)
        self.sum = pointwise(len(ways) * hidden, hidden)

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        return self.sum(torch.cat([each(x, graph) for each in self.passes], dim=1))


class Attention(nn.Module):
    """Equation 15 stresses joints without muting any, and equations 16 to 18 weigh the frames."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.joint_score = nn.Conv2d(channels, 1, 1)
        self.frame_score = nn.Linear(channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        stressed = x * self.joint_score(x).sigmoid() + x
        by_frame = stressed.mean(dim=3).transpose(1, 2)
        shares = torch.softmax(self.frame_score(by_frame).tanh(), dim=1)
        return (shares * by_frame).sum(dim=1)


class Gla(Backbone):
    skeleton: Tensor

    def __init__(
        self, settings: GlaSettings, layout: Layout, coordinates: int, frames: int
    ) -> None:
        super().__init__()
        self.register_buffer("skeleton", partitions(layout), persistent=False)  # equation 4
        subsets, hidden = len(self.skeleton), settings.hidden
        self.inputs = Inputs(
            layout, coordinates, settings.bones, settings.velocities, settings.centred
        )
        self.joint_weights = JointWeights(layout) if settings.joint_weights else None
        channels = self.inputs.channels + settings.joint_weights
        self.stem: nn.Module = nn.Identity()
        if settings.stem:
            self.stem = Stem(channels, settings.widths[0], len(layout.joints), settings.stem)
            channels = settings.widths[0]
        self.gcn, self.norms, self.lstm = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        for width in settings.widths:
            self.gcn.append(GraphConv(channels, width, subsets))  # equation 5
            self.norms.append(nn.BatchNorm2d(width))
            channels = width
        for _ in range(settings.layers):
            self.lstm.append(LstmLayer(channels, hidden, subsets, settings.bidirectional))
            channels = hidden
        self.attention = Attention(hidden) if settings.attention else None
        self.timed = settings.pooling == "timed"
        self.dense: Pool | None = None
        if settings.pooling == "dense":
            frames = shortened(frames, settings.stem or 1)
            self.dense = Pool("dense", hidden, frames, len(layout.joints))
        self.width = hidden * (1 + self.timed) + (self.dense.width if self.dense else 0)

    def forward(self, skeletons: Tensor) -> Tensor:
        x = self.inputs(skeletons)
        if self.joint_weights:
            x = torch.cat([x, self.joint_weights(skeletons)], dim=1)
        x = self.stem(x.contiguous(memory_format=torch.channels_last))
        for conv, norm in zip(self.gcn, self.norms, strict=True):
            x = torch.relu(norm(conv(x, self.skeleton)))
        for layer in self.lstm:
            x = layer(x, self.skeleton)
        pooled = self.attention(x) if self.attention else x.mean(dim=(2, 3))
        if self.dense:
            return torch.cat([pooled, self.dense(x)], dim=1)
        return torch.cat([pooled, x[:, :, -1].mean(dim=2)], dim=1) if self.timed else pooled
