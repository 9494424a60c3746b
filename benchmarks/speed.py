"""Frames a second, beside Ultralytics `track` on OpenVINO INT8.

python benchmarks/speed.py [CLIP...]

Both sides have the same weights and input size, and decode and analyse every frame. Ours also
recognises and runs the rules. Each runs in a process of its own, once to warm up and once timed,
and they take turns.
"""

import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
from peer import exported

from standwatch import configs

ROUNDS = 5
CALIBRATION_PICTURES = 60


def timed(count_frames: Callable[[], int]) -> tuple[int, float]:
    count_frames()
    began = time.perf_counter()
    frames = count_frames()
    return frames, frames / (time.perf_counter() - began)


def ours(clip: Path) -> tuple[int, float]:
    from standwatch.app.assembly import assemble
    from standwatch.app.config import load_config
    from standwatch.pipelines.runner import Analysed, assess
    from standwatch.pipelines.sources import resolve

    config, sources = load_config(flags={"fps": 120, "backend": "portable"}), resolve([str(clip)])
    with closing(assemble(config, sources)) as perception:
        monitor = perception.monitor(config)
        return timed(
            lambda: sum(
                isinstance(item, Analysed)
                for batch in perception.observe(sources)
                for item in assess(batch, monitor)
            )
        )


def peer(clip: Path, model: str, shape: tuple[int, int]) -> tuple[int, float]:
    from ultralytics import YOLO

    yolo = YOLO(model, task="pose")
    # ByteTrack is the faster of its trackers.
    options = {"stream": True, "verbose": False, "imgsz": shape, "tracker": "bytetrack.yaml"}
    return timed(lambda: sum(1 for _ in yolo.track(str(clip), **options)))


def export_peer(clip: Path, folder: Path) -> tuple[str, tuple[int, int]]:
    """Ultralytics' own INT8 export, at our input size and calibrated on the clip itself."""
    from standwatch.app.config import PoseSettings
    from standwatch.pipelines.views import input_side, whole_view

    (folder / "images").mkdir()
    video = cv2.VideoCapture(str(clip))
    for index in range(CALIBRATION_PICTURES):
        frame = index * video.get(cv2.CAP_PROP_FRAME_COUNT) // CALIBRATION_PICTURES
        video.set(cv2.CAP_PROP_POS_FRAMES, frame)
        if (read := video.read()[1]) is not None:
            picture = read
            cv2.imwrite(str(folder / "images" / f"{index}.jpg"), picture)
    side = input_side(picture.shape[1::-1], PoseSettings().input_size)
    shape = whole_view(picture, side).pixels.shape[:2]
    data = folder / "data.yaml"
    data.write_text(f"{{path: {folder}, train: images, val: images, nc: 1, kpt_shape: [17, 3]}}")
    return exported(folder, int8=True, data=str(data), imgsz=shape), shape


def alone(job: Callable, *arguments: object) -> tuple:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _keep_offline) as process:
        return process.submit(job, *arguments).result()


def _keep_offline() -> None:
    os.dup2(2, 1)  # their logs would break up the table
    import standwatch.export  # noqa: F401 (turns off Ultralytics' and OpenVINO's telemetry)


def main(clips: list[Path]) -> None:
    print(f"{len(os.sched_getaffinity(0))} cores; the median of {ROUNDS} rounds\n")
    print("| Clip | Input | Frames | standwatch | Ultralytics INT8 | Ratio | Lowest ratio |")
    print("|---|---|---|---|---|---|---|")
    for clip in clips:
        with tempfile.TemporaryDirectory() as folder:
            model, shape = alone(export_peer, clip, Path(folder))
            rounds = [(alone(ours, clip), alone(peer, clip, model, shape)) for _ in range(ROUNDS)]
        counts = {frames for pair in rounds for frames, _ in pair}
        if len(counts) > 1:
            sys.exit(f"{clip}: the two sides analysed different frames: {sorted(counts)}")
        rates = [statistics.median(pair[side][1] for pair in rounds) for side in (0, 1)]
        ratios = [own[1] / other[1] for own, other in rounds]
        print(
            f"| {clip.name} | {shape[1]}×{shape[0]} | {counts.pop()} | {rates[0]:.0f} "
            f"| {rates[1]:.0f} | {statistics.median(ratios):.2f} | {min(ratios):.2f} |"
        )


if __name__ == "__main__":
    main([Path(clip) for clip in sys.argv[1:]] or [configs.SHIPPED / "demo" / "indoor.mp4"])
