#!/usr/bin/env python3
"""Breaks an age model's error down by picture, age and group, through `agelens estimate`.

    meson devenv -C build -w . tools/bench/ages.py SHARED_DATA SETS [--tables ...] [--model NAME]

Prints Markdown. Needs NumPy and OpenCV.
"""

import argparse
import csv
import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import cv2
import numpy as np
from tables import add_table_choice, table

Picture = Any
BANDS = ((0, 5), (6, 12), (13, 17), (18, 20), (21, 24), (25, 34), (35, 49), (50, 64), (65, 100))
FAIRFACE_BINS = {
    "0-2": (0, 2),
    "03-Sep": (3, 9),
    "Oct-19": (10, 19),
    **{f"{age}-{age + 9}": (age, age + 9) for age in range(20, 70, 10)},
    "more than 70": (70, 100),
}
SIDE = 272  # APPA-REAL's eyes are then about 64 px apart.


def resized(picture: Picture, side: int) -> Picture:
    scale = side / max(picture.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=method)


def dim(picture: Picture) -> Picture:
    noise = np.random.default_rng(0).normal(0, 4, (*picture.shape[:2], 1))
    return (picture * 0.2 + 10 + noise).clip(0, 255).astype(np.uint8)


def from_above(picture: Picture) -> Picture:
    """The picture as a plane seen from about 35 degrees above."""
    height, width = picture.shape[:2]
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    seen = np.array([[-0.08, 0.08], [1.08, 0.08], [0.92, 0.9], [0.08, 0.9]], np.float32)
    size = np.array([width, height], np.float32)
    warp = cv2.getPerspectiveTransform(corners * size, seen * size)
    return cv2.warpPerspective(picture, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)


# Each gives a change to the picture at SIDE, and a JPEG quality.
CONDITIONS: dict[str, tuple[Callable[[Picture], Picture], int]] = {
    "Sharp": (lambda picture: picture, 95),
    "Defocus, σ = 2": (lambda picture: cv2.GaussianBlur(picture, (0, 0), 2), 95),
    "Defocus, σ = 5": (lambda picture: cv2.GaussianBlur(picture, (0, 0), 5), 95),
    "Defocus, σ = 8": (lambda picture: cv2.GaussianBlur(picture, (0, 0), 8), 95),
    "Motion, 15 px": (lambda picture: cv2.blur(picture, (15, 1)), 95),
    "Eyes 32 px apart": (lambda picture: resized(picture, 136), 60),
    "Eyes 16 px apart": (lambda picture: resized(picture, 68), 60),
    "JPEG quality 10": (lambda picture: picture, 10),
    "Dim and noisy": (dim, 95),
    "Red channel (infrared-like)": (lambda picture: picture[..., 2], 95),
    "Tilted as from above": (from_above, 95),
}


@dataclass
class Reading:
    truth: float
    years: float
    low: int
    high: int
    verdict: str


def percent(flags: Sequence[bool]) -> str:
    return f"{100 * mean(flags):.1f}%"


def summary(readings: Sequence[Reading]) -> list[object]:
    return [
        len(readings),
        f"{mean(abs(r.years - r.truth) for r in readings):.2f}",
        f"{mean(r.years - r.truth for r in readings):+.1f}",
        percent([r.low <= r.truth <= r.high for r in readings]),
        f"{mean(r.high - r.low for r in readings):.1f}",
    ]


SUMMARY = ["Answered", "Mean error", "Bias", "Coverage", "Width"]


def read_labels(labels: Path) -> tuple[list[Path], list[float]]:
    rows = sorted(csv.DictReader(labels.read_text().splitlines()), key=lambda row: row["file"])
    return [labels.parent / row["file"] for row in rows], [float(row["age"]) for row in rows]


def degraded(photos: Sequence[Path], condition: str, folder: Path) -> list[Path]:
    change, quality = CONDITIONS[condition]
    folder.mkdir(exist_ok=True)
    copies = [folder / f"{i}.jpg" for i in range(len(photos))]
    for photo, copy in zip(photos, copies):
        changed = change(resized(cv2.imread(str(photo)), SIDE))
        cv2.imwrite(str(copy), changed, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return copies


class Study:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.model: str = arguments.model
        self.sets: Path = arguments.sets
        self.photos, self.ages = read_labels(arguments.shared / "appa/val.csv")
        # The trainer keeps every eighth photo out.
        photos, ages = read_labels(arguments.shared / "appa/train.csv")
        self.held_photos, self.held_ages = photos[::8], ages[::8]

    def read(
        self, photos: Sequence[Path], ages: Sequence[float], model: str = "", limit: int = 18
    ) -> dict[int, Reading]:
        """By index, for the photos whose large, central face was given an age."""
        said = subprocess.check_output(
            [
                "agelens",
                "estimate",
                "--json",
                "--model",
                model or self.model,
                "--age-limit",
                str(limit),
                *map(str, photos),
            ]
        )
        readings = {}
        for index, record in enumerate(map(json.loads, said.splitlines())):

            def prominence(face: Any, record: Any = record) -> float:
                x, y, width, height = face["box"]
                return float(
                    width
                    - math.hypot(
                        x + (width - record["width"]) / 2, y + (height - record["height"]) / 2
                    )
                )

            if record["faces"] and (age := max(record["faces"], key=prominence)["age"]):
                readings[index] = Reading(
                    ages[index], *(age[key] for key in ("years", "low", "high", "verdict"))
                )
        return readings

    def pictures(self) -> None:
        def row(name: str) -> list[object]:
            with tempfile.TemporaryDirectory() as scratch:
                copies = degraded(self.photos, name, Path(scratch))
                return [name, *summary(list(self.read(copies, self.ages).values()))]

        table(["Picture", *SUMMARY], map(row, CONDITIONS))

    def heads(self) -> None:
        """One network for all blurs, against a last layer and an interval refitted for each."""

        def row(name: str) -> list[object]:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                with (folder / "labels.csv").open("w") as labels:
                    copies = degraded(self.held_photos, name, folder / "fit")
                    csv.writer(labels).writerows([("file", "age"), *zip(copies, self.held_ages)])
                own = str(folder / "own.agm")
                train = ["agelens", "train", labels.name, "--recipe", self.model, "-o", own]
                subprocess.run(train, check=True, capture_output=True)
                copies = degraded(self.photos, name, folder / "val")
                both = [summary(list(self.read(copies, self.ages, m).values())) for m in ("", own)]
            return [
                name,
                *(f"{error}; {coverage}; {width}" for _, error, _, coverage, width in both),
            ]

        names = [name for name in CONDITIONS if name.startswith(("Sharp", "Defocus"))]
        table(["Error; coverage; width", "One network", "Refitted for this blur"], map(row, names))

    def bands(self) -> None:
        limits = (13, 18, 21, 25)
        readings = {n: self.read(self.photos, self.ages, limit=n).values() for n in limits}

        def band(first: int, last: int, limit: int = 18) -> list[Reading]:
            return [r for r in readings[limit] if first <= r.truth <= last]

        def shares(group: Sequence[Reading]) -> str:
            verdicts = [r.verdict for r in group]
            return " / ".join(
                f"{100 * verdicts.count(v) / len(group):.0f}" for v in ("under", "unsure", "over")
            )

        table(["True age", *SUMMARY], ([f"{a}–{b}", *summary(band(a, b))] for a, b in BANDS))
        table(
            ["True age", *(f"Limit {limit}" for limit in limits)],
            ([f"{a}–{b}", *(shares(band(a, b, limit)) for limit in limits)] for a, b in BANDS),
        )
        minors = percent([r.verdict == "over" for r in band(0, 17)])
        adults = percent([r.verdict == "unsure" for r in band(18, 100)])
        print(
            f"\nWith a limit of 18, {minors} of minors get `over`, and {adults} of adults `unsure`."
        )

    def fairness(self) -> None:
        rows = list(csv.DictReader((self.sets / "fairface/val.csv").read_text().splitlines()))
        rows = [row for row in rows if (self.sets / "fairface" / row["file"]).exists()]
        readings = self.read(
            [self.sets / "fairface" / row["file"] for row in rows], [0] * len(rows)
        )

        def miss(index: int) -> float:
            """Years from the estimate to the label's bin: 0 inside it, negative below."""
            first, last = FAIRFACE_BINS[rows[index]["age"]]
            years = readings[index].years
            return years - min(max(years, first - 0.5), last + 0.5)

        def row(name: str) -> list[object]:
            members = [
                i for i, label in enumerate(rows) if name in ("All", label["gender"], label["race"])
            ]
            misses = [miss(i) for i in members if i in readings]
            right = percent([i in readings and miss(i) == 0 for i in members])
            answered = percent([i in readings for i in members])
            return [
                name,
                len(members),
                answered,
                right,
                f"{mean(map(abs, misses)):.2f}",
                f"{mean(misses):+.2f}",
            ]

        names = [
            "All",
            *(name for key in ("gender", "race") for name in sorted({r[key] for r in rows})),
        ]
        table(
            ["Group", "Photos", "Answered", "Right bin", "Years outside the bin", "Bias"],
            map(row, names),
        )

    def fgnet(self) -> None:
        photos = sorted((self.sets / "fgnet/images").iterdir())
        readings = self.read(photos, [float(photo.name[4:6]) for photo in photos])
        table(
            ["Set", *SUMMARY],
            [[f"FG-NET, {len(photos)} photos", *summary(list(readings.values()))]],
        )


TABLES: dict[str, Callable[[Study], None]] = {
    "pictures": Study.pictures,
    "heads": Study.heads,
    "bands": Study.bands,
    "fairness": Study.fairness,
    "fgnet": Study.fgnet,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("shared", type=Path, help="the folder that holds appa/")
    parser.add_argument("sets", type=Path, help="the folder that holds fairface/ and fgnet/")
    add_table_choice(parser, TABLES)
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    study = Study(arguments)
    for name in arguments.tables:
        TABLES[name](study)


if __name__ == "__main__":
    main()
