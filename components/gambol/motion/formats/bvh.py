"""BVH files, with any channels and rotation order on each joint."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.files import encoding_of
from gambol.motion.body import children
from gambol.motion.formats.bvh_rows import Rows, numbers
from gambol.motion.limits import MAX_BONES
from gambol.motion.rig import Animation, Rig
from gambol.motion.rotations import from_euler, length, to_euler
from gambol.motion.skeleton import Floats

_BLOCK_BONE_FRAMES = 100_000
_LONGEST_LINE = _ENCODING_SAMPLE = 1 << 18
_POSITIONS = ("Xposition", "Yposition", "Zposition")
_CHANNELS = (*_POSITIONS, "Xrotation", "Yrotation", "Zrotation")
# The axis on which a bone turns least goes in the middle, which keeps gimbal lock away.
_ORDERS = {"ForeArm": "YZX", "Arm": "ZYX", "Leg": "XZY", "Foot": "XZY", "": "YXZ"}
_END_SITES = {"Head": (0, 0.16, 0), "LeftHand": (0.16, 0, 0), "RightHand": (-0.16, 0, 0)}
_TOE_END_SITE = (0, 0, 0.06)


@dataclass(frozen=True)
class Hierarchy:
    """The first half of a BVH file."""

    text: str
    rig: Rig
    channels: tuple[tuple[str, ...], ...]


def own_hierarchy(rig: Rig) -> Hierarchy:
    """The hierarchy of Gambol's rig. Its root is at zero, where all readers agree on its place."""

    def lines(bone: int) -> Iterator[str]:
        name = rig.names[bone]
        order = next(order for end, order in _ORDERS.items() if name.endswith(end))
        channels = [*(_POSITIONS if bone == 0 else ()), *(f"{axis}rotation" for axis in order)]
        inside = [_offset(rig.offsets[bone]), f"CHANNELS {len(channels)} {' '.join(channels)}"]
        below = children(rig.parents, bone)
        inside += [line for child in below for line in lines(child)]
        if not below:
            tip = np.array(_END_SITES.get(name, _TOE_END_SITE))
            inside += ["End Site", "{", f"\t{_offset(tip)}", "}"]
        yield from (f"{'JOINT' if bone else 'ROOT'} {name}", "{")
        yield from (f"\t{line}" for line in inside)
        yield "}"

    return _parse_hierarchy(["HIERARCHY", *lines(0)], Path())


def write_bvh(hierarchy: Hierarchy, animation: Animation, path: Path) -> None:
    columns = []
    for bone, channels in enumerate(hierarchy.channels):
        values = dict(zip(_POSITIONS, animation.translations[:, bone].T, strict=True))
        order = "".join(dict.fromkeys(_order(channels) + "XYZ"))
        angles = np.degrees(to_euler(animation.rotations[:, bone], order))
        values |= {f"{axis}rotation": curve for axis, curve in zip(order, angles.T, strict=True)}
        columns += [values[channel] for channel in channels]
    timing = f"MOTION\nFrames: {len(animation)}\nFrame Time: {1 / animation.fps:.9g}"
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{hierarchy.text}\n{timing}\n")
        np.savetxt(file, np.array(columns).T.round(5) + 0.0, "%.5f")


class BvhFile:
    """A file whose frames are read as they are asked for."""

    def __init__(self, lines: Iterator[str], path: Path) -> None:
        numbered = enumerate(lines, start=1)
        head = takewhile(lambda line: line.strip().upper() != "MOTION", (t for _, t in numbered))
        self.hierarchy = _parse_hierarchy(head, path)
        self._width = sum(map(len, self.hierarchy.channels))
        rest = ((number, line) for number, line in numbered if not line.isspace())
        first = next(rest, None)
        self._rows = Rows(chain([first], rest), self._width, path) if first else None

    @property
    def warnings(self) -> list[str]:
        """Known once all blocks are read."""
        damage = self._rows and self._rows.damage
        return [f"{damage}. Only its complete rows were used."] if damage else []

    def blocks(self) -> Iterator[Animation]:
        if self._rows:
            for rows in self._rows.blocks(_BLOCK_BONE_FRAMES // len(self.hierarchy.rig.names)):
                yield self._animation(rows, self._rows.fps)

    def first_block(self) -> Animation:
        """It has no frames if the file has none."""
        return next(self.blocks(), None) or self._animation(np.zeros((0, self._width)), 1.0)

    def _animation(self, rows: Floats, fps: float) -> Animation:
        rig = self.hierarchy.rig
        rotations = np.empty((len(rows), len(rig.names), 3, 3))
        translations = np.tile(rig.offsets, (len(rows), 1, 1))
        columns = iter(rows.T)
        for bone, channels in enumerate(self.hierarchy.channels):
            values = {channel: next(columns) for channel in channels}
            for axis, channel in enumerate(_POSITIONS):
                if channel in values:
                    translations[:, bone, axis] = values.pop(channel)
            angles = np.radians(list(values.values())).reshape(len(values), len(rows)).T
            rotations[:, bone] = from_euler(angles, _order(channels))
            # Some tools give every joint position channels and fill them with zeros.
            if bone and (length(translations[:, bone]) < 1e-3 * length(rig.offsets[bone])).all():
                translations[:, bone] = rig.offsets[bone]
        return Animation(rig, rotations, translations, fps)


@contextmanager
def open_bvh(path: Path) -> Iterator[BvhFile]:
    try:
        with path.open("rb") as raw:
            # Only bone names can be other than ASCII, so the start of the file decides.
            encoding = encoding_of(raw.read(_ENCODING_SAMPLE))
        if not encoding:
            raise InputError(f"{path} is not text, so it is no BVH file. Export it again.")
        with path.open(encoding=encoding, errors="replace") as file:
            yield BvhFile(iter(partial(file.readline, _LONGEST_LINE), ""), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _offset(vector: Floats) -> str:
    return "OFFSET " + " ".join(f"{value:.6f}" for value in vector.round(6) + 0.0)


def _order(channels: tuple[str, ...]) -> str:
    return "".join(channel[0] for channel in channels if channel not in _POSITIONS)


def _parse_hierarchy(lines: Iterable[str], path: Path) -> Hierarchy:
    text: list[str] = []
    names: list[str] = []
    parents: list[int] = []
    offsets: list[Floats] = []
    channels: list[tuple[str, ...]] = []
    open_bones: list[int | None] = []  # None stands for an End Site.
    for number, line in enumerate(lines, start=1):
        text.append(line.removesuffix("\n"))
        try:
            for statement in line.replace("{", "\n").replace("}", "\n}\n").split("\n"):
                keyword, *words = statement.split() or [""]
                keyword = keyword.upper()
                if keyword in ("ROOT", "JOINT"):
                    parents.append(-1 if keyword == "ROOT" else _innermost(open_bones))
                    open_bones.append(len(names))
                    names.append(" ".join(words))
                    offsets.append(np.zeros(3))
                    channels.append(())
                elif keyword == "END":
                    open_bones.append(None)
                elif keyword == "}":
                    open_bones.pop()
                elif keyword == "OFFSET":
                    if open_bones[-1] is not None:
                        offsets[_innermost(open_bones)] = numbers([" ".join(words)], 3)[0]
                elif keyword == "CHANNELS":
                    listed = tuple(word.capitalize() for word in words[1:])
                    if not int(words[0]) == len(listed) == len(set(listed) & set(_CHANNELS)):
                        raise ValueError
                    channels[_innermost(open_bones)] = listed
                elif keyword not in ("", "HIERARCHY"):
                    raise ValueError
        except (ValueError, IndexError) as error:
            raise InputError(
                f"{path}, line {number}: {line.strip()[:60]!r} is not BVH. Export the file again."
            ) from error
        if len(names) > MAX_BONES:
            raise InputError(f"{path} is over the limit of {MAX_BONES} bones. Export one body.")
    if open_bones or not names:
        raise InputError(f"{path} has no complete skeleton. Export the file again.")
    movable = tuple(set(_POSITIONS) <= set(listed) for listed in channels)
    unturned = np.tile(np.eye(3), (len(names), 1, 1))
    rig = Rig(tuple(names), tuple(parents), np.array(offsets), unturned, movable)
    return Hierarchy("\n".join(text), rig, tuple(channels))


def _innermost(open_bones: list[int | None]) -> int:
    if open_bones[-1] is None:
        raise ValueError
    return open_bones[-1]
