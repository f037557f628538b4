#!/usr/bin/python3
"""Ages in frames that the program holds itself, through the C API and with no GStreamer.

ffmpeg -v error -i clip.mp4 -s 640x360 -r 10 -f rawvideo -pix_fmt gray - | ./luma.py 640 360 10
"""

import ctypes
import itertools
import json
import sys


class Luma(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_char_p),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("stride", ctypes.c_ssize_t),
        ("limited_range", ctypes.c_bool),
    )


def load() -> ctypes.CDLL:
    library = ctypes.CDLL("libagelens.so.0")
    handle = ctypes.c_void_p
    for name, result, arguments in (
        ("agelens_error", ctypes.c_char_p, []),
        ("agelens_analyser_new", handle, [handle]),
        ("agelens_analyser_free", None, [handle]),
        ("agelens_analyse_frame", handle, [handle, ctypes.POINTER(Luma), ctypes.c_double]),
        ("agelens_record_json", ctypes.c_char_p, [handle]),
        ("agelens_record_free", None, [handle]),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def main(width: int, height: int, fps: float) -> None:
    library = load()
    analyser = library.agelens_analyser_new(None) or sys.exit(library.agelens_error().decode())
    for count in itertools.count():
        pixels = sys.stdin.buffer.read(width * height)
        if len(pixels) < width * height:
            break
        frame = Luma(pixels, width, height, width, False)
        handle = library.agelens_analyse_frame(analyser, frame, count / fps)
        if not handle:
            sys.exit(library.agelens_error().decode())
        record = json.loads(library.agelens_record_json(handle))
        library.agelens_record_free(handle)
        for face in record["faces"]:
            if age := face["age"]:
                estimate = f"{age['years']:.0f} ({age['low']}-{age['high']})"
                print(f"{record['pts']:.2f} s: track {face['track']} is {estimate}")
    library.agelens_analyser_free(analyser)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
