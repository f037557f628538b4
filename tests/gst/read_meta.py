"""Prints a clip's last frame record and first event as JSON, read with nothing but PyGObject."""

import json
import sys
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst

LISTS = {"faces", "box", "landmarks", "zones", "entered", "live", "doubtful"}


def plain(value: Any) -> Any:
    """A structure as a dictionary. Any other value stays as it is."""
    if not isinstance(value, Gst.Structure):
        return value
    fields = {}
    for name in map(value.nth_field_name, range(value.n_fields())):
        if name in LISTS:
            _, array = value.get_array(name)
            fields[name] = [plain(array.get_nth(i)) for i in range(array.n_values)]
        else:
            fields[name] = plain(value.get_value(name))
    return fields


def main() -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "filesrc name=file ! qtdemux ! h264parse ! avdec_h264 ! identity eos-after=12"
        " ! agefacedetect source=python min-size=48 ! agefocus ! ageestimate ! fakesink name=sink"
    )
    pipeline.get_by_name("file").set_property("location", sys.argv[1])
    pipeline.set_state(Gst.State.PLAYING)
    bus = pipeline.get_bus()
    event = bus.timed_pop_filtered(120 * Gst.SECOND, Gst.MessageType.ELEMENT)
    bus.timed_pop_filtered(120 * Gst.SECOND, Gst.MessageType.EOS)
    sample = pipeline.get_by_name("sink").get_property("last-sample")
    buffer = sample.get_buffer()
    record = plain(buffer.get_custom_meta("GstAgeMeta").get_structure())
    pipeline.set_state(Gst.State.NULL)
    for face in record["faces"]:
        points = face["landmarks"]
        face["landmarks"] = [points[i : i + 2] for i in range(0, 10, 2)]
    print(json.dumps(record))
    print(json.dumps(plain(event.get_structure())))


if __name__ == "__main__":
    main()
