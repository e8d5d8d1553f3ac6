"""Whether Act uses the side that a prompt names. Run it in a trained workspace."""

import numpy as np

import gambol

SEEDS = 20
# The left and right joints, of which the named one should rise higher.
LIMBS = {"a person waves with the {} hand": [20, 21], "a person kicks with the {} leg": [7, 8]}

model = gambol.load()
for prompt, joints in LIMBS.items():
    for number, side in enumerate(("left", "right")):
        motions = model.generate([prompt.format(side)] * SEEDS)
        higher = [np.percentile(m.joints[:, joints, 1], 97, axis=0).argmax() for m in motions]
        print(f"{higher.count(number)}/{SEEDS}: {prompt.format(side)}")
