"""The demo's fall, from a real RTSP server that can be stopped."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.running import DEMO, ffmpeg

PASSWORD = "s3c@r#t"


def camera_clip(folder):
    return ffmpeg("-i", DEMO, "-vf", "scale=480:-2", "-g", 15, "-bf", 0, folder / "hall.mp4")


@contextmanager
def camera(clip, port=0):
    script = Path(__file__).with_name("rtsp_server.py")
    command = [sys.executable, script, clip, str(port), "admin", PASSWORD]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(server.stdout.readline())
        finally:
            server.kill()
