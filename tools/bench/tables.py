"""What the measuring scripts share: their options, and tables as they go into the manual."""

import argparse
import shlex
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def add_table_choice(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    parser.add_argument(
        "--tables", nargs="+", choices=names, default=list(names), help="all by default"
    )


def bench_arguments(description: str, names: Collection[str]) -> argparse.Namespace:
    """Also makes `cache`, the folder that keeps the scenes."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("clips", type=Path, help="the folder of the shared clips")
    add_table_choice(parser, names)
    parser.add_argument(
        "--peer", type=shlex.split, default=[], help="a program with the agelens command line"
    )
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    arguments.cache = arguments.build / "scenes"
    arguments.cache.mkdir(exist_ok=True)
    return arguments
