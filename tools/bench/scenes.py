"""The benchmark's scenes, made from the shared clips with ffmpeg."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

SECONDS = 8
RATE = 25


@dataclass(frozen=True)
class Scene:
    clip: str
    start: float
    # An ffmpeg filter, applied before scaling.
    before: str = "null"
    # Another, applied after.
    after: str = "null"


NIGHT = "hue=s=0,lutyuv=y=16+(val-16)*0.35,noise=c0s=14:c0f=t"
SHAKE = "crop=iw*0.8:ih*0.8:iw*0.1+iw*0.08*sin(t)+3*sin(23*t):ih*0.1+4*sin(17*t)"
STILL = "trim=end_frame=10,loop=-1:10,setpts=N/10/TB"  # The first second, with nobody in it.
WIDE = "crop=800:450:0:40"
SCENES = {
    "empty": Scene("one-by-one.mp4", 0, STILL),
    "night": Scene("one-by-one.mp4", 0, STILL, NIGHT),
    "traffic": Scene("no-face-cars.mp4", 4),
    "counter": Scene("head-turns.mp4", 0),
    "crowd": Scene("portal.mp4", 5, WIDE),
    "shaking": Scene("portal.mp4", 5, f"{WIDE},{SHAKE}"),
}


def make(name: str, height: int, clips: Path, cache: Path) -> Path:
    """The scene as 16:9 H.264 at about 4 Mbit/s for 1080p. It is made once."""
    path = cache / f"{name}-{height}.mp4"
    if not path.exists():
        scene = SCENES[name]
        partial = path.with_suffix(".partial.mp4")
        filters = (
            f"{scene.before},fps={RATE},scale={height * 16 // 9}:{height},setsar=1,{scene.after}"
        )
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-ss", str(scene.start), "-i", str(clips / scene.clip)]
            + ["-t", str(SECONDS), "-an", "-vf", filters, "-pix_fmt", "yuv420p", "-c:v", "libx264"]
            + [
                "-preset",
                "superfast",
                "-b:v",
                f"{round(4000 * (height / 1080) ** 1.5)}k",
                str(partial),
            ],
            check=True,
        )
        partial.rename(path)
    return path
