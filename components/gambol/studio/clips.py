"""A motion on the page, and its way in from a file and out to one."""

import tempfile
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gambol.data.feedback import name_of
from gambol.errors import InputError
from gambol.motion.characters import animated_mannequin
from gambol.motion.export import Export, slug
from gambol.motion.motion import Motion
from gambol.motion.reading import Reading
from gambol.text.steps import MAX_SECONDS

MAX_SHOWN = 12
_SHOWN_FPS = 30
# The library's messages name options of the command line. These are the page's words for them.
_FIELDS = {
    "give --input-fps": "set Frame rate under File options",
    "give --units": "set Units under File options",
    "give --up": "set Up axis under File options",
    "give --bone-map": "use `gambol convert --bone-map`",
    "give it as --rig": "choose it as your character under Download",
    "Choose a span with --between START:END": "Choose a shorter span",
    "lower --fps": "lower the frame rate",
}


class Mark(NamedTuple):
    """A span that the scrubber shows."""

    start_s: float
    end_s: float
    text: str


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Clip:
    """Making one builds its figure, which is too slow for the event loop."""

    motion: Motion
    title: str
    detail: str
    marks: tuple[Mark, ...] = ()
    prompt: str | None = None
    """The text that it is a model's answer to, which makes it fit for feedback."""
    revises: "Clip | None" = None
    """The answer that it was made from, which it may correct."""
    figure: str = field(init=False, repr=False)
    """The animated mannequin, as a .glb in base 64."""

    def __post_init__(self) -> None:
        shown = self.motion.resampled(min(self.motion.fps, _SHOWN_FPS))
        glb = animated_mannequin([("clip", shown)])
        object.__setattr__(self, "figure", b64encode(bytes(glb)).decode())

    @cached_property
    def stored_name(self) -> str:
        """What the feedback store calls its joints."""
        return name_of(self.motion.resampled(self.motion.skeleton.fps).joints)


def in_the_pages_words(message: str) -> str:
    for option, words in _FIELDS.items():
        message = message.replace(option, words)
    return message


def read_clips(upload: Upload, reading: Reading) -> tuple[list[Clip], list[str]]:
    """The file's clips, and what was guessed or left out."""
    with _scratch(upload) as (_, path):
        take = reading.take(path)
    notes = [f"{upload.name} {note}" for note in dict.fromkeys(take.inferred + take.warnings)]
    if len(take.motions) > MAX_SHOWN:
        notes.append(f"{upload.name} holds {len(take.motions)} clips. The first {MAX_SHOWN} open.")
    motions = take.motions[:MAX_SHOWN]
    if (seconds := max(motion.seconds for motion in motions)) > MAX_SECONDS:
        raise InputError(
            f"{upload.name} lasts {seconds:.0f} s, and the studio takes {MAX_SECONDS}. Split it."
        )
    return [Clip(motion, upload.name, f"file, {motion.fps:g} fps") for motion in motions], notes


def written(clip: Clip, suffix: str, rig: Upload | None, **options: Any) -> tuple[Upload, str]:
    """The clip as a file, and what its user should know. The options are those of `Export`."""
    with _scratch(rig) as (folder, rig_path):
        export = Export(suffix, rig=rig and rig_path, **options)
        motion, speeds = export.prepare(clip.motion)
        export.write([(clip.title, motion)], path := folder / f"clip{suffix}")
        file = Upload(f"{slug(clip.title) or 'clip'}{suffix}", path.read_bytes())
    speed = speeds.get("speed_m_s")
    return file, "" if speed is None else f"Took out the travel, which was {speed:.2f} m/s."


@contextmanager
def _scratch(upload: Upload | None) -> Iterator[tuple[Path, Path]]:
    """A folder, and the upload in it. Only its suffix reaches the disk; errors get its name."""
    with tempfile.TemporaryDirectory(prefix="gambol-") as folder:
        name, content = upload or ("", b"")
        path = Path(folder, f"upload.{slug(Path(name).suffix)}")
        path.write_bytes(content)
        try:
            yield Path(folder), path
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from error
