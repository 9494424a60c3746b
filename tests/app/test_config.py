import re

import pytest

from standwatch.app.config import load_config
from standwatch.errors import UsageError

TEXT = "cameras:\n  1: hall.mp4\n  kök: rtsp://127.0.0.1/a\nfps: 8\nrules:\n  fall: {score: 0.7}\n"


@pytest.fixture
def load(tmp_path):
    def written(text, encoding="utf-8", **more):
        (tmp_path / "site.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "site.yaml", **more)

    return written


def test_the_file_lies_over_the_profile_and_flags_over_both(load, tmp_path):
    config = load(TEXT, flags={"fps": 5, "backend": None, "pose": {"model": None}})
    assert (config.fps, config.rules.fall.score, config.rules.fall.enabled) == (5, 0.7, True)
    assert config.cameras == {"1": str(tmp_path / "hall.mp4"), "kök": "rtsp://127.0.0.1/a"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_is_the_same(load, encoding):
    assert load(TEXT.replace("\n", "\r\n"), encoding) == load(TEXT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules: {fall: {scor: 1}}", "rules.fall.scor: unknown key; did you mean 'score'?"),
        ("fps: fast", "fps: input should be a valid number"),
        ("fps: 0", "fps: input should be greater than or equal to 1"),
        ("fps: 5\nfps: 6", "line 2: 'fps' is set twice"),
        ("profile: indor", "did you mean 'indoor'?"),
        ("pose: {model: blazpose}", "did you mean 'blazepose'?"),
        ("cameras: [a.mp4]", "'name: source'"),
        ("format: 2", "format: input should be 1"),
    ],
)
def test_a_mistake_is_named_with_its_fix(load, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        load(text)


def test_every_path_is_relative_to_the_file(load, tmp_path):
    config = load(
        "rules: {actions_model: a.onnx}\nbnwas: {alarm: {serial: port}}\n"
        "recognisers: [{model: b.onnx, alerts: {wave: {kind: help}}}]\n"
        "deepstream: {tracker: nvsort}"
    )
    paths = config.rules.actions_model, config.recognisers[0].model, config.bnwas.alarm.serial
    assert paths == (tmp_path / "a.onnx", tmp_path / "b.onnx", tmp_path / "port")
    assert (config.deepstream.tracker, config.rules.body_model.is_file()) == ("nvsort", True)


@pytest.mark.parametrize(("fps", "warns"), [(2, True), (5, False)])
def test_too_few_frames_for_the_rules_are_warned_of(caplog, fps, warns):
    assert load_config(flags={"fps": fps}).fps == fps
    assert ("missed or false" in caplog.text) == warns
