#!/usr/bin/env python3
"""Times the elements, and any peer that speaks the agelens command line, in one run.

    ninja -C build all bench
    meson devenv -C build -w . tools/bench/bench.py CLIPS [--tables ...] [--peer 'COMMAND']

Prints Markdown. Times are CPU milliseconds a frame.
"""

import argparse
import json
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import scenes
from commands import children_seconds
from tables import bench_arguments, table

ELEMENTS = ("agefacedetect", "agefocus", "ageestimate")
CHAIN = "agefacedetect ! agefocus ! ageestimate"
SEARCHING = "agefacedetect inference-interval=1 ! agefocus ! ageestimate"
AGEING = f"{SEARCHING} reclassify-interval=1"
ROUNDS = 3
Box = Sequence[float]


@dataclass
class Timing:
    cpu_ms: float
    peak_mb: float
    # For each element, each frame's time.
    elements: list[tuple[str, list[float]]]

    def mean(self, *names: str) -> float:
        return sum(statistics.mean(times) for name, times in self.elements if name in names)

    def frames(self) -> list[float]:
        return sorted(map(sum, zip(*(times for _, times in self.elements))))


def same_face(a: Box, b: Box) -> bool:
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    common = max(width, 0) * max(height, 0)
    return common > 0.3 * (a[2] * a[3] + b[2] * b[3] - common)


def share_found(ours: list[list[Box]], theirs: list[list[Box]]) -> str:
    """How many of their faces of 48 px and more we have too."""
    hits = [
        any(same_face(box, other) for other in found)
        for found, wanted in zip(ours, theirs)
        for box in wanted
        if box[3] >= 48
    ]
    return f"{100 * statistics.mean(hits):.1f}%" if hits else ""


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.clips: Path = arguments.clips
        self.cache: Path = arguments.cache
        self.timer: Path = arguments.build / "tools/bench/agelens-time"
        self.peer: list[str] = arguments.peer

    def scene(self, name: str, height: int = 1080) -> Path:
        return scenes.make(name, height, self.clips, self.cache)

    def time(self, video: Path, chain: str, cameras: int = 1) -> Timing:
        camera = ["filesrc", f"location={video}"]
        camera += f"! qtdemux ! h264parse ! avdec_h264 max-threads=1 ! {chain} ! fakesink".split()
        result = json.loads(subprocess.check_output([self.timer, *camera * cameras]))
        elements = [(entry["name"], entry["frames_ms"]) for entry in result["elements"]]
        return Timing(result["cpu_ms"], result["peak_mb"], elements)

    def annotate(self, command: list[str], video: Path) -> tuple[list[list[Box]], float]:
        """Each frame's boxes, and the time: the command's own `ms_per_frame` if it prints one."""
        records = self.cache / "frames.jsonl"
        before = children_seconds()
        said = subprocess.check_output([*command, video, "--frames", records], text=True)
        lines = records.read_text().splitlines()
        boxes = [[face["box"] for face in json.loads(line)["faces"]] for line in lines]
        if "ms_per_frame" in said:
            return boxes, json.loads(said.splitlines()[-1])["ms_per_frame"]
        return boxes, 1000 * (children_seconds() - before) / len(boxes)

    def elements(self) -> None:
        def row(name: str, height: int) -> list[object]:
            video = self.scene(name, height)
            alone, chain = self.time(video, "identity"), self.time(video, CHAIN)
            frames = chain.frames()
            decoding = alone.cpu_ms / len(frames)
            return [
                f"{name}, {height}p",
                decoding,
                *map(chain.mean, ELEMENTS),
                *(frames[(len(frames) - 1) * percent // 100] for percent in (50, 99, 100)),
                round(chain.peak_mb - alone.peak_mb),
                round(1000 / scenes.RATE / (decoding + chain.mean(*ELEMENTS)), 1),
            ]

        cases = [(name, 1080) for name in scenes.SCENES]
        cases += [(name, height) for height in (360, 2160) for name in ("empty", "crowd")]
        header = [
            "Scene",
            "Decoding",
            *ELEMENTS,
            "Median",
            "99th",
            "Worst",
            "Added MB",
            "Cameras a core",
        ]
        table(header, (row(*case) for case in cases))

    def against_peer(self) -> None:
        def row(name: str) -> list[object]:
            video = self.scene(name)
            ours, _ = self.annotate(["agelens", "annotate"], video)
            every, _ = self.annotate(["agelens", "annotate", "--every-frame"], video)
            # A shared core's pace drifts, so the rivals take turns.
            rounds = []
            for _ in range(ROUNDS):
                theirs, spent = self.annotate([*self.peer, "annotate"], video)
                chains = (self.time(video, chain) for chain in (CHAIN, SEARCHING, AGEING))
                rounds.append([spent, *(timing.mean(*ELEMENTS) for timing in chains)])
            peer_ms, *times = map(statistics.median, zip(*rounds))
            ratios = [f"{ms:.2f} ({peer_ms / ms:.1f}×)" for ms in times]
            return [name, peer_ms, *ratios, share_found(ours, every), share_found(ours, theirs)]

        if self.peer:
            header = [
                "Scene, 1080p",
                "Peer",
                "Defaults",
                "Every frame searched",
                "And every face aged",
            ]
            table([*header, "Of every-frame faces", "Of the peer's"], map(row, scenes.SCENES))

    def facedetect(self) -> None:
        chain = "identity eos-after=8 ! videoconvert ! facedetect display=false"
        timing = self.time(self.scene("counter"), chain)
        table(["Counter, 1080p", "Time"], [["GStreamer's facedetect", timing.mean("facedetect")]])

    def cameras(self) -> None:
        def row(count: int) -> list[object]:
            video = self.scene("counter", 360)
            alone, chain = self.time(video, "identity", count), self.time(video, CHAIN, count)
            return [count, chain.mean(*ELEMENTS) / count, round(chain.peak_mb - alone.peak_mb)]

        table(["Cameras (counter, 360p)", "Time each", "Added MB in all"], map(row, (1, 4, 16, 64)))

    def faces(self) -> None:
        def row(count: int) -> list[object]:
            video = self.scene(scenes.wall_of(count))
            followed = len(self.annotate(["agelens", "annotate"], video)[0][7])
            timing = self.time(video, CHAIN)
            return [count, followed, timing.mean(*ELEMENTS), timing.frames()[-1]]

        table(["Faces (1080p)", "Followed by 0.3 s", "Time", "Worst"], map(row, scenes.WALLS))

    def models(self) -> None:
        def row(element: str, model: str) -> list[object]:
            chain = CHAIN.replace(element, f"{element} model={model}")
            timing = self.time(self.scene("counter"), chain)
            return [f"`{element} model={model}`", timing.mean(*ELEMENTS), timing.frames()[-1]]

        recipes = sorted(
            path.stem for path in (Path(__file__).parents[2] / "models").glob("*.toml")
        )
        cases = [("ageestimate", name) for name in ("default", "open", *recipes)]
        cases.append(("agefacedetect", "haar"))
        table(["Model (counter, 1080p)", "The chain", "Worst"], (row(*case) for case in cases))

    def formats(self) -> None:
        def row(name: str) -> list[object]:
            chain = f"identity eos-after=75 ! videoconvert ! video/x-raw,format={name} ! {CHAIN}"
            timing = self.time(
                self.scene("counter"),
                f"{chain} ! agepublish frames-location=/dev/null ! ageoverlay",
            )
            return [
                name,
                timing.mean(*ELEMENTS),
                timing.mean("agepublish"),
                timing.mean("ageoverlay"),
            ]

        names = ("I420", "NV12", "YUY2", "GRAY8", "P010_10LE", "RGB", "BGRx")
        table(["Format (counter, 1080p)", "The chain", "agepublish", "ageoverlay"], map(row, names))

    def networks(self) -> None:
        print(flush=True)
        subprocess.run([self.timer.with_name("agelens-time-networks")], check=True)


TABLES: dict[str, Callable[[Bench], None]] = {
    "elements": Bench.elements,
    "peer": Bench.against_peer,
    "facedetect": Bench.facedetect,
    "cameras": Bench.cameras,
    "faces": Bench.faces,
    "models": Bench.models,
    "formats": Bench.formats,
    "networks": Bench.networks,
}


def main() -> None:
    arguments = bench_arguments(__doc__, TABLES)
    bench = Bench(arguments)
    for name in arguments.tables:
        TABLES[name](bench)


if __name__ == "__main__":
    main()
