#!/usr/bin/python3
"""Runs the elements on a file: results from each buffer, and events from the bus.

    ./meta.py clip.mp4

Needs Debian's python3-gi and gir1.2-gstreamer-1.0.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst

PIPELINE = (
    "filesrc name=file ! decodebin ! videoconvert ! videoflip video-direction=auto"
    " ! agefacedetect ! agefocus ! ageestimate ! fakesink name=sink signal-handoffs=true"
)


def on_frame(_sink: Gst.Element, buffer: Gst.Buffer, _pad: Gst.Pad) -> None:
    """Runs on the streaming thread. What the meta holds is valid only while `buffer` is."""
    meta = buffer.get_custom_meta("GstAgeMeta")
    if meta is None:
        return
    record = meta.get_structure()
    _, faces = record.get_array("faces")
    for index in range(faces.n_values):
        face = faces.get_nth(index)
        if age := face.get_value("age"):
            years, low, high = map(age.get_value, ("years", "low", "high"))
            seconds, track = record.get_value("pts"), face.get_value("track")
            print(f"{seconds:.2f} s: track {track} is {years:.0f} ({low}-{high})")


def play(path: str) -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("file").set_property("location", path)
    pipeline.get_by_name("sink").connect("handoff", on_frame)
    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.ELEMENT
    try:
        while True:
            message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
            if message.type == Gst.MessageType.EOS:
                return
            if message.type == Gst.MessageType.ERROR:
                sys.exit(message.parse_error()[0].message)
            if message.has_name("agelens-event"):
                event = message.get_structure()
                print(f"{event.get_value('type')}: track {event.get_value('track')}")
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    play(sys.argv[1])
