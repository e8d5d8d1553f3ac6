"""The body and its floor as a MuJoCo model. The world is Z up, and the links keep Gambol's axes."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike

from gambol.motion.rotations import to_quaternions
from gambol.physics.humanoid import (
    ANGLES,
    ASSIST_CAP,
    CONTROL_HZ,
    DAMPING_S,
    GRAVITY_M_S2,
    HINGES,
    LINKS,
    NEUTRAL,
    SKELETON,
    Humanoid,
)

SUBSTEPS = 6
TO_MUJOCO = np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]])
"""Takes Gambol's axes to MuJoCo's, in which the body faces +X and Z is up."""

_FRICTION = 0.8
_ARMATURE_KG_M2 = 0.02
_HINGE_RANGE_RAD = (-0.25, 2.9)


def mjcf(humanoid: Humanoid) -> str:
    model = Element("mujoco", model="gambol")
    _add(model, "compiler", angle="radian")
    step_s = 1 / (CONTROL_HZ * SUBSTEPS)
    # The other integrators solve contacts as if joints had no damping, and let feet sink 6 mm.
    solver = {"timestep": repr(step_s), "integrator": "discrete", "tolerance": 1e-5}
    option = _add(model, "option", gravity=(0, 0, -GRAVITY_M_S2), **solver)
    # With a warm start, a step would depend on the solver's past, and a replay would drift off.
    _add(option, "flag", warmstart="disable", island="disable")
    defaults = _add(model, "default")
    contact = {"friction": _FRICTION, "solref": (2 * step_s, 1)}
    _add(defaults, "geom", contype=1, conaffinity=0, **contact)
    world = _add(model, "worldbody")
    _add(world, "light", pos=(0, 0, 5), directional="true")
    _add(world, "geom", name="floor", type="plane", size=(0, 0, 1), contype=0, conaffinity=1)
    _add_links(world, humanoid)
    _add_motors(_add(model, "actuator"))
    indent(model)
    return tostring(model, encoding="unicode") + "\n"


def _add_links(world: Element, humanoid: Humanoid) -> None:
    names, standing_m = SKELETON.joint_names, -humanoid.lowest_m(humanoid.rig.at_rest())[0]
    upright, *neutral = to_quaternions(np.concatenate([[TO_MUJOCO], NEUTRAL[1:]])[None])[0]
    links = {0: _add(world, "body", name=names[0], pos=(0, 0, standing_m), quat=upright)}
    _add(links[0], "freejoint", name=names[0])
    _add(links[0], "site", name=names[0])
    for joint, parent in enumerate(SKELETON.parents[1:], start=1):
        name, offset = names[joint], humanoid.offsets[joint]
        _add(links[parent], "site", name=name, pos=offset)
        if joint in LINKS:
            links[joint] = _add(
                links[parent], "body", name=name, pos=offset, quat=neutral[joint - 1]
            )
            hinge = {"axis": HINGES.get(joint), "range": _HINGE_RANGE_RAD}
            damping = DAMPING_S * LINKS[joint].stiffness_nm_rad
            kind = hinge if joint in HINGES else {"type": "ball"}
            _add(
                links[joint], "joint", name=name, damping=damping, armature=_ARMATURE_KG_M2, **kind
            )
    for joint, ends, radius_m, mass_kg in humanoid.capsules:
        _add(links[joint], "geom", type="capsule", fromto=ends, size=radius_m, mass=mass_kg)


def _add_motors(motors: Element) -> None:
    names = SKELETON.joint_names
    for number, gear in enumerate(np.eye(6)):
        name = f"assist_{('force', 'torque')[number // 3]}_{'xyz'[number % 3]}"
        cap = (-ASSIST_CAP, ASSIST_CAP)
        _add(motors, "motor", name=name, joint=names[0], gear=gear, ctrlrange=cap)
    for joint, axis in ANGLES:
        link = LINKS[joint]
        _add(
            motors,
            "position",
            name=names[joint] if joint in HINGES else f"{names[joint]}_{'xyz'[axis]}",
            joint=names[joint],
            gear=np.eye(3)[axis],
            kp=link.stiffness_nm_rad,
            forcerange=(-link.limit_nm, link.limit_nm),
        )


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    return SubElement(parent, tag, {name: _text(value) for name, value in attributes.items()})


def _text(value: ArrayLike) -> str:
    return value if isinstance(value, str) else " ".join(f"{n:.9g}" for n in np.ravel(value))
