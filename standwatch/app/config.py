"""The configuration: a profile, then the user's file, then the command line."""

import logging
import socket
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, field_validator

from standwatch import configs
from standwatch.app.dashboard.settings import DashboardSettings
from standwatch.app.delivery.settings import MqttSettings, SirenSettings, WebhookSettings
from standwatch.app.outputs.bnwas.settings import BnwasSettings
from standwatch.app.service.arming_settings import ArmingSettings, ShipSpeedSettings
from standwatch.app.service.gauge import LEAST_FPS
from standwatch.app.store.settings import StoreSettings
from standwatch.configs.strict import Strict, merged, read_yaml, suggest, validate
from standwatch.engines.catalogue import YOLO11N_POSE, Published
from standwatch.engines.manifest import Precision
from standwatch.errors import UsageError
from standwatch.pipelines.deepstream.settings import DeepStreamSettings
from standwatch.pipelines.sources import MOST_CAMERAS, local_path
from standwatch.risk.settings import RecogniserSettings, RuleSettings
from standwatch.risk.zones import Site

log = logging.getLogger(__name__)

PROFILES = {path.stem: path for path in sorted((configs.SHIPPED / "profiles").glob("*.yaml"))}
YOLO, BLAZEPOSE = "yolo11n-pose", "blazepose"
_OWN_WEIGHTS = (".pt", ".onnx")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class PoseSettings(Strict):
    model: str = YOLO  # or BLAZEPOSE, or the path of the user's own YOLO pose weights
    precision: Precision = "int8"
    input_size: int = Field(default=640, ge=160, le=1920, multiple_of=32)  # the picture's long side
    sweep_s: float = Field(default=1, ge=0, le=10)  # the longest time between whole pictures

    @field_validator("model")
    @classmethod
    def _is_known(cls, model: str) -> str:
        if model.lower() in (YOLO, BLAZEPOSE):
            return model.lower()
        if Path(model).suffix not in _OWN_WEIGHTS:
            raise ValueError(f"{suggest(model, [YOLO, BLAZEPOSE])} A .pt or .onnx file also works")
        return model

    @property
    def yolo_weights(self) -> Published | Path | None:
        """None for BlazePose."""
        return {YOLO: YOLO11N_POSE, BLAZEPOSE: None}.get(self.model, Path(self.model))


class Config(Strict):
    format: Literal[1] = 1
    profile: str = "indoor"
    cameras: dict[Text, Text] = Field(default_factory=dict)  # name: source
    fps: float = Field(default=15, ge=1, le=120)
    backend: Literal["auto", "deepstream", "portable"] = "auto"
    pose: PoseSettings = PoseSettings()
    deepstream: DeepStreamSettings = DeepStreamSettings()
    site: Site = Site()
    rules: RuleSettings = RuleSettings()
    recognisers: list[RecogniserSettings] = Field(default_factory=list)
    bnwas: BnwasSettings = BnwasSettings()
    privacy: bool = False  # show and store skeletons, and no pictures
    store: StoreSettings = StoreSettings()
    # The rest is for `serve`.
    box: Text = Field(default_factory=socket.gethostname, max_length=100)
    remind_s: float = Field(default=60, ge=1)  # until an S3 is acknowledged
    arming: dict[Text, ArmingSettings] = Field(default_factory=dict)
    ship_speed: ShipSpeedSettings | None = None
    dashboard: DashboardSettings = DashboardSettings()
    mqtt: MqttSettings | None = None
    webhooks: dict[Text, WebhookSettings] = Field(default_factory=dict)
    siren: SirenSettings | None = None

    @property
    def kinds(self) -> list[str]:
        """Of the alerts that cameras can raise."""
        own = [alert.kind for each in self.recognisers for alert in each.alerts.values()]
        return list(dict.fromkeys([*self.rules.kinds, *own]))

    @field_validator("cameras", mode="before")
    @classmethod
    def _fit_one_box(cls, cameras: Any) -> Any:
        if isinstance(cameras, dict) and len(cameras) > MOST_CAMERAS:
            raise ValueError(f"one box takes at most {MOST_CAMERAS}; share them among several")
        if isinstance(cameras, dict | None):
            return cameras or {}
        raise ValueError("write each camera on a line of its own, as 'name: source'")


def load_config(
    path: Path | None = None, profile: str | None = None, flags: dict[str, Any] | None = None
) -> Config:
    """`flags` has the file's shape. A value of None in it is a flag that was not given."""
    written = read_yaml(path) if path else {}
    profile = profile or str(written.get("profile") or Config().profile)
    if profile not in PROFILES:
        raise UsageError(f"there is no profile '{profile}'; {suggest(profile, list(PROFILES))}")
    values = merged(read_yaml(PROFILES[profile]), {**written, "profile": profile})
    config = validate(Config, values, path or profile)
    values = _anchored(config, path.parent) if path else config.model_dump(exclude_unset=True)
    config = validate(Config, merged(values, _given(flags or {})), "the command line")
    if config.fps < LEAST_FPS:
        log.warning("Alerts will be missed or false at this fps; raise it to %g.", LEAST_FPS)
    return config


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {k: _given(v) if isinstance(v, dict) else v for k, v in flags.items() if v is not None}


def _anchored(config: Config, folder: Path) -> dict[str, Any]:
    """A path in a file is relative to that file, wherever the program is started."""

    def anchor(path: str | Path) -> str:
        return str(path if "://" in str(path) else folder / local_path(str(path)))

    def with_paths_anchored(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: with_paths_anchored(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [with_paths_anchored(each) for each in value]
        return anchor(value) if isinstance(value, Path) else value

    changes: dict[str, Any] = {"cameras": {k: anchor(v) for k, v in config.cameras.items()}}
    if isinstance(config.pose.yolo_weights, Path):
        changes["pose"] = {"model": anchor(config.pose.model)}
    return merged(with_paths_anchored(config.model_dump(exclude_unset=True)), changes)
