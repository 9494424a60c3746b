"""Networks as OpenVINO compiled them for this CPU. One loads in a sixth of the time."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from standwatch.engines.cache import atomic, cache_folder
from standwatch.errors import UsageError

Compiled = TypeVar("Compiled")
_DIGEST_BYTES = hashlib.sha256().digest_size


def kept(
    key: str,
    make: Callable[[], Compiled],
    dump: Callable[[Compiled], io.BytesIO],
    load: Callable[[bytes], Compiled],
) -> Compiled:
    """`key` is all that the result depends on. A cache that cannot be written only costs time.

    OpenVINO's own cache writes in place, where another process may be reading.
    """
    with suppress(UsageError, OSError):
        stored = _path(key).read_bytes()
        if hashlib.sha256(blob := stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
            return load(blob)
    compiled = make()
    with suppress(UsageError, OSError), atomic(_path(key)) as scratch:
        blob = dump(compiled).getvalue()
        scratch.write_bytes(hashlib.sha256(blob).digest() + blob)
    return compiled


def _path(key: str) -> Path:
    return cache_folder("compiled") / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.blob"
