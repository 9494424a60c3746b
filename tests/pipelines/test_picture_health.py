"""Blind cameras, through a real encoder and `run`."""

import numpy as np

from standwatch.pipelines.picture_health import PictureHealth
from standwatch.risk.observations import Health
from tests.running import DEMO, events_in, ffmpeg, standwatch

NOISE = "noise=alls=12:allf=t"
AFTER = "enable='gte(t,2)'"
CLOCK = "drawbox=8:4:90:10:white:fill"
FILTERS = {
    "still": NOISE,
    "infrared": f"hue=s=0:b=-1:{AFTER},{NOISE}",
    # The filter swings over in the dark, and the exposure then overshoots.
    "infrared_slowly": f"hue=s=0:{AFTER},drawbox=c=black:t=fill:enable='between(t,2,4)',"
    f"drawbox=c=white:t=fill:enable='between(t,4,5)',{NOISE}",
    "rolling": f"rotate=0.2*sin(t),{NOISE}",
    "frozen": f"{NOISE}:enable='lt(t,2)'",
    "covered": f"drawbox=c=tan:t=fill:{AFTER},vignette,{NOISE},{CLOCK}",
    "dark": f"drawbox=c=black:t=fill:{AFTER},{NOISE},{CLOCK}",
}


def test_blind_cameras_are_reported_within_15_s_and_quiet_ones_are_not(tmp_path):
    room = ffmpeg("-i", DEMO, "-vf", "crop=480:270:0:450", "-frames:v", 1, tmp_path / "room.png")
    film = ["-loop", 1, "-framerate", 5, "-t", 22, "-i", room, "-pix_fmt", "yuv420p", "-g", 10]
    clips = [
        ffmpeg(
            *film,
            "-vf",
            f"format=yuv420p,{filters}",
            "-preset",
            "veryfast",
            tmp_path / f"{name}.mp4",
        )
        for name, filters in FILTERS.items()
    ]
    log = tmp_path / "events.jsonl"
    assert standwatch("run", *clips, "--pose", "blazepose", "--events", log).returncode == 0
    events = events_in(log)
    told = [(e["camera"], e["state"], e["kind"], e["evidence"]["fault"]) for e in events]
    faults = ["covered", "dark", "frozen"]
    assert sorted(told) == [(fault, "raised", "camera_fault", fault) for fault in faults]
    assert all(event["t"] <= 2 + 15 for event in events)


def test_someone_in_view_proves_that_a_plain_picture_can_see():
    plain = np.full((90, 160, 3), 200, np.uint8)
    assert PictureHealth().judge(0, plain, shows_people=False) is Health.COVERED
    assert PictureHealth().judge(0, plain, shows_people=True) is Health.OK
