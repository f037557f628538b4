#!/usr/bin/env python3
"""Gives agelens something past each limit, under a 1 GB cap, and prints what each refusal cost.

Fails unless each is refused with a message that names the cause.
"""

import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from capped import run_capped


def png(side: int) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 6, 0, 0, 0)
    data = b"IDAT" + zlib.compress(bytes(100))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(data) + chunk(b"IEND")


def jpeg(side: int) -> bytes:
    frame = b"\xff\xc2" + struct.pack(">HBHHB", 11, 8, side, side, 1) + b"\x01\x11\x00"
    return b"\xff\xd8" + frame + b"\xff\xda\x00\x08\x01\x01\x00\x00\x00\x00\xff\xd9"


def tiff(side: int) -> bytes:
    tags = {256: side, 257: side, 258: 8, 262: 1, 273: 8, 279: 1}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


def bmp(side: int) -> bytes:
    return b"BM" + struct.pack("<IIIIiiHH", 54, 0, 54, 40, side, side, 1, 24) + bytes(24)


def model(index: str) -> bytes:
    body = index.encode()
    return b"AGELENS\0" + struct.pack("<IIII", 1, zlib.crc32(body), len(body), 0) + body


def make_files(folder: Path) -> None:
    array = '{"name":"a","type":"f64","rows":2000000000,"columns":2000000000}'
    camera = '[[camera]]\nname = "{}"\nurl = "rtsp://127.0.0.1:1/"\n'
    files = {
        "huge.png": png(60_000),
        "hollow.png": png(16_384),
        "huge.jpg": jpeg(65_000),
        "huge.tif": tiff(1_000_000),
        "huge.bmp": bmp(20_000),
        "huge.gif": b"GIF89a" + struct.pack("<HH", 20_000, 20_000) + bytes(3),
        "huge.y4m": b"YUV4MPEG2 W60000 H60000 F25:1 C420\nFRAME\n" + bytes(99),
        "long.jpg": jpeg(8),
        "long.agm": model("{}"),
        "deep.agm": model("[" * 1_000_000),
        "wordy.agm": model(" " * (17 << 20)),
        "hollow.agm": model(f'{{"kind":"age","info":{{}},"arrays":[{array}]}}'),
        "rows.csv": b"file,age\n" + b"a.jpg,3\n" * 1_000_001,
        "fields.csv": b"file,age\n" + b"," * 17_000_000,
        "one.csv": b"file,age\na.jpg,3\n",
        "long.csv": b"",
        "long.toml": b"",
        "deep.toml": b"a = " + b"[" * 8_000,
        "cameras.toml": "".join(map(camera.format, range(257))).encode(),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
        if name.startswith("long."):
            with (folder / name).open("ab") as sparse:
                sparse.truncate(5 << 30)
    wide = ["-f", "lavfi", "-i", "color=s=16400x16", "-frames", "1", "-c:v", "ffv1"]
    subprocess.run(["ffmpeg", "-v", "error", *wide, folder / "wide.mkv"], check=True)
    # GStreamer's first start scans its plugins, which is no part of a refusal.
    subprocess.run(["gst-inspect-1.0", "agefacedetect"], check=True, capture_output=True)


def launch(caps: str, setting: str) -> list[str]:
    source = f"gst-launch-1.0 -q videotestsrc num-buffers=1 ! video/x-raw,{caps}"
    return [*source.split(), "!", "agefacedetect", setting, "!", "fakesink"]


def cases() -> list[tuple[str, list[str], str]]:
    """What is too large, the command, and a part of its message."""
    commands = {
        "estimate huge.png": "is 60000x60000 pixels, and the limit is 16384",
        "annotate huge.png": "is 60000x60000 pixels, and the limit is 16384",
        "estimate hollow.png": "hollow.png: is truncated",
        "estimate huge.jpg": "is 65000x65000 pixels",
        "estimate huge.tif": "is 1000000x1000000 pixels",
        "estimate huge.bmp": "is 20000x20000 pixels",
        "estimate huge.gif": "is 20000x20000 pixels",
        "estimate long.jpg": "long.jpg: is larger than the limit of 1 GiB",
        "annotate huge.y4m": "is 60000x60000 pixels, and the limit is 16384",
        "annotate wide.mkv": "is 16400x16 pixels, and the limit is 16384",
        "estimate huge.png --model long.agm": "long.agm: larger than the limit of 256 MB",
        "estimate huge.png --model deep.agm": "deep.agm: its index is nested more than 16",
        "estimate huge.png --model wordy.agm": "wordy.agm: its index is larger than the limit",
        "estimate huge.png --model hollow.agm": "hollow.agm: an array is larger than the file",
        "eval rows.csv": "more than the limit of 1000000 rows",
        "eval fields.csv": "more than the limit of 16000000 fields",
        "eval long.csv": "long.csv: larger than the limit",
        "train one.csv --recipe long.toml -o out.agm": "long.toml: larger than the limit",
        "train one.csv --recipe deep.toml -o out.agm": "depth",
        "watch long.toml": "long.toml: larger than",
        "watch deep.toml": "depth",
        "watch cameras.toml": "256",
    }
    zone = "z=0,0 1,0 1,1"
    return [(line, ["agelens", *line.split()], cause) for line, cause in commands.items()] + [
        ("a frame 16,385 wide", launch("width=16385", "min-size=0"), "agefacedetect0 can't handle"),
        ("257 zones", launch("width=64", "zones=" + f"{zone};" * 257), "more than 256 zones"),
        ("1,025 corners", launch("width=64", f"zones={zone}" + " 0,1" * 1022), "to 1024 corners"),
    ]


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        make_files(Path(name))
        for what, command, cause in cases():
            outcome = run_capped(command, Path(name))
            print(f"{what:50} {outcome.cpu_seconds:5.2f} s")
            if outcome.status <= 0 or cause not in outcome.said:
                print(f"  FAILED with status {outcome.status}: {outcome.said[:400]}")
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
