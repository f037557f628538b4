#!/usr/bin/env python3
"""Times the command line, start to end, beside a peer and beside decoding alone.

    meson devenv -C build -w . tools/bench/commands.py CLIPS [--tables ...] [--peer 'COMMAND']

Prints Markdown. Times are seconds, the best of three runs.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import scenes
from tables import bench_arguments, table


class Cost(NamedTuple):
    clock: float
    cpu: float


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(command: Sequence[str | Path], runs: int = 3) -> Cost:
    def once() -> Cost:
        clock, cpu = time.monotonic(), children_seconds()
        with tempfile.TemporaryDirectory() as scratch:
            filled = [str(word).replace("SCRATCH", scratch) for word in command]
            subprocess.run(filled, check=True, capture_output=True)
        return Cost(time.monotonic() - clock, children_seconds() - cpu)

    return min(once() for _ in range(runs))


def estimate(arguments: argparse.Namespace) -> None:
    def row(name: str, height: int, count: int) -> list[object]:
        photos = scenes.photos(height, count, arguments.clips, arguments.cache)
        ours = cost_of(["agelens", "estimate", "--json", *photos])
        if not arguments.peer:
            return [name, *ours, "", ""]
        peer = cost_of([*arguments.peer, "estimate", "--json", *photos])
        return [
            name,
            *ours,
            *(f"{theirs:.2f} ({theirs / we:.1f}×)" for theirs, we in zip(peer, ours)),
        ]

    cases = [("One of 0.8 MP", 768, 1), ("250 of 256×192", 192, 250)]
    cases += [("100 of 0.8 MP", 768, 100), ("20 of 12 MP", 3000, 20)]
    header = ["`estimate`, photos of a crowd", "Clock", "CPU", "Peer's clock", "Peer's CPU"]
    table(header, (row(*case) for case in cases))


def annotate(arguments: argparse.Namespace) -> None:
    video = scenes.make("crowd", 1080, arguments.clips, arguments.cache)
    decoding = cost_of(f"gst-launch-1.0 filesrc location={video} ! decodebin ! fakesink".split())

    def row(options: str) -> list[object]:
        cost = cost_of(
            ["agelens", "annotate", video, *options.split()], 1 if "-o" in options else 3
        )
        name = f"`annotate {options}`".replace("SCRATCH/", "").replace(" `", "`")
        return [name, *cost, f"{cost.clock / decoding.clock:.2f}"]

    cases = ["", "--frames SCRATCH/F --events SCRATCH/E --report SCRATCH/R", "--every-frame"]
    cases += ["-o SCRATCH/O.mp4", "--mask all -o SCRATCH/O.mp4"]
    header = ["Crowd, 1080p", "Clock", "CPU", "Clock over decoding's"]
    table(header, [["Decoding alone", *decoding, ""], *map(row, cases)])


TABLES: dict[str, Callable[[argparse.Namespace], None]] = {
    "estimate": estimate,
    "annotate": annotate,
}


def main() -> None:
    arguments = bench_arguments(__doc__, TABLES)
    for name in arguments.tables:
        TABLES[name](arguments)


if __name__ == "__main__":
    main()
