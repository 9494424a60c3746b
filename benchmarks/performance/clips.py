"""The benchmark's clips: 720p at 15 frames a second, cut from footage that speed is not tuned on.

They were fixed before any tuning. To change one is to start the figures afresh.
"""

import subprocess
from pathlib import Path
from typing import NamedTuple

WIDTH, HEIGHT, FPS = 1280, 720, 15


class Cut(NamedTuple):
    file: str  # in the data folder's video/
    start_s: float = 0
    filters: str = "null"


class Scene(NamedTuple):
    seconds: float
    side_by_side: tuple[Cut, ...]


def _scene(seconds: float, *cuts: Cut) -> Scene:
    return Scene(seconds, cuts)


# One picture of an empty room, with the noise that a camera would give it.
_HELD = "trim=end_frame=1,tpad=stop=-1:stop_mode=clone,noise=c0s=6:c0f=t:c0_seed=1"
_JUMPER = "crop=200:400:100:60"
# The first fight of each source that benchmarks/fights.py holds out.
_FIGHTS = ("013", "026", "043", "073", "085", "109", "122", "133", "140")
_SIGNS = ("again", "bird", "book", "brother", "eat", "help", "hungry", "learn")

CLIPS = {
    "one": [
        _scene(12, Cut("upfall/activity06-cam1.mp4")),
        _scene(12, Cut("le2i/lecture-145.mp4", 4)),
    ],
    "two": [
        _scene(12, Cut("upfall/activity06-cam2.mp4")),
        _scene(12, Cut("upfall/activity10-cam1.mp4"), Cut("le2i/lecture-155.mp4", 6)),
    ],
    "falls": [
        _scene(7, Cut("upfall/activity01-cam1.mp4")),
        _scene(7, Cut("upfall/activity03-cam2.mp4")),
        _scene(10, Cut("le2i/lecture-130.mp4")),
    ],
    "crowd": [_scene(2, Cut(f"fights/fi{number}.mp4")) for number in _FIGHTS],
    "face": [_scene(2, Cut(f"everyday/sign-{word}.mkv")) for word in _SIGNS],
    "five": [_scene(10, *(Cut("upfall/activity10-cam1.mp4", s, _JUMPER) for s in range(5)))],
    "empty": [_scene(24, Cut("le2i/lecture-150.mp4", 0, _HELD))],
}


def composed(scenes: list[Scene], footage: Path, target: Path) -> Path:
    """Made unless it is there already."""
    if target.exists():
        return target
    inputs, graph = [], []
    for number, (seconds, cuts) in enumerate(scenes):
        width, panes = WIDTH // len(cuts), ""
        for cut in cuts:
            index = len(inputs) // 4
            inputs += ["-ss", str(cut.start_s), "-i", str(footage / cut.file)]
            graph.append(
                f"[{index}:v]{cut.filters},fps={FPS},trim=duration={seconds},setpts=PTS-STARTPTS,"
                f"scale={width}:{HEIGHT}:force_original_aspect_ratio=decrease:force_divisible_by=2,"
                f"format=yuv420p,pad={width}:{HEIGHT}:-1:-1:gray,setsar=1[pane{index}]"
            )
            panes += f"[pane{index}]"
        joined = f"hstack=inputs={len(cuts)}" if len(cuts) > 1 else "null"
        graph.append(f"{panes}{joined}[scene{number}]")
    graph.append("".join(f"[scene{n}]" for n in range(len(scenes))) + f"concat=n={len(scenes)}")
    # As a camera sends it: no B-frames, and a key frame every two seconds.
    encoding = f"-an -r {FPS} -c:v libx264 -preset veryfast -crf 23 -bf 0 -g {2 * FPS} -threads 1"
    command = ["ffmpeg", "-v", "error", "-nostdin", "-y", *inputs, "-filter_complex"]
    unfinished = target.with_suffix(".part.mp4")
    subprocess.run([*command, ";".join(graph), *encoding.split(), unfinished], check=True)
    return unfinished.replace(target)
