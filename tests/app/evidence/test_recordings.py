"""Clips and snapshots of files, which run faster than real time."""

import shutil
from contextlib import closing

import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from standwatch.app import nvidia
from standwatch.app.config import load_config
from standwatch.pipelines.sources import resolve
from tests.app.evidence.footage import (
    H264,
    alert_at,
    decoded,
    number_of,
    numbered,
    numbers_in,
    probed,
    slices_in,
)
from tests.pipelines.deepstream import blocks
from tests.running import ffmpeg
from tests.standins import deepstream


def assert_copied(clip, source, first, last):
    copied = slices_in(clip)
    assert copied == slices_in(source)[first : first + len(copied)]
    numbers = numbers_in(clip)
    assert numbers[: last - first + 1] == list(range(first, last + 1))
    assert numbers[-1] <= last + 4  # its B-frames may need a later frame
    times = [frame["pts_time"] for frame in probed(clip, "frame=pts_time")["frames"]]
    assert np.allclose(np.array(times, float), (np.array(numbers) - first) / 10, atol=0.002)
    data = clip.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_h264_is_copied_from_the_key_frame_before(watch, hall, tmp_path, suffix):
    source = ffmpeg("-i", hall, "-c", "copy", tmp_path / f"hall{suffix}")

    watch.run(resolve([str(source)]), alert_t=15)

    assert_copied(watch.path("clip"), hall, 40, 250)
    assert number_of(cv2.imread(str(watch.path("snapshot")))) == 150
    assert not watch.complaints


def test_deepstream_is_tapped_too(watch, hall, tmp_path, monkeypatch):
    monkeypatch.setenv("STANDWATCH_CACHE", str(tmp_path / "cache"))
    pose = {"model": str(blocks.network(tmp_path, "pose")), "input_size": 160}
    flags = {"pose": pose, "fps": 1, "deepstream": {"folder": tmp_path / "deepstream"}}
    with deepstream.installed(tmp_path / "deepstream", False):
        backend = nvidia.deepstream_backend(load_config(flags=flags))
        watch.run(resolve([str(hall)]), alert_t=15, backend=backend)

    assert_copied(watch.path("clip"), hall, 40, round(10 * watch.alerts[0].t) + 99)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("h265.mp4", "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=40"),
        ("ten-bits.mp4", f"{H264} -pix_fmt yuv420p10le"),
        ("untimed.avi", H264),
        ("mjpeg.avi", "-c:v mjpeg -pix_fmt yuvj420p"),
        ("vp9.webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 40"),
        ("raw.avi", "-c:v rawvideo"),
    ],
)
def test_what_browsers_cannot_play_becomes_h264(watch, tmp_path, name, options):
    source = numbered(tmp_path / name, 17, f"-pix_fmt yuv420p {options}")

    watch.run(resolve([str(source)]), alert_t=14.95)

    (stream,) = probed(watch.path("clip"), "stream=codec_name,pix_fmt,duration")["streams"]
    assert (stream["codec_name"], stream["pix_fmt"]) == ("h264", "yuv420p")
    assert float(stream["duration"]) == pytest.approx(12, abs=0.25)
    assert numbers_in(watch.path("clip"))[-119:] == list(range(51, 170))


@pytest.mark.parametrize(("options", "angle"), [(H264, 90), (H264, 270), ("-c:v mpeg4 -q:v 2", 90)])
def test_a_turned_recording_plays_upright(watch, tmp_path, options, angle):
    stored = numbered(tmp_path / "stored.mp4", 2, options)
    source = ffmpeg(
        "-i", stored, "-c", "copy", "-metadata:s:v", f"rotate={angle}", tmp_path / "phone.mp4"
    )

    watch.run(resolve([str(source)]), alert_t=1)

    upright = [
        cv2.imread(str(ffmpeg("-i", video, "-vf", "select=eq(n\\,13)", "-frames:v", 1, png)))
        for video, png in ((source, tmp_path / "a.png"), (watch.path("clip"), tmp_path / "b.png"))
    ]
    assert upright[0].shape == upright[1].shape == (160, 96, 3)
    assert np.abs(upright[0].astype(int) - upright[1]).mean() < 4


def test_a_far_key_frame_does_not_bury_the_alert(watch, tmp_path):
    source = numbered(tmp_path / "still.mp4", 46, f"{H264} -g 1000")

    watch.run(resolve([str(source)]), alert_t=45, fps=1)

    assert numbers_in(watch.path("clip"))[0] == pytest.approx(10 * watch.alerts[0].t - 100, abs=1)


def test_each_of_many_recordings_gets_its_own_clip_and_is_let_go(watch, hall, tmp_path):
    for index in range(6):
        shutil.copy(hall, tmp_path / f"{index}.mp4")
    sources = watch.recorder.tapped(resolve([str(tmp_path)]))
    watch.recorder.tapped = lambda _: sources
    held = []
    for frame in watch.frames(sources, fps=0.5):
        held.append(sum(bool(source.ring) for source in sources))
        if 21 <= frame.observations.t < 23:
            watch.take(alert_at(frame.observations))

    assert max(held) and not any(source.ring for source in sources)
    # At this rate the reader is many seconds ahead of the rules.
    assert [slices_in(watch.path("clip", n))[0] for n in (0, 5)] == [slices_in(hall)[80]] * 2
    assert len({watch.path("clip", n).stat().st_size for n in range(6)}) == 1


def test_a_browser_plays_and_seeks_a_copied_clip(watch, hall):
    watch.run(resolve([str(hall)]), alert_t=15, fps=2)
    seek = """async (video) => {
        video.muted = true
        await video.play()
        video.pause()
        video.currentTime = 12.05
        await new Promise(done => video.onseeked = done)
        video.controls = false
        return video.duration
    }"""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with closing(browser):
            page = browser.new_page()
            page.goto(watch.path("clip").as_uri())
            assert page.locator("video").evaluate(seek) == pytest.approx(21.3, abs=0.5)
            picture = page.locator("video").screenshot()

    assert number_of(decoded(picture)) == 160
