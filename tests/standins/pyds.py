"""A stand-in for NVIDIA's `pyds`, with its traps.

Public names are the real module's, which a test checks against `pyds-stubs`. What the stand-in
elements need besides begins with an underscore, or is in `Memory`.
"""

import enum

import numpy as np

from tests.standins.gpu import fake_module


class Surface:
    """A picture in "GPU memory"."""

    def __init__(self, pixels, format, readable):
        self.pixels, self.format, self.readable = pixels, format, readable
        self.view = None


class Memory:
    """What buffers hold, by their addresses, while they are being pushed."""

    def __init__(self, rule, jetson):
        self.rule, self.jetson = rule, jetson
        self.surfaces, self.batches = {}, {}

    def release(self, address):
        surface = self.surfaces.pop(address)
        if surface.view is not None:
            self.rule(not self.jetson, "a surface was left mapped")
            surface.view[...] = 0


class _Pointer:
    """What pyds gives as a capsule. It has no attributes until it is cast."""

    __slots__ = ("_target",)

    def __init__(self, target):
        self._target = target


class _Castable:
    __slots__ = ()

    @classmethod
    def cast(cls, pointer):
        assert isinstance(pointer._target, cls), f"a pointer was wrongly cast to {cls.__name__}"
        return pointer._target


class GList:
    __slots__ = ("data", "next")

    def __init__(self, item, rest):
        self.data, self.next = _Pointer(item), rest


def _linked(items):
    node = None
    for item in reversed(items):
        node = GList(item, node)
    return node


class NvDsMetaType(enum.Enum):
    NVDSINFER_TENSOR_OUTPUT_META = 12
    NVDS_TRACKER_PAST_FRAME_META = 15


class NvDsInferDataType(enum.Enum):
    FLOAT = 0
    HALF = 1


class NvDsBaseMeta:
    __slots__ = ("meta_type",)


class NvDsUserMeta(_Castable):
    __slots__ = ("base_meta", "user_meta_data")

    def __init__(self, meta_type, data):
        self.base_meta, self.user_meta_data = NvDsBaseMeta(), _Pointer(data)
        self.base_meta.meta_type = meta_type


class NvDsInferDims:
    __slots__ = ("d", "numDims")

    def __init__(self, shape):
        self.numDims, self.d = len(shape), np.array([*shape, *[7] * (8 - len(shape))], np.uint32)


class NvDsInferLayerInfo:
    __slots__ = ("buffer", "dataType", "inferDims")


class NvDsInferTensorMeta(_Castable):
    __slots__ = ("_outputs", "unique_id")

    def __init__(self, unique_id, outputs):
        self.unique_id, self._outputs = unique_id, outputs


class NvOSD_RectParams:
    __slots__ = ("height", "left", "top", "width")

    def __init__(self):
        self.left = self.top = self.width = self.height = 0.0


class NvDsObjectMeta(_Castable):
    __slots__ = (
        "_misc",
        "class_id",
        "confidence",
        "object_id",
        "rect_params",
        "unique_component_id",
    )

    def __init__(self):
        self.class_id = self.object_id = self.unique_component_id = 0
        self.confidence = 0.0
        self.rect_params, self._misc = NvOSD_RectParams(), np.zeros(4, np.int64)

    @property
    def misc_obj_info(self):
        return self._misc.view(np.int32)[:4]

    @misc_obj_info.setter
    def misc_obj_info(self, _):
        """As in pyds, nothing is stored."""


class NvDsFrameMeta(_Castable):
    __slots__ = ("_objects", "_surface", "_user", "bInferDone", "buf_pts", "pad_index")

    def __init__(self, pad_index, pts, surface):
        self.pad_index, self.buf_pts, self.bInferDone = pad_index, pts, 0
        self._surface, self._objects, self._user = surface, [], []

    @property
    def obj_meta_list(self):
        return _linked(self._objects)

    @property
    def frame_user_meta_list(self):
        return _linked(self._user)


class NvDsBatchMeta:
    __slots__ = ("_frames",)

    def __init__(self, frames):
        self._frames = frames

    @property
    def frame_meta_list(self):
        return _linked(self._frames)


def module(memory):
    def gst_buffer_get_nvds_batch_meta(buffer):
        return memory.batches.get(buffer)

    def nvds_acquire_obj_meta_from_pool(batch_meta):
        assert isinstance(batch_meta, NvDsBatchMeta)
        return NvDsObjectMeta()

    def nvds_add_obj_meta_to_frame(frame_meta, obj_meta, obj_parent):
        assert obj_parent is None
        frame_meta._objects.insert(0, obj_meta)

    def get_nvds_LayerInfo(arg0, arg1):
        output, layer = arg0._outputs[arg1], NvDsInferLayerInfo()
        layer.buffer, layer.inferDims = _Pointer(output), NvDsInferDims(output.shape)
        layer.dataType = NvDsInferDataType["FLOAT" if output.dtype == np.float32 else "HALF"]
        return layer

    def get_ptr(ptr):
        return ptr._target.ctypes.data

    def get_nvds_buf_surface(gst_buffer, batchID):
        surface = [memory.surfaces[gst_buffer]][batchID]
        if surface.format != "RGBA":
            raise RuntimeError("get_nvds_buf_surface: only RGBA is supported")
        memory.rule(surface.readable, "the CPU read the GPU's own memory")
        height, width = surface.pixels.shape[:2]
        surface.view = np.full((height, width + 16, 4), 255, np.uint8)[:, :width]  # rows are padded
        surface.view[..., :3] = surface.pixels
        return surface.view

    def unmap_nvds_buf_surface(gst_buffer, batchID):
        surface = [memory.surfaces[gst_buffer]][batchID]
        if surface.view is not None:
            surface.view[...] = 0
            surface.view = None

    members = (
        *(NvDsMetaType, NvDsInferDataType, NvDsBaseMeta, NvDsUserMeta, NvDsInferDims),
        *(NvDsInferLayerInfo, NvDsInferTensorMeta, NvOSD_RectParams, NvDsObjectMeta),
        *(NvDsFrameMeta, NvDsBatchMeta, GList, gst_buffer_get_nvds_batch_meta),
        *(nvds_acquire_obj_meta_from_pool, nvds_add_obj_meta_to_frame, get_nvds_LayerInfo),
        *(get_ptr, get_nvds_buf_surface, unmap_nvds_buf_surface),
    )
    return fake_module("pyds", *members)
