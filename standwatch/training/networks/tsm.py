"""TSM on EfficientNet with Coordinate Attention: section 3.2 of the rough-set paper."""

from functools import partial
from typing import Any, ClassVar, Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from standwatch.engines.cache import cache_folder
from standwatch.engines.catalogue import own_folder
from standwatch.errors import UsageError
from standwatch.risk.layouts import Layout
from standwatch.training.networks.network import Backbone, Network, NetworkSettings
from standwatch.training.usage import training_extra

_STAGES = 7
_REDUCTION = 32  # Coordinate Attention's own, which gives the paper's count of parameters
_MOTION_GAIN = 2


class TsmSettings(NetworkSettings):
    COMPACT: ClassVar[dict[str, Any]] = {
        "side": 128,
        "stages": 5,
        "frozen": 3,
        "frozen_norms": False,
        "dropout": 0.3,
    }

    name: str = "tsm"
    layout: None = None
    people: Literal[1] = 1
    # Table 6, by timm's names.
    efficientnet: str = Field("efficientnet_b3.ra2_in1k", pattern=r"^efficientnet_b[0-4](\.\w+)?$")
    pretrained: bool = True
    stages: int = Field(_STAGES, ge=1, le=_STAGES)  # how many of its stages are kept
    frozen: int = Field(default=0, ge=0, le=_STAGES)  # how many of the first do not learn
    frozen_norms: bool = True  # as in TSM, whose batches are too small for statistics
    shift: float = Field(default=1 / 8, ge=0, le=0.5)  # the share of channels that moves each way
    attention: bool = True  # table 7
    dropout: float = Field(default=0.8, ge=0, lt=1)
    # Not in the paper: it sees only what changes between frames, so it cannot learn the room.
    motion: bool = False

    side: int = Field(default=448, ge=32)  # of the square input, in pixels
    region: Literal["person", "scene"] = "person"
    expansion: float = Field(default=1.3, ge=1)  # of a person's box; the paper gives no value
    padding: bool = True  # table 7: with grey, or else the crop is stretched

    def build(self, layout: Layout, coordinates: int, frames: int, classes: int) -> Network:
        return Network(Tsm(self, frames), self.dropout, classes)


def shifted(x: Tensor, frames: int, share: float) -> Tensor:
    """Of (batch × frames, channels, h, w), some channels come from the next frame, and as many
    from the one before."""
    channels, height, width = x.shape[1:]
    moved = int(channels * share)
    clips = x.permute(0, 2, 3, 1).reshape(-1, frames, height, width, channels)
    nothing = torch.zeros_like(clips[:, :1, :, :, :moved])
    later = torch.cat([clips[:, 1:, :, :, :moved], nothing], dim=1)
    earlier = torch.cat([nothing, clips[:, :-1, :, :, moved : 2 * moved]], dim=1)
    clips = torch.cat([later, earlier, clips[..., 2 * moved :]], dim=4)
    return clips.flatten(0, 1).permute(0, 3, 1, 2)


def _shift_input(frames: int, share: float, _: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return shifted(inputs[0], frames, share)


class CoordinateAttention(nn.Module):
    """Hou, Zhou and Feng, 2021: a gate for each channel of each row, and of each column."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(8, channels // _REDUCTION)
        self.encode = nn.Sequential(
            nn.Conv2d(channels, narrow, 1), nn.BatchNorm2d(narrow), nn.Hardswish()
        )
        self.rows, self.columns = nn.Conv2d(narrow, channels, 1), nn.Conv2d(narrow, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        height = x.shape[2]
        encoded = self.encode(torch.cat([x.mean(dim=3), x.mean(dim=2)], dim=2).unsqueeze(3))
        rows, columns = self.rows(encoded[:, :, :height]), self.columns(encoded[:, :, height:])
        return x * rows.sigmoid() * columns.sigmoid().transpose(2, 3)


class Tsm(Backbone):
    """Takes (batch, frames, 3, side, side) RGB from 0 to 1.

    The classifier is linear, so this mean of the frames' features is the paper's consensus.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, settings: TsmSettings, frames: int) -> None:
        super().__init__()
        self.settings, self.frames = settings, frames
        whole = _efficientnet(settings.efficientnet, pretrained=False)
        for name, values in {"mean": "mean", "spread": "std"}.items():
            statistics = torch.tensor(whole.pretrained_cfg[values]).view(3, 1, 1)
            self.register_buffer(name, statistics, persistent=False)
        self.layers = self._kept(whole)
        self.layers[: settings.frozen + bool(settings.frozen)].requires_grad_(False)
        for stage in whole.blocks:
            for block in stage:
                # Only a residual branch is shifted, so that a frame's own features get through.
                if block.has_skip and settings.shift:
                    first = next(block.children())
                    first.register_forward_pre_hook(partial(_shift_input, frames, settings.shift))
        norms = [each for each in self.layers.modules() if isinstance(each, nn.BatchNorm2d)]
        self.width = norms[-1].num_features
        self.attention = CoordinateAttention(self.width) if settings.attention else nn.Identity()

    def _kept(self, whole: Any) -> nn.Sequential:
        head = [whole.conv_head, whole.bn2] * (self.settings.stages == _STAGES)
        stem = nn.Sequential(whole.conv_stem, whole.bn1)
        return nn.Sequential(stem, *whole.blocks[: self.settings.stages], *head)

    def load_pretrained(self) -> None:
        if self.settings.pretrained:
            whole = _efficientnet(self.settings.efficientnet, pretrained=True)
            self.layers.load_state_dict(self._kept(whole).state_dict())

    def train(self, mode: bool = True) -> "Tsm":
        super().train(mode)
        self.layers.train(mode and not self.settings.frozen_norms)
        return self

    def forward(self, clips: Tensor) -> Tensor:
        if self.settings.motion:
            steps = clips[:, 1:] - clips[:, :-1]
            clips = self.mean + _MOTION_GAIN * torch.cat([steps[:, :1], steps], dim=1)
        x = ((clips - self.mean) / self.spread).flatten(0, 1)
        x = self.attention(self.layers(x.contiguous(memory_format=torch.channels_last)))
        return x.mean(dim=(2, 3)).reshape(-1, self.frames, self.width).mean(dim=1)


def _efficientnet(name: str, pretrained: bool) -> Any:
    with training_extra():
        import timm
    local = (own_folder() or cache_folder("weights")) / f"{name}.safetensors"
    overlay = {"file": str(local)} if local.is_file() else None
    try:
        return timm.create_model(name, pretrained, pretrained_cfg_overlay=overlay)
    except Exception as error:  # the hub's client raises those of whichever HTTP library it uses
        raise UsageError(
            f"cannot load {name} ({str(error).partition(chr(10))[0]}); save model.safetensors "
            f"from huggingface.co/timm/{name} as {local.name} in the folder STANDWATCH_MODELS"
        ) from error
