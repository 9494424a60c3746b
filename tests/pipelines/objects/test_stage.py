from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice

import cv2
import numpy as np
import pytest

from standwatch.app import nvidia
from standwatch.app.bundling import own_files, pack
from standwatch.app.checkup.models import models
from standwatch.app.config import load_config
from standwatch.engines import catalogue
from standwatch.engines.engine import closed_with
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.errors import UsageError
from standwatch.pipelines.objects.detectors import YoloxPhones
from standwatch.pipelines.objects.stage import object_stage
from standwatch.risk.boxes import centres
from standwatch.risk.observations import Health
from standwatch.risk.rules.distraction import DistractionSettings
from tests.engines.fixtures import cache, standin  # noqa: F401
from tests.pipelines.deepstream import blocks
from tests.risk.rules.distraction.officers import (
    SIZE,
    Stretch,
    frames,
    grip,
    people,
    skeleton,
    thing,
)

DARK = blocks.picture(SIZE, {})


def with_block(place):
    x, y = np.round(place).astype(int)
    return blocks.picture(SIZE, {blocks.RED: (x - 8, y - 15, x + 8, y + 15)})


@pytest.fixture
def own(tmp_path):
    """Settings whose detector takes a coloured block for a phone."""
    weights = blocks.network(tmp_path, "detect")
    return {"weights": weights, "classes": {"block": "phone"}, "input_size": 96}


@pytest.fixture
def watch(own):
    """Gives what the stage made of each frame, and the time of each crop that it looked at."""

    def watch(stretches, image=DARK, rate=15, edit=lambda seen: seen, **changes):
        looks, results = [], []

        def load(model, pixels):
            engine = OpenVinoEngine(model, pixels)
            return lambda batch: looks.extend([len(results) / rate] * len(batch)) or engine(batch)

        stage = object_stage(DistractionSettings(**own | changes), load)()
        looks.clear()
        for seen, _ in frames(stretches, rate):
            results.append(stage(edit(seen), image))
        return results, looks

    return watch


@pytest.fixture
def yolox(data, monkeypatch):
    monkeypatch.setenv("STANDWATCH_MODELS", str(data / "models"))
    return catalogue.find(catalogue.YOLOX_NANO)


@pytest.fixture
def offline(cache, monkeypatch):  # noqa: F811
    def refuse(*_):
        raise OSError("no network")

    monkeypatch.delenv("STANDWATCH_MODELS", raising=False)
    monkeypatch.setattr(catalogue.Url, "download", refuse)


@pytest.fixture
def tensorrt(standin):  # noqa: F811
    """DeepStream's LoadEngine, over the stand-ins for the GPU."""
    with ExitStack() as engines:
        yield closed_with(engines, partial(nvidia._prepared, 0))


def configured(**distraction):
    return load_config(flags={"rules": {"distraction": {"enabled": True, **distraction}}})


def test_a_thing_in_the_hand_is_placed_in_the_picture_beside_what_deepstream_found(watch):
    earlier = thing("cup", (900, 300), 0.7)
    results, _ = watch([Stretch(1, "ear", things=earlier)], with_block(grip("ear")))
    (found,) = [each.objects for each in results if len(each.objects) > 1]
    assert found.labels.tolist() == ["cup", "block"]
    assert centres(found.boxes[1]) == pytest.approx(grip("ear"), abs=3)


@pytest.mark.parametrize(
    "stretches",
    [
        [Stretch(10)],
        [Stretch(0.4, "ear"), Stretch(2)] * 4,
        [Stretch(5, "ear", health=Health.FROZEN)],
        [Stretch(5, places={})],
    ],
    ids=["hanging arms", "passing gestures", "blind", "nobody"],
)
def test_nothing_is_run_where_no_phone_could_be_in_use(watch, stretches):
    assert watch(stretches)[1] == []


def test_someone_too_small_to_show_a_phone_is_not_looked_at(watch):
    tiny = people([skeleton("ear", height=60)], [1])
    assert watch([Stretch(5)], edit=lambda seen: replace(seen, people=tiny))[1] == []


@pytest.mark.parametrize("rate", [5, 15, 30])
def test_empty_hands_are_looked_at_ever_less_and_a_phone_steadily(watch, rate):
    _, empty = watch([Stretch(15, "forward")], rate=rate)
    _, holding = watch([Stretch(15, "forward")], with_block(grip("forward")), rate)
    assert np.diff(empty)[[0, -1]] == pytest.approx([0.6, 2.4])
    assert np.diff(holding) == pytest.approx(0.6)


def test_a_hand_that_goes_from_the_wheel_to_the_ear_is_looked_at_eagerly_again(watch):
    _, looks = watch([Stretch(12, "forward"), Stretch(4, "ear")])
    assert sum(t > 12 for t in looks) >= 6


def test_a_crowd_is_looked_at_in_turns(watch):
    crowd = {track: 100 + 150 * track for track in range(8)}
    results, looks = watch([Stretch(1.8, "ear", places=crowd)], with_block(grip("ear", crowd[7])))
    assert looks == [0.6] * 4 + [1.2] * 4
    assert len(results[18].objects)


def test_a_cigarette_is_sought_in_a_hanging_hand_too(watch):
    results, _ = watch(
        [Stretch(1)], with_block(grip("down")), classes={"block": "cigarette"}, detector="none"
    )
    assert "block" in results[0].objects.labels


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"classes": {"blok": "phone"}}, "no class 'blok'; did you mean 'block'"),
        ({"classes": {}}, "say what `weights` finds"),
        ({"classes": {"block": "pipe"}}, "'phone' or 'cigarette'"),
        ({"weights": "best.pt"}, "standwatch export best.pt"),
        ({"weights": "gone.onnx"}, "gone.onnx: No such file"),
        ({"fusion": "papers"}, "write 'paper'"),
    ],
)
def test_wrong_settings_are_named(own, changes, said):
    with pytest.raises(UsageError, match=said):
        object_stage(configured(**own | changes).rules.distraction, OpenVinoEngine)


def test_a_pose_model_is_not_a_detector(own, tmp_path):
    settings = DistractionSettings(**own | {"weights": blocks.network(tmp_path, "pose")})
    with pytest.raises(UsageError, match="not a detection model"):
        object_stage(settings, OpenVinoEngine)


def test_a_missing_detector_is_named_with_the_setting_that_goes_without_it(offline, tmp_path):
    way_out = "detector: none"
    with pytest.raises(catalogue.MissingModelError, match=f"yolox_nano.onnx.*{way_out}"):
        object_stage(DistractionSettings(), OpenVinoEngine)
    with pytest.raises(catalogue.MissingModelError, match=way_out):
        list(pack(configured(), tmp_path / "bundle"))
    (note,) = [each for each in models(configured(), "openvino") if "yolox" in each.subject]
    assert way_out in note.text
    seen, _ = next(frames([Stretch(1, "ear")], 5))
    assert object_stage(DistractionSettings(detector="none"), OpenVinoEngine)()(seen, DARK) is seen


def test_the_users_detector_is_checked_by_doctor_and_listed_by_bundle(own):
    found = {each.subject: each.state for each in models(configured(**own), "openvino")}
    assert found["detect.onnx"] == "ok"
    assert "yolox_nano.onnx" not in found
    wrong = models(configured(**own | {"classes": {"cig": "cigarette"}}), "openvino")
    assert any(each.state == "fault" and "no class 'cig'" in each.text for each in wrong)
    assert own_files(configured(**own)) == [
        own["weights"].with_suffix(s) for s in (".json", ".onnx")
    ]


def test_yolox_is_given_bgr_and_its_cells_are_decoded(own, cache):  # noqa: F811
    def engine(batch):
        output = np.zeros((1, 3549, 85), np.float32)
        blue = batch[0, 0, 0, 0] / 255
        for row, score in ((52 * 52 + 26 * 3 + 5, 0.4), (52 * 7 + 11, 0.2)):  # one phone, twice
            stride = 16 if row > 52 * 52 else 8
            place = (0.5, 0.5) if stride == 16 else (0, 0)
            output[0, row, :5] = *place, *np.log([32 / stride, 64 / stride]), 0.5
            output[0, row, 5 + 67] = score * blue
        output[0, 9, [4, 5]] = 1  # a person
        return [output]

    blue = blocks.picture((416, 416), {blocks.BLUE: (0, 0, 416, 416)})
    (found,) = YoloxPhones(own["weights"], lambda *_: engine)(blue[None])
    assert found.scores == pytest.approx([0.2])
    assert found.boxes[0] == pytest.approx([72, 24, 104, 88])


def test_yolox_finds_the_same_on_both_runtimes(yolox, data, tensorrt):
    video = cv2.VideoCapture(str(data / "video/gmdcsa24/subject3-adl-20.mp4"))
    pictures = [video.read()[1][90:300, 190:400, ::-1] for _ in range(60)][::10]
    crops = np.stack([cv2.resize(each, (416, 416)) for each in pictures])
    on_cpu, on_gpu = (
        np.concatenate([each.boxes for each in YoloxPhones(yolox, load)(crops)])
        for load in (OpenVinoEngine, tensorrt)
    )
    assert len(on_cpu)
    assert on_gpu == pytest.approx(on_cpu, abs=1)


def test_the_users_detector_runs_on_tensorrt(own, tensorrt):
    stage = object_stage(DistractionSettings(**own), tensorrt)()
    results = [stage(seen, with_block(grip("ear"))) for seen, _ in frames([Stretch(1, "ear")], 5)]
    assert sum(len(each.objects) for each in results) == 1


def test_the_re_export_is_accepted_and_bundled(yolox, tmp_path):
    assert yolox.name in [each.file for each in islice(pack(configured(), tmp_path), 1)]
    assert (tmp_path / yolox.name).read_bytes() == yolox.read_bytes()
