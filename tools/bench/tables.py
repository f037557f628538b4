"""Prints results as they go into the manual."""

import argparse
from collections.abc import Collection, Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def add_table_choice(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    parser.add_argument(
        "--tables", nargs="+", choices=names, default=list(names), help="all by default"
    )
