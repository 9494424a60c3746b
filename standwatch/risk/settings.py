"""The rules' settings, and the monitor that they describe."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field, field_validator

from standwatch import configs
from standwatch.configs.strict import Strict, suggest
from standwatch.engines.engine import LoadEngine, closed_with
from standwatch.engines.manifest import Manifest
from standwatch.errors import UsageError
from standwatch.risk.monitor import Monitor
from standwatch.risk.recogniser import Recogniser
from standwatch.risk.rules.action import Action, ActionSettings
from standwatch.risk.rules.camera_fault import CameraFaultSettings
from standwatch.risk.rules.clip import ClipRecogniser
from standwatch.risk.rules.danger_sign import DangerSignSettings
from standwatch.risk.rules.distraction import DistractionSettings
from standwatch.risk.rules.edge import EdgeSettings
from standwatch.risk.rules.fall import BODY_CLASSES, FallSettings
from standwatch.risk.rules.fatigue import FatigueSettings
from standwatch.risk.rules.fight import FightSettings
from standwatch.risk.rules.floor import Floor, PersonDownSettings
from standwatch.risk.rules.rule import ACTIONS, BODY, Kit, MakeRule, RuleSection
from standwatch.risk.rules.unattended import UnattendedSettings
from standwatch.risk.zones import Site

BODY_MODEL = configs.SHIPPED / "models" / "body.onnx"
_UNMARKED = Site()

_Kind = TypeVar("_Kind", Recogniser, ClipRecogniser)


class RuleSettings(Strict):
    body_model: Path = BODY_MODEL
    actions_model: Path = BODY_MODEL.with_stem(ACTIONS)
    fall: FallSettings = FallSettings()
    person_down: PersonDownSettings = PersonDownSettings()
    camera_fault: CameraFaultSettings = CameraFaultSettings()
    fight: FightSettings = FightSettings()
    danger_sign: DangerSignSettings = DangerSignSettings()
    fatigue: FatigueSettings = FatigueSettings()
    distraction: DistractionSettings = DistractionSettings()
    unattended: UnattendedSettings = UnattendedSettings()
    edge: EdgeSettings = EdgeSettings()
    # Further classes of `actions_model` that should alert.
    other_actions: dict[str, ActionSettings] = Field(default_factory=dict)

    @field_validator("other_actions", mode="before")
    @classmethod
    def _kinds_are_named_after_actions(cls, actions: Any) -> Any:
        if isinstance(actions, list) and all(isinstance(name, str) for name in actions):
            actions = dict.fromkeys(actions)
        if not isinstance(actions, dict | None):
            return actions
        return {
            name: {"kind": name, **(alert or {})} if isinstance(alert, dict | None) else alert
            for name, alert in (actions or {}).items()
        }

    @property
    def sections(self) -> list[RuleSection]:
        """Those that are turned on."""
        return [each for _, each in self if isinstance(each, RuleSection) and each.enabled]

    @property
    def actions(self) -> list[str]:
        """The classes that they need of `actions_model`."""
        return [*(name for each in self.sections for name in each.READS), *self.other_actions]

    @property
    def kinds(self) -> list[str]:
        kinds = [kind for section in self.sections for kind in section.KINDS]
        kinds += [alert.kind for alert in self.other_actions.values()]
        return ["fall", "person_down", "camera_fault", *kinds]

    @property
    def models(self) -> list[Path]:
        own = [model for section in self.sections for model in section.models]
        return [self.body_model, *[self.actions_model] * bool(self.actions), *own]


class RecogniserSettings(Strict):
    """A user's own exported network, and the alert for each class that should raise one."""

    model: Path
    alerts: dict[str, ActionSettings] = Field(min_length=1)


def load_monitor(
    rules: RuleSettings, own: list[RecogniserSettings], load: LoadEngine, site: Site = _UNMARKED
) -> Monitor:
    of_clips = [each for each in own if Manifest.read_beside(each.model).task == "clip"]
    named = {f"own {index}": each for index, each in enumerate(own) if each not in of_clips}
    with ExitStack() as engines:
        load = closed_with(engines, load)
        recognisers = {BODY: _checked(Recogniser, rules.body_model, BODY_CLASSES, load)}
        if rules.actions:
            recognisers[ACTIONS] = _checked(Recogniser, rules.actions_model, rules.actions, load)
        recognisers |= {
            name: _checked(Recogniser, s.model, s.alerts, load) for name, s in named.items()
        }
        clips = [(_checked(ClipRecogniser, s.model, s.alerts, load), s.alerts) for s in of_clips]
        watched: dict[str, bool] = {}
        kit, window = Kit(recognisers, site, load, watched), recognisers[BODY].window
        makers: list[MakeRule] = [
            lambda camera: Floor(rules.fall, rules.person_down, window, site.view(camera)),
            *(section.prepare(kit) for section in rules.sections),
            *(_own_rule(ACTIONS, *alert) for alert in rules.other_actions.items()),
            *(_own_rule(name, *alert) for name, s in named.items() for alert in s.alerts.items()),
        ]
        close = engines.pop_all().close
        return Monitor(recognisers, makers, rules.camera_fault, clips, close, site, watched)


def _own_rule(recogniser: str, action: str, settings: ActionSettings) -> MakeRule:
    return lambda _: Action(recogniser, action, settings)


def _checked(kind: type[_Kind], model: Path, needed: Iterable[str], load: LoadEngine) -> _Kind:
    recogniser = kind(model, load)
    for name in needed:
        if name not in recogniser.classes:
            hint = suggest(name, list(recogniser.classes))
            raise UsageError(f"{model} has no class '{name}'; {hint}")
    return recogniser
