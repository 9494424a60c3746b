"""A stand-in for nvstreammux."""

import threading
from collections import deque

import cv2
import numpy as np

from standwatch.pipelines.gstreamer import Gst
from tests.standins import pyds
from tests.standins.element import NVMM, add_pad, fail, with_properties


class NvStreamMux(with_properties("nvstreammux")):
    """Batches on a thread of its own, and stretches a picture of another size."""

    def __init__(self):
        super().__init__()
        add_pad(self, "src", NVMM)
        self._queues, self._changed, self._thread = {}, threading.Condition(), None
        self._running = False

    def do_request_new_pad(self, _template, name, _caps):
        self._queues[int(name.removeprefix("sink_"))] = deque()
        return add_pad(self, name, NVMM, NvStreamMux._chain, NvStreamMux._event)

    def do_change_state(self, transition):
        if transition == Gst.StateChange.NULL_TO_READY:
            for name in ("width", "height", "batch-size"):
                if not self.values[name]:
                    fail(self, f"{name} not set")
                    return Gst.StateChangeReturn.FAILURE
        if transition == Gst.StateChange.PAUSED_TO_READY:
            with self._changed:
                self._running = False
                self._changed.notify_all()
            self._thread.join()
            self._thread = None
        result = Gst.Element.do_change_state(self, transition)
        if transition == Gst.StateChange.READY_TO_PAUSED:
            self._running, self._thread = True, threading.Thread(target=self._loop, daemon=True)
            self._thread.start()
        return result

    def _event(self, _pad, event):
        self.device.gpu.rule(event.type != Gst.EventType.EOS, "an end reached the muxer")
        return True

    def _chain(self, pad, buffer):
        index = int(pad.get_name().removeprefix("sink_"))
        surface, queue = self.device.memory.surfaces[hash(buffer)], self._queues[index]
        pixels = cv2.resize(surface.pixels, (self.values["width"], self.values["height"]))
        with self._changed:
            # The real one holds on to the buffer, so its source waits when its pool is empty.
            self._changed.wait_for(lambda: not self._running or len(queue) < surface.pool_size)
            queue.append(pyds.NvDsFrameMeta(index, buffer.pts, pixels))
            self._changed.notify_all()
        return Gst.FlowReturn.OK

    def _loop(self):
        src, values, queues = self.get_static_pad("src"), self.values, self._queues.values()
        segment = Gst.Segment()
        segment.init(Gst.Format.TIME)
        caps = f"{NVMM},format=RGBA,width={values['width']},height={values['height']}"
        opening = [
            Gst.Event.new_stream_start("batches"),
            Gst.Event.new_caps(Gst.Caps.from_string(f"{caps},framerate=30/1")),
            Gst.Event.new_segment(segment),
        ]
        timeout = values["batched-push-timeout"]
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._running or any(queues))
                self._changed.wait_for(
                    lambda: not self._running or all(queues),
                    timeout / 1e6 if timeout >= 0 else None,
                )
                if not self._running:
                    return
                # The order in a batch is not that of the pads.
                frames = [queue[0] for queue in queues if queue][: values["batch-size"]][::-1]
            while opening:
                src.push_event(opening.pop(0))
            self._push(src, frames)
            with self._changed:
                for frame in frames:
                    self._queues[frame.pad_index].popleft()
                self._changed.notify_all()

    def _push(self, src, frames):
        buffer, batches = Gst.Buffer.new(), self.device.memory.batches
        self.device.batch_sizes[len(frames)] += 1
        batches[hash(buffer)] = pyds.NvDsBatchMeta(frames)
        src.push(buffer)
        del batches[hash(buffer)]
        for meta in (meta for frame in frames for meta in frame._user):
            for output in getattr(meta.user_meta_data._target, "_outputs", ()):
                output[...] = np.nan  # nvinfer uses this memory again


NvStreamMux.add_pad_template(
    Gst.PadTemplate.new(
        "sink_%u", Gst.PadDirection.SINK, Gst.PadPresence.REQUEST, Gst.Caps.from_string(NVMM)
    )
)
