"""Stand-ins for DeepStream's GStreamer elements, for machines with no NVIDIA GPU.

    with installed(folder) as device:
        ...  # standwatch's DeepStream code now runs in real GStreamer

Decoding is real, and OpenVINO runs the engines that tests.standins.cuda builds. A buffer in "GPU
memory" is empty, and `pyds` finds its contents by its address. Where hardware would crash or give
rubbish, a rule is broken, which fails the `with` block as it ends.
"""

import platform
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest

from standwatch.pipelines.gstreamer import Gst
from tests.standins import cuda, element, pyds
from tests.standins.batch_elements import NvInfer, NvTracker
from tests.standins.gpu import Gpu
from tests.standins.muxer import NvStreamMux
from tests.standins.video_elements import NvUriSrcBin, NvVideoConvert


@dataclass
class Device:
    """What the stand-ins share."""

    gpu: Gpu
    jetson: bool
    # Called with each of nvinfer's batches, as it runs. It may wait, raise or edit the outputs.
    on_inference: object = None
    done: Counter = field(default_factory=Counter)
    batch_sizes: Counter = field(default_factory=Counter)
    alive: Counter = field(default_factory=Counter)  # elements, by kind

    def __post_init__(self):
        self.memory = pyds.Memory(self.gpu.rule, self.jetson)


@contextmanager
def installed(folder, jetson=False):
    """Also installs the CUDA stand-ins. `folder` becomes DeepStream's."""
    (folder / "lib").mkdir(parents=True, exist_ok=True)
    (folder / "lib" / "libnvds_nvmultiobjecttracker.so").touch()
    kinds = NvUriSrcBin, NvVideoConvert, NvStreamMux, NvInfer, NvTracker
    with cuda.installed() as gpu, pytest.MonkeyPatch.context() as patch:
        device = Device(gpu, jetson)
        patch.setattr(element, "current_device", device)
        patch.setitem(sys.modules, "pyds", pyds.module(device.memory))
        patch.setattr(platform, "machine", lambda: "aarch64" if jetson else "x86_64")
        for kind in kinds:
            Gst.Element.register(None, kind.factory, Gst.Rank.NONE, kind)
        try:
            yield device
        finally:
            for kind in kinds:
                Gst.Registry.get().remove_feature(Gst.ElementFactory.find(kind.factory))
