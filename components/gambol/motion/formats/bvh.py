"""BVH files, with any channels and rotation order on each joint."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.files import read_text
from gambol.motion.body import children
from gambol.motion.limits import MAX_BONES, check_animation_size
from gambol.motion.rig import Animation, Rig
from gambol.motion.rotations import from_euler, to_euler
from gambol.motion.skeleton import Floats

log = logging.getLogger(__name__)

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


def read_bvh(path: Path) -> tuple[Hierarchy, Animation]:
    """The animation has no frames if the file has none."""
    lines = read_text(path).splitlines()
    split = next((n for n, line in enumerate(lines) if line.strip().upper() == "MOTION"), None)
    hierarchy = _parse_hierarchy(lines[:split], path)
    rig, width = hierarchy.rig, sum(map(len, hierarchy.channels))
    rows, fps = _parse_rows(lines, split, width, path) if split else (np.zeros((0, width)), 1.0)
    check_animation_size(len(rows), len(rig.names), path)
    rotations = np.empty((len(rows), len(rig.names), 3, 3))
    translations = np.tile(rig.offsets, (len(rows), 1, 1))
    columns = iter(rows.T)
    for bone, channels in enumerate(hierarchy.channels):
        values = {channel: next(columns) for channel in channels}
        for axis, channel in enumerate(_POSITIONS):
            if channel in values:
                translations[:, bone, axis] = values.pop(channel)
        angles = np.radians(list(values.values())).reshape(len(values), len(rows)).T
        rotations[:, bone] = from_euler(angles, _order(channels))
        # Some tools give every joint position channels and fill them with zeros.
        if bone and not translations[:, bone].any():
            translations[:, bone] = rig.offsets[bone]
    return hierarchy, Animation(rig, rotations, translations, fps)


def _offset(vector: Floats) -> str:
    return "OFFSET " + " ".join(f"{value:.6f}" for value in vector.round(6) + 0.0)


def _order(channels: tuple[str, ...]) -> str:
    return "".join(channel[0] for channel in channels if channel not in _POSITIONS)


def _parse_hierarchy(lines: list[str], path: Path) -> Hierarchy:
    names: list[str] = []
    parents: list[int] = []
    offsets: list[Floats] = []
    channels: list[tuple[str, ...]] = []
    open_bones: list[int | None] = []  # None stands for an End Site.
    for number, line in enumerate(lines, start=1):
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
                        offsets[_innermost(open_bones)] = _numbers(words, 3)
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
    return Hierarchy("\n".join(lines), rig, tuple(channels))


def _innermost(open_bones: list[int | None]) -> int:
    if open_bones[-1] is None:
        raise ValueError
    return open_bones[-1]


def _numbers(words: list[str], count: int) -> Floats:
    numbers = np.array(words, dtype=np.float64)
    if len(numbers) != count or not (np.abs(numbers) < 1e9).all():
        raise ValueError
    return numbers


def _parse_rows(lines: list[str], split: int, width: int, path: Path) -> tuple[Floats, float]:
    numbered = [
        (n, line) for n, line in enumerate(lines, start=1) if n > split + 1 and line.strip()
    ]
    try:
        promised, frame_time = _numbers([line.partition(":")[2] for _, line in numbered[:2]], 2)
    except ValueError as error:
        raise InputError(
            f"{path} lacks 'Frames:' and 'Frame Time:' after MOTION. Export the file again."
        ) from error
    rows: list[Floats] = []
    for number, line in numbered[2:]:
        words = line.split()
        if number == numbered[-1][0] and len(words) < width and rows:
            log.warning("%s is cut off in line %d, which was left out.", path, number)
            break
        try:
            rows.append(_numbers(words, width))
        except ValueError as error:
            raise InputError(
                f"{path}, line {number}: expected {width} finite numbers, one for each channel. "
                "Mend the line, or export the file again."
            ) from error
    if len(rows) != promised:
        log.warning("%s promises %d frames and holds %d.", path, promised, len(rows))
    fps = 1 / frame_time if frame_time > 0 else 0.0
    # Frame times are rounded: 0.008333 means 120 frames a second.
    if abs(fps - round(fps)) < 5e-4 * fps:
        fps = round(fps)
    return np.array(rows).reshape(len(rows), width), round(float(fps), 4)
