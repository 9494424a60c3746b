import json
from contextlib import closing

import numpy as np
import pytest

from standwatch.app.store.incident import Filter
from standwatch.app.store.lessons import write_dataset
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.errors import UsageError
from standwatch.export.checkpoints import export_checkpoint
from standwatch.risk.events import Event, Instant
from standwatch.risk.settings import BODY_MODEL, RuleSettings, load_monitor
from standwatch.risk.skeleton_file import Header, Recording
from standwatch.training.checkpoint import load_checkpoint
from standwatch.training.datasets import read_dataset
from standwatch.training.motion.activities import everyday_activity
from standwatch.training.motion.falls import simulated_fall
from standwatch.training.recipe import load_recipe
from standwatch.training.samples import UNKNOWN, Sampling, samples_of
from standwatch.training.synthetic.recordings import recorded
from standwatch.training.trainer import train

BODY, ACTIONS = (BODY_MODEL.with_name(f"{name}.safetensors") for name in ("body", "actions"))
MIDNIGHT = 1_799_971_200  # of 15 January 2027


def two_people(leaves_at=999):
    """From second 90 to 110, tracks 4 and 7. Track 4 may leave."""
    times = np.arange(900, 1100) / 10
    frames, tracks = np.repeat(np.arange(200), 2), np.tile([4, 7], 200)
    kept = (tracks == 7) | (times[frames] < leaves_at)
    joints = np.random.default_rng(0).uniform(0.6, 1, (400, 17, 3)).astype(np.float32)
    rows = frames, tracks, joints, np.ones((400, 4)), np.ones(400)
    return Recording(Header(size=(9, 9)), times, np.zeros(200, np.uint8), *(r[kept] for r in rows))


def mark(store, verdict, recording, kind="fall", why=None, time=MIDNIGHT, alert=None):
    at = Instant(f"camera-{time}", 100, time)
    alert = alert or Event.raised(at, 4, kind, "S3", 1, why or {})
    store.add(alert)
    store.judge(alert.id, verdict)
    if recording:
        (path := store.media.path(alert.id, "skeletons")).parent.mkdir(exist_ok=True)
        recording.save(path)
    return alert.id


def known_targets(folder, checkpoint):
    """{(class, target): the times}, as training will see them."""
    blueprint = load_checkpoint(checkpoint).blueprint
    samples, known = samples_of(read_dataset(folder), blueprint, Sampling(kind="windows")), {}
    for index, column in np.argwhere(samples.targets != UNKNOWN):
        key = blueprint.classes[column], samples.targets[index, column]
        known.setdefault(key, []).append(samples.origin(index)[1])
    return known


@pytest.mark.parametrize(
    ("kind", "why", "verdict", "checkpoint", "target", "span"),
    [
        ("fall", {}, "false", BODY, ("fall", 0), (96.1, 101.9)),
        ("fall", {}, "true", BODY, ("fall", 1), (99.5, 100.1)),
        ("danger_sign", {"action": "vomit"}, "false", ACTIONS, ("vomit", 0), (96.1, 101.9)),
        ("edge_risk", {"action": "running"}, "true", ACTIONS, ("run", 1), (99.5, 100.1)),
    ],
)
def test_a_verdict_speaks_of_one_class_person_and_moment(
    store, tmp_path, kind, why, verdict, checkpoint, target, span
):
    mark(store, verdict, two_people(), kind, why)
    write_dataset(store, Filter(), tmp_path / "data")
    ((key, times),) = known_targets(tmp_path / "data", checkpoint).items()
    assert (key, (times[0], times[-1])) == (target, span)
    assert len(times) == len(set(times))  # nothing is said of the bystander


def test_someone_who_left_the_view_is_judged_as_the_rules_saw_them(store, tmp_path):
    mark(store, "true", two_people(leaves_at=99))
    write_dataset(store, Filter(), tmp_path / "data")
    assert 100 in known_targets(tmp_path / "data", BODY)["fall", 1]


def test_a_day_is_a_group_and_the_rest_is_counted(store, tmp_path):
    hours = {-9: "14", -0.01: "14", 0.01: "14", 1: "15", 23: "15", 25: "16"}
    names = {mark(store, "false", two_people(), time=MIDNIGHT + h * 3600): hours[h] for h in hours}
    mark(store, None, two_people(), time=1)
    mark(store, "false", None, time=2)
    mark(store, "false", two_people(leaves_at=91), time=3)
    store.media.path(mark(store, "true", two_people(), time=4), "skeletons").write_text("torn")
    mark(store, "false", two_people(), "person_down", time=5)
    exported = write_dataset(store, Filter(), tmp_path / "data")
    groups = {name: each.header.group for name, each in read_dataset(tmp_path / "data").items()}
    assert groups == {f"{name}.npz": f"2027-01-{day}" for name, day in names.items()}
    assert sorted(exported.left_out.values()) == [1, 3]


def falls_in(recordings, model):
    with closing(load_monitor(RuleSettings(body_model=model), [], OpenVinoEngine)) as monitor:
        for number, recording in enumerate(recordings):
            assessments = monitor.update([*recording.replay(str(number))])
            events = [e for each in assessments for e in each.events] + monitor.end(str(number))
            yield next((event for event in events if event.kind == "fall"), None)


def test_the_shipped_recogniser_unlearns_a_false_alert_and_keeps_its_falls(store, tmp_path):
    seed = 20_000_065  # someone lies down, and the shipped recogniser takes it for a fall
    lookalike = recorded(everyday_activity(seed, "lie_on_floor"), np.random.default_rng(seed))
    falls = [recorded(simulated_fall(seed), np.random.default_rng(seed)) for seed in range(8)]
    false_alert, *caught = falls_in([lookalike, *falls], BODY_MODEL)
    mark(store, "false", lookalike, alert=false_alert)
    write_dataset(store, Filter(), data := tmp_path / "data")
    recipe = load_recipe("feedback", {"rehearse": 30})
    train(recipe, data, tmp_path, start_from=BODY)
    export_checkpoint(tmp_path / "model.safetensors", tmp_path / "model.onnx")
    again, *still_caught = falls_in([lookalike, *falls], tmp_path / "model.onnx")
    assert again is None
    assert sum(map(bool, still_caught)) >= sum(map(bool, caught)) - 1 >= 5
    assert json.loads((tmp_path / "metrics.json").read_text())["samples"] <= 13
    with pytest.raises(UsageError, match="--from body"):
        train(recipe, data, tmp_path / "other")
