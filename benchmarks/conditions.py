"""The same footage as a worse camera would give it."""

import subprocess
from pathlib import Path

FILTERS = {
    "8fps": "fps=8",
    "noisy-grey": "hue=s=0,noise=c0s=20:c0f=t:c0_seed=1",
    "mirrored": "hflip",
    "quarter": "scale=960:540:force_original_aspect_ratio=decrease:force_divisible_by=2,"
    "pad=1920:1080:(ow-iw)/2:(oh-ih)/2:gray",
}


def re_encoded(clip: Path, filters: str, folder: Path) -> Path:
    copy = folder / f"{clip.stem}.mp4"
    command = ["ffmpeg", "-v", "error", "-nostdin", "-i", clip, "-an", "-vf", filters]
    encoding = ["-fps_mode", "vfr", "-c:v", "libx264", "-preset", "ultrafast", "-crf", "20"]
    subprocess.run([*command, *encoding, "-pix_fmt", "yuv420p", copy], check=True)
    return copy
