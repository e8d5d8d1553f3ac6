"""Pictures of a motion, drawn without a display. The body's left is orange and its right blue."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from PIL import Image, ImageDraw

from gambol.motion import body
from gambol.motion.curves import smoothed
from gambol.motion.features import facing_yaw
from gambol.motion.motion import Motion
from gambol.motion.rotations import X, Y, Z, about, length, turn, unit
from gambol.motion.skeleton import Floats

Colour = tuple[int, ...]

SIZE = 400
_SKY, _TILES, _SHADOW = (244, 245, 248), ((226, 229, 235), (211, 215, 224)), (172, 178, 192)
_COLOURS: dict[str, Colour] = {"left": (240, 138, 60), "right": (58, 140, 222), "": (122, 132, 152)}
# Radii in metres at the start and the end of the bone that leads to each joint.
_RADII = {
    "hip": (0.085, 0.078),
    "knee": (0.074, 0.052),
    "ankle": (0.052, 0.034),
    "foot": (0.036, 0.027),
    "toe": (0.027, 0.024),
    "spine1": (0.105, 0.092),
    "spine2": (0.092, 0.108),
    "spine3": (0.108, 0.115),
    "neck": (0.115, 0.055),
    "head": (0.04, 0.04),
    "collar": (0.1, 0.07),
    "shoulder": (0.068, 0.052),
    "elbow": (0.048, 0.038),
    "wrist": (0.038, 0.028),
}
_OVERSAMPLING = 2
_DISTANCE_M, _TILE_M, _FLOOR_RADIUS_M = 5.0, 0.5, 3.2
_LIGHT_SLANT = np.array([0.35, -1, -0.3])


def render_frames(motion: Motion, size: int = SIZE, every: int = 1) -> Iterator[Image.Image]:
    """Square RGB pictures of every `every`-th frame, from a camera that follows the body."""
    ends, radii, colours = _capsules(motion)
    camera = _Camera(motion, size * _OVERSAMPLING)
    shadows = ends + ends[..., 1:2].clip(0) * (_LIGHT_SLANT @ camera.heading.T)
    for frame in range(0, len(motion), every):
        image = Image.new("RGB", (camera.size, camera.size), _SKY)
        draw = ImageDraw.Draw(image)
        _draw_floor(draw, camera, frame)
        for outline in _outlines(*camera.project(shadows[frame], frame), radii, squash=0.45):
            draw.polygon(outline, _SHADOW)
        points, scale = camera.project(ends[frame], frame)
        shine = points - (radii * scale)[..., None] * 0.22
        layers = [_outlines(points, scale, radii), _outlines(shine, scale, radii * 0.66)]
        # The trunk's capsules share one depth and go shade first, so that they merge.
        nearness = scale.mean(1)
        trunk = [colour == _COLOURS[""] for colour in colours]
        nearness[trunk] = nearness[trunk].mean()
        for _, layer, bone in sorted(
            (nearness[bone], layer, bone) for bone, layer in product(range(len(radii)), (0, 1))
        ):
            draw.polygon(layers[layer][bone], colours[bone] if layer else _shaded(colours[bone]))
        yield image.reduce(_OVERSAMPLING)


def palette() -> Image.Image:
    """Every colour that the pictures use, with the blends along their edges."""
    lit = list(_COLOURS.values())
    figure = lit + [_shaded(colour) for colour in lit]
    pairs = list(product(figure, [_SKY, _TILES[1], _SHADOW, *figure]))
    blends = [_mixed(a, b, share) for a, b in pairs for share in (0, 0.25, 0.5, 0.75)]
    for a, b in pairwise([_SKY, _TILES[1], _SHADOW]):
        blends += [_mixed(a, b, share) for share in np.linspace(0, 1, 16)]
    image = Image.new("P", (1, 1))
    image.putpalette([channel for colour in dict.fromkeys(blends) for channel in colour])
    return image


class _Camera:
    """Looks from the front and one side, and stays far enough back to hold the whole body."""

    def __init__(self, motion: Motion, size: int) -> None:
        self.size = size
        joints = motion.joints.astype(np.float64)
        self.heading = about(Y, facing_yaw(joints[0], motion.skeleton) + np.radians(-38))
        self._axes = self.heading @ about(X, np.radians(-14))
        self.targets = smoothed(joints[:, 0], 0.2 * motion.fps)
        self.targets[:, 1] = smoothed(joints[..., 1].min(1), motion.fps) + 0.85
        spread = np.abs((joints - self.targets[:, None]) @ self._axes)[..., :2].max()
        self._zoom_out = max(1.0, (spread + 0.25) / 1.2)

    def project(self, points: Floats, frame: int) -> tuple[Floats, Floats]:
        """[..., 3] to [..., 2] pixels, and [...] pixels per metre."""
        seen = (points - self.targets[frame]) @ self._axes
        depth = np.maximum(_DISTANCE_M * self._zoom_out - seen[..., 2], 0.5)
        scale = self.size * _DISTANCE_M / 2.4 / depth
        return self.size / 2 + seen[..., :2] * [1, -1] * scale[..., None], scale


def _capsules(motion: Motion) -> tuple[Floats, Floats, list[Colour]]:
    """[T, C, 2, 3] ends, [C, 2] radii, and the colour of each capsule."""
    skeleton, joints = motion.skeleton, motion.joints.astype(np.float64)
    ends, radii, colours = [], [], []
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        side, _, part = skeleton.joint_names[joint].rpartition("_")
        ends.append((joints[:, parent], joints[:, joint]))
        radii.append(_RADII[part])
        colours.append(_COLOURS["" if part in ("hip", "collar", "shoulder") else side])
    for side, arm in zip(body.SIDES, body.limbs(skeleton)[2:], strict=True):
        wrist = joints[:, arm.end]
        along = unit(wrist - joints[:, arm.hinge])
        ends.append((wrist + 0.04 * along, wrist + 0.1 * along))
        radii.append((0.036, 0.028))
        colours.append(_COLOURS[side])
    head = motion.animation().world_rotations[:, skeleton.head]
    chin, crown = turn(head, 0.015 * Z), turn(head, 0.075 * Y - 0.01 * Z)
    ends.append((joints[:, skeleton.head] + chin, joints[:, skeleton.head] + crown))
    radii.append((0.068, 0.09))
    colours.append(_COLOURS[""])
    return np.moveaxis(np.array(ends), 2, 0), np.array(radii), colours


def _outlines(points: Floats, scale: Floats, radii: Floats, squash: float = 1) -> list[list[float]]:
    """The polygon round each pair of circles, from [C, 2, 2] pixels and [C, 2] radii."""
    pixels = radii * scale
    along = points[:, 1] - points[:, 0]
    tangent = np.arccos(np.clip(-np.diff(pixels)[:, 0] / (length(along) + 1e-6), -1, 1))[:, None]
    sweep = np.linspace(0, 1, 12)
    arcs = [tangent + sweep * 2 * (np.pi - tangent), tangent * (2 * sweep - 1)]
    angles = np.stack(arcs, axis=1) + np.arctan2(along[:, 1], along[:, 0])[:, None, None]
    rim = np.stack([np.cos(angles), squash * np.sin(angles)], axis=-1)
    return (points[:, :, None] + pixels[..., None, None] * rim).reshape(len(points), -1).tolist()


def _draw_floor(draw: ImageDraw.ImageDraw, camera: _Camera, frame: int) -> None:
    reach = round(_FLOOR_RADIUS_M / _TILE_M)
    below = camera.targets[frame, ::2] / _TILE_M
    tiles = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T + np.floor(below)
    corners = (tiles[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]) * _TILE_M
    points = camera.project(np.insert(corners, 1, 0, axis=-1), frame)[0]
    fade = (length(tiles + 0.5 - below) * _TILE_M / _FLOOR_RADIUS_M) ** 2
    shown = (fade < 1) & ((points.max(1) > 0) & (points.min(1) < camera.size)).all(1)
    shades = np.array(_TILES)[tiles.sum(1).astype(int) % 2]
    shades = (shades + fade[:, None] * (np.array(_SKY) - shades)).round().astype(int)
    outlines = points[shown].reshape(-1, 8).tolist()
    for outline, shade in zip(outlines, shades[shown].tolist(), strict=True):
        draw.polygon(outline, tuple(shade))


def _mixed(a: Colour, b: Colour, share: float) -> Colour:
    return tuple(round(x + share * (y - x)) for x, y in zip(a, b, strict=True))


def _shaded(colour: Colour) -> Colour:
    return _mixed(colour, (30, 34, 60), 0.2)
