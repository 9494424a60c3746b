"""What is within docs/limits.md is taken, and what is past it is refused in little memory."""

import functools
import json
import pickle
import struct
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from standwatch import configs
from standwatch.app.config import load_config
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.sources import MOST_CAMERAS, resolve
from standwatch.risk.observations import Observations, People
from standwatch.risk.recogniser import Recogniser
from standwatch.risk.skeleton_file import MOST_PEOPLE, Header, Recording
from standwatch.risk.zones import MOST_POINTS, MOST_ZONES
from standwatch.training.datasets import read_dataset
from standwatch.training.label_sheet import read_sheet
from tests.inputs.harm import little_memory
from tests.training.importers.test_importers import bvh_text, ntu_text, write

ENDLESS = Path("/dev/zero")


def site(cameras=1, zones=1, points=3):
    turns = np.linspace(0, 2 * np.pi, points, endpoint=False)
    ring = (0.5 + 0.4 * np.stack([np.cos(turns), np.sin(turns)], axis=1)).tolist()
    marked = {f"z{n}": {"kind": "rest", "points": ring} for n in range(zones)}
    streams = {f"c{n}": f"rtsp://127.0.0.1/{n}" for n in range(cameras)}
    return json.dumps({"cameras": streams, "site": {"zones": marked}})


@pytest.mark.parametrize(
    ("what", "most"), [("cameras", MOST_CAMERAS), ("zones", MOST_ZONES), ("points", MOST_POINTS)]
)
def test_a_site_may_reach_a_limit_and_not_pass_it(tmp_path, what, most):
    write(tmp_path / "a.yaml", site(**{what: most}))
    load_config(tmp_path / "a.yaml")
    write(tmp_path / "a.yaml", site(**{what: most + 1}))
    with pytest.raises(UsageError, match=f"{what}: .*at most {most}"):
        load_config(tmp_path / "a.yaml")


def test_cameras_on_the_command_line_count_and_recordings_do_not(tmp_path):
    numbers = range(MOST_CAMERAS + 1)
    assert len(resolve([f"{tmp_path}/{n}.mp4" for n in numbers])) == len(numbers)
    with pytest.raises(UsageError, match=f"at most {MOST_CAMERAS}"):
        resolve([f"rtsp://127.0.0.1/{n}" for n in numbers])


def doubling(form):
    lines = (f"k{n + 1}: &a{n + 1} " + form.replace("@", f"*a{n}") for n in range(40))
    return "\n".join(["k0: &a0 {a: 1}", *lines])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (doubling("[@, @]"), "over 200,000 values"),
        (doubling("{<<: [@, @]}"), "over 200,000 values"),
        (f"a: &a {'x' * 50_000}\nprofile: [{'*a, ' * 1000}]", "over 200,000 values"),
        ("profile: &a [*a]", "used inside itself"),
        ("fps: " + "[" * 5000, "nested more than 50 deep"),
        ("#" * 1_000_001, "over 1 MB"),
    ],
    ids=range(6),
)
def test_a_configuration_cannot_grow_without_bound(tmp_path, text, message):
    write(tmp_path / "a.yaml", text)
    with little_memory(), pytest.raises(UsageError, match=message):
        load_config(tmp_path / "a.yaml")


@pytest.mark.parametrize("read", [load_config, lambda path: read_sheet(path, [])])
def test_an_endless_file_is_not_read_to_its_end(read):
    with little_memory(), pytest.raises(UsageError, match="check that it is the right file"):
        read(ENDLESS)


def crowd(count):
    rows = np.arange(count), np.ones((count, 4)), np.ones(count), np.ones((count, 17, 3))
    seen = Observations("hall", 0, 0, (9, 9), People(*rows))
    return Recording.of_observations(Header(size=(9, 9)), [seen])


def test_a_skeleton_files_crowd_has_a_limit(tmp_path):
    crowd(MOST_PEOPLE).save(tmp_path / "a.npz")
    assert len(Recording.load(tmp_path / "a.npz").tracks) == MOST_PEOPLE
    crowd(MOST_PEOPLE + 1).save(tmp_path / "a.npz")
    with pytest.raises(StandwatchError, match=f"the most is {MOST_PEOPLE}"):
        Recording.load(tmp_path / "a.npz")


def test_a_time_that_no_calendar_holds_is_refused(tmp_path):
    replace(crowd(1), times=np.array([1e30])).save(tmp_path / "a.npz")
    with pytest.raises(StandwatchError, match="its times hold"):
        Recording.load(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("packing", "claimed", "held", "message"),
    [
        (zipfile.ZIP_DEFLATED, 110, 110, "would unpack to 110 MB"),
        (zipfile.ZIP_BZIP2, 1, 1, "not packed as NumPy packs"),
        (zipfile.ZIP_STORED, 10**6, 0, "not a whole skeleton file"),
    ],
)
def test_a_small_skeleton_file_cannot_fill_memory(tmp_path, packing, claimed, held, message):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", packing, compresslevel=1) as archive:  # noqa: SIM117
        with archive.open("header.npy", "w") as member:
            about = {"descr": "|u1", "fortran_order": False, "shape": (claimed * 10**6,)}
            np.lib.format.write_array_header_1_0(member, about)
            member.writelines([bytes(10**6)] * held)
    with little_memory(50), pytest.raises(StandwatchError, match=message):
        Recording.load(tmp_path / "a.npz")


def test_a_skeleton_file_that_a_user_compressed_is_read(tmp_path):
    crowd(100).save(tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as stored:
        np.savez_compressed(tmp_path / "b.npz", **stored)
    assert len(Recording.load(tmp_path / "b.npz").tracks) == 100


_EMPTY_AND_LONG = {"frame_dir": "a", "label": 0, "keypoint": np.ones((0, 10**10, 17, 2))}
_REPEATED = functools.reduce(lambda inner, _: [inner] * 10, range(12), 1.0)
_REPEATED_KEY = b"}N" + b"2\x86" * 60 + b"Ns."  # pairs of pairs, which are hashed as they load
_ENDLESS_LIST = []
_ENDLESS_LIST += [_ENDLESS_LIST] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bvh", bvh_text().replace("Time: 0.1", "Time: 1e7"), "lasts over 4 hours"),
        ("a.pkl", pickle.dumps([_EMPTY_AND_LONG]), "lasts over 4 hours"),
        ("a.pkl", b"]r" + struct.pack("<I", 2**30) + b".", "more objects than it holds"),
        ("a.pkl", pickle.dumps([_EMPTY_AND_LONG | {"keypoint": _REPEATED}]), "over 100 MB"),
        ("a.pkl", _REPEATED_KEY, "over 100 MB"),
        ("a.pkl", pickle.dumps([_EMPTY_AND_LONG | {"keypoint": _ENDLESS_LIST}]), "inside itself"),
        ("a_0_keypoints.json", {"people": [{"pose_keypoints_2d": [1] * 75}] * 1001}, "1001 people"),
        ("S001C001P001R001A001.skeleton", ntu_text([{n: 1} for n in range(1001)]), "1001 people"),
    ],
    ids=range(8),
)
def test_a_small_data_set_cannot_fill_memory(tmp_path, name, content, message):
    import standwatch.training.importers.bvh  # noqa: F401 (its libraries need memory to load)

    write(tmp_path / name, content)
    with little_memory(), pytest.raises(StandwatchError, match=message):
        read_dataset(tmp_path)


def test_a_crowd_reaches_the_network_in_parts():
    batches = []

    def load(model):
        engine = OpenVinoEngine(model)
        return lambda batch: batches.append(len(batch)) or engine(batch)

    recognise = Recogniser(configs.SHIPPED / "models" / "body.onnx", load)
    windows = list(np.random.default_rng(0).random((70, recognise.window.frames, 17, 3), "f4"))
    assert recognise(windows)[-1] == pytest.approx(recognise(windows[-1:])[0], abs=1e-4)
    assert batches == [64, 6, 1]
