"""GIF and MP4 previews, at real speed."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from gambol.errors import InputError
from gambol.motion.motion import Motion
from gambol.motion.preview import SIZE, palette, render_frames
from gambol.progress import Progress


def _frames(motion: Motion) -> Iterator[Image.Image]:
    progress = Progress(len(motion), "frames")
    for frame in render_frames(motion):
        yield frame
        progress.advance()


def write_gif(motion: Motion, path: Path) -> None:
    colours = palette()
    frames = (
        frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in _frames(motion)
    )
    # GIF counts hundredths of a second. Rounding the times, not the steps, keeps the speed true.
    times_ms = 10 * np.round(np.arange(len(motion) + 1) * 100 / motion.fps).astype(int)
    durations = np.diff(times_ms).tolist()
    next(frames).save(
        path,
        "GIF",
        save_all=True,
        append_images=frames,
        duration=durations if len(motion) > 1 else durations[0],
        loop=0,
        optimize=False,
    )


def find_ffmpeg() -> str:
    import imageio_ffmpeg

    try:
        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except RuntimeError as error:
        raise InputError(
            "MP4 needs ffmpeg, and none was found. Install it, or write a .gif."
        ) from error


def write_mp4(motion: Motion, path: Path) -> None:
    source = f"-f rawvideo -pix_fmt rgb24 -s {SIZE}x{SIZE} -r {motion.fps} -i -"
    encoding = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart -f mp4"
    command = [find_ffmpeg(), "-v", "fatal", *source.split(), *encoding.split(), f"file:{path}"]
    # imageio-ffmpeg's own writer does not report an encoder that fails.
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
            assert encoder.stdin
            encoder.stdin.writelines(frame.tobytes() for frame in _frames(motion))
        failed = encoder.returncode != 0
    except OSError:
        failed = True
    if failed:
        raise InputError(
            f"{command[0]} could not encode {path.name}. Check that it has libx264 and that the "
            "disk has room, or write a .gif."
        )
