"""STMF-Net, section 3 of its paper: four topologies and two derivatives, fused in two steps."""

from typing import Any, ClassVar, Literal

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor, nn

from standwatch.errors import UsageError
from standwatch.risk.layouts import FACE70, Layout
from standwatch.training.networks.blocks import (
    GraphConv,
    Pool,
    Pooling,
    Standardise,
    Stem,
    difference,
    pointwise,
    shortened,
    temporal_conv,
)
from standwatch.training.networks.graphs import symmetric
from standwatch.training.networks.network import Backbone, NetworkSettings

Topology = Literal["body", "part2", "part5", "joint"]
Motion = Literal["velocity", "acceleration"]

_ARM = ("shoulder", "elbow", "wrist", "hand", "tip", "thumb")
_LEG = ("hip", "knee", "ankle", "foot", "toe", "heel")
_KERNEL = 3


class StmfNetSettings(NetworkSettings):
    COMPACT: ClassVar[dict[str, Any]] = {
        "widths": (16, 32, 32),
        "stem": 2,
        "pooling": "timed",
        "dropout": 0.1,
    }

    name: str = "stmf-net"
    # Sections 4.2.1 to 4.2.3: any of the streams, alone or together.
    topologies: tuple[Topology, ...] = ("body", "part2", "part5", "joint")
    motions: tuple[Motion, ...] = ("velocity", "acceleration")
    fusion: Literal["two-step", "direct"] = "two-step"
    # Of each stream's blocks, B1 to B4. All but the first halve time.
    widths: tuple[PositiveInt, ...] = Field((32, 64, 128, 256), min_length=1)
    stem: PositiveInt | None = None
    pooling: Pooling = "mean"
    dropout: float = Field(default=0.5, ge=0, lt=1)

    @model_validator(mode="after")
    def _has_a_stream(self) -> "StmfNetSettings":
        if not self.topologies and not self.motions:
            raise ValueError("keep at least one of the topologies or motions")
        return self

    def backbone(self, layout: Layout, coordinates: int, frames: int) -> Backbone:
        return StmfNet(self, layout, coordinates, frames)


def topology(layout: Layout, kind: Topology) -> list[tuple[int, int]]:
    """Figure 4's edges: each joint is tied to its part's centre, and each centre to the root."""
    if layout is FACE70:
        raise UsageError("stmf-net needs a body's joints; for faces use face-st-gcn")
    if kind == "body":
        return list(layout.edges)
    index = {name: number for number, name in enumerate(layout.joints)}
    root = layout.centre
    lower = next(index[name] for name in ("pelvis", "spine", "left_hip") if name in index)

    def centre_of(joint: str) -> int:
        side, part = joint.split("_")[0], joint.split("_")[-1]
        if kind == "part2" and part in _LEG:
            return lower
        if kind == "part5" and part in _ARM + _LEG:
            return index[f"{side}_{'elbow' if part in _ARM else 'knee'}"]
        return root

    centres = [centre_of(joint) for joint in layout.joints]
    return [(joint, root if joint in centres else centre) for joint, centre in enumerate(centres)]


class StreamBlock(nn.Module):
    """Equation 2's graph convolution, if the stream has a graph, then equation 1's over time."""

    graph: Tensor | None

    def __init__(self, inputs: int, outputs: int, stride: int, graph: Tensor | None) -> None:
        super().__init__()
        self.register_buffer("graph", graph, persistent=False)
        if graph is not None:
            self.spatial = GraphConv(inputs, outputs, subsets=1)
            self.norm = nn.BatchNorm2d(outputs)
        tcn = temporal_conv(inputs if graph is None else outputs, outputs, _KERNEL, stride)
        self.temporal = nn.Sequential(tcn, nn.BatchNorm2d(outputs))
        self.link = temporal_conv(inputs, outputs, 1, stride)  # section 3.1's kernel of size 1

    def forward(self, x: Tensor) -> Tensor:
        heard = x if self.graph is None else torch.relu(self.norm(self.spatial(x, self.graph)))
        return torch.relu(self.temporal(heard) + self.link(x))


class Stream(nn.Module):
    def __init__(
        self, settings: StmfNetSettings, coordinates: int, joints: int, graph: Tensor | None
    ) -> None:
        super().__init__()
        self.standardise = Standardise(coordinates, joints)
        self.blocks = nn.Sequential()
        channels = coordinates + 1
        if settings.stem:
            self.blocks.append(Stem(channels, settings.widths[0], joints, settings.stem))
            channels = settings.widths[0]
        for number, width in enumerate(settings.widths):
            self.blocks.append(StreamBlock(channels, width, 2 if number else 1, graph))
            channels = width

    def forward(self, values: Tensor, seen: Tensor) -> Tensor:
        x = self.standardise(values, seen)
        return self.blocks(x.contiguous(memory_format=torch.channels_last))


def _fusion(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(*pointwise(inputs, outputs), nn.ReLU())


class StmfNet(Backbone):
    def __init__(
        self, settings: StmfNetSettings, layout: Layout, coordinates: int, frames: int
    ) -> None:
        super().__init__()
        joints, width = len(layout.joints), settings.widths[-1]
        graphs = [symmetric(joints, topology(layout, kind)) for kind in settings.topologies]
        self.motions = settings.motions
        self.spatial = nn.ModuleList(Stream(settings, coordinates, joints, g) for g in graphs)
        self.temporal = nn.ModuleList(
            Stream(settings, coordinates, joints, None) for _ in self.motions
        )
        # The first step fuses the streams within each branch, and the second the branches.
        counts = [len(branch) for branch in (self.spatial, self.temporal) if branch]
        two_step = settings.fusion == "two-step"
        self.first = nn.ModuleList(
            _fusion(count * width, 2 * width) if two_step else nn.Identity() for count in counts
        )
        self.second = _fusion(width * (2 * len(counts) if two_step else sum(counts)), 2 * width)
        halvings = 2 ** (len(settings.widths) - 1)
        frames = shortened(frames, (settings.stem or 1) * halvings)
        self.pool = Pool(settings.pooling, 2 * width, frames, joints)
        self.width = self.pool.width

    def forward(self, skeletons: Tensor) -> Tensor:
        positions, seen = skeletons[:, :-1], skeletons[:, -1:]
        velocity = difference(positions, seen)  # section 3.2.2
        motion = {"velocity": velocity, "acceleration": difference(*velocity)}
        spatial = [stream(positions, seen) for stream in self.spatial]
        temporal = [s(*motion[name]) for name, s in zip(self.motions, self.temporal, strict=True)]
        branches = [torch.cat(branch, dim=1) for branch in (spatial, temporal) if branch]
        fused = [fuse(branch) for fuse, branch in zip(self.first, branches, strict=True)]
        return self.pool(self.second(torch.cat(fused, dim=1)))
