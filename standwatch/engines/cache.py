"""The folder of downloaded and converted models, and how files get into it whole."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from standwatch.errors import UsageError


def cache_folder(*parts: str) -> Path:
    root = os.environ.get("STANDWATCH_CACHE") or platformdirs.user_cache_dir("standwatch")
    folder = Path(root, *parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from error
    return folder


def unwritable(folder: Path, error: OSError) -> UsageError:
    return UsageError(
        f"{folder}: {error.strerror}; set STANDWATCH_CACHE to a folder that you can write"
    )


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())  # edge boxes lose power
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
