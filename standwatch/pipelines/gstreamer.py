"""GStreamer, initialised. Elements are set up as objects, so that no name or address is parsed."""

import ctypes
import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from standwatch.errors import UsageError

INSTALL = (
    "sudo apt install gir1.2-gst-plugins-base-1.0 python3-gst-1.0 gstreamer1.0-libav "
    "gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-plugins-ugly"
)

# GStreamer loads libunwind. Ahead of libgcc, that makes any C++ exception abort the process.
ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)

try:
    import gi

    gi.require_versions({"Gst": "1.0", "GstApp": "1.0", "GstVideo": "1.0"})
    from gi.repository import Gst, GstApp, GstVideo
except (ImportError, ValueError) as error:
    raise UsageError(f"GStreamer is missing ({error}); run: {INSTALL}") from error

__all__ = ["Gst", "GstApp", "GstVideo"]

Gst.init([])
# PyGObject makes these classes on first use. If two threads both do, one's objects are refused.
_MADE_IN_ADVANCE = Gst.PadProbeInfo, Gst.MapInfo


@dataclass(frozen=True)
class Element:
    """A plan for an element, which can be printed as well as built."""

    factory: str
    properties: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = (f"{name}={_quoted(_text(value))}" for name, value in self.properties.items())
        return " ".join([self.factory, *settings])

    def build(self) -> Any:
        factory = Gst.ElementFactory.find(self.factory)
        if factory is None:
            raise UsageError(f"GStreamer has no '{self.factory}'; 'standwatch doctor' has the fix")
        element = factory.create(None)
        for name, value in self.properties.items():
            if element.find_property(name) is None:
                raise UsageError(f"this version of GStreamer's '{self.factory}' has no '{name}'")
            _set(element, name, _text(value))
        return element


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _quoted(text: str) -> str:
    """As a description needs it, so that no name can add an element to one."""
    if not re.search(r"""[\s!"'\\]""", text):
        return text
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _set(element: Any, name: str, text: str) -> None:
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise UsageError(f"GStreamer takes only UTF-8 names; rename {os.fsencode(text)!r}")
    if element.find_property(name).value_type.name == "gchararray":
        element.set_property(name, text)  # parsing it would drop quotes, and take NULL for nothing
    else:
        Gst.util_set_object_arg(element, name, text)


# Any decoded picture as upright, progressive I420, at the size that the next element asks for.
UPRIGHTING = (
    Element("videoconvert"),
    Element("capsfilter", {"caps": "video/x-raw,format=I420"}),
    Element("deinterlace", {"method": "linear", "fields": "top"}),
    Element("videoflip", {"video-direction": "auto"}),
    Element("videoscale"),
)


def add_chain(pipeline: Any, plan: Sequence[Element]) -> list[Any]:
    """Build the elements into `pipeline`, each linked to the next."""
    elements = [element.build() for element in plan]
    for element in elements:
        pipeline.add(element)
    for upstream, downstream in itertools.pairwise(elements):
        if not upstream.link(downstream):
            raise UsageError(f"GStreamer cannot link {upstream.name} to {downstream.name}")
    return elements


def describe(plan: Sequence[Element]) -> str:
    return " ! ".join(map(str, plan))


def factory_name(element: Any) -> str:
    """Empty for an element that no factory made."""
    factory = element.get_factory()
    return factory.get_name() if factory else ""


def decodes_pictures(element_or_factory: Any) -> bool:
    kinds = set(element_or_factory.get_metadata("klass").split("/"))
    return "Decoder" in kinds and bool(kinds & {"Video", "Image"})
