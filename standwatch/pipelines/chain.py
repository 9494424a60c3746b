"""Elements that are fed by hand. They work on the caller's thread, and so at its priority."""

from collections.abc import Sequence
from typing import Any

from standwatch.errors import StandwatchError
from standwatch.pipelines.gstreamer import Element, Gst, add_chain

_FINISH_TIMEOUT_S = 60


class Chain:
    """`job` begins each error's message. A failure, like `close`, frees the elements."""

    def __init__(
        self, job: str, plan: Sequence[Element], caps: Any, orientation: str | None = None
    ) -> None:
        self._job = job
        self._pipeline = Gst.Pipeline()
        self.elements = add_chain(self._pipeline, plan)
        self._pad = Gst.Pad.new("src", Gst.PadDirection.SRC)
        self._pad.set_active(True)
        self._pad.link_full(self.elements[0].get_static_pad("sink"), Gst.PadLinkCheck.NOTHING)
        self._closed = False
        if self._pipeline.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
            self._fail("GStreamer did not start")
        segment = Gst.Segment()
        segment.init(Gst.Format.TIME)
        self._pad.push_event(Gst.Event.new_stream_start("pictures"))
        self._pad.push_event(Gst.Event.new_caps(caps))
        self._pad.push_event(Gst.Event.new_segment(segment))
        if orientation:
            tags = Gst.TagList.new_empty()
            tags.add_value(Gst.TagMergeMode.REPLACE, Gst.TAG_IMAGE_ORIENTATION, orientation)
            self._pad.push_event(Gst.Event.new_tag(tags))

    def push(self, buffer: Any) -> None:
        if (flow := self._pad.push(buffer)) != Gst.FlowReturn.OK:
            self._fail(f"GStreamer answered '{flow.value_nick}'")

    def drain(self) -> None:
        """Make the elements give up what they hold."""
        self._pad.push_event(Gst.Event.new_eos())

    def finish(self) -> None:
        """Wait until the last element has all of it, and close."""
        if self._closed:
            return
        self.drain()
        ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
        message = self._pipeline.get_bus().timed_pop_filtered(_FINISH_TIMEOUT_S * Gst.SECOND, ends)
        if not message or message.type == Gst.MessageType.ERROR:
            self._fail("the encoder did not finish", message)
        self.close()

    def close(self) -> None:
        self._closed = True
        self._pipeline.set_state(Gst.State.NULL)

    def _fail(self, otherwise: str, message: Any = None) -> None:
        message = message or self._pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
        reason = message.parse_error()[0].message if message else otherwise
        self.close()
        raise StandwatchError(f"{self._job}: {reason}")
