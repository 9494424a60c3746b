"""ST-GCN (Yan, Xiong and Lin, 2018): the baseline, and the frame that three papers alter."""

from typing import Any, ClassVar, Literal

import torch
from pydantic import Field, PositiveInt, field_validator, model_validator
from torch import Tensor, nn

from standwatch.risk.layouts import Layout
from standwatch.training.networks.blocks import (
    Block,
    Inputs,
    Pool,
    Pooling,
    Stem,
    shortened,
    temporal_conv,
)
from standwatch.training.networks.graphs import partitions
from standwatch.training.networks.network import Backbone, NetworkSettings


class StGcnSettings(NetworkSettings):
    COMPACT: ClassVar[dict[str, Any]] = {
        "widths": (32, 48, 64, 96),
        "strides": (1, 2, 2, 1),
        "stem": 2,
        "kernel": 5,
        "bones": True,
        "velocities": True,
        "edge_importance": False,
        "pooling": "timed",
    }

    name: str = "st-gcn"
    # Each block's channels, and by how much it shortens time.
    widths: tuple[PositiveInt, ...] = Field((64,) * 4 + (128,) * 3 + (256,) * 3, min_length=1)
    strides: tuple[Literal[1, 2], ...] = (1, 1, 1, 1, 2, 1, 1, 2, 1, 1)
    stem: PositiveInt | None = None  # the stride of a convolution before the first block
    kernel: PositiveInt = 9
    bones: bool = False
    velocities: bool = False
    centred: bool = False
    edge_importance: bool = True  # M, a learned weight for each edge in each block
    pooling: Pooling = "mean"

    @field_validator("kernel", "kernels", check_fields=False)
    @classmethod
    def _odd(cls, value: Any) -> Any:
        if any(size % 2 == 0 for size in (value if isinstance(value, tuple) else [value])):
            raise ValueError("a kernel's size must be odd")
        return value

    @model_validator(mode="after")
    def _a_stride_for_each_block(self) -> "StGcnSettings":
        if len(self.widths) != len(self.strides):
            raise ValueError(f"give {len(self.widths)} strides, one for each of the widths")
        return self

    def temporal(self, channels: int, stride: int, frames: int) -> nn.Module:
        """A block's module over time."""
        conv = temporal_conv(channels, channels, self.kernel, stride)
        return nn.Sequential(conv, nn.BatchNorm2d(channels))

    def graph(self, block: int, channels: int, joints: int) -> nn.Module:
        """What makes a block's graph from its input and the skeleton's. Blocks count from 1."""
        return StaticGraph(joints, self.edge_importance)

    def backbone(self, layout: Layout, coordinates: int, frames: int) -> Backbone:
        return StGcn(self, layout, coordinates, frames)


class StaticGraph(nn.Module):
    """A_k ⊙ M_k."""

    def __init__(self, joints: int, learned: bool) -> None:
        super().__init__()
        self.importance = nn.Parameter(torch.ones(3, joints, joints)) if learned else None

    def forward(self, x: Tensor, skeleton: Tensor) -> Tensor:
        return skeleton if self.importance is None else skeleton * self.importance


class StGcn(Backbone):
    skeleton: Tensor

    def __init__(
        self, settings: StGcnSettings, layout: Layout, coordinates: int, frames: int
    ) -> None:
        super().__init__()
        joints = len(layout.joints)
        self.register_buffer("skeleton", partitions(layout), persistent=False)
        self.inputs = Inputs(
            layout, coordinates, settings.bones, settings.velocities, settings.centred
        )
        channels = self.inputs.channels
        self.stem: nn.Module = nn.Identity()
        if settings.stem:
            self.stem = Stem(channels, settings.widths[0], joints, settings.stem)
            channels, frames = settings.widths[0], shortened(frames, settings.stem)
        self.graphs, self.blocks = nn.ModuleList(), nn.ModuleList()
        for width, stride in zip(settings.widths, settings.strides, strict=True):
            self.graphs.append(settings.graph(len(self.blocks) + 1, channels, joints))
            temporal = settings.temporal(width, stride, frames)
            self.blocks.append(Block(channels, width, stride, len(self.skeleton), temporal))
            channels, frames = width, shortened(frames, stride)
        self.pool = Pool(settings.pooling, channels, frames, joints)
        self.width = self.pool.width

    def skeleton_graph(self, skeletons: Tensor) -> Tensor:
        return self.skeleton

    def forward(self, skeletons: Tensor) -> Tensor:
        skeleton = self.skeleton_graph(skeletons)
        x = self.stem(self.inputs(skeletons).contiguous(memory_format=torch.channels_last))
        for graph, block in zip(self.graphs, self.blocks, strict=True):
            x = block(x, graph(x, skeleton))
        return self.pool(x)
