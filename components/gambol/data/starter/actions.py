"""Every action of the corpus, with the model-written phrases that describe it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gambol.data.starter import gestures, locomotion
from gambol.data.starter.rig import LEFT, RIGHT, Body


@dataclass(frozen=True)
class Action:
    animate: Callable[[np.random.Generator, float], Body]
    """Takes a tempo, where 1 is the usual pace."""
    phrases: str
    """Templates separated by semicolons, as `captions.describe` reads them."""
    paced: bool = True
    """Whether it is also done slowly and quickly."""


ACTIONS = {
    "walk_forward": Action(
        partial(locomotion.walk, forward_m_s=1.1),
        "walk+s (forward|forwards|straight ahead); walk+s forward( and stop+s|);"
        "take+s (a few|several) steps forward; walk+s( in a straight line|)",
    ),
    "walk_backward": Action(
        partial(locomotion.walk, forward_m_s=-0.7),
        "walk+s (backward|backwards); take+s (a few|several) steps (back|backward);"
        "(step+s backwards|back+s up|back+s away)",
    ),
    "walk_curve": Action(
        partial(locomotion.walk, forward_m_s=1.0, turn_rad=np.pi / 2),
        "walk+s forward and (turn+s|veer+s|curve+s) (to the |)left;"
        "walk+s in (a curve|an arc) to the left; walk+s while turning left",
    ),
    "walk_circle": Action(
        partial(locomotion.walk, forward_m_s=1.05, turn_rad=2 * np.pi, seconds=5.7),
        "walk+s in a (counterclockwise |)circle; walk+s counterclockwise in a circle;"
        "walk+s (around |)in a circle to the left",
        paced=False,
    ),
    "sidestep": Action(
        partial(locomotion.walk, left_m_s=0.42, seconds=4.0),
        "(sidestep+s|shuffle+s) to (the|{their}) left; (step+s|walk+s|move+s) sideways to the left;"
        "take+s (a few|several) (side |)steps to the left",
    ),
    "run": Action(
        locomotion.run,
        "run+s( forward|); (run+s|jog+s) (forward|straight ahead|in a straight line);"
        "(run+s|jog+s) forward and (stop+s|come+s to a stop)",
    ),
    "march": Action(
        locomotion.march,
        "march+es (in place|on the spot); (walk+s|step+s) in place( with high knees|);"
        "lift+s one knee after the other",
    ),
    "turn": Action(
        partial(locomotion.turn, turn_rad=np.pi / 2),
        "turn+s (to the |to {their} |)left; turn+s left (on the spot|in place);"
        "make+s a quarter turn (to the left|counterclockwise)",
    ),
    "turn_around": Action(
        partial(locomotion.turn, turn_rad=np.pi),
        "turn+s around( to the left| counterclockwise|); turn+s left to face the other way;"
        "make+s a half turn (to the left|counterclockwise)",
    ),
    "jump": Action(
        locomotion.jump,
        "jump+s( up| once|); (jump+s|hop+s) (in place|on the spot|straight up);"
        "(jump+s|leap+s) (up |)into the air",
        paced=False,
    ),
    "jump_repeatedly": Action(
        partial(locomotion.jump, jumps=3),
        "(jump+s|hop+s) up and down; jump+s (in place |)(three times|several times|repeatedly);"
        "keep+s jumping (in place|on the spot)",
        paced=False,
    ),
    "jump_forward": Action(
        partial(locomotion.jump, forward_m=0.85),
        "(jump+s|leap+s|hop+s) forward; jump+s (forward|ahead) with both feet;"
        "do+es a standing long jump",
        paced=False,
    ),
    "jumping_jacks": Action(
        locomotion.jumping_jacks,
        "do+es jumping jacks; (do+es|perform+s) (some|a few) (jumping jacks|star jumps);"
        "(exercise+s|warm+s up) with jumping jacks",
        paced=False,
    ),
    "stand": Action(
        gestures.stand,
        "stand+s still; stand+s (in place|idle|and wait+s);"
        "stand+s with {their} arms (at {their} sides|relaxed)",
        paced=False,
    ),
    "sit_down": Action(
        gestures.sit,
        "sit+s down; sit+s (down |)on a (chair|bench); (take+s a seat|lower+s {self} onto a chair)",
    ),
    "stand_up": Action(
        partial(gestures.sit, rising=True),
        "(stand+s|get+s) up; (stand+s up|get+s up|rise+s) from a (chair|seat);"
        "stand+s up from sitting",
    ),
    "squat": Action(
        gestures.squat,
        "(do+es|perform+s) a squat; (squat+s|crouch+es) down( and stand+s back up|);"
        "bend+s {their} knees into a squat",
    ),
    "pick_up": Action(
        gestures.pick_up,
        "bend+s (down|over) and pick+s something up; pick+s something up( off the floor|);"
        "(pick+s up|lift+s) an object from the (floor|ground) with {their} left hand",
    ),
    "bow": Action(
        gestures.bow,
        "(bow+s|take+s a bow); bow+s (forward|down|from the waist);"
        "(bend+s|lean+s) forward in a bow",
    ),
    "kick": Action(
        gestures.kick,
        "kick+s (forward |something |)with {their} left (leg|foot); kick+s( a ball| forward|);"
        "do+es a front kick with the left leg",
    ),
    "punch": Action(
        gestures.punch,
        "punch+es (forward |)with {their} left (hand|fist|arm); throw+s a (left |)punch;"
        "(jab+s|strike+s|throw+s a punch) with the left (hand|fist)",
    ),
    "wave": Action(
        gestures.wave,
        "wave+s (with |){their} left hand; wave+s( hello| goodbye|);"
        "(raise+s|lift+s) {their} left (hand|arm) and wave+s",
    ),
    "raise_arm": Action(
        partial(gestures.raise_arms, sides=(LEFT,)),
        "raise+s {their} left (arm|hand); (lift+s|raise+s) {their} left arm above {their} head;"
        "(reach+es up with|put+s up) the left hand",
    ),
    "raise_both_arms": Action(
        partial(gestures.raise_arms, sides=(LEFT, RIGHT)),
        "raise+s both (arms|hands); (lift+s|raise+s|stretch+es) {their} arms above {their} head;"
        "put+s (both|{their}) hands (up|in the air)",
    ),
    "spread_arms": Action(
        partial(gestures.raise_arms, sides=(LEFT, RIGHT), sideways=True),
        "spread+s {their} arms( wide|); (stretch+es|hold+s) both arms out to the sides;"
        "raise+s {their} arms sideways to shoulder height",
    ),
    "clap": Action(
        gestures.clap,
        "clap+s( {their} hands|); (applaud+s|clap+s several times);"
        "clap+s {their} hands (together|in front of {their} chest)",
    ),
}
