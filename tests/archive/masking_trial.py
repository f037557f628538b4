#!/usr/bin/env python3
"""Counts the faces that another detector finds in videos, and in their masked copies.

Fails unless, in each copy, it finds under 1% of those of 40 px and more.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def faces_in(video: Path, peer: list[str], folder: Path) -> int:
    frames = folder / "frames.jsonl"
    command = [*peer, "annotate", video, "--threshold", "0.8", "--frames", frames]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    records = map(json.loads, frames.read_text().splitlines())
    return sum(face["box"][3] >= 40 for record in records for face in record["faces"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--peer", required=True, type=shlex.split, help="takes agelens's arguments")
    arguments = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy = folder / "copy.mp4"
        for video in arguments.videos:
            command = ["agelens", "annotate", video, "--mask", "all", "-o", copy]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            before, after = (faces_in(each, arguments.peer, folder) for each in (video, copy))
            print(f"{video.name}: {before} faces, and {after} in the masked copy")
            passed &= after < 0.01 * before
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
