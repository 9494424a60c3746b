"""DeepStream's buffers and their metadata. No other file knows pyds, which NVIDIA has deprecated.

Whatever comes from here is valid only inside the probe that was given the buffer, unless it is
a picture or the tracker's ids: those are copies.
"""

import ctypes
import importlib
import math
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from standwatch.errors import StandwatchError, UsageError
from standwatch.risk.observations import UNTRACKED, People

NAMES = (
    "NvDsFrameMeta",
    "NvDsInferDataType",
    "NvDsInferTensorMeta",
    "NvDsMetaType",
    "NvDsObjectMeta",
    "NvDsUserMeta",
    "get_nvds_LayerInfo",
    "get_nvds_buf_surface",
    "get_ptr",
    "gst_buffer_get_nvds_batch_meta",
    "nvds_acquire_obj_meta_from_pool",
    "nvds_add_obj_meta_to_frame",
    "unmap_nvds_buf_surface",
)
_NO_TRACK = 0xFFFF_FFFF_FFFF_FFFF  # a fresh object has the id 0, which is a track's
_FIX = "install NVIDIA's, from github.com/NVIDIA-AI-IOT/deepstream_python_apps"


class Metadata:
    def __init__(self) -> None:
        try:
            self._pyds: Any = importlib.import_module("pyds")
        except ImportError as error:
            raise UsageError(f"cannot import pyds ({error}); {_FIX}") from error
        if missing := [name for name in NAMES if not hasattr(self._pyds, name)]:
            raise UsageError(
                f"this pyds has no {missing[0]}, so it is too old, or is PyPI's unrelated package; "
                f"uninstall it, and {_FIX}"
            )

    def picture(self, buffer: Any) -> np.ndarray:
        """RGB, from one source's RGBA buffer."""
        try:
            mapped = self._pyds.get_nvds_buf_surface(hash(buffer), 0)
            return cv2.cvtColor(mapped, cv2.COLOR_RGBA2RGB)
        finally:
            self._pyds.unmap_nvds_buf_surface(hash(buffer), 0)  # or a Jetson leaks it

    def frames(self, buffer: Any) -> Iterator["BatchFrame"]:
        batch = self._pyds.gst_buffer_get_nvds_batch_meta(hash(buffer))
        for frame in _each(batch.frame_meta_list, self._pyds.NvDsFrameMeta):
            yield BatchFrame(self._pyds, batch, frame)


class BatchFrame:
    def __init__(self, pyds: Any, batch: Any, frame: Any) -> None:
        self._pyds, self._batch, self._frame = pyds, batch, frame
        self.lane: int = frame.pad_index
        self.pts: int = frame.buf_pts

    def output(self, unique_id: int) -> np.ndarray:
        """The first output of the nvinfer with that id, without the batch axis. No copy."""
        pyds = self._pyds
        for meta in _each(self._frame.frame_user_meta_list, pyds.NvDsUserMeta):
            if meta.base_meta.meta_type != pyds.NvDsMetaType.NVDSINFER_TENSOR_OUTPUT_META:
                continue
            tensors = pyds.NvDsInferTensorMeta.cast(meta.user_meta_data)
            if tensors.unique_id != unique_id:
                continue
            layer = pyds.get_nvds_LayerInfo(tensors, 0)  # output_layers_info sets no buffer
            if layer.dataType != pyds.NvDsInferDataType.FLOAT:
                raise UsageError("a network's output is not float32; use 'standwatch export'")
            shape = layer.inferDims.d[: layer.inferDims.numDims].tolist()
            values = (ctypes.c_float * math.prod(shape)).from_address(pyds.get_ptr(layer.buffer))
            return np.frombuffer(values, np.float32).reshape(shape)
        raise StandwatchError("nvinfer skipped a frame; check that the GPU has memory to spare")

    def offer(self, people: People, unique_id: int) -> None:
        """Give the tracker these detections, each marked with its row."""
        for row, (left, top, right, bottom) in enumerate(people.boxes.tolist()):
            meta = self._pyds.nvds_acquire_obj_meta_from_pool(self._batch)
            meta.unique_component_id, meta.class_id, meta.object_id = unique_id, 0, _NO_TRACK
            meta.confidence = float(people.scores[row])
            box = meta.rect_params
            box.left, box.top, box.width, box.height = left, top, right - left, bottom - top
            meta.misc_obj_info[0] = row + 1  # the tracker's own objects have 0 here
            self._pyds.nvds_add_obj_meta_to_frame(self._frame, meta, None)
        # nvinfer leaves this unset for raw tensors, and the tracker would then ignore detections.
        self._frame.bInferDone = 1

    def tracks(self, offered: int) -> np.ndarray:
        """For each row that was offered, the tracker's id, or UNTRACKED if it gave none."""
        ids = np.full(offered, UNTRACKED, np.int64)
        for meta in _each(self._frame.obj_meta_list, self._pyds.NvDsObjectMeta):
            row = int(meta.misc_obj_info[0]) - 1
            if row >= 0 and meta.object_id != _NO_TRACK:
                ids[row] = meta.object_id % 2**63  # with useUniqueID, all 64 bits are used
        return ids


def _each(node: Any, kind: Any) -> Iterator[Any]:
    while node is not None:
        try:
            yield kind.cast(node.data)
            node = node.next
        except StopIteration:
            return
