import re
from dataclasses import replace

import numpy as np
import pytest
import shapely
import yaml

from standwatch.configs.strict import validate
from standwatch.errors import UsageError
from standwatch.risk.layouts import ANKLES, HIPS, KNEES
from standwatch.risk.observations import Commotions, Faces
from standwatch.risk.zones import FloorPlan, Site
from standwatch.risk.zoning import zoned
from standwatch.training.camera import Camera
from tests.risk.stage import Figure, Stage, at_every_rate, frames, told

SQUARE = "[[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]]"
METRES = "[[0, 0], [4, 0], [4, 4], [0, 4]]"


def right_half(kind, more=""):
    points = "[[0.5, 0], [1, 0], [1, 1], [0.5, 1]]"
    return Stage(f"site: {{zones: {{half: {{kind: {kind}, points: {points}}}}}}}\n{more}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("zones: {a: {kind: rest, points: [[0, 0], [1, 1], [1, 0], [0, 1]]}}", "crosses itself"),
        ("zones: {a: {kind: rest, points: [[0, 0], [640, 0], [9, 360]]}}", "divide pixels"),
        ("zones: {a: {kind: rest, points: [[0, 0], [1, 1], [0, 0]]}}", "three different points"),
        ("zones: {a: {kind: rest, points: [[0, 0], [0.5, 0.5], [1, 1]]}}", "in one line"),
        (f"zones: {{a: {{kind: maned, points: {SQUARE}}}}}", "did you mean 'manned'?"),
        (f"zones: [{{kind: rest, points: {SQUARE}}}]", "give each a name"),
        ("spaces: {a: [port], b: [port]}", "'port' is in `spaces` twice"),
        (f"floor: {{points: {SQUARE}, metres: [[0, 0], [4, 0], [0, 4], [4, 4]]}}", "same order"),
        (f"floor: {{points: {SQUARE}, metres: [[0, 0], [1, 0], [2, 0], [0, 4]]}}", "in one line"),
    ],
)
def test_a_mistake_is_named_with_its_fix(text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        validate(Site, yaml.safe_load(text), "site.yaml")


def test_a_camera_has_its_own_zones_or_else_the_sites():
    zone = f"{{kind: rest, points: {SQUARE}}}"
    site = Site(
        **yaml.safe_load(f"{{zones: {{all: {zone}}}, cameras: {{7: {{zones: {{own: {zone}}}}}}}}}")
    )
    assert [list(site.view(camera).zones) for camera in ("7", "8")] == [["own"], ["all"]]


@pytest.mark.parametrize("roll", [0, 25])
def test_four_points_give_the_whole_floor_in_metres(roll):
    camera = Camera.looking_at((1, -6, 3), (2, 2, 1), 80, (1280, 720), roll)

    def shares(metres):
        return camera.project([[*each, 0] for each in metres])[:, :2] / camera.size

    floor = FloorPlan(points=shares(yaml.safe_load(METRES)).tolist(), metres=yaml.safe_load(METRES))
    place = floor.in_metres(shapely.Point(shares([[-2, 9]])[0]))
    assert (place.x, place.y) == pytest.approx((-2, 9))
    up_to_the_sky = shapely.Polygon([*shares([[0, 4], [4, 4]]), (0.7, 0), (0.3, 0)])
    assert floor.in_metres(up_to_the_sky).distance(shapely.Point(2, 1)) == pytest.approx(3)


@pytest.mark.parametrize("hidden", [[], ANKLES, ANKLES + KNEES, ANKLES + KNEES + HIPS])
@pytest.mark.parametrize(("y", "inside"), [(470, False), (500, True), (530, False)])
def test_people_are_where_their_feet_are_even_when_those_are_hidden(hidden, y, inside):
    strip = "[[0, 0.485], [1, 0.485], [1, 0.515], [0, 0.515]]"
    stage = Stage(f"site: {{zones: {{helm: {{kind: controls, points: {strip}}}}}}}")
    stage.play((1, Figure(y=y, hidden=hidden)))
    assert stage.assessments[-1].readings[1].is_in("controls") == inside


def test_feet_below_the_picture_are_in_a_zone_that_reaches_its_border():
    stage = right_half("controls")
    stage.play((1, Figure(x=700, y=1080, hidden=ANKLES + KNEES)))
    assert stage.assessments[-1].readings[1].zones == {"half": "controls"}


def falling(x, to):
    return (2, Figure(x=x)), (2, Figure("fall lying on_floor", x=to))


@at_every_rate
def test_nobody_in_an_ignore_zone_is_judged(fps):
    scene = (2, Figure("run", x=700)), *falling(700, 700), (32, Figure("lying", x=700))
    rules = "rules: {edge: {enabled: true}, other_actions: [run]}"
    assert right_half("ignore", rules).play(*scene, fps=fps) == []
    assert len({event.kind for event in right_half("manned", rules).play(*scene)}) == 4


@at_every_rate
def test_a_fall_into_an_ignore_zone_is_followed_to_its_end(fps):
    lying, up = (12, Figure("lying", x=560)), (2, Figure(x=560, track=2))
    events = right_half("ignore").play(*falling(480, 560), lying, (3,), up, fps=fps)
    assert told(events) == [
        "raised fall",
        "raised person_down",
        "cleared fall",
        "cleared person_down",
    ]


def test_someone_who_walked_into_an_ignore_zone_is_no_longer_judged():
    assert (
        right_half("ignore").play((2, Figure(x=480)), (2, Figure(x=560)), *falling(560, 560)) == []
    )


def test_rules_are_shown_no_face_or_commotion_from_an_ignore_zone():
    stage, shown = right_half("ignore"), []
    ((seen, figures),) = frames([(0.2, Figure(x=200), Figure(x=700, track=2))], 5)
    faces = Faces(np.array([1, 2]), np.zeros((2, 70, 3)))
    commotions = Commotions(seen.people.boxes, np.ones(2), np.ones(2))
    seen = replace(seen, faces=faces, commotions=commotions)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "standwatch.risk.monitor.zoned", lambda *a: shown.append(zoned(*a)) or shown[0]
        )
        stage.show(seen, figures)
    (frame,) = shown[0].frames
    assert (frame.persons, frame.seen.faces.ids.tolist(), len(frame.seen.commotions)) == (
        [1],
        [1],
        1,
    )


@at_every_rate
def test_lying_in_a_rest_zone_is_rest_unless_it_followed_a_fall(fps):
    sleepers = 33, Figure("lying", x=700), Figure("lying", x=200, track=2)
    assert [event.track for event in right_half("rest").play(sleepers, fps=fps)] == [2]
    events = right_half("rest").play(*falling(700, 700), (12, Figure("lying", x=700)), fps=fps)
    assert told(events) == ["raised fall", "raised person_down"]
