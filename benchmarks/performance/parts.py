"""Two parts timed alone: DeepStream's Python, and the recognisers."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from performance import rival
from performance.clips import FPS, HEIGHT, WIDTH
from performance.workshop import Workshop, alone, on_cpu, table, verdict
from standwatch.app.conversion import converted_yolo
from standwatch.engines.manifest import Manifest
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.pipelines.backend import Opened, Sighting
from standwatch.pipelines.commotion import Commotion
from standwatch.pipelines.deepstream.framing import Framing
from standwatch.pipelines.deepstream.identities import Identities
from standwatch.pipelines.deepstream.lane import Lane, Passage
from standwatch.pipelines.deepstream.metadata import BatchFrame
from standwatch.pipelines.deepstream.plan import POSE_ID
from standwatch.pipelines.deepstream.probes import Network, Probes
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.runner import assess, observe
from standwatch.pipelines.views import whole_view
from standwatch.risk.layouts import COCO17
from standwatch.risk.observations import People
from standwatch.risk.recogniser import Recogniser
from standwatch.risk.settings import load_monitor

_NETWORK = 640, 384
_TIMES_ST_GCN, _WINDOWS_AT_ONCE = 20, 5


def deepstream(shop: Workshop) -> str:
    people, peer, probes, whole = alone(_tensor_to_event, shop.clip("five"), shop.rounds)
    rows = [
        ["Ultralytics' post-processing and ByteTrack", f"{peer:.2f}", "", ""],
        ["standwatch, on the streaming threads", f"{probes:.2f}", f"{probes / peer:.2f}", ""],
        ["standwatch, from tensor to event", f"{whole:.2f}", f"{whole / peer:.2f}"],
    ]
    rows[-1].append(verdict("0.5", whole <= peer / 2))
    return table([f"With {people:.1f} people a frame", "CPU ms a frame", "Share", "Target"], rows)


def recognisers(shop: Workshop) -> str:
    rows = []
    for name, (ours, paper) in alone(_windows_a_second, shop.rounds).items():
        aim = verdict(f"{_TIMES_ST_GCN}×", ours / paper >= _TIMES_ST_GCN)
        rows.append([f"`{name}`", f"{ours:.0f}", f"{paper:.0f}", f"{ours / paper:.0f}", aim])
    return table(["Windows a second", "standwatch", "Paper-size ST-GCN", "Ratio", "Target"], rows)


class _Stopwatch:
    """The CPU time of this thread, without that inside networks."""

    def __init__(self) -> None:
        self.probes = self.left_out = 0.0

    def load(self, model: Path, _pixels: None = None) -> "_Stopwatch._Untimed":
        return self._Untimed(self, OpenVinoEngine(model))

    class _Untimed:
        def __init__(self, watch: "_Stopwatch", engine: OpenVinoEngine) -> None:
            self._watch, self._engine, self.close = watch, engine, engine.close

        def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
            began = time.thread_time()
            outputs = self._engine(batch)
            self._watch.left_out += time.thread_time() - began
            return outputs


class _FromTensors:
    """DeepStream's back end from the first probe on, over the tests' stand-in for pyds."""

    def __init__(self, frames: Sequence[tuple], pose: Network, watch: _Stopwatch) -> None:
        self._frames, self._pose, self._watch = frames, pose, watch

    def watch(self, _sources: object) -> Iterator[list]:
        from tests.standins import pyds

        module, inbox, lane, identities = (
            pyds.module(None),
            Inbox[Sighting](),
            Lane(None),
            Identities(),
        )
        probes, framing = (
            Probes([lane], self._pose, None, inbox),
            Framing.of((WIDTH, HEIGHT), _NETWORK),
        )
        inbox.open("five", live=False)
        for number, (image, tensor) in enumerate(self._frames):
            meta, output = (
                pyds.NvDsFrameMeta(0, number, None),
                pyds.NvDsInferTensorMeta(POSE_ID, [tensor]),
            )
            meta._user.append(
                pyds.NvDsUserMeta(pyds.NvDsMetaType.NVDSINFER_TENSOR_OUTPUT_META, output)
            )
            frame, began = BatchFrame(module, pyds.NvDsBatchMeta([meta]), meta), time.thread_time()
            lane.arriving = Passage("five", number, number / FPS, image, framing)
            lane.enter()
            probes.offer_people(frame)
            for (
                each
            ) in meta._objects:  # NvTracker's part. Each person keeps to a fifth of the picture
                box = each.rect_params
                each.object_id = int(5 * (box.left + box.width / 2) / _NETWORK[0])
            probes.hand_over(frame)
            self._watch.probes += time.thread_time() - began
            yield [
                item if isinstance(item, Opened) else identities.mended(item)
                for item in inbox.take(1, 0)
            ]


def _tensor_to_event(clip: Path, rounds: int) -> list[float]:
    import cv2
    import torch

    from standwatch.engines.engine import Pixels
    from standwatch.pipelines.sources import resolve

    sys.path.insert(0, str(Path(__file__).parents[2]))
    config, yolo = on_cpu(), rival.loaded(rival.as_installed().model)
    model = converted_yolo(config.pose.yolo_weights, "int8")
    engine, pose = (
        OpenVinoEngine(model, Pixels()),
        Network("pose", model, Manifest.read_beside(model)),
    )
    images = [cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) for picture in rival.pictures(clip)]
    frames = [(each, engine(whole_view(each, _NETWORK[0]).pixels[None])[0][0]) for each in images]
    yolo.track(images[0], verbose=False, device="cpu", tracker="bytetrack.yaml", persist=True)
    torch.set_num_threads(1)  # so that this thread's time is all of it
    cv2.setNumThreads(1)

    def theirs() -> float:
        predictor, shape = yolo.predictor, torch.empty(1, 3, *_NETWORK[::-1])
        copies = [(image, torch.tensor(tensor[None])) for image, tensor in frames]
        began = time.thread_time()
        with torch.inference_mode():
            for image, tensor in copies:
                predictor.results = predictor.postprocess(tensor, shape, [image])
                predictor.run_callbacks("on_predict_postprocess_end")
        return time.thread_time() - began

    def nobody(views: Sequence, _sizes: object) -> list[People]:
        return [People.none()] * len(views)

    def ours() -> tuple[float, float, float]:
        watch, people = _Stopwatch(), 0
        monitor = load_monitor(config.rules, [], watch.load)
        backend, began = _FromTensors(frames, pose, watch), time.thread_time()
        for batch in observe(resolve([str(clip)]), backend, nobody, [partial(Commotion, nobody)]):
            people += len(list(assess(batch, monitor))[-1].observations.people)
        return people, watch.probes, time.thread_time() - began - watch.left_out

    timings = [(theirs(), *ours()) for _ in range(rounds + 1)][1:]
    peer, people, probes, whole = np.median(timings, axis=0) / len(frames)
    return [people, 1000 * peer, 1000 * probes, 1000 * whole]


def _windows_a_second(rounds: int) -> dict[str, tuple[float, float]]:
    import torch

    from standwatch.training.networks.st_gcn import StGcnSettings

    def rate(call: Callable[[], object]) -> float:
        call()
        began, calls = time.perf_counter(), 0
        while (passed := time.perf_counter() - began) < 1:
            call()
            calls += 1
        return _WINDOWS_AT_ONCE * calls / passed

    rules, rates = on_cpu().rules, {}
    for model in (rules.body_model, rules.actions_model):
        ours = Recogniser(model, OpenVinoEngine)
        frames = ours.window.frames
        paper = StGcnSettings(size="paper").build(COCO17, 2, frames, len(ours.classes)).eval()
        windows = np.random.default_rng(0).uniform(0, 1, (_WINDOWS_AT_ONCE, frames, 17, 3))
        windows = windows.astype(np.float32)
        tensor = torch.tensor(windows).permute(0, 3, 1, 2).contiguous()
        with torch.inference_mode():
            pairs = [
                (rate(partial(ours, list(windows))), rate(partial(paper, tensor)))
                for _ in range(rounds)
            ]
        rates[model.stem] = tuple(map(statistics.median, zip(*pairs, strict=True)))
    return rates
