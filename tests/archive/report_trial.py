#!/usr/bin/env python3
"""Times how long Chromium takes to open a report of 10,000 tracks. Fails past 2 s."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Reading a height makes the browser lay the page out.
STOPWATCH = """<script>onload = () => {
  document.body.offsetHeight;
  document.title = `${$("#count").textContent} in ${performance.now()} ms`;
};</script>"""


def write_results(path: Path) -> None:
    results = json.loads(Path(__file__).with_name("results-1.json").read_text())
    recording = results["inputs"][0]
    track = recording["tracks"][0]
    results["inputs"] = []
    for source in (f"camera-{number}.mp4" for number in range(50)):
        tracks = [
            track
            | {"source": source, "track": i + 1, "start": 17.5 * i, "end": 17.5 * i + 5}
            | {"age": track["age"] | {"years": 20 + i % 60, "low": 18, "high": 80}}
            for i in range(200)
        ]
        results["inputs"].append(recording | {"source": source, "seconds": 3600, "tracks": tracks})
    path.write_text(json.dumps(results))


def open_page(page: Path) -> tuple[float, float]:
    """The seconds from the navigation to the finished page, and from Chromium's start to its exit."""
    command = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking"]
    command += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    alone = {"HOME": str(page.parent), "PATH": os.environ["PATH"]}
    alone |= {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
    command += ["--dump-dom", str(page)]
    began = time.monotonic()
    done = subprocess.run(command, env=alone, capture_output=True, text=True, check=False)
    whole = time.monotonic() - began
    shown = re.search(r"<title>10,000 of 10,000 in ([\d.]+) ms", done.stdout)
    if shown is None:
        sys.exit(f"The page did not show its tracks.\n{done.stderr}")
    return float(shown[1]) / 1000, whole


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_results(folder / "results.json")
        subprocess.run(["agelens", "report", folder, "-o", folder / "report"], check=True)
        page = folder / "timed.html"
        page.write_text((folder / "report/index.html").read_text() + STOPWATCH)
        opened, whole = map(statistics.median, zip(*(open_page(page) for _ in range(3))))
    print(f"It opens in {opened:.2f} s; {whole:.2f} s with the browser's start and exit.")
    return 0 if opened <= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
