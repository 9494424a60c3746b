"""The shipped recognisers against the paper's ST-GCN in PyTorch, on the same windows."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from performance.workshop import Workshop, alone, on_cpu, table, verdict
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.layouts import COCO17
from standwatch.risk.recogniser import Recogniser

_TIMES_ST_GCN, _WINDOWS_AT_ONCE = 20, 5


def against_st_gcn(shop: Workshop) -> str:
    rows = []
    for name, (ours, paper) in alone(_windows_a_second, shop.rounds).items():
        aim = verdict(f"{_TIMES_ST_GCN}×", ours / paper >= _TIMES_ST_GCN)
        rows.append([f"`{name}`", f"{ours:.0f}", f"{paper:.0f}", f"{ours / paper:.0f}", aim])
    return table(
        ["Windows a CPU second", "standwatch", "Paper-size ST-GCN", "Ratio", "Target"],
        rows,
    )


def _windows_a_second(rounds: int) -> dict[str, tuple[float, float]]:
    import torch

    from standwatch.training.networks.st_gcn import StGcnSettings

    def rate(call: Callable[[], object]) -> float:
        call()
        began, calls = time.process_time(), 0
        while (passed := time.process_time() - began) < 1:
            call()
            calls += 1
        return _WINDOWS_AT_ONCE * calls / passed

    torch.set_num_threads(1)  # as a recogniser has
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
