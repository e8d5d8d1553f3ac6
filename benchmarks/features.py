"""How fast joints become features: python benchmarks/features.py FOLDER_OF_JOINTS"""

import sys
import time
from pathlib import Path

import numpy as np

from gambol.motion.features import joints_to_features
from gambol.motion.skeleton import HUMANML3D

clips = [np.load(path) for path in sorted(Path(sys.argv[1]).glob("*.npy"))[:200]]
started = time.process_time()
for joints in clips:
    joints_to_features(joints, HUMANML3D)
print(f"{sum(map(len, clips)) / (time.process_time() - started):,.0f} frames a second")
