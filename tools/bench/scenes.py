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
WALLS = (1, 10, 50, 200)


def wall_of(count: int) -> str:
    return f"wall{count}"


def wall(count: int) -> Scene:
    """Copies of one turning head, each about 55 px high in 1080p."""
    head = f"crop=224:252:80:40,scale=96:108,fps={RATE * count}"
    return Scene("head-turns.mp4", 0, f"{head},tile=20x10:nb_frames={count}:color=gray")


def ffmpeg(clip: Path, start: float, filters: str, options: str, output: Path) -> None:
    command: list[str | Path] = ["ffmpeg", "-v", "error", "-y", "-ss", str(start), "-i", clip]
    subprocess.run([*command, "-vf", filters, *options.split(), output], check=True)


def make(name: str, height: int, clips: Path, cache: Path) -> Path:
    """The scene as 16:9 H.264 at about 4 Mbit/s for 1080p. It is made once."""
    path = cache / f"{name}-{height}.mp4"
    if not path.exists():
        scene = (SCENES | {wall_of(count): wall(count) for count in WALLS})[name]
        partial = path.with_suffix(".partial.mp4")
        size = f"scale={height * 16 // 9}:{height},setsar=1"
        bits = round(4000 * (height / 1080) ** 1.5)
        ffmpeg(
            clips / scene.clip,
            scene.start,
            f"{scene.before},fps={RATE},{size},{scene.after}",
            f"-t {SECONDS} -an -pix_fmt yuv420p -c:v libx264 -preset superfast -b:v {bits}k",
            partial,
        )
        partial.rename(path)
    return path


def photos(height: int, count: int, clips: Path, cache: Path) -> list[Path]:
    """Frames of the crowd as 4:3 JPEG files, with a camera's grain. They are made once."""
    folder = cache / f"photos-{height}-{count}"
    paths = [folder / f"{number}.jpg" for number in range(1, count + 1)]
    if not paths[-1].exists():
        folder.mkdir(exist_ok=True)
        filters = f"fps={count}/{SECONDS},scale=-2:{height},noise=c0s=4:c0f=t"
        options = f"-frames:v {count} -q:v 3"
        ffmpeg(clips / "portal.mp4", 5, filters, options, folder / "%d.jpg")
    return paths
