"""How often three prompts give a preferred outcome, which a rule on the joints decides.

In a trained workspace:

    python benchmarks/feedback.py --record   # Also keeps or rejects 16 results of each prompt.
    gambol run
    python benchmarks/feedback.py
"""

import sys

from edits import right_foot_lead, right_hand_lead, speed

import gambol

JUDGED, COUNTED = 16, 50
PREFERENCES = {
    "a person waves": ("with the left hand", lambda joints: right_hand_lead(joints) < -0.1),
    "a person kicks": ("with the left leg", lambda joints: right_foot_lead(joints) < -0.1),
    "a person walks forward": ("at over 0.9 m/s", lambda joints: speed(joints) > 0.9),
}

if __name__ == "__main__":
    model = gambol.load()
    for text, (outcome, is_preferred) in PREFERENCES.items():
        motions = model.generate([text] * (JUDGED + COUNTED), 4, model="diffusion")
        preferred = [is_preferred(motion.joints) for motion in motions]
        print(f"{text}, {outcome}: {sum(preferred[JUDGED:])} of {COUNTED} other seeds")
        if "--record" in sys.argv:
            for motion, is_kept in zip(motions[:JUDGED], preferred, strict=False):
                gambol.give_feedback(text, "keep" if is_kept else "reject", [motion])
