"""A user's .npz file. Only the arrays that are asked for are opened, and none is unpickled."""

import zipfile
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion.limits import MAX_FILE_BYTES, check_fps
from gambol.motion.skeleton import Floats

_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate")


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with zipfile.ZipFile(path) as archive:
                entries = archive.infolist()
        except Exception as error:  # A damaged archive fails in many ways.
            raise InputError(f"{path} is cut off, or is no .npz file. Save it again.") from error
        self.entries = {entry.filename.removesuffix(".npy"): entry for entry in entries}

    def numbers(self, *keys: str) -> Floats | None:
        """The first of these arrays that the file has, as finite float32."""
        key = next((key for key in keys if key in self.entries), None)
        if key is None:
            return None
        place = f"{self.path}: `{key}`"
        if self.entries[key].file_size > MAX_FILE_BYTES:
            raise InputError(f"{place} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(self.entries[key]) as file:
                array = np.lib.format.read_array(file, allow_pickle=False)
            with np.errstate(over="ignore"):
                array = array.astype(np.float32, casting="same_kind")
        except Exception as error:  # So does a damaged array header.
            raise InputError(
                f"{place} is damaged, pickled or not numbers. Save it as a plain array of floats."
            ) from error
        if not np.isfinite(array).all():
            raise InputError(f"{place} holds NaN or infinite values. Mend the clip.")
        return array

    def fps(self) -> float | None:
        rate = self.numbers(*_RATE_KEYS)
        if rate is None or rate.size != 1:
            return None
        check_fps(rate.item(), f"Without --input-fps, the frame rate of {self.path}")
        return round(rate.item(), 4)
