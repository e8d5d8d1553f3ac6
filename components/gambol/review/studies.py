"""What there is to rate: scene texts, or several systems' motions for the same scenes."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gambol.data.scenes import SceneText, read_scene_texts
from gambol.data.store import Motions
from gambol.errors import InputError
from gambol.evaluation.external import by_number
from gambol.files import value_hash
from gambol.motion.limits import MOTION_SUFFIXES, one_of
from gambol.motion.motion import Motion


@dataclass(frozen=True)
class Item:
    key: str
    texts: Mapping[str, str]
    """All that a rater reads of it, by column."""
    motion_key: str
    """The same for items that share a preview."""
    motion: Callable[[], Motion]
    system: str | None = None


@dataclass(frozen=True)
class Study:
    name: str
    groups: Sequence[Sequence[Item]]
    """A rater gets all the items of a group, or none."""


def scene_study(artifacts: Path) -> Study:
    folder = artifacts / "scene_texts"
    texts = read_scene_texts(folder) if (folder / "scenes.json").exists() else []
    if not texts:
        raise InputError(
            f"{folder} has no scene texts. `gambol run --systems act,think` writes them."
        )
    motions = Motions(artifacts / "motions")
    if gone := next((text.clip for text in texts if text.clip not in motions), None):
        raise InputError(f"{folder} is out of date: clip {gone} is gone. `gambol run` renews it.")

    def motion(text: SceneText) -> Motion:
        features = motions[text.clip][slice(*text.span or (None,))]
        return Motion.from_features(features, motions.skeleton)

    def item(text: SceneText) -> Item:
        columns = {"scene": text.scene, "action": text.caption}
        return Item(text.key, columns, value_hash([text.clip, text.span]), partial(motion, text))

    return Study("scenes", list({text.key: [item(text)] for text in texts}.values()))


def motion_study(scenes: Sequence[str], systems: Mapping[str, Sequence[Motion]]) -> Study:
    """Each system has a motion for each scene. A rater of a scene sees them all."""
    joints = {
        system: [hashlib.sha256(motion.joints.tobytes()).hexdigest() for motion in motions]
        for system, motions in systems.items()
    }
    # With the joints in it, an id cannot be worked out from a guess at the system.
    whole = value_hash([scenes, joints])

    def item(number: int, system: str) -> Item:
        key, motion = value_hash([whole, number, system]), systems[system][number]
        return Item(key, {"scene": scenes[number]}, key, partial(_at_origin, motion), system)

    groups = [[item(number, system) for system in sorted(systems)] for number in range(len(scenes))]
    return Study(f"motions-{whole[:8]}", groups)


def read_motion_folder(folder: Path, count: int) -> list[Motion]:
    """Another tool's motions, from files whose names sort in the order of the prompts."""
    if not folder.is_dir():
        raise InputError(f"There is no folder at {folder}.")
    paths = [
        p for p in folder.iterdir() if p.suffix.lower() in MOTION_SUFFIXES and p.name[0] != "."
    ]
    if len(paths) != count:
        raise InputError(
            f"{folder} has {len(paths)} motion files. It needs one for each of the {count} "
            f"prompts, as {one_of(MOTION_SUFFIXES)}."
        )
    return [Motion.load(path) for path in sorted(paths, key=by_number)]


def _at_origin(motion: Motion) -> Motion:
    """Where a figure starts, and whether its rotations are known, could give its system away."""
    return Motion(motion.joints - motion.joints[0, 0] * [1, 0, 1], motion.fps, motion.skeleton)
