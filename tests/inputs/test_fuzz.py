"""Every parser of our own reads a damaged input, or refuses it in one line."""

import io
import json
import pickle
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta
from urllib.parse import quote, unquote, urlsplit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from standwatch import configs
from standwatch.app.config import load_config
from standwatch.app.outputs.bnwas import sentences
from standwatch.app.service.schedule import Period
from standwatch.app.service.ship_speed import knots_in
from standwatch.engines.manifest import Manifest
from standwatch.pipelines.sources import resolve
from standwatch.risk.observations import Faces, Objects, Observations, People
from standwatch.risk.skeleton_file import Header, Label, Recording
from standwatch.training.datasets import FORMATS
from standwatch.training.label_sheet import read_sheet
from standwatch.training.motion.formats.acclaim import read_amc
from tests.inputs.harm import harmed, read_or_refused, reusing_files
from tests.training.importers.test_importers import bvh_text, ntu_text
from tests.training.motion.test_formats import ASF

CONFIG = b"""profile: site
cameras: {hall: "rtsp://admin:secret@127.0.0.1/a", 2: yard.mp4}
pose: {model: "own.onnx", input_size: 640}
site:
  zones:
    pit: &pit {kind: edge, points: [[0.1, 0.1], [0.9, 0.1], [0.5, 0.9]]}
  cameras: {hall: {zones: {again: *pit}}}
  floor: {points: [[0, 0], [1, 0], [1, 1], [0, 1]], metres: [[0, 0], [4, 0], [4, 4], [0, 4]]}
arming: {night: {kinds: [fall], cameras: [hall], schedule: ["Mon-Fri 18:00-07:00"]}}
bnwas: {alarm: {udp: "127.0.0.1:60001"}}
dashboard: {listen: "127.0.0.1:0"}
rules: {fall: {score: 0.5}, body_model: "body.onnx"}
"""
SHEET = b'file,label,start,end,group,track\na.mp4,wave,1.5,1:05,ann,0\n"b",fall,"2,5",,bo,\n'
_JOINTS = np.arange(1, 76).tolist()
_CLIP = {
    "frame_dir": "a",
    "label": 1,
    "img_shape": (9, 9),
    "keypoint": np.ones((1, 2, 17, 2), "f2"),
}
_SKELETON = {"pose": _JOINTS[:36], "score": [1] * 18}
_CML = {"source": "CMU", "sourcefile": "9_1", "targetlabel": "fall", "correlation": 1}
DATA_SETS = {
    "ntu": ("S001C001P001R001A001.skeleton", ntu_text([{1: 1}, {1: 2}])),
    "pyskl": ("a.pkl", pickle.dumps({"split": {"val": ["a"]}, "annotations": [_CLIP]}, 4)),
    "bvh": ("a.bvh", bvh_text()),
    "nw-ucla": ("a01_s01_e00_v01.json", {"skeletons": [[[1, 2, 3]] * 20]}),
    "cml": ("a.json", _CML | {"body": {"0": _JOINTS[:45]}}),
    "kinetics": ("a.json", {"data": [{"frame_index": 1, "skeleton": [_SKELETON]}], "label": "a"}),
    "openpose": ("a_0_keypoints.json", {"people": [{"pose_keypoints_2d": _JOINTS}]}),
}


def holding(path, content):
    path.write_bytes(content)
    return path


def imported(name, path):
    return [read() for _, read in FORMATS[name].entries([path])]


def test_what_is_damaged_here_is_good_to_begin_with(tmp_path):
    assert len(load_config(holding(tmp_path / "a.yaml", CONFIG)).cameras) == 2
    assert len(read_sheet(holding(tmp_path / "a.csv", SHEET), ["a.mp4", "b.mp4"])) == 2
    for name, (file, content) in DATA_SETS.items():
        assert len(imported(name, holding(tmp_path / file, as_bytes(content)))[0].joints)


def as_bytes(content):
    text = json.dumps(content) if isinstance(content, dict) else content
    return text if isinstance(text, bytes) else text.encode()


@reusing_files
@given(harmed(CONFIG))
def test_a_configuration(tmp_path, content):
    with read_or_refused():
        config = load_config(holding(tmp_path / "site.yaml", content))
        assert len(resolve([], config.cameras)) >= len(config.cameras)


@reusing_files
@given(harmed(SHEET))
def test_a_label_sheet(tmp_path, content):
    with read_or_refused():
        for notes in read_sheet(holding(tmp_path / "a.csv", content), ["a.mp4", "b.mp4"]).values():
            assert all(0 <= label.start <= label.end <= 90 for label in notes.labels(90))


@pytest.mark.parametrize("name", DATA_SETS)
@reusing_files
@given(data=st.data())
def test_what_an_importer_gives_can_be_saved_and_loaded(tmp_path, name, data):
    file, content = DATA_SETS[name]
    recordings = []
    with read_or_refused():
        recordings = imported(name, holding(tmp_path / file, data.draw(harmed(as_bytes(content)))))
    for recording in recordings:
        recording.save(tmp_path / "a.npz")
        assert Recording.load(tmp_path / "a.npz").header == recording.header


@reusing_files
@given(st.data())
def test_acclaim_files(tmp_path, data):
    files = [b":DEGREES\n1\nroot 0 5 0 0 0 0\narm 90\n", ASF.encode()]
    which = data.draw(st.integers(0, 1))
    files[which] = data.draw(harmed(files[which]))
    with read_or_refused():
        take = read_amc(*map(holding, (tmp_path / "a.amc", tmp_path / "a.asf"), files))
        assert np.isfinite(take.positions).all()


@pytest.fixture(scope="module")
def skeletons(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("skeletons") / "a.npz"
    boxes = np.array([[10.0, 10, 50, 90]])
    person = People(np.array([1]), boxes, np.ones(1), rng.uniform(10, 50, (1, 17, 3)))
    more = {"objects": Objects(np.array(["phone"]), boxes, np.ones(1))}
    more["faces"] = Faces(np.array([1]), rng.random((1, 70, 3)))
    seen = [Observations("a", n / 5, 0, (100, 100), person, **more) for n in range(3)]
    header = Header(size=(100, 100), labels=(Label(name="fall", start=0, end=1),))
    Recording.of_observations(header, seen).save(path)
    return path


def replays_or_is_refused(path):
    with read_or_refused():
        times = [seen.t for seen in Recording.load(path).replay("a")]
        assert times == sorted(times)


@reusing_files
@given(st.data())
def test_a_skeleton_files_bytes(skeletons, tmp_path, data):
    if data.draw(st.booleans()):
        content = data.draw(harmed(skeletons.read_bytes()))
    else:  # behind a good checksum
        with zipfile.ZipFile(skeletons) as whole, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            victim = data.draw(st.sampled_from(whole.namelist()))
            for name in whole.namelist():
                member = whole.read(name)
                new.writestr(name, data.draw(harmed(member)) if name == victim else member)
        content = file.getvalue()
    replays_or_is_refused(holding(tmp_path / "a.npz", content))


@reusing_files
@given(st.data())
def test_a_skeleton_files_arrays(skeletons, tmp_path, data):
    with np.load(skeletons) as stored:
        arrays = dict(stored)
    name = data.draw(st.sampled_from(sorted(arrays)))
    shape = arrays[name].shape
    arrays[name] = np.full(
        data.draw(st.sampled_from([shape, shape, (), (0,), (*shape, 1), (10**12, 0)])),
        data.draw(st.sampled_from([0, 1, -1, 2**62, 0.5, 1e30, np.nan, 1j, True, "a", b"a"])),
    )
    np.savez(tmp_path / "a.npz", **arrays)
    replays_or_is_refused(tmp_path / "a.npz")


@reusing_files
@given(harmed((configs.SHIPPED / "models" / "body.json").read_bytes()))
def test_a_manifest(tmp_path, content):
    shipped = configs.SHIPPED / "models" / "body.onnx"
    holding(tmp_path / "body.json", content)
    with read_or_refused():
        manifest = Manifest.read_beside(holding(tmp_path / "body.onnx", shipped.read_bytes()))
        assert manifest.sha256 == Manifest.read_beside(shipped).sha256


@given(
    st.sampled_from(["", "rtsp://", "http://[", "file://", "v4l2://", "~", "a" * 300]),
    st.text("ab0:@#?=&%[] \0\udce9é", max_size=20),
)
def test_a_source(start, rest):
    with read_or_refused():
        for source in resolve([f"{start}_{rest}"]):
            assert source.uri.isascii()
            assert source.live or source.problem()


@given(
    st.text("ab1:@#/?!$&' é", min_size=1, max_size=12),
    st.sampled_from(["/main", "", "/cam?channel=1&by=a@b", "/user=me&password=a@b"]),
)
def test_any_password_reaches_its_camera_and_is_not_shown(password, path):
    for written in (password, quote(password, safe="")):
        (source,) = resolve([f"rtsp://admin:{written}@127.0.0.1:554{path}"])
        address = urlsplit(source.uri)
        assert (unquote(address.password), address.hostname) == (password, "127.0.0.1")
        assert source.uri.endswith(path)
        assert source.shown == f"rtsp://127.0.0.1:554{path}".replace("word=a@b", "word=***")


@given(harmed(b"Mon-Wed, Sat 18:00-07:30"))
def test_a_period_of_a_schedule(content):
    with suppress(ValueError):
        period = Period.parse(content.decode("latin-1"))
        (first, *_) = sorted(period.days)
        begins = datetime(2024, 1, 1 + first) + timedelta(minutes=period.start)
        assert period.holds(begins)
        assert 0 < period.minutes <= 24 * 60


@given(harmed(b"$GPVTG,054.7,T,034.4,M,005.5,N,010.2,K*48\r\n"))
def test_a_sentence_that_is_heard(content):
    assert all(0 <= knots < float("inf") for knots in knots_in(content))


@given(st.text())
def test_any_name_is_one_field_of_a_sentence_that_is_sent(name):
    sentence = sentences.alr("BN", 0, 1, True, name)
    assert [sentence.count(mark) for mark in b"$*,\r\n"] == [1, 1, 5, 1, 1]
    assert len(sentence) <= sentences.LONGEST
