"""Video as people have it gives the clean file's alert, and each bad file gets one line.

`--full` adds the variants that differ least from the others.
"""

import json
import os
import shlex
import shutil

import pytest

from tests.running import DEMO, ffmpeg, standwatch

H264 = "-c:v libx264 -preset ultrafast -crf 16"
H265 = "-c:v libx265 -preset ultrafast -crf 16 -x265-params log-level=none"
MJPEG, VP9 = "-c:v mjpeg -q:v 3", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 1M"
COPY = "-c:v copy"
USUAL = {
    "h264.avi": COPY,
    "h265 in ten bits.ts": f"{H265} -pix_fmt yuv420p10le",
    "mjpeg odd.mov": f"{MJPEG} -vf scale=383:217",
    "vp9.webm": VP9,
    "interlaced.ts": f"{H264} -vf fps=30,interlace -flags +ildct+ilme",
    "longer sound.mp4": f"-f lavfi -i sine=d=9:r=8000 {COPY}",
    "longer sound, late.mkv": f"-f lavfi -i sine=d=9:r=8000 {COPY} -output_ts_offset 900",
    "a #1 100%20! 'é\" 監視 ?.mp4": COPY,
    os.fsdecode(b"caf\xe9\n.mp4"): COPY,
}
FURTHER = {
    **{f"h264 {end}.{end}": COPY for end in ("mkv", "mov", "ts", "m2ts", "flv", "h264")},
    **{f"h265 {end}.{end}": H265 for end in ("mp4", "mkv", "mov")},
    **{f"mjpeg {end}.{end}": MJPEG for end in ("mp4", "mkv", "avi")},
    **{f"vp9 {end}.{end}": VP9 for end in ("mp4", "mkv")},
    "variable.mkv": f"{H264} -vf \"select='gt(t,1)+not(mod(n,4))'\" -fps_mode vfr",
    "wide pixels.mp4": f"{H264} -vf scale=256:216",
    "grey.mp4": f"{H264} -pix_fmt gray",
    "late.mp4": f"{COPY} -output_ts_offset 10",
    "clock wraps.ts": f"{COPY} -output_ts_offset 95440",
    "fragmented.mp4": f"{COPY} -movflags frag_keyframe+empty_moov",
}
# What the first second is given, and then the rest.
SPLICED = {
    "resized, jumps on.ts": ("-vf scale=256:144", "-output_ts_offset 600"),
    "jumps back.ts": ("-output_ts_offset 600", ""),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory, yolo_checkpoint):
    folder = tmp_path_factory.mktemp("clean")
    (folder / "small.yaml").write_text("pose: {input_size: 384}")
    small = "-vf", "scale=384:-2,fps=15", "-preset", "veryfast", "-crf", 16, "-g", 15
    return ffmpeg("-ss", 3.4, "-t", 4, "-i", DEMO, *small, folder / "clean.mp4")


def made(source, options, path):
    return ffmpeg("-i", source, *shlex.split(options), path)


def run(clean, *sources):
    result = standwatch("run", *sources, "--config", clean.with_name("small.yaml"), "--events", "-")
    errors = [line.split(": ", 2) for line in result.stderr.splitlines() if "error: " in line]
    reasons = {os.path.basename(path): reason for _, path, reason in errors}  # noqa: PTH119
    assert (result.returncode, len(reasons)) == (int(bool(errors)), len(errors))
    return [json.loads(line) for line in result.stdout.splitlines()], reasons


def test_each_variant_gives_the_clean_files_alert(clean, tmp_path, request):
    full, scratch = request.config.getoption("--full"), clean.parent
    for name, options in (USUAL | FURTHER if full else USUAL).items():
        made(clean, options, tmp_path / name)
    for name, (first, rest) in SPLICED.items():
        parts = f"{H264} -t 1 {first}", f"{H264} -ss 1 {rest}"
        joined = [made(clean, each, scratch / "part.ts").read_bytes() for each in parts]
        (tmp_path / name).write_bytes(b"".join(joined))
    turns = {90: "transpose=1", 180: "hflip,vflip", 270: "transpose=2"} if full else {}
    for degrees, turn in turns.items():
        turned = made(clean, f"{H264} -vf {turn}", scratch / "turned.mp4")
        made(turned, f"{COPY} -metadata:s:v rotate={degrees}", tmp_path / f"{degrees}.mov")
    names = [path.stem for path in tmp_path.iterdir()]
    for twin in ("clean.mp4", "clean.mkv"):
        made(clean, COPY, tmp_path / twin)
        names.append(f"{tmp_path.name}/{twin}")
    events, reasons = run(clean, tmp_path)
    assert reasons == {}
    assert sorted(event["camera"] for event in events) == sorted(names)
    (right,) = (event for event in events if event["camera"].endswith("clean.mp4"))
    for event in events:
        assert (event["kind"], event["state"], event["level"]) == ("fall", "raised", "S3")
        assert event["t"] == pytest.approx(right["t"], abs=0.5), event["camera"]


def test_each_bad_file_is_named_and_what_could_be_read_still_alerts(clean, tmp_path):
    def cut(name, options, share):
        whole = made(clean, options, tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(whole[: int(len(whole) * share)])

    expected = dict.fromkeys(["cut.ts", "cut.avi", "cut.mp4", "cut.mkv"], "cut short")
    cut("cut.ts", COPY, 0.101)
    cut("cut.avi", MJPEG, 0.95)
    cut("cut.mp4", f"{COPY} -movflags frag_keyframe+empty_moov", 0.3)
    cut("cut.mkv", USUAL["longer sound.mp4"], 0.3)
    content = bytearray(made(clean, COPY, tmp_path / "hole.mp4").read_bytes())
    quarter = len(content) // 4
    content[quarter : 3 * quarter] = bytes(2 * quarter)
    (tmp_path / "hole.mp4").write_bytes(content)
    expected["hole.mp4"] = "no picture could be decoded from"
    for name, (options, reason) in {
        "bare.mjpeg": (f"{MJPEG} -t 0.5", "its frames have no times"),
        "still.jpg": ("-frames:v 1", "one picture"),
        "late.mp4": (f"{COPY} -output_ts_offset 900", "starts very late"),
        "wide.mkv": (f"{MJPEG} -frames:v 1 -vf scale=16400:16,setsar=1", "16384 a side"),
        "stretched.mp4": (f"{H264} -frames:v 1 -vf setsar=100", "38400 x 216"),
    }.items():
        made(clean, options, tmp_path / name)
        expected[name] = reason
    os.mkfifo(tmp_path / "pipe.mp4")
    expected["pipe.mp4"] = "it is a pipe"
    # A pause in a variable rate is no damage.
    made(clean, f"{H264} -frames:v 4 -vf setpts=N*5/TB -fps_mode vfr", tmp_path / "pauses.mkv")
    events, reasons = run(clean, *tmp_path.iterdir())
    assert reasons.keys() == expected.keys()
    assert [name for name, reason in expected.items() if reason not in reasons[name]] == []
    assert f"{tmp_path.name}/cut.avi" in [event["camera"] for event in events]


@pytest.mark.parametrize("name", ["own.onnx", "own.json", "other.npz"])
def test_events_replace_no_model_or_recording(clean, tmp_path, name):
    shutil.copy(clean, tmp_path / name)
    result = standwatch("run", clean, "--pose", "own.onnx", "--events", name, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert name in result.stderr
    assert "also an input" in result.stderr or "a recording's name" in result.stderr
