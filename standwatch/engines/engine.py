"""The one interface through which every network runs."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Pixels:
    """How a network wants its pictures: each RGB byte times `scale`, plus `offset`."""

    scale: float = 1 / 255
    offset: float = 0.0
    channels_first: bool = True


class Engine(Protocol):
    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        """Run a batch of any length above zero, and give each output with that batch axis first.

        An engine loaded with `Pixels` takes uint8 RGB pictures, (batch, height, width, 3).
        Any other takes float32. The results belong to the caller.
        """

    def close(self) -> None: ...


class LoadEngine(Protocol):
    """A runtime: turns a model file into an engine."""

    def __call__(self, model: Path, pixels: Pixels | None = None) -> Engine: ...


def closed_with(stack: ExitStack, load: LoadEngine) -> LoadEngine:
    return lambda model, pixels=None: stack.enter_context(closing(load(model, pixels)))
