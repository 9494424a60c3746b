"""Blind cameras, through a real encoder and `run`."""

import numpy as np
import pytest

from standwatch.pipelines.picture_health import PictureHealth
from standwatch.risk.observations import Health
from tests.running import DEMO, events_in, ffmpeg, pictures_in, standwatch

NOISE = "noise=alls=12:allf=t"
FAINT = "noise=alls=3:allf=t"  # the encoder passes it in key frames alone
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


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    picture = tmp_path_factory.mktemp("room") / "room.png"
    return ffmpeg("-i", DEMO, "-vf", "crop=480:270:0:450", "-frames:v", 1, picture)


def test_blind_cameras_are_reported_within_15_s_and_quiet_ones_are_not(room, tmp_path):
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
    smart = ["-vf", f"format=yuv420p,{FAINT}", "-g", 100, "-crf", 30, "-preset", "veryfast"]
    clips.append(ffmpeg(*film, *smart, tmp_path / "smart_codec.mp4"))
    log = tmp_path / "events.jsonl"
    assert standwatch("run", *clips, "--pose", "blazepose", "--events", log).returncode == 0
    events = events_in(log)
    told = [(e["camera"], e["state"], e["kind"], e["evidence"]["fault"]) for e in events]
    faults = ["covered", "dark", "frozen"]
    assert sorted(told) == [(fault, "raised", "camera_fault", fault) for fault in faults]
    assert all(event["t"] <= 2 + 15 for event in events)


KEYS_APART = 75  # frames, which is 15 s


@pytest.mark.parametrize(
    ("filters", "frozen_at"),
    [
        (FAINT, None),
        (f"crop=260:150:'8*clip(t-2,0,5)':10,{FAINT}", None),
        (f"eq=brightness='0.02*clip(t-2,0,5)':eval=frame,{FAINT}", None),
        (f"{FAINT},loop=-1:1:25", 30),  # the key frame at 15 s brought the noise that it froze with
        (f"{NOISE},loop=-1:1:25", 12),  # noise that stops dead at 5 s needs no key frame
    ],
    ids=["still", "panned", "lit", "frozen", "frozen while noisy"],
)
def test_far_apart_key_frames_tell_a_still_room_from_a_frozen_one(
    room, filters, frozen_at, tmp_path
):
    filters = f"scale=320:180,format=yuv420p,loop=-1:1,{filters}"
    coding = ["-crf", 30, "-preset", "veryfast", "-threads", 1, "-bf", 0, "-g", KEYS_APART]
    film = ["-framerate", 5, "-i", room, "-t", 33, "-vf", filters, *coding, "-sc_threshold", 0]
    health = PictureHealth()
    frozen = [
        n / 5
        for n, picture in enumerate(pictures_in(ffmpeg(*film, tmp_path / "room.mp4")))
        if health.judge(n / 5, picture, True, n % KEYS_APART == 0) is Health.FROZEN
    ]
    assert next(iter(frozen), None) == pytest.approx(frozen_at, abs=1)


def test_a_picture_that_no_key_frame_ever_renews_is_frozen_after_five_minutes():
    health, picture = PictureHealth(), np.zeros((90, 160, 3), np.uint8)
    judged = [health.judge(t, picture, True, after_key=t == 0) for t in (0, 299, 300)]
    assert judged == [Health.OK, Health.OK, Health.FROZEN]


def test_someone_in_view_proves_that_a_plain_picture_can_see():
    plain = np.full((90, 160, 3), 200, np.uint8)
    assert PictureHealth().judge(0, plain, shows_people=False) is Health.COVERED
    assert PictureHealth().judge(0, plain, shows_people=True) is Health.OK
