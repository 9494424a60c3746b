"""The mistakes of usage that the commands for training share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from standwatch.errors import UsageError


@contextmanager
def training_extra(extra: str = "train") -> Iterator[None]:
    """Around imports that only an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(f"{error.name} is missing; pip install 'standwatch[{extra}]'") from error


@contextmanager
def writing_into(out: Path) -> Iterator[None]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise UsageError(f"{out}: {error.strerror or error}; choose another --out") from error


def protect(inputs: Iterable[Path | None], outputs: Iterable[Path]) -> None:
    """No command writes over what it reads."""
    read = {path.resolve() for path in inputs if path}
    for output in outputs:
        if output.resolve() in read:
            raise UsageError(f"{output} would be replaced; choose another --out")


def refuse(flags: Mapping[str, object], meant_for: str) -> None:
    """A flag that would do nothing is a mistake."""
    for flag, value in flags.items():
        if value:
            raise UsageError(f"leave out {flag}: it is for {meant_for}")
