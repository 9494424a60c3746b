"""Names, configurations and label sheets as people write and save them."""

import os
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from standwatch.app.config import load_config
from standwatch.app.outputs.events_file import EventsFile
from standwatch.app.outputs.videos import video_paths
from standwatch.errors import UsageError
from standwatch.pipelines.gstreamer import Element, Gst
from standwatch.pipelines.sources import Kind, Source, resolve
from standwatch.risk.events import Event, Instant
from standwatch.risk.observations import Observations, People
from standwatch.risk.skeleton_file import Header, Recording
from standwatch.training.detector.images import class_names
from standwatch.training.extraction import Changes, Extraction
from standwatch.training.label_sheet import read_sheet
from tests.inputs.harm import reusing_files
from tests.running import COMMAND
from tests.training.importers.test_importers import write


@pytest.fixture
def load(tmp_path):
    def written(text):
        write(tmp_path / "site.yaml", text)
        return load_config(tmp_path / "site.yaml")

    return written


@pytest.mark.parametrize("name", ["no", "On", "010", "01", "2024-13-01", "7"])
def test_a_name_stays_as_it_is_written(load, name):
    config = load(f"cameras:\n  {name}: a.mp4\nsite: {{spaces: {{1.10: [{name}], null: [b]}}}}")
    assert list(config.cameras) == [name]
    assert config.site.spaces == {"1.10": [name], "null": ["b"]}


def test_switches_numbers_and_times_are_read_as_people_write_them(load):
    config = load("privacy: Yes\nfps: 010\nrules: {fight: {enabled: off}}\nremind_s: 1:05")
    assert (config.privacy, config.rules.fight.enabled) == (True, False)
    assert (config.fps, config.remind_s) == (10, 65)


def test_a_section_can_be_shared(load):
    rules = load("rules: {person_down: &a {after_s: 9}, camera_fault: {<<: *a}}").rules
    assert (rules.person_down.after_s, rules.camera_fault.after_s) == (9, 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules:\n\tfall: {}", "indent with spaces"),
        ('cameras: {a: "C:\\clips\\a.mp4"}', "in single quotes"),
        ("box: @home", "put the value in quotes"),
        ("fps: 5\n  box: a", "check the indentation"),
        ("FPS: 5", "did you mean 'fps'?"),
        ("fps: 7,5", "fps: input should be a valid number"),
        ("fps: " + "9" * 5000, "line 1: cannot read this value"),
        ("cameras: {a: a.mp4, 'a ': b.mp4}", "'a ' is set twice"),
        ("box: kök".encode("cp1252"), "save it as UTF-8"),
    ],
    ids=range(9),
)
def test_a_configurations_slip_is_named(load, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        load(text)


def test_a_detectors_numbered_classes_keep_their_order(tmp_path):
    names = [*"abcdefghijk", "no"]
    write(tmp_path / "data.yaml", "names:\n" + "".join(f" {n}: {s}\n" for n, s in enumerate(names)))
    assert class_names(tmp_path) == names


def test_a_sheet_saved_as_unicode_text_is_read(tmp_path):
    write(tmp_path / "a.txt", "File\tLabel\tStart\r\nkök\twave\t1:05\r\n".encode("utf-16"))
    (label,) = read_sheet(tmp_path / "a.txt", ["kök.mp4"])["kök.mp4"].labels(90)
    assert (label.name, label.start) == ("wave", 65)


def test_a_stray_quote_does_not_swallow_the_rows_below(tmp_path):
    text = 'file,label,start,note\na,fall,1,"a bad one\nb,fall,2,\n'
    write(tmp_path / "a.csv", text)
    with pytest.raises(UsageError, match="line 2 opens a quote"):
        read_sheet(tmp_path / "a.csv", ["a.mp4", "b.mp4"])
    write(tmp_path / "a.csv", text.replace("bad one", 'bad\r\none"'))
    assert len(read_sheet(tmp_path / "a.csv", ["a.mp4", "b.mp4"])) == 2


def test_files_of_one_stem_get_names_that_say_which(tmp_path):
    files = ["mon/cam/00.mp4", "tue/cam/00.mp4", "tue/door.mkv", "tue/door.mp4", "tue/dvr.h264"]
    for name in files:
        write(tmp_path / name, "")
    names = [source.name for source in resolve([str(tmp_path)])]
    assert names == ["mon/cam/00", "tue/cam/00", "tue/door.mkv", "tue/door.mp4", "dvr"]


def test_a_linked_folder_is_read_once(tmp_path):
    write(tmp_path / "disk/a.mp4", "")
    write(tmp_path / "all/b.mp4", "")
    (tmp_path / "all/disk").symlink_to(tmp_path / "disk")
    (tmp_path / "all/again").symlink_to(tmp_path / "all")
    assert [source.name for source in resolve([str(tmp_path / "all")])] == ["b", "a"]


def test_a_locked_folder_is_not_passed_over_in_silence(tmp_path):
    (tmp_path / "locked").mkdir(0)
    unprivileged = ["setpriv", "--bounding-set=-all"] * (os.geteuid() == 0)
    command = [*unprivileged, *COMMAND, "run", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    (tmp_path / "locked").rmdir()
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "locked: Permission denied" in result.stderr


@pytest.mark.parametrize("start", [" rtsp://", "rtsp:/", "rtsp//", ""])
def test_a_mistyped_address_does_not_show_its_password(start):
    (source,) = resolve([f"{start}admin:s3cret@127.0.0.1"])
    assert "s3cret" not in repr(source)


def test_what_cannot_be_opened_is_named_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    (tmp_path / "loop.mp4").symlink_to("loop.mp4")
    sources = resolve([str(tmp_path), "~nobody-at-all.mp4", "a" * 300])
    reasons = ["symbolic links", "it is a pipe", "no such file", "too long"]
    assert all(why in source.problem() for why, source in zip(reasons, sources, strict=True))


@given(st.text("a !=,;\"'\\(", min_size=1) | st.just("NULL"))
def test_a_name_is_one_value_of_an_element_and_of_its_description(name):
    element = Element("filesink", {"location": name})
    assert element.build().props.location == name
    if name != "NULL" and not name.startswith('"'):  # which GStreamer's parser takes apart
        assert Gst.parse_launch(str(element)).props.location == name


@reusing_files
@given(st.lists(st.text() | st.sampled_from(["..", "../a", "/a", "監" * 200]), unique=True))
def test_each_cameras_video_has_a_file_of_its_own_in_the_folder(tmp_path, names):
    paths = video_paths(tmp_path, [Source(name, Kind.FILE, "", "") for name in names]).values()
    assert len(set(paths)) == len(names)
    assert all(path.parent == tmp_path and len(os.fsencode(path.name)) < 256 for path in paths)


def test_an_event_is_not_joined_to_a_line_that_a_power_cut_broke(tmp_path):
    write(tmp_path / "events.jsonl", '{"id": "bro')
    event = Event.raised(Instant("hall", 1, 1), 1, "fall", "S3", 1, {})
    for _ in range(2):
        log = EventsFile(tmp_path / "events.jsonl", append=True)
        log.write(event)
        log.close()
    assert (tmp_path / "events.jsonl").read_text().splitlines()[1:] == [event.to_json()] * 2


def test_extract_does_not_write_one_input_over_another(tmp_path):
    with pytest.raises(UsageError, match=r"old/a\.npz would be replaced"):
        Extraction(tmp_path, ["a.npz", "old/a.npz"], tmp_path / "old", None, True, Changes())


def test_a_person_stays_in_place_in_a_recording_when_the_picture_changes_size():
    def seen(t, side):
        rows = np.ones(1, int), np.full((1, 4), side / 2), np.ones(1), np.full((1, 17, 3), 1.0)
        rows[3][..., :2] = side / 2
        return Observations("hall", t, 0, (side, side), People(*rows))

    recording = Recording.of_observations(Header(size=(100, 100)), [seen(0, 100), seen(1, 400)])
    assert (recording.boxes == 50).all()
    assert (recording.joints == [50, 50, 1]).all()
