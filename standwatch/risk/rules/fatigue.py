"""`drowsy` and `asleep`, from the face where it can be read and from the body where it cannot."""

from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, PositiveFloat, PositiveInt

from standwatch import configs
from standwatch.engines.catalogue import FACE_MESH, IRIS, Published
from standwatch.risk.boxes import is_one_body, likeliest
from standwatch.risk.events import Event, Evidence
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.fatigue_face import FaceRecogniser, FaceWatch
from standwatch.risk.rules.fatigue_posture import POSTURES, SLUMPED
from standwatch.risk.rules.fatigue_state import FATIGUE
from standwatch.risk.rules.fatigue_vigil import Vigil
from standwatch.risk.rules.memory import Sight, forget_alert
from standwatch.risk.rules.rule import Kit, MakeRule, Rule, RuleSection, Tick

Share = Annotated[float, Field(gt=0, lt=1)]

_OVERLAP_S = 3.0  # for which a body's old and new tracks may both be seen


class FatigueSettings(RuleSection):
    KINDS: ClassVar[tuple[str, ...]] = ("drowsy", "asleep")
    READS: ClassVar[tuple[str, ...]] = (*POSTURES, SLUMPED)

    model: Path = configs.SHIPPED / "models" / "face.onnx"
    least_eye_pixels: PositiveFloat = 24  # between the pupils
    lid_closure: Share = 0.7  # how far a lid is down when the eye counts as shut
    long_closure_s: PositiveFloat = 1.5
    yawn_s: PositiveFloat = 1.2
    drowsy_signs: PositiveInt = 3  # long closures and yawns
    drowsy_within_s: PositiveFloat = 300
    drowsy_clear_s: PositiveFloat = 60
    window_s: float = Field(default=60, ge=1)
    perclos: Share = 0.7  # of the time in which the eyes were read
    least_coverage: Share = 0.5  # of the window
    awake_s: PositiveFloat = 30

    @property
    def models(self) -> list[Path]:
        return [self.model]

    @property
    def downloads(self) -> list[Published]:
        return [FACE_MESH, IRIS]

    def prepare(self, kit: Kit) -> MakeRule:
        recognise = FaceRecogniser(self.model, kit.load)
        return lambda _: Fatigue(self, recognise)


class Fatigue(Rule):
    """Time in which the camera is blind counts for nothing, either way."""

    def __init__(self, settings: FatigueSettings, recognise: FaceRecogniser) -> None:
        self._settings, self._recognise = settings, recognise
        self._vigils: dict[int, Vigil] = {}
        self._sight = Sight(longest_step_s=1)

    def update(self, tick: Tick) -> list[Event]:
        at, seconds, events = tick.at, self._sight.advance(tick), []
        if tick.is_blind:
            return []
        in_view = tick.in_view
        self._meet(at.t, in_view)
        self._show_faces(tick)
        for person, vigil in list(self._vigils.items()):
            if reading := in_view.get(person):
                news = vigil.see(at, seconds, reading)
            else:
                news = vigil.miss(at, seconds)
                if not vigil.alerts and at.t - vigil.seen_at > self._settings.window_s:
                    del self._vigils[person]
            for event in news:
                if event.state == "raised" and self._is_reported_as_another(vigil, event.kind):
                    del vigil.alerts[event.kind]
                else:
                    events.append(event)
        for reading in tick.readings:
            if reading.person in self._vigils:
                reading.scores[FATIGUE] = self._vigils[reading.person].facts(at.t)
        return events

    def forget(self, alert: Event) -> None:
        forget_alert(self._vigils, alert)

    def _meet(self, t: float, in_view: dict[int, Reading]) -> None:
        """A newcomer who first appears where somebody was lost is that person, found again."""
        for person, reading in in_view.items():
            if person not in self._vigils:
                face = FaceWatch(self._recognise, self._settings.lid_closure)
                self._vigils[person] = Vigil(self._settings, face, t, reading)
        for lost in self._vigils.keys() - in_view.keys():
            old = self._vigils[lost]
            newcomers = {
                person: new.first_box
                for person, new in self._vigils.items()
                if person in in_view and not new.alerts
                if new.began > max(old.began, old.seen_at - _OVERLAP_S)
            }
            if (found := likeliest(old.box, newcomers)) is not None:
                self._vigils[found] = self._vigils.pop(lost)

    def _show_faces(self, tick: Tick) -> None:
        for frame in tick.frames:
            faces = frame.seen.faces
            persons = dict(zip(frame.seen.people.ids.tolist(), frame.persons, strict=True))
            for track, points in zip(faces.ids.tolist(), faces.points, strict=True):
                if track in persons and (vigil := self._vigils.get(persons[track])):
                    vigil.face.see(frame.seen.t, points)

    def _is_reported_as_another(self, vigil: Vigil, kind: str) -> bool:
        """A body is sometimes detected twice."""
        return any(
            other is not vigil
            and kind in other.alerts
            and other.seen_at >= vigil.seen_at - _OVERLAP_S
            and is_one_body(other.box, vigil.box)
            for other in self._vigils.values()
        )


def explained(kind: str, facts: Evidence) -> str:
    if kind == "drowsy":
        counts = (facts["long_closures"], "long eye closure"), (facts["yawns"], "yawn")
        signs = " and ".join(
            f"{count} {name}{'s' * (count != 1)}" for count, name in counts if count
        )
        return f"{signs} in {facts['within_s']:.0f} s"
    if "perclos" in facts:
        return (
            f"eyes shut for {facts['perclos']:.0%} of the last {facts['window_s']:.0f} s, "
            f"and readable for {facts['coverage']:.0%} of it"
        )
    words = f"slumped and still for {facts['slumped_s']:.0f} s, with no eyes to read"
    return words + ("" if facts["in_view"] else "; now out of sight")
