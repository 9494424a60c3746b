"""The people whom our pose finder gives the tracker, against the float model on full frames."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from performance import rival
from performance.clips import FPS
from performance.workshop import Workshop, alone, on_cpu, table, verdict
from standwatch.app.conversion import converted_yolo
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.backend import PortableBackend
from standwatch.pipelines.portable.yolo_finder import YoloFinder
from standwatch.pipelines.sources import resolve
from standwatch.pipelines.tracker import Tracker
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.boxes import areas, iou
from standwatch.risk.observations import People

_PERSON, _FOUND, _PLAIN = 0.5, 0.25, 0.6  # scores
_SAME_IOU, _VISIBLE, _SOON_S = 0.5, 0.5, 0.5
# COCO's constants. A body's area is taken as this share of its box, as Ultralytics takes it.
_SIGMAS = np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89]) / 1000
_BODY_OF_BOX = 0.53


def against_float(shop: Workshop) -> str:
    results = {}
    for name in ("one", "two", "falls", "crowd"):
        expected, found = alone(_both, shop.clip(name))
        pairs = zip(expected, found, strict=True)
        matches = [each for pair in pairs for each in similarities(*pair)]
        results[f"`{name}`"] = matches, list(newcomer_delays(expected, found))
    results["**All**"] = tuple([x for own in results.values() for x in own[k]] for k in (0, 1))
    rows = []
    for title, (matches, delays) in results.items():
        scores = [each for each in matches if each is not None]
        recall, oks = len(scores) / len(matches), np.nanmean(scores)
        soon = sum(delay <= _SOON_S for delay in delays)
        late = f"{soon} of {len(delays)}", f"{np.median(delays):.2f} and {max(delays):.2f}"
        rows.append([title, len(matches), f"{recall:.1%}", f"{oks:.3f}", *late])
    aims = [
        verdict("97% found", recall >= 0.97),
        verdict("OKS 0.9", oks >= 0.9),
        verdict(f"every newcomer in {_SOON_S} s", soon == len(delays)),
    ]
    titles = "Clip", "People", "Found", "Mean OKS", "Newcomers in 0.5 s", "Median and longest, s"
    return f"{table(titles, rows)}\n\nTargets, over all: {'; '.join(aims)}."


def similarities(expected: People, found: People) -> Iterator[float | None]:
    """Each expected person's OKS: None if they were not found, and NaN if no joint is visible."""
    expected, found = expected[expected.scores >= _PERSON], found[found.scores >= _FOUND]
    overlaps = iou(expected.boxes, found.boxes)
    for box, joints, row in zip(expected.boxes, expected.keypoints, overlaps, strict=True):
        if row.max(initial=0) < _SAME_IOU:
            yield None
            continue
        match = row.argmax()
        overlaps[:, match] = 0  # one find answers for one person
        squares = ((joints - found.keypoints[match])[:, :2] ** 2).sum(axis=1)
        each = np.exp(-squares / (8 * _SIGMAS**2 * _BODY_OF_BOX * areas(box)))
        visible = joints[:, 2] >= _VISIBLE
        yield float(each[visible].mean()) if visible.any() else math.nan


def newcomer_delays(expected: Sequence[People], found: Sequence[People]) -> Iterator[float]:
    """From when the float model is first sure of someone who stays, to when we could track them."""
    tracker, stays = Tracker(), defaultdict(list)
    for frame, people in enumerate(expected):
        tracked = tracker.update(frame / FPS, people)
        ours = found[frame].boxes[found[frame].scores >= _PERSON]
        is_found = (iou(tracked.boxes, ours) >= _SAME_IOU).any(axis=1)
        for track, score, has in zip(tracked.ids.tolist(), tracked.scores, is_found, strict=True):
            if score >= _PLAIN or track in stays:
                stays[track].append((frame / FPS, has))
    for stay in stays.values():
        if len(stay) > _SOON_S * FPS:
            yield next((t for t, has in stay if has), math.inf) - stay[0][0]


class _Noting(YoloFinder):
    def __init__(self) -> None:
        pose = on_cpu().pose
        model = converted_yolo(pose.yolo_weights, pose.precision)
        super().__init__(YoloPose(model, OpenVinoEngine, pose.input_size), pose.sweep_s)
        self.found: list[People] = []

    def find(self, frames: Sequence[Frame]) -> Iterable[People]:
        self.found += super().find(frames)
        return self.found[-len(frames) :]


def _both(clip: Path) -> tuple[list[People], list[People]]:
    yolo = rival.loaded(rival.as_installed().model)
    expected = [
        People.untracked(*(t.numpy() for t in (r.boxes.xyxy, r.boxes.conf, r.keypoints.data)))
        for r in yolo.predict(str(clip), stream=True, verbose=False, device="cpu", iou=0.6)
    ]
    finder = _Noting()
    for _ in PortableBackend(lambda: finder, FPS).watch(resolve([str(clip)])):
        pass
    return expected, finder.found
