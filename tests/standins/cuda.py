"""Stand-ins for `pycuda.driver` and `tensorrt`, for machines with no NVIDIA GPU.

    with installed() as gpu:
        ...  # standwatch's TensorRT code now runs, and OpenVINO does the arithmetic

Copies and runs happen only when their stream is synchronised. Where hardware would crash or give
rubbish, a rule is broken: that is noted in `gpu.broken`, and fails the `with` block as it ends,
as does anything not freed. They say nothing of TensorRT's speed, accuracy or operator support.
"""

import sys
from contextlib import contextmanager

import pytest

from tests.standins import pycuda_driver, tensorrt_api
from tests.standins.gpu import Gpu, fake_module


@contextmanager
def installed(tensorrt=None, **settings):
    """Put the stand-ins in `sys.modules`. Pass a real `tensorrt` to stand in for pycuda only."""
    gpu = Gpu(**settings)
    driver = pycuda_driver.module(gpu)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "pycuda", fake_module("pycuda", driver=driver))
        patch.setitem(sys.modules, "pycuda.driver", driver)
        patch.setitem(sys.modules, "tensorrt", tensorrt or tensorrt_api.module(gpu))
        yield gpu
    assert not gpu.broken + gpu.leaks(), gpu.broken + gpu.leaks()
