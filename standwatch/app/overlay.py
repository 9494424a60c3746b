"""What is drawn over a picture: zones, skeletons, labels and a banner for each open alert."""

from dataclasses import dataclass

import cv2
import numpy as np

from standwatch.app.service.status import PersonStatus
from standwatch.app.wording import clock, headline
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.images import Image, resized
from standwatch.risk.layouts import COCO17
from standwatch.risk.monitor import Assessment
from standwatch.risk.observations import Health, People
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.fatigue_state import FATIGUE, state_of
from standwatch.risk.rules.rule import BODY
from standwatch.risk.windows import SEEN
from standwatch.risk.zones import Zone, ZoneKind

Colour = tuple[int, int, int]
COLOURS: dict[str, Colour] = {
    "S0": (20, 150, 110),
    "S1": (190, 140, 0),
    "S2": (225, 105, 0),
    "S3": (215, 30, 40),
    "unknown": (120, 120, 130),
}
_ZONE_COLOURS: dict[ZoneKind, Colour] = {
    "edge": (200, 40, 150),
    "controls": (30, 110, 210),
    "manned": (0, 150, 170),
    "rest": (120, 90, 200),
    "ignore": (110, 110, 110),
}
_TINT = 0.18
_WHITE = (255, 255, 255)
_PLAIN = (32, 36, 42)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_POSTURES = {"lying": "lying", "on_floor": "on the floor", "upright": "upright"}
_MOST_BANNERS = 3
# Small pictures are enlarged so that the labels can be read, and large ones cut down for speed.
_SHORTEST, _LONGEST = 640, 1920


@dataclass(frozen=True)
class Caption:
    text: str
    colour: Colour


def persons(assessment: Assessment) -> list[PersonStatus]:
    """One for each row of the frame's people. Someone with an alert is doing what it says."""
    alerts = {alert.track: alert for alert in sorted(assessment.open, key=lambda a: a.level)}
    return [
        PersonStatus(person, alert.level, alert.kind.replace("_", " "))
        if (alert := alerts.get(person))
        else PersonStatus(person, "unknown", "ignored")
        if person in assessment.ignored
        else _unalerted(person, assessment.readings.get(person))
        for person in assessment.persons
    ]


def captions(assessment: Assessment) -> list[Caption]:
    """One for each row of the frame's people."""
    alerted = {alert.track for alert in assessment.open}

    def caption(person: PersonStatus) -> Caption:
        is_plain = person.state == "S0" or person.track in alerted | assessment.ignored
        words = str(person.track), person.doing, "" if is_plain else person.state
        return Caption(" ".join(filter(None, words)), COLOURS[person.state])

    return [caption(person) for person in persons(assessment)]


def banners(assessment: Assessment) -> list[Caption]:
    """The gravest and newest open alerts."""
    alerts = sorted(assessment.open, key=lambda alert: (alert.level, alert.t), reverse=True)
    return [
        Caption(f"{alert.level}  {headline(alert)}  at {clock(alert.t)}", COLOURS[alert.level])
        for alert in alerts[:_MOST_BANNERS]
    ]


def annotated(image: Image, people: People, assessment: Assessment) -> np.ndarray:
    scale, size = fitted((image.shape[1], image.shape[0]), _LONGEST)
    return _drawn_over(resized(image, size), scale, people, assessment)


def shown(
    frame: Analysed, privacy: bool, overlay: bool = True, longest: int = _LONGEST
) -> np.ndarray | None:
    """What may be seen of a frame. In privacy, or with no picture, its background is plain.

    None for a lost camera, whose last picture would pass for a quiet room.
    """
    seen = frame.observations
    if seen.health is Health.LOST:
        return None
    scale, size = fitted(seen.size, longest)
    if frame.image is not None and not privacy:
        picture = resized(frame.image, size)
    else:
        picture = np.tile(np.array(_PLAIN, np.uint8), (size[1], size[0], 1))
        for joints in () if overlay else seen.people.keypoints:
            _draw_skeleton(picture, joints * (scale, scale, 1), _WHITE, max(size) / 1000)
    return _drawn_over(picture, scale, seen.people, frame.assessment) if overlay else picture


def fitted(size: tuple[int, int], longest: int) -> tuple[float, tuple[int, int]]:
    """The scale at which a picture is shown, and its size then."""
    long_side = max(*size, 1)
    scale = min(max(long_side, _SHORTEST), longest) / long_side
    return scale, (max(round(size[0] * scale), 1), max(round(size[1] * scale), 1))


def _drawn_over(
    picture: np.ndarray, scale: float, people: People, assessment: Assessment
) -> np.ndarray:
    unit = max(picture.shape[:2]) / 1000
    for name, zone in assessment.view.zones.items():
        _draw_zone(picture, name, zone, unit)
    for row, caption in enumerate(captions(assessment)):
        _draw_skeleton(picture, people.keypoints[row] * (scale, scale, 1), caption.colour, unit)
        left, top = (people.boxes[row, :2] * scale).astype(int).tolist()
        _draw_caption(picture, caption, left, top - round(30 * unit), 0.55 * unit)
    return picture


def with_banners(picture: np.ndarray, assessment: Assessment) -> np.ndarray:
    """For a video that is watched on its own. The dashboard lists alerts beside its pictures."""
    top, unit = 0, max(picture.shape[:2]) / 1000
    for banner in banners(assessment):
        top += _draw_caption(picture, banner, 0, top, 0.9 * unit, picture.shape[1])
    return picture


def _unalerted(person: int, reading: Reading | None) -> PersonStatus:
    """Where fatigue is watched for, someone whose eyes cannot be read is not shown as well."""
    state = state_of(person, reading, ()) if reading and FATIGUE in reading.scores else "S0"
    return PersonStatus(person, state, _doing(reading))


def _doing(reading: Reading | None) -> str:
    if reading and reading.unsafe:
        return reading.unsafe[0].replace("_", " ")
    scores = reading.scores.get(BODY, {}) if reading else {}
    return next((words for name, words in _POSTURES.items() if scores.get(name, 0) > 0.5), "")


def _draw_zone(picture: np.ndarray, name: str, zone: Zone, unit: float) -> None:
    corners = (np.array(zone.points) * picture.shape[1::-1]).round().astype(np.int32)
    colour, tinted = _ZONE_COLOURS[zone.kind], picture.copy()
    cv2.fillPoly(tinted, [corners], colour)
    cv2.addWeighted(tinted, _TINT, picture, 1 - _TINT, 0, picture)
    cv2.polylines(picture, [corners], True, colour, max(round(2 * unit), 1), cv2.LINE_AA)
    left, top = corners[corners.sum(axis=1).argmin()].tolist()
    text = name if name == zone.kind else f"{name} ({zone.kind})"
    top = min(top, picture.shape[0] - round(22 * unit))
    _draw_caption(picture, Caption(text, colour), left, top, 0.45 * unit)


def _draw_skeleton(picture: np.ndarray, joints: np.ndarray, colour: Colour, unit: float) -> None:
    points, seen = joints[:, :2].round().astype(np.int32), joints[:, 2] >= SEEN
    bones = [points[list(edge)] for edge in COCO17.edges if seen[list(edge)].all()]
    cv2.polylines(picture, bones, False, colour, max(round(3 * unit), 2), cv2.LINE_AA)
    for point in points[seen].tolist():
        cv2.circle(picture, point, max(round(2 * unit), 1), _WHITE, -1, cv2.LINE_AA)


def _draw_caption(
    picture: np.ndarray, caption: Caption, left: int, top: int, size: float, width: int = 0
) -> int:
    """Draws it inside the picture, and gives its height."""
    weight = max(round(2 * size), 1)
    (text_width, text_height), _ = cv2.getTextSize(caption.text, _FONT, size, weight)
    margin = text_height // 2
    width, height = width or text_width + 2 * margin, text_height + 2 * margin
    left, top = max(min(left, picture.shape[1] - width), 0), max(top, 0)
    cv2.rectangle(picture, (left, top), (left + width, top + height), caption.colour, -1)
    origin = left + margin, top + height - margin
    cv2.putText(picture, caption.text, origin, _FONT, size, _WHITE, weight, cv2.LINE_AA)
    return height
