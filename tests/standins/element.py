"""What the stand-ins for GStreamer elements share."""

from gi.repository import GLib, GObject

from standwatch.pipelines.gstreamer import Gst
from tests.standins import deepstream_facts as facts

NVMM = "video/x-raw(memory:NVMM)"
current_device = None  # for new elements, while the stand-ins are installed


def with_properties(factory, base=Gst.Element):
    """A base class with the properties in the table of facts.

    They are all text here, because GStreamer would silently ignore a value that it cannot parse.
    """
    source = facts.PROPERTIES[factory]

    def __init__(self):
        base.__init__(self)
        self.device = device = current_device
        self.values = {name: fact.default for name, fact in source.facts.items()}
        device.alive[factory] += 1
        self.weak_ref(device.alive.subtract, [factory])

    def do_set_property(self, spec, text):
        self.device.gpu.rule(self.current_state <= Gst.State.READY, f"{spec.name} was set too late")
        try:
            self.values[spec.name] = facts.checked(source, spec.name, text, self.device.jetson)
        except ValueError as error:
            self.device.gpu.rule(False, str(error))

    flags = GObject.ParamFlags.WRITABLE
    members = {
        "__gtype_name__": f"StandIn_{factory}",
        "__gproperties__": {name: (str, name, name, None, flags) for name in source.facts},
        "__init__": __init__,
        "do_set_property": do_set_property,
        "factory": factory,
    }
    kind = type(base)(f"_{factory}", (base,), members)
    kind.set_metadata(factory, "Generic", "A stand-in", "standwatch")
    return kind


def add_pad(element, name, caps, chain=None, event=None):
    direction = Gst.PadDirection.SINK if chain else Gst.PadDirection.SRC
    template = Gst.PadTemplate.new(
        name, direction, Gst.PadPresence.ALWAYS, Gst.Caps.from_string(caps)
    )
    pad = Gst.Pad.new_from_template(template, name)
    if chain:
        pad.set_chain_function_full(lambda pad, parent, buffer: chain(parent, pad, buffer))
    if event:
        pad.set_event_function_full(lambda pad, parent, item: event(parent, pad, item))
    element.add_pad(pad)
    return pad


def fail(element, text):
    error = GLib.Error.new_literal(Gst.library_error_quark(), text, Gst.LibraryError.SETTINGS)
    element.post_message(Gst.Message.new_error(element, error, ""))


def forward(element, _pad, event):
    return element.get_static_pad("src").push_event(event)
