"""`standwatch run` and `demo` on files, from pixels to events."""

import json
import os
import shutil
import signal

import pytest

from tests.running import (
    DEMO,
    LANDS_S,
    events_in,
    ffmpeg,
    pictures_in,
    standwatch,
    started,
    wait_until,
)

CUT_S = 2
SMALL = "scale=480:-2"
# Each is the same scene, as some camera would save it. tests/inputs has the codecs.
VARIANTS = {
    "odd #1 100%! 'é'.mp4": ["-vf", "scale=479:271", "-pix_fmt", "yuv444p"],
    "late start.ts": ["-vf", SMALL, "-output_ts_offset", "900"],
    "variable.mp4": ["-vf", f"{SMALL},select='gt(t,2)+not(mod(n,4))'", "-fps_mode", "vfr"],
    "slow.mp4": ["-vf", f"{SMALL},fps=6"],
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory, yolo_checkpoint):
    folder = tmp_path_factory.mktemp("clip")
    return ffmpeg("-ss", CUT_S, "-t", 6, "-i", DEMO, "-vf", SMALL, folder / "hall.mp4")


def falls(events):
    return [event for event in events if (event["kind"], event["state"]) == ("fall", "raised")]


def red_banner(picture):
    blue, green, red = picture[2, -10].tolist()
    return red > 180 and green < 70 and blue < 80


def test_the_demo_catches_its_fall_and_shows_it(tmp_path, yolo_checkpoint):
    result = standwatch("demo", cwd=tmp_path)
    (event,) = events_in(tmp_path / "standwatch-demo.jsonl")
    assert (result.returncode, event["kind"], event["level"]) == (0, "fall", "S3")
    assert LANDS_S - 0.5 < event["t"] < LANDS_S + 2
    assert "S3 FALL" in result.stdout
    assert "BlazePose" not in result.stderr
    pictures = pictures_in(tmp_path / "standwatch-demo.mp4")
    assert (red_banner(pictures[0]), red_banner(pictures[-1])) == (False, True)


def test_without_yolo_the_demo_falls_back_and_run_does_not(tmp_path):
    from standwatch.engines import catalogue

    for weights in (catalogue.BLAZEPOSE_DETECTOR, catalogue.BLAZEPOSE_LANDMARKS):
        shutil.copy(catalogue.fetch(weights), tmp_path)
    offline = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    offline |= {"STANDWATCH_CACHE": str(tmp_path), "STANDWATCH_MODELS": str(tmp_path)}
    offline["https_proxy"] = "http://127.0.0.1:9"
    refused = standwatch("run", DEMO, env=offline)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "--pose blazepose" in refused.stderr
    demo = standwatch("demo", cwd=tmp_path, env=offline)
    assert (demo.returncode, "Falling back to BlazePose" in demo.stderr) == (0, True)
    assert len(falls(events_in(tmp_path / "standwatch-demo.jsonl"))) == 1


def test_every_kind_of_file_gives_the_same_alert(clip, tmp_path):
    folder = tmp_path / "clips"
    folder.mkdir()
    shutil.copy(clip, folder)
    for name, options in VARIANTS.items():
        ffmpeg("-i", clip, "-preset", "ultrafast", "-crf", 18, *options, folder / name)
    on_its_side = ffmpeg("-i", clip, "-vf", "transpose=1", tmp_path / "side.mp4")
    ffmpeg("-i", on_its_side, "-c", "copy", "-metadata:s:v", "rotate=90", folder / "rotated.mp4")
    result = standwatch("run", folder, "--events", "-", "--video", tmp_path / "seen")
    events = falls(map(json.loads, result.stdout.splitlines()))
    assert result.returncode == 0
    assert sorted(event["camera"] for event in events) == sorted(p.stem for p in folder.iterdir())
    clean = next(event["t"] for event in events if event["camera"] == "hall")
    assert [event["t"] for event in events] == pytest.approx([clean] * len(events), abs=0.5)
    height, width, _ = pictures_in(tmp_path / "seen" / "rotated.mp4")[0].shape
    assert width > height


def test_each_bad_source_gets_one_line_and_the_others_finish(clip, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video\n" * 100)
    (tmp_path / "headless.mp4").write_bytes(clip.read_bytes()[:5000])
    (tmp_path / "broken.npz").write_bytes(b"PK")
    (tmp_path / "nothing").mkdir()
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "sound.mp4")
    for name in ("cut.mp4", "cut.mkv"):
        whole = ffmpeg(
            "-i", DEMO, "-t", 4, "-vf", SMALL, "-movflags", "faststart", tmp_path / name
        ).read_bytes()
        (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    bad = [*tmp_path.iterdir(), tmp_path / "missing.mp4", "/dev/video63", "rtsp://127.0.0.1:9/a"]
    result = standwatch("run", *bad, clip, "--events", tmp_path / "events.jsonl")
    errors = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
    assert result.returncode == 1
    assert sorted(line.split(": ")[1] for line in errors) == sorted(map(str, bad))
    assert [event["camera"] for event in falls(events_in(tmp_path / "events.jsonl"))] == ["hall"]


def test_ctrl_c_leaves_valid_files(clip, tmp_path):
    long = ffmpeg("-stream_loop", 200, "-i", clip, "-c", "copy", tmp_path / "long.mp4")
    events, video = tmp_path / "events.jsonl", tmp_path / "seen.mp4"
    with started("run", long, "--events", events, "--video", video) as process:
        wait_until(lambda: events_in(events), process)
        process.send_signal(signal.SIGINT)
        _, notes = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in notes) == (130, False)
    assert falls(events_in(events))
    assert any(map(red_banner, pictures_in(video)))


def test_a_full_disk_does_not_silence_the_alert(clip):
    result = standwatch("run", clip, "--events", "/dev/full")
    assert (result.returncode, "S3 FALL" in result.stdout) == (1, True)
    assert "cannot write /dev/full" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--video", "hall.mp4"], "is also an input"),
        (["--events", "hall.mp4"], "a recording's name"),
        (["--events", "hall.mp4/events.jsonl"], "cannot write"),
        (["--fps", "0"], "fps"),
        (["--backend", "deepsteam"], "'deepstream'"),
        (["--config", "none.yaml"], "none.yaml"),
    ],
)
def test_wrong_usage_is_one_line_and_harms_nothing(clip, options, message):
    before = clip.read_bytes()
    result = standwatch("run", clip.name, *options, cwd=clip.parent)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert clip.read_bytes() == before


def test_a_dry_run_prints_the_pipeline_without_the_password():
    result = standwatch("run", "rtsp://admin:s3cret@127.0.0.1:9/a", "--dry-run")
    assert "uridecodebin" in result.stdout
    assert "s3cret" not in result.stdout + result.stderr


def test_real_falls_are_caught_and_real_life_is_not(data, yolo_checkpoint):
    fallen = ["subject1-fall-15", "subject3-fall-16", "home-070", "home-092"]
    others = ["subject1-adl-16", "subject3-adl-07", "home-107", "sign-eat"]
    clips = [next(data.glob(f"video/*/{name}.*")) for name in fallen + others]
    events = map(json.loads, standwatch("run", *clips, "--events", "-").stdout.splitlines())
    assert sorted((e["camera"], e["kind"]) for e in events) == [(n, "fall") for n in sorted(fallen)]
