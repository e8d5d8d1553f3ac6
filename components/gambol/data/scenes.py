"""Scene texts: model-written causes of the motions that captions describe."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gambol.files import value_hash
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1


@dataclass(frozen=True)
class SceneText:
    clip: str
    caption: str
    span: tuple[int, int] | None
    """The caption's feature rows, the end excluded. None for the whole clip."""
    scene: str

    @property
    def key(self) -> str:
        """Stays the same from run to run, so that a rating finds its text again."""
        return value_hash([self.clip, self.caption, self.scene])


def mirror_names(clips: Collection[str]) -> dict[str, str]:
    """Each clip's mirror, where it has one: the same name with an M in front."""
    named = {clip.lower(): clip for clip in clips}
    return {clip: named[f"m{name}"] for name, clip in named.items() if f"m{name}" in named}


def write_scene_texts(folder: Path, texts: Iterable[SceneText], **about: Any) -> None:
    write_versioned(folder / "scenes.json", FORMAT, **about, scenes=[asdict(t) for t in texts])


def read_scene_texts(folder: Path) -> list[SceneText]:
    rows = read_versioned(folder / "scenes.json", FORMAT)["scenes"]
    return [SceneText(**row | {"span": row["span"] and tuple(row["span"])}) for row in rows]
