"""Reading a user's .npy file without running anything in it."""

from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion.skeleton import Floats

MAX_BYTES = 1 << 30


def read_npy(path: Path) -> Floats:
    """The file's numbers as float32, all of them finite."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES >> 30} GB. Split it.")
        with path.open("rb") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError:
        raise
    except Exception as error:  # A damaged header fails in NumPy's tokeniser, in many ways.
        if "allow_pickle" in str(error):
            raise InputError(
                f"{path} holds pickled objects, which could run code, so it was not opened. "
                "Save the array alone with numpy.save."
            ) from error
        raise InputError(f"{path} is cut off, or is no .npy file. Save it again.") from error
    if array.dtype.kind not in "fiu":
        raise InputError(f"{path} holds {array.dtype} values. Save it as floats.")
    with np.errstate(over="ignore"):
        array = array.astype(np.float32, copy=False)
    if not np.isfinite(array).all():
        raise InputError(f"{path} holds NaN or infinite values. Mend the clip or leave it out.")
    return array
