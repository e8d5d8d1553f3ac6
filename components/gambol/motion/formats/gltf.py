"""Binary glTF. The JSON is edited in place, so all that Gambol does not know about is kept."""

import json
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gambol.errors import InputError
from gambol.motion.limits import MAX_BONES, check_animation_size
from gambol.motion.rig import Animation, Rig
from gambol.motion.rotations import from_quaternions, length, to_quaternions
from gambol.motion.skeleton import Floats

_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TO_XYZW, _TO_WXYZ = [1, 2, 3, 0], [3, 0, 1, 2]
_USUAL_FPS = 30.0


@dataclass
class Glb:
    tree: dict[str, Any]
    binary: bytearray

    @classmethod
    def read(cls, path: Path) -> "Glb":
        with understood(path):
            content = path.read_bytes()
            magic, version, total, size = struct.unpack_from("<4sIII", content)
            if (magic, version) != (b"glTF", 2) or total > len(content):
                raise ValueError
            glb = cls(json.loads(content[20 : 20 + size]), bytearray(content[28 + size : total]))
            if not glb.tree.get("skins"):
                raise InputError(f"{path} has no skinned character. Export it with its armature.")
            parts = glb.tree["buffers"] + glb.tree.get("images", [])
            linked = [part for part in parts if not part.get("uri", "data:").startswith("data:")]
            if linked or "uri" in parts[0]:
                raise InputError(f"{path} links to other files. Export it with all data embedded.")
            return glb

    def write(self, path: Path) -> None:
        path.write_bytes(bytes(self))

    def __bytes__(self) -> bytes:
        self._align()
        self.tree["buffers"][0]["byteLength"] = len(self.binary)
        text = json.dumps(self.tree, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        size = 28 + len(text) + len(self.binary)
        header = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
        return header + text + struct.pack("<I4s", len(self.binary), b"BIN") + self.binary

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def add_array(self, values: NDArray[Any], target: int | None = None) -> int:
        """Store [count, width] numbers and return their accessor."""
        values = values.astype("<f4" if values.dtype.kind == "f" else "<u2")
        self._align()
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": values.nbytes}
        self.binary += values.tobytes()
        accessor = {
            "bufferView": self.add("bufferViews", view | ({"target": target} if target else {})),
            "componentType": next(code for code, kind in _DTYPES.items() if kind == values.dtype),
            "type": next(name for name, width in _WIDTHS.items() if width == values.shape[1]),
            "count": len(values),
            "min": values.min(0).tolist(),
            "max": values.max(0).tolist(),
        }
        return self.add("accessors", accessor)

    def array(self, index: int) -> Floats:
        accessor = self.tree["accessors"][index]
        view = self.tree["bufferViews"][accessor["bufferView"]]
        if view["buffer"] or "sparse" in accessor:
            raise ValueError
        dtype, width = np.dtype(_DTYPES[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * dtype.itemsize), dtype.itemsize)
        values: Floats = np.ndarray((accessor["count"], width), dtype, self.binary, start, strides)
        if not np.isfinite(values).all():
            raise ValueError
        return values.astype(np.float64)

    def _align(self) -> None:
        self.binary += bytes(-len(self.binary) % 4)


@contextmanager
def understood(path: Path) -> Iterator[None]:
    """Turn the many ways in which a damaged file fails into one message."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
        raise InputError(
            f"{path} is damaged, compressed or not glTF 2. Export it again as a plain .glb."
        ) from error


class Armature:
    """A file's bones and all the nodes above them, as a rig with their scales multiplied out."""

    def __init__(self, glb: Glb, source: Path) -> None:
        self.glb, self._source = glb, source
        with understood(source):
            nodes = glb.tree["nodes"]
            above = {c: n for n, node in enumerate(nodes) for c in node.get("children", [])}
            self._bone_of: dict[int, int] = {}
            for joint in (joint for skin in glb.tree["skins"] for joint in skin["joints"]):
                line = [joint]
                while (
                    line[-1] in above and line[-1] not in self._bone_of and len(line) <= MAX_BONES
                ):
                    line.append(above[line[-1]])
                for node in reversed(line):
                    self._bone_of.setdefault(node, len(self._bone_of))
                if max(len(line), len(self._bone_of)) > MAX_BONES:
                    raise InputError(f"{source} is over the limit of {MAX_BONES} bones.")
            self._nodes = list(self._bone_of)
            parents = tuple(self._bone_of.get(above.get(node, -1), -1) for node in self._nodes)
            parts = zip(*(_decomposed(nodes[node]) for node in self._nodes), strict=True)
            offsets, rotations, self._scales = map(np.array, parts)
            self._units = np.ones((len(parents), 1))
            for bone, parent in enumerate(parents):
                if parent >= 0:
                    scale = self._scales[parent]
                    if not scale.min() > 0.95 * scale.max() > 0:
                        raise InputError(
                            f"{source} has a mirrored or unevenly scaled bone. Apply its scale."
                        )
                    self._units[bone] = self._units[parent] * scale.mean()
            names = tuple(str(nodes[node].get("name", "")) for node in self._nodes)
            self.rig = Rig(names, parents, offsets * self._units, rotations, (True,) * len(names))

    @cached_property
    def clips(self) -> list[Animation]:
        with understood(self._source):
            return [self._sample(clip) for clip in self.glb.tree.get("animations", [])]

    def _sample(self, clip: dict[str, Any]) -> Animation:
        curves = []
        for channel in clip["channels"]:
            target, sampler = channel["target"], clip["samplers"][channel["sampler"]]
            if target.get("node") in self._bone_of and target["path"] in (
                "rotation",
                "translation",
            ):
                values = self.glb.array(sampler["output"])
                keys = values[1::3] if sampler.get("interpolation") == "CUBICSPLINE" else values
                times = self.glb.array(sampler["input"])[:, 0]
                curves.append((self._bone_of[target["node"]], times, keys))
        densest = max((times for _, times, _ in curves), key=len, default=np.zeros(1))
        steps = np.diff(densest)
        is_baked = len(steps) and np.ptp(steps) < 0.05 * steps.mean() and steps.mean() < 0.21
        fps = round(float(1 / steps.mean()), 2) if is_baked else _USUAL_FPS
        start = min((times[0] for _, times, _ in curves), default=0)
        frames = round((max((times[-1] for _, times, _ in curves), default=0) - start) * fps) + 1
        check_animation_size(frames, len(self._nodes), self._source)
        rotations = np.tile(self.rig.rest_rotations, (frames, 1, 1, 1))
        translations = np.tile(self.rig.offsets, (frames, 1, 1))
        for bone, times, keys in curves:
            if keys.shape[1] == 4:
                keys = to_quaternions(from_quaternions(keys[:, _TO_WXYZ]))
            at = start + np.arange(frames) / fps
            values = np.stack([np.interp(at, times, curve) for curve in keys.T], axis=-1)
            if keys.shape[1] == 4:
                rotations[:, bone] = from_quaternions(values)
            else:
                translations[:, bone] = values * self._units[bone]
        return Animation(self.rig, rotations, translations, fps)

    def add_clip(
        self, name: str, animation: Animation, turned: Iterable[int], moved: Iterable[int], at: int
    ) -> None:
        """Insert an animation of the listed bones' rotations and positions."""
        glb = self.glb
        quaternions = to_quaternions(animation.rotations)[..., _TO_XYZW]
        curves = [(bone, "rotation", quaternions[:, bone]) for bone in turned]
        curves += [(b, "translation", animation.translations[:, b] / self._units[b]) for b in moved]
        times = glb.add_array(np.arange(len(animation))[:, None] / animation.fps)
        samplers, channels = [], []
        for number, (bone, path, values) in enumerate(curves):
            node = glb.tree["nodes"][self._nodes[bone]]
            if "matrix" in node:  # glTF forbids one on an animated node.
                offset, rotation, scale = _decomposed(node)
                quaternion = to_quaternions(rotation[None])[0, _TO_XYZW]
                node.update(translation=list(offset), rotation=list(quaternion), scale=list(scale))
                del node["matrix"]
            samplers.append({"input": times, "output": glb.add_array(values)})
            channels.append(
                {"sampler": number, "target": {"node": self._nodes[bone], "path": path}}
            )
        clips = glb.tree.setdefault("animations", [])
        # three.js reads dots and colons in a name as parts of a path.
        name = " ".join(re.sub(r"[.:/\[\]]", " ", name).split()) or "motion"
        name = distinct(name, [clip.get("name") for clip in clips])
        clips.insert(at, {"name": name, "samplers": samplers, "channels": channels})


def distinct(name: str, taken: list[str]) -> str:
    options = (name, *(f"{name} {number}" for number in range(2, len(taken) + 2)))
    return next(option for option in options if option not in taken)


def _decomposed(node: dict[str, Any]) -> tuple[Floats, Floats, Floats]:
    """A node's translation, rotation and scale."""
    if "matrix" in node:
        columns = np.array(node["matrix"], float).reshape(4, 4)[:, :3]
        scale = length(columns[:3]).clip(1e-12) * np.copysign(1, np.linalg.det(columns[:3]))
        return columns[3], columns[:3].T / scale, scale
    quaternion = np.array(node.get("rotation", (0, 0, 0, 1)), float)[_TO_WXYZ]
    offset = np.array(node.get("translation", (0, 0, 0)), float).reshape(3)
    return offset, from_quaternions(quaternion), np.array(node.get("scale", (1, 1, 1)), float)
