#!/usr/bin/env python3
"""Prints, as Markdown, the time and memory of a usual job and of one ten times its size.

ninja -C build all bench && meson devenv -C build -w . tests/limits/growth.py build
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from capped import run_capped

CLIP = "/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4"
Size = tuple[int, int]


def draw(path: Path, size: Size, heads: Size, head_height: int) -> None:
    """A grey picture with a grid of heads."""
    filters = (
        f"trim=end_frame=1,crop=120:140:172:90,scale=-2:{head_height},loop=-1:1,"
        f"tile={heads[0]}x{heads[1]}:padding={head_height // 4}:color=gray,"
        f"pad={size[0]}:{size[1]}:color=gray,format=gray"
    )
    command = ["ffmpeg", "-v", "error", "-y", "-i", CLIP, "-vf", filters, "-frames", "1"]
    subprocess.run([*command, str(path)], check=True)


def video(folder: Path, size: Size, heads: Size, head_height: int, zones: str = "") -> str:
    """50 frames, each searched whole."""
    draw(folder / "frame.png", size, heads, head_height)
    pipeline = "filesrc location=frame.png ! pngdec ! imagefreeze num-buffers=50 ! agefacedetect"
    rest = "inference-interval=1 ! agefocus ! ageestimate ! fakesink"
    timer = Path(sys.argv[1]).resolve() / "tools/bench/agelens-time"
    command = [str(timer), *pipeline.split(), f'zones="{zones}"', *rest.split()]
    outcome = run_capped(command, folder)
    elements = json.loads(outcome.said)["elements"]
    each_frame = sum(statistics.mean(element["frames_ms"]) for element in elements)
    return f"{each_frame:.1f} ms, {outcome.peak_mb:.0f} MB"


def photo(folder: Path, size: Size) -> str:
    draw(folder / "photo.jpg", size, (2, 1), size[1] // 4)
    outcome = run_capped(["agelens", "estimate", "photo.jpg"], folder)
    assert outcome.status == 0, outcome.said
    return f"{1000 * outcome.cpu_seconds:.0f} ms, {outcome.peak_mb:.0f} MB"


def circles(count: int, corners: int) -> str:
    """Zones that each hold nearly all of the frame, which is the worst case."""
    turns = [2 * math.pi * i / corners for i in range(corners)]
    outline = " ".join(f"{0.5 + math.cos(t) / 2:.3f},{0.5 + math.sin(t) / 2:.3f}" for t in turns)
    return ";".join(f"z{i}={outline}" for i in range(count))


def main() -> None:
    hd, uhd = (1920, 1080), (3840, 2160)
    with tempfile.TemporaryDirectory() as name:
        at = Path(name)
        rows = {
            "Frame: 1920×1080; 6072×3416": (
                video(at, hd, (2, 1), 200),
                video(at, (6072, 3416), (2, 1), 632),
            ),
            "Photo: 12; 120 megapixels": (photo(at, (4000, 3000)), photo(at, (12648, 9488))),
            "Faces in 4K: 20; 200": (video(at, uhd, (5, 4), 170), video(at, uhd, (20, 10), 170)),
            "Zones, with 20 faces in 1080p: 5 of 8 corners; 50 of 80": (
                video(at, hd, (5, 4), 200, circles(5, 8)),
                video(at, hd, (5, 4), 200, circles(50, 80)),
            ),
        }
    print("| Job: usual; ten times that | Usual | Ten times |\n|---|---|---|")
    for job, (usual, large) in rows.items():
        print(f"| {job} | {usual} | {large} |")


if __name__ == "__main__":
    main()
