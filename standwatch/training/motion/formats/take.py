"""A recording as its file holds it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from standwatch.errors import StandwatchError

# A few bytes can claim any length, and every frame is then computed.
LONGEST_S, MOST_POSITIONS = 4 * 3600, 50_000_000
_DAMAGE = (
    *(ValueError, LookupError, TypeError, ArithmeticError, AttributeError),
    *(StopIteration, RecursionError, MemoryError),
)


def check_size(frames: float, joints: int, rate: float) -> None:
    if not 0 < rate < np.inf:
        raise ValueError("its frame rate is not a usable number")
    if frames / rate > LONGEST_S or frames * joints > MOST_POSITIONS:
        raise ValueError(f"it lasts over {LONGEST_S // 3600} hours, or has too many positions")


@dataclass(frozen=True)
class Take:
    names: tuple[str, ...]
    # (frames, joints, 3), in the file's own units and axes.
    positions: np.ndarray
    rate: float
    # (frames, joints, 3, 3): each joint's orientation in the world, where the format has it.
    rotations: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.positions.shape[1:] != (len(self.names), 3) or not len(self.positions):
            raise ValueError("it has no frames, or the wrong number of joints")
        if not np.isfinite(self.positions).all() or not self.rate > 0:
            raise ValueError("a position or the frame rate is not a usable number")

    def joint(self, name: str) -> np.ndarray:
        return self.positions[:, self.names.index(name)]


@contextmanager
def reading(path: Path, form: str) -> Iterator[None]:
    """Turn whatever a missing or damaged file raises into one line."""
    try:
        with np.errstate(all="ignore"):  # what overflows is refused as infinite
            yield
    except OSError as error:
        missing = error.filename or path
        raise StandwatchError(
            f"Cannot read {missing}: {error.strerror}. Check the path."
        ) from error
    except _DAMAGE as error:
        reason = (
            f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())
        )
        raise StandwatchError(
            f"{path} is not valid {form} ({reason[:200] or 'it ends early'}). Export it again."
        ) from error
