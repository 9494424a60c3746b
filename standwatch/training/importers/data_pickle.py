"""Reads a pickle of plain data and NumPy arrays, and calls nothing that the file names."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from standwatch.training.importers.pickle_size import check_unpacked_size


class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biuf":  # NumPy would read an object array's bytes as pointers
            raise ValueError(f"it holds an array of {self.dtype}, not of numbers")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """What `np.asarray` turns into the pickled array."""

    def __init__(self, *_: object) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran, data = state
        self.values = _from_buffer(data, dtype, shape, "F" if fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.values.astype(dtype or self.values.dtype)


def _from_buffer(
    data: bytes, dtype: _Dtype, shape: Any, order: Any, axes: Any = None
) -> np.ndarray:
    values = np.frombuffer(data, dtype.dtype)
    return values.reshape(shape).transpose(axes) if axes else values.reshape(shape, order=order)


_STAND_INS = {
    ("numpy", "dtype"): _Dtype,
    ("numpy", "ndarray"): _Array,
    ("numpy", "_reconstruct"): _Array,
    ("numpy", "_frombuffer"): _from_buffer,
    ("numpy", "scalar"): lambda dtype, data: np.frombuffer(data, dtype.dtype).item(),
    # Protocol 2's ways to write bytes.
    ("_codecs", "encode"): lambda text, _: text.encode("latin-1"),
    ("__builtin__", "bytes"): lambda: b"",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (key := (module.partition(".")[0], name)) not in _STAND_INS:
            raise ValueError(f"it asks to run {module}.{name}, and only data is read")
        return _STAND_INS[key]


def load_data(path: Path) -> Any:
    """Raises ValueError for a pickle that is damaged or holds anything else."""
    with path.open("rb") as file:
        try:
            check_unpacked_size(file, path.stat().st_size)
            file.seek(0)
            return _Unpickler(file).load()
        except (pickle.UnpicklingError, EOFError, AttributeError, MemoryError) as error:
            raise ValueError(str(error)) from error
