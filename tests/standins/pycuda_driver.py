"""A stand-in for `pycuda.driver`."""

import threading
import types
import weakref

import numpy as np

from tests.standins.gpu import fake_module


def module(gpu):
    class Error(Exception):
        pass

    class MemoryError(Error):
        pass

    def attempt(call):
        if not gpu.succeeds(call):
            raise Error(f"{call} failed: unknown error")

    def init():
        attempt("init")

    class Context:
        def push(self):
            gpu.pushed[threading.get_ident()] += 1

        @staticmethod
        def pop():
            gpu.in_context("pop")
            gpu.pushed[threading.get_ident()] -= 1

        @staticmethod
        def get_current():
            return Context() if gpu.pushed[threading.get_ident()] else None

    class Device:
        def __init__(self, number):
            if not gpu.calls["init"]:
                raise Error("cuDeviceGet failed: initialization error")
            if number:
                raise Error("cuDeviceGet failed: invalid device ordinal")

        def name(self):
            return gpu.name

        def compute_capability(self):
            return 8, 7

        def get_attribute(self, attribute):
            return {16: 8}[attribute]

        def retain_primary_context(self):
            context = Context()
            # pycuda then calls cuCtxDetach, which is not meant for a primary context.
            weakref.finalize(context, gpu.rule, False, "the primary context was detached")
            return context

    class DeviceAllocation:
        def __init__(self, size):
            self._address = next(gpu.handles)
            gpu.allocations[self._address] = np.full(size, 0xFF, np.uint8)  # NaN, as floats

        def __int__(self):
            return self._address

        def free(self):
            gpu.in_context("device memory freed")
            streams = gpu.streams.get(threading.get_ident(), [])
            gpu.rule(not any(map(gpu.queued.get, streams)), "device memory freed with work queued")
            gpu.rule(gpu.allocations.pop(self._address, None) is not None, "freed twice")

    def mem_alloc(size):
        gpu.in_context("mem_alloc")
        attempt("mem_alloc")
        if size + sum(map(len, gpu.allocations.values())) > gpu.memory:
            raise MemoryError("cuMemAlloc failed: out of memory")
        return DeviceAllocation(size)

    def pagelocked_empty(shape, dtype):
        gpu.in_context("pagelocked_empty")
        attempt("pagelocked_empty")
        array = np.empty(shape, dtype)
        array.view(np.uint8).fill(0xFF)
        gpu.pinned[id(array)] = array
        return array

    class Stream:
        def __init__(self):
            gpu.own(self, "stream")
            self.handle = next(gpu.handles)
            gpu.queued[self.handle] = []
            gpu.streams.setdefault(threading.get_ident(), []).append(self.handle)

        def synchronize(self):
            gpu.in_context("synchronize")
            work, gpu.queued[self.handle] = gpu.queued[self.handle], []
            del self  # the real method is compiled, so no traceback keeps its stream alive
            attempt("synchronize")
            for step in work:
                step()

    def both_ends(host, device):
        gpu.in_context("a copy")
        owner = host if host.base is None else host.base
        gpu.rule(id(owner) in gpu.pinned, "an asynchronous copy of memory that is not pinned")
        if not host.flags.c_contiguous:
            raise ValueError("ndarray is not contiguous")
        memory = gpu.allocations[int(device)]
        if host.nbytes > len(memory):
            raise Error("cuMemcpyAsync failed: invalid argument")
        return host.reshape(-1).view(np.uint8), memory[: host.nbytes]

    def memcpy_htod_async(dest, src, stream):
        host, device = both_ends(src, dest)
        gpu.queued[stream.handle].append(lambda: np.copyto(device, host))

    def memcpy_dtoh_async(dest, src, stream):
        host, device = both_ends(dest, src)
        gpu.queued[stream.handle].append(lambda: np.copyto(host, device))

    return fake_module(
        "pycuda.driver",
        *(Error, MemoryError, Context, Device, DeviceAllocation, Stream),
        *(init, mem_alloc, pagelocked_empty, memcpy_htod_async, memcpy_dtoh_async),
        device_attribute=types.SimpleNamespace(MULTIPROCESSOR_COUNT=16),
    )
