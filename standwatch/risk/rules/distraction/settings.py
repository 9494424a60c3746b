"""The `rules.distraction` section of a configuration."""

import logging
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, PositiveFloat, field_validator, model_validator

from standwatch.engines.catalogue import YOLOX_NANO, Published
from standwatch.risk.rules.distraction.alerts import Distraction, Waits
from standwatch.risk.rules.distraction.cues import CLASSES, CueReader
from standwatch.risk.rules.distraction.fusion import PAPER, Fusion, Kind
from standwatch.risk.rules.distraction.holding import Thing
from standwatch.risk.rules.rule import Kit, MakeRule, RuleSection

log = logging.getLogger(__name__)

_USUAL_LABELS: dict[str, Thing] = {"phone": "phone", "cell phone": "phone"}


class DistractionSettings(RuleSection):
    KINDS = get_args(Kind)
    READS = CLASSES

    detector: Literal["yolox-nano", "none"] = "yolox-nano"  # of phones
    weights: Path | None = None  # the user's own YOLO detector, from `standwatch export`
    input_size: int = Field(default=320, ge=96, le=1280, multiple_of=32)  # of its crops
    # What the labels of `weights`, or of `deepstream.objects`, stand for.
    classes: dict[str, Thing] = Field(default_factory=dict)
    hand_to_mouth: bool = False  # stands in for a cigarette
    fusion: Fusion = Fusion()  # or "paper"
    after_s: PositiveFloat = 5  # longer than a few words on a radio
    clear_after_s: PositiveFloat = 3

    @field_validator("fusion", mode="before")
    @classmethod
    def _may_be_a_preset(cls, fusion: Any) -> Any:
        if isinstance(fusion, str) and fusion != "paper":
            raise ValueError("write 'paper' for the paper's numbers, or give your own below it")
        return PAPER if fusion == "paper" else fusion

    @model_validator(mode="after")
    def _weights_can_be_used(self) -> "DistractionSettings":
        if self.weights and self.weights.suffix != ".onnx":
            raise ValueError(
                f"run 'standwatch export {self.weights}', and give its .onnx file as `weights`"
            )
        if self.weights and not self.classes:
            raise ValueError("say what `weights` finds, as in 'classes: {cigarette: cigarette}'")
        return self

    @property
    def things(self) -> dict[str, Thing]:
        """By the label that a detector gives them."""
        return _USUAL_LABELS | self.classes

    @property
    def watched(self) -> tuple[Kind, ...]:
        sees_smoking = self.hand_to_mouth or "cigarette" in self.classes.values()
        return ("phone", "smoking") if sees_smoking else ("phone",)

    @property
    def models(self) -> list[Path]:
        return [self.weights] if self.weights else []

    @property
    def downloads(self) -> list[Published]:
        """The user's own detector of phones takes YOLOX's place."""
        return [] if self.detector == "none" or "phone" in self.classes.values() else [YOLOX_NANO]

    def cue_reader(self) -> CueReader:
        return CueReader(self.things, self.hand_to_mouth)

    def prepare(self, kit: Kit) -> MakeRule:
        if "smoking" not in self.watched:
            log.warning(
                "Smoking alerts are off: there is no cigarette detector. Give one in "
                "rules.distraction.weights, or set rules.distraction.hand_to_mouth."
            )
        waits = Waits(self.after_s, self.clear_after_s)
        return lambda _: Distraction(self.cue_reader(), self.fusion, self.watched, waits)
