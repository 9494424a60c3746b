import gc
import threading

import numpy as np
import pytest

from standwatch.errors import StandwatchError
from standwatch.pipelines.backend import Ended, Opened, Sighting
from standwatch.pipelines.deepstream import backend
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.portable.reader import Reader
from standwatch.pipelines.sources import resolve
from tests.pipelines.deepstream import blocks
from tests.pipelines.deepstream.blocks import BLUE, GREEN, RED, film

STANDING = (40, 40, 80, 160)


@pytest.fixture
def clip(tmp_path):
    return film(tmp_path / "clip.mp4", (320, 240), [{RED: STANDING}] * 30)


def corners(sighting):
    """What the network put in each person's joints: the corners of their box."""
    return sighting.people.keypoints[:, :2, :2].reshape(-1, 4)


@pytest.mark.parametrize("device", ["dgpu", "jetson"], indirect=True)
@pytest.mark.parametrize("network_size", [None, (320, 192)])
def test_cameras_of_any_shape_give_undistorted_people_at_their_own_resolution(
    tmp_path, device, watched, network_size
):
    shapes = {"wide": (1280, 720), "tall": (360, 640), "small": (160, 120)}
    boxes = {"wide": (900, 100, 1100, 600), "tall": (20, 300, 200, 620), "small": (100, 8, 140, 90)}
    files = [film(tmp_path / f"{n}.mp4", shapes[n], [{RED: boxes[n]}] * 8) for n in shapes]
    outputs = []
    device.on_inference = lambda batch: outputs.extend(frame[0].copy() for frame in batch)

    sightings, notices = watched(*files, network_size=network_size)

    for name, size in shapes.items():
        assert notices[name] == [Opened(name, pytest.approx(8 / 15, abs=0.01)), Ended(name)]
        assert [s.t for s in sightings[name]] == pytest.approx(np.arange(8) / 15, abs=0.001)
        for sighting in sightings[name]:
            assert sighting.size == size
            expected = blocks.picture(size, {RED: boxes[name]})
            assert np.abs(sighting.image.astype(int) - expected).mean() < 2
            assert np.allclose(sighting.people.boxes, [boxes[name]], atol=5)
            assert np.allclose(corners(sighting), [boxes[name]], atol=5)
    seen_by_network = [output[2, RED] / output[3, RED] for output in outputs]
    aspects = [(right - left) / (bottom - top) for left, top, right, bottom in boxes.values()]
    assert sorted(seen_by_network) == pytest.approx(sorted(aspects * 8), rel=0.05)


@pytest.mark.parametrize(
    "orientation",
    [f"{flip}rotate-{angle}" for flip in ("", "flip-") for angle in (0, 90, 180, 270)],
)
def test_a_turned_recording_is_upright_as_on_the_cpu(tmp_path, watched, orientation):
    file = film(tmp_path / "phone.mp4", (320, 240), [{RED: STANDING}] * 2, orientation=orientation)
    inbox = Inbox()
    Reader(resolve([str(file)])[0], 15, inbox).run()
    on_cpu = np.asarray(inbox.take(1, timeout=0)[1].image)

    sighting = watched(file)[0]["phone"][0]

    assert sighting.image.shape == on_cpu.shape
    assert np.abs(sighting.image.astype(int) - on_cpu).mean() < 1
    rows, columns = np.nonzero(on_cpu[..., RED] > 128)
    box = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    assert np.allclose(sighting.people.boxes, [box], atol=2)


def test_nvinfer_finds_its_engine_in_a_relative_cache(tmp_path, monkeypatch, clip, watched):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STANDWATCH_CACHE", "nearby")

    assert len(watched(clip)[0]["clip"]) == 30


def test_pixels_that_are_not_square_become_so(tmp_path, watched):
    file = film(tmp_path / "analogue.mp4", (160, 240), [{RED: STANDING}] * 2, pixel_aspect="2/1")

    sighting = watched(file)[0]["analogue"][0]

    assert sighting.size == (320, 240)
    assert np.allclose(sighting.people.boxes, [(80, 40, 160, 160)], atol=3)


@pytest.mark.parametrize("tracker", ["nvdcf", "nvsort"])
def test_skeletons_keep_their_owners_whatever_the_tracker_reorders_withholds_or_adds(
    tmp_path, device, watched, tracker
):
    def scene(frame):
        boxes = {RED: (10 + 2 * frame, 20, 50 + 2 * frame, 100), GREEN: (200, 20, 240, 110)}
        return boxes if 10 <= frame < 13 else {**boxes, BLUE: (250 - frame, 140, 290 - frame, 230)}

    file = film(tmp_path / "hall.mp4", (320, 240), map(scene, range(30)))

    sightings = watched(file, tracker=tracker)[0]["hall"]

    assert device.done["reported"] and device.done["withheld"] and device.done["added"]
    owners = set()
    for frame, sighting in zip(range(30), sightings, strict=True):
        assert len(sighting.people) == len(scene(frame))
        assert np.allclose(corners(sighting), sighting.people.boxes, atol=0.01)
        for colour, box in scene(frame).items():
            (row,) = np.flatnonzero(np.abs(sighting.people.boxes - box).max(axis=1) <= 2)
            owners.add((colour, sighting.people.ids[row]))
    assert len(owners) == len({person for _, person in owners}) == 3


def test_someone_who_falls_keeps_their_id_although_the_tracker_gives_another(
    tmp_path, device, watched
):
    boxes = [STANDING] * 10 + [(50, 80, 130, 160)] + [(60, 125, 180, 165)] * 10
    file = film(tmp_path / "fall.mp4", (320, 240), [{RED: box} for box in boxes])

    sightings = watched(file)[0]["fall"]

    assert device.done["tracks"] > 1
    assert [s.people.ids.tolist() for s in sightings] == [[1]] * len(boxes)


def test_the_object_network_runs_after_the_tracker_and_is_not_tracked(tmp_path, watched):
    file = film(tmp_path / "desk.mp4", (640, 360), [{BLUE: (400, 200, 480, 300)}] * 3)

    sighting = watched(file, objects=blocks.network(tmp_path, "detect"))[0]["desk"][-1]

    assert sighting.objects.labels.tolist() == ["block"]
    assert np.allclose(sighting.objects.boxes, [(400, 200, 480, 300)], atol=3)
    assert len(sighting.people) == 1


def test_a_faster_source_is_thinned_before_the_gpu(tmp_path, device, watched):
    file = film(tmp_path / "fast.mp4", (160, 120), [{}] * 60, fps=60)

    sightings = watched(file)[0]["fast"]

    assert len(sightings) == device.batch_sizes.total() == 15
    assert not any(len(sighting.people) for sighting in sightings)


def test_many_files_take_turns_in_a_few_lanes_and_a_bad_one_spoils_no_other(
    tmp_path, device, watched
):
    lengths = {f"clip{n}": 2 + 3 * n for n in range(9)}
    files = [
        film(tmp_path / f"{name}.mp4", (160 + 8 * length, 180), [{RED: STANDING}] * length)
        for name, length in lengths.items()
    ]
    (tmp_path / "text.mp4").write_text("This is not a film.\n" * 100)
    (tmp_path / "cut.mp4").write_bytes(files[0].read_bytes()[:300])
    (tmp_path / "empty.avi").write_bytes(b"RIFF\x10\0\0\0AVI LIST" + bytes(2000))
    bad = [tmp_path / name for name in ("text.mp4", "cut.mp4", "empty.avi", "absent.mp4")]

    sightings, notices = watched(*bad, *files)

    assert {name: len(seen) for name, seen in sightings.items()} == lengths
    for name, length in lengths.items():
        assert notices[name][1:] == [Ended(name)]
        assert {(s.size[0], *s.people.ids) for s in sightings[name]} == {(160 + 8 * length, 1)}
    assert "video" in notices["text"][0].failure
    assert "no picture came" not in notices["cut"][0].failure + notices["empty"][0].failure
    assert notices["absent"] == [Ended("absent", "no such file or directory")]
    assert 1 < max(device.batch_sizes) <= 4
    gc.collect()
    assert not +device.alive


def test_a_recording_that_is_cut_short_is_analysed_and_reported(tmp_path, watched):
    moving = [{RED: (frame, 40, frame + 40, 160)} for frame in range(90)]
    file = film(tmp_path / "cut.mp4", (320, 240), moving)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])

    sightings, notices = watched(file)

    assert 10 < len(sightings["cut"]) < 70
    assert notices["cut"][-1].failure


def test_no_engine_is_built_for_sources_that_cannot_be_read(tmp_path, device, watched):
    notices = watched(tmp_path / "absent.mp4")[1]

    assert notices["absent"] == [Ended("absent", "no such file or directory")]
    assert not device.gpu.calls["build_serialized_network"]


def test_closing_early_releases_every_element(clip, device, items):
    running = items(clip)
    next(item for item in running if isinstance(item, Sighting))

    running.close()

    gc.collect()
    assert not +device.alive


def spoil(batch):
    batch[0][0][7, 0] = np.nan


def crash(_batch):
    raise RuntimeError("Failed to queue input batch for inferencing")


def halve(batch):
    batch[0][0] = batch[0][0].astype(np.float16)


def transpose(batch):
    batch[0][0] = batch[0][0].T.copy()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (spoil, "the pose network gave NaN"),
        (crash, r"nvinfer failed \(Failed to queue"),
        (halve, "not float32"),
        (transpose, "not that of a YOLO 17-joint pose model"),
        (lambda batch: batch[0].clear(), "nvinfer skipped a frame"),
    ],
)
def test_a_failing_network_is_an_error_and_not_an_empty_room(clip, device, watched, fault, words):
    device.on_inference = fault

    with pytest.raises(StandwatchError, match=words):
        watched(clip)


def test_a_gpu_that_hangs_ends_the_run(clip, device, watched, monkeypatch):
    monkeypatch.setattr(backend, "_STALLED_AFTER_S", 0.3)
    monkeypatch.setattr(backend, "_SHUTDOWN_S", 0.1)
    recovered = threading.Event()
    device.on_inference = lambda _: recovered.wait()
    before = set(threading.enumerate())

    with pytest.raises(StandwatchError, match="the GPU has returned no frame"):
        watched(clip)

    recovered.set()
    for thread in set(threading.enumerate()) - before:
        if not isinstance(thread, threading._DummyThread):
            thread.join()


def test_a_tracker_that_cannot_start_is_an_error(tmp_path, clip, watched):
    (tmp_path / "mine.yml").write_text("BaseConfig: {}\n")

    with pytest.raises(StandwatchError, match="DeepStream did not start"):
        watched(clip, tracker=tmp_path / "mine.yml")
