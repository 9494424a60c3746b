"""DeepStream's Python, from pose tensor to event, over the tests' stand-in for pyds."""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from performance import rival
from performance.clips import FPS, HEIGHT, WIDTH
from performance.workshop import Workshop, alone, on_cpu, table, verdict
from standwatch.app.conversion import converted_yolo
from standwatch.engines.engine import Pixels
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
from standwatch.pipelines.sources import resolve
from standwatch.pipelines.views import whole_view
from standwatch.risk.observations import People
from standwatch.risk.settings import load_monitor

_NETWORK, _PEOPLE, _SHARE = (640, 384), 5, 0.5


def against_peer(shop: Workshop) -> str:
    peer, probes, whole, _, blind = alone(_milliseconds, shop.clip("five"), shop.rounds)
    ours = {
        "standwatch, on the streaming threads": probes,
        "From tensor to event, without the stages that read pictures": blind,
        "From tensor to event": whole,
    }
    rows = [[title, f"{ms:.2f}", f"{ms / peer:.2f}", ""] for title, ms in ours.items()]
    rows[-1][-1] = verdict(str(_SHARE), whole <= _SHARE * peer)
    theirs = ["Ultralytics' post-processing and ByteTrack", f"{peer:.2f}", "1", ""]
    return table(["With five people", "CPU ms a frame", "Share", "Target"], [theirs, *rows])


class _Untimed(OpenVinoEngine):
    seconds = 0.0  # of this thread's, in every such engine

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        began = time.thread_time()
        outputs = super().__call__(batch)
        _Untimed.seconds += time.thread_time() - began
        return outputs


@dataclass
class _FromTensors:
    """The back end, from its first probe on."""

    frames: Sequence[tuple[Any, np.ndarray]]  # each picture, and the network's output for it
    pose: Network
    probing_s: float = 0.0

    def watch(self, _sources: object) -> Iterator[list]:
        from tests.standins import pyds

        module, inbox, lane = pyds.module(None), Inbox[Sighting](), Lane(None)
        probes, identities = Probes([lane], self.pose, None, inbox), Identities()
        framing = Framing.of((WIDTH, HEIGHT), _NETWORK)
        kind = pyds.NvDsMetaType.NVDSINFER_TENSOR_OUTPUT_META
        inbox.open("five", live=False)
        for number, (image, tensor) in enumerate(self.frames):
            meta = pyds.NvDsFrameMeta(0, number, None)
            meta._user.append(pyds.NvDsUserMeta(kind, pyds.NvDsInferTensorMeta(POSE_ID, [tensor])))
            frame, began = BatchFrame(module, pyds.NvDsBatchMeta([meta]), meta), time.thread_time()
            lane.arriving = Passage("five", number, number / FPS, image, framing, after_key=False)
            lane.enter()
            probes.offer_people(frame)
            # NvTracker's part. Each person keeps to a pane of the picture.
            for each in meta._objects:
                box = each.rect_params
                each.object_id = int(_PEOPLE * (box.left + box.width / 2) / _NETWORK[0])
            probes.hand_over(frame)
            self.probing_s += time.thread_time() - began
            yield [i if isinstance(i, Opened) else identities.mended(i) for i in inbox.take(1, 0)]


def _milliseconds(clip: Path, rounds: int) -> list[float]:
    import torch

    sys.path.insert(0, str(Path(__file__).parents[2]))
    config, yolo = on_cpu(), rival.loaded(rival.as_installed().model)
    model = converted_yolo(config.pose.yolo_weights, "int8")
    engine = OpenVinoEngine(model, Pixels())
    images = [cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) for picture in rival.pictures(clip)]
    tensors = [engine(whole_view(image, _NETWORK[0]).pixels[None])[0][0] for image in images]
    yolo.track(images[0], verbose=False, device="cpu", tracker="bytetrack.yaml", persist=True)
    torch.set_num_threads(1)  # so that this thread's time is all of it
    cv2.setNumThreads(1)

    def theirs() -> float:
        predictor, shape = yolo.predictor, torch.empty(1, 3, *_NETWORK[::-1])
        copies = [torch.tensor(tensor[None]) for tensor in tensors]
        began = time.thread_time()
        with torch.inference_mode():
            for image, tensor in zip(images, copies, strict=True):
                predictor.results = predictor.postprocess(tensor, shape, [image])
                predictor.run_callbacks("on_predict_postprocess_end")
        return time.thread_time() - began

    def ours(pictures: Sequence[Any]) -> tuple[float, float]:
        pose = Network("pose", model, Manifest.read_beside(model))
        backend = _FromTensors(list(zip(pictures, tensors, strict=True)), pose)
        monitor = load_monitor(config.rules, [], _Untimed)
        batches = observe(resolve([str(clip)]), backend, _nobody, [partial(Commotion, _nobody)])
        began = time.thread_time() - _Untimed.seconds
        for batch in batches:
            list(assess(batch, monitor))
        return backend.probing_s, time.thread_time() - _Untimed.seconds - began

    timings = [(theirs(), *ours(images), *ours([None] * len(images))) for _ in range(rounds + 1)]
    return (1000 * np.median(timings[1:], axis=0) / len(images)).tolist()


def _nobody(views: Sequence, _sizes: object) -> list[People]:
    return [People.none()] * len(views)
