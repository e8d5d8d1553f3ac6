"""Model-written rules that find everyday actions on the joints.

Captions seldom say when an action happens, and often leave it out. The names are those of
text/actions.txt.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gambol.motion.rotations import length
from gambol.motion.signs import AHEAD, ASIDE, UP, Mask, Signs, over_its_run, runs_of
from gambol.motion.skeleton import Floats, Skeleton

_MOSTLY = 0.9
_SIDES = (("left", 0, 1), ("right", 1, -1))
REVERSIBLE = frozenset(
    {"walk backward", "run backward", "jump backward", "sit down", "stand up", "lie down"}
    | {"kneel", "crouch", "sit on the floor", "get up from the floor"}
)
"""These also look right in a clip that is played backwards."""
REPEATING = frozenset(
    {"walk forward", "walk slowly", "walk quickly", "walk backward", "hop on one foot"}
    | {"run forward", "jog", "run backward", "stand still"}
)
"""These go on for as long as they are asked to."""


class Rule(NamedTuple):
    shown: Mask
    least_s: float
    """How long it must be shown."""
    before_s: float = 0
    after_s: float = 0
    most_s: float = 10
    """What is shown for longer is cut off."""
    opening: Mask | None = None
    throughout: Mask | None = None
    captioned: str | None = None
    """An action that the clip's captions must name, where others look the same to the rule."""


class Spot(NamedTuple):
    name: str
    frames: range
    captioned: str | None


def spots_in(poses: Floats, skeleton: Skeleton) -> Iterator[Spot]:
    signs, fps = Signs(poses, skeleton), skeleton.fps
    for name, rule in (*_travel(signs), *_postures(signs), *_limbs(signs)):
        for run in runs_of(rule.shown) if rule.shown.any() else ():
            start = max(0, run.start - round(rule.before_s * fps))
            stop = min(run.stop, run.start + round(rule.most_s * fps)) + round(rule.after_s * fps)
            if (
                len(run) >= rule.least_s * fps
                and (rule.opening is None or rule.opening[start])
                and (rule.throughout is None or rule.throughout[start:stop].mean() > _MOSTLY)
            ):
                yield Spot(name, range(start, min(stop, len(poses))), rule.captioned)


def _within(values: Floats, low: float, high: float) -> Mask:
    return (low < values) & (values < high)


def _standing(signs: Signs) -> Mask:
    return (signs.tall > 0.8) & (signs.lean < 24) & (signs.feet < 0.12)


def _arms_down(signs: Signs) -> Mask:
    return (signs.wrists[..., UP].max(1) < signs.pelvis + 0.17) & (
        np.abs(signs.wrists[..., ASIDE]).max(1) < 0.42
    )


def _travel(s: Signs) -> Iterator[tuple[str, Rule]]:
    standing, straight = _standing(s), np.abs(s.smoothed(s.turning, 1)) < 0.45
    easy = standing & _arms_down(s) & (s.knees[..., UP].max(1) < 0.68)
    walking = easy & straight & (np.abs(s.aside) < 0.35)
    yield "walk forward", Rule(walking & _within(s.ahead, 0.8, 1.6), 2.2)
    yield "walk slowly", Rule(walking & _within(s.ahead, 0.3, 0.75), 3)
    yield "walk quickly", Rule(walking & _within(s.ahead, 1.4, 2.1), 1.5)
    yield "walk backward", Rule(walking & _within(s.ahead, -1.1, -0.4), 2, 0.4, 0.4)
    running = (s.tall > 0.7) & (s.lean < 30) & (np.abs(s.turning) < 0.8) & (s.feet < 0.35)
    running &= _within(s.smoothed(s.wrists[..., UP].mean(1) - s.pelvis), 0.03, 0.35)
    yield "run forward", Rule(running & (s.ahead > 2.6), 1)
    yield "jog", Rule(running & _within(s.ahead, 1.7, 3), 1)
    yield "run backward", Rule(running & _within(s.ahead, -3.2, -1.7), 1)
    climb, upright = s.smoothed(s.change(s.feet), 1.2), (s.lean < 30) & (s.tall > 0.7)
    for name, sign in (("walk up stairs", 1), ("walk down stairs", -1)):
        yield name, Rule(upright & (sign * climb > 0.13) & (s.ahead > 0.25), 1.5, 0.6, 0.5)

    for side, _, sign in _SIDES:
        sideways = standing & (sign * s.aside > 0.4) & (np.abs(s.ahead) < 0.3) & straight
        yield f"step to the {side}", Rule(sideways, 0.7, 0.5, 0.5, throughout=easy)
        is_turning = sign * s.turning > 0.6
        turned = over_its_run(is_turning, sign * s.turning / s.fps)
        yield f"turn {side}", Rule(_within(turned, 1.2, 2), 0.5, 0.7, 0.7, throughout=easy)
        yield "turn around", Rule(_within(turned, 2.6, 3.6), 0.5, 0.6, 0.6, 2.5, throughout=easy)
        is_spinning = (sign * s.turning > 2) & (s.speed < 1) & upright
        spun = over_its_run(is_spinning, sign * s.turning / s.fps)
        yield "spin", Rule((spun > 5) & (s.smoothed(s.feet > 0.13, 3) == 0), 0.8, 0.6, 0.6)

    together = length(s.ankles[:, 0] - s.ankles[:, 1]) < 0.42
    flying = (s.feet > 0.12) & (s.pelvis > 1.04) & together & (s.lean < 40)
    flying &= (over_its_run(s.feet > 0.12, np.ones(len(s.feet))) < 0.8 * s.fps) & straight
    ready = (s.feet < 0.1) & (s.speed < 0.5)
    for name, way in (
        ("jump", (s.speed < 0.45) & (s.pelvis > 1.1)),
        ("jump forward", s.ahead > 0.8),
        ("jump backward", s.ahead < -0.7),
    ):
        yield name, Rule(flying & way, 0.1, 1.2, 1.1, opening=ready, throughout=s.tall > 0.55)
    on_all_fours = (s.wrists[..., UP].min(1) < 0.17) & (s.lean > 55) & _within(s.pelvis, 0.3, 0.8)
    yield "crawl", Rule(on_all_fours & (s.speed > 0.12), 2)
    upside_down = (s.head < s.pelvis - 0.3) & (s.ankles[..., UP].max(1) > 1.3)
    for name in ("do a cartwheel", "do a backflip"):
        yield name, Rule(upside_down, 0.1, 1.4, 1.4, captioned=name)


def _postures(s: Signs) -> Iterator[tuple[str, Rule]]:
    standing, stays = _standing(s), s.speed < 0.6
    still = standing & _arms_down(s) & (s.bustle < 0.06) & (s.speed < 0.08)
    yield "stand still", Rule(still & (np.abs(s.turning) < 0.2), 2.5)
    feet_ahead, knees = s.ankles[..., AHEAD].mean(1), s.knees[..., UP]
    thighs = (s.hips - s.knees)[..., UP].max(1)
    seated = _within(s.pelvis, 0.38, 0.75) & (thighs < 0.24) & (feet_ahead > 0.24) & (s.lean < 32)
    seated &= (s.speed < 0.2) & (knees.min(1) > 0.3)
    lying = (s.head < 0.4) & (s.pelvis < 0.3)
    yield "sit down", Rule(seated, 0.8, 2.2, 0, 1.5, standing)
    yield "stand up", Rule(standing, 0.5, 2, 0, 1, seated)
    yield "sit on the floor", Rule((s.pelvis < 0.25) & (s.lean < 45), 0.8, 3, 0, 1.5, s.tall > 0.7)
    yield "lie down", Rule(lying, 0.6, 4.5, 0, 1.2, s.tall > 0.7)
    yield "get up from the floor", Rule(standing, 0.3, 4.5, 0, 0.8, s.pelvis < 0.3)
    kneeling = (knees.min(1) < 0.18) & (s.lean < 45) & (s.pelvis > 0.35)
    yield "kneel", Rule(kneeling, 0.3, 1.6, 0, 1.5, s.tall > 0.6)
    stride = np.abs(s.ankles[:, 0, AHEAD] - s.ankles[:, 1, AHEAD])
    low = (s.tall < 0.58) & (feet_ahead < 0.3) & (s.lean < 55) & (knees.min(1) > 0.2) & ~seated
    low &= (s.feet < 0.1) & (stride < 0.3)
    yield "squat down", Rule(low, 0.4, 1.4, 1.3, 2, standing, s.speed < 0.4)
    yield "crouch", Rule(low, 1, 1.4, 0, 2, standing, stays)
    lunging = (stride > 0.65) & _within(s.tall, 0.45, 0.72) & (s.lean < 30) & (s.speed < 0.4)
    yield "stretch the legs", Rule(lunging, 0.4, 1.4, 1.2, 2, standing)
    bent, hands = (s.lean > 60) & (s.feet < 0.1) & (s.lean < 140), s.wrists[..., UP]
    yield "bend down", Rule(bent & (s.tall > 0.7), 0.5, 1.3, 1.1, 2, standing, stays)
    folded = bent & (s.tall > 0.78) & (hands.max(1) < 0.4)
    yield "touch the toes", Rule(folded, 0.3, 1.8, 1.4, 2, standing, stays)
    reaching = (s.lean > 45) & (hands.min(1) < 0.3) & (s.tall > 0.42) & (s.head > 0.5)
    brief = _within(over_its_run(reaching, np.ones(len(s.lean))), 0, 1.5 * s.fps)
    for name in ("pick something up", "put something down"):
        yield name, Rule(brief, 0.2, 1.5, 1.5, opening=standing, throughout=(s.tall > 0.42) & stays)
    planted = (s.ankles[..., UP].max(1) < 0.2) & (hands.min(1) > 0.45)
    bowing = (s.lean > 40) & (s.tall > 0.78) & (hands.min(1) > 0.5) & _arms_down(s)
    yield "bow", Rule(bowing, 0.4, 1, 1, 1.5, standing & _arms_down(s), stays & planted)


def _limbs(s: Signs) -> Iterator[tuple[str, Rule]]:
    calm = _standing(s) & (s.speed < 0.35) & (np.abs(s.turning) < 0.9)
    lift = (s.wrists - s.shoulders)[..., UP]
    hanging, swing = lift < -0.28, s.smoothed(s.speed_of(s.wrists), 0.8)
    shaking = s.smoothed(np.abs(s.change(s.wrists[..., ASIDE])), 0.8)
    ankles, pace = s.ankles[..., UP], s.smoothed(s.speed_of(s.ankles), 0.6)
    reach, jerk = length((s.wrists - s.shoulders)[..., ::2]), s.smoothed(s.speed_of(s.wrists), 0.3)
    bouncing = s.smoothed(np.abs(s.change(s.pelvis)), 1)
    for side, own, _ in _SIDES:
        alone = calm & hanging[:, 1 - own]
        waving = Rule(alone & (lift[:, own] > 0.03) & (shaking[:, own] > 0.3), 0.8, 0.7, 0.7, 4)
        for name in ("wave", f"wave with the {side} hand"):
            yield name, waving._replace(throughout=calm)
        raised = Rule(alone & (lift[:, own] > 0.3), 0.4, 1.2, 0.8, 2, hanging[:, own], calm)
        for name in ("reach up", f"raise the {side} arm"):
            yield name, raised
        kicking = (ankles[:, own] > 0.52) & (length(s.ankles[:, own, ::2]) > 0.55)
        kicking &= (s.ankles[:, own, AHEAD] > 0.1) & (pace[:, own] > 2) & (ankles[:, 1 - own] < 0.2)
        kick = Rule(kicking, 0.1, 1.1, 1.1, 0.8, _standing(s), (s.lean < 50) & (s.tall > 0.7))
        for name in ("kick", f"kick with the {side} leg"):
            yield name, kick._replace(captioned="kick")
        lifted = (ankles[:, own] > ankles[:, 1 - own] + 0.12) & (s.lean < 40)
        yield "hop on one foot", Rule(lifted & (bouncing > 0.35), 1.6, 0.3, 0.3)
        steady = lifted & (s.tall > 0.78) & (bouncing < 0.08) & (ankles[:, 1 - own] < 0.13)
        yield "balance on one leg", Rule(steady, 2, 1, 0, 4)
        jab = (reach[:, own] > 0.42) & (np.abs(lift[:, own]) < 0.22) & (jerk[:, own] > 1.3)
        yield "punch", Rule(jab, 0.05, 1.2, 1.2, 0.6, None, s.tall > 0.7, captioned="punch")
    overhead = calm & (lift.min(1) > 0.3)
    yield "raise both arms", Rule(overhead, 0.4, 1.3, 0.8, 2, lift.max(1) < -0.1, calm)
    flailing = calm & (lift.min(1) > 0.08) & (shaking.min(1) > 0.3)
    yield "wave both hands", Rule(flailing, 0.8, 0.7, 0.7, 4)
    astride = (s.ankles[:, 0, ASIDE] - s.ankles[:, 1, ASIDE] > 0.45) & (bouncing > 0.25)
    jacks = Rule(astride & (lift.min(1) > 0), 0.1, 1.8, 1.8, captioned="do jumping jacks")
    yield "do jumping jacks", jacks
    outwards = (s.wrists[..., ASIDE] * [1, -1]).min(1)
    wide = calm & (outwards > 0.58) & (np.abs(lift).max(1) < 0.22) & (swing.max(1) < 0.8)
    yield "spread the arms", Rule(wide, 0.6, 1.2, 0, 2, outwards < 0.4, calm)
    gap = length(s.wrists[:, 0] - s.wrists[:, 1])
    at_chest = calm & _within(lift.min(1), -0.42, 0.1) & (s.wrists[..., AHEAD].min(1) > 0.1)
    clapping = at_chest & (s.smoothed(gap) < 0.3) & (s.smoothed(np.abs(s.change(gap)), 1) > 0.35)
    yield "clap", Rule(clapping, 1.2, 0.6, 0.6)
    crossed = at_chest & (s.wrists[:, 0, ASIDE] < s.wrists[:, 1, ASIDE] - 0.08)
    yield "cross the arms", Rule(crossed & (swing.max(1) < 0.3), 0.8, 1.5, 0, 2)
