"""HumanML3D's share of the CMU motion capture database, built from CMU's public BVH files."""

import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gambol.data.dataset import MIN_FRAMES, Reject
from gambol.data.layout import JOINTS, TEXTS
from gambol.data.splits import drawn_split
from gambol.data.store import SPLITS
from gambol.errors import InputError
from gambol.files import written_whole
from gambol.motion.body import mirrored
from gambol.motion.motion import Motion
from gambol.motion.reading import Reading
from gambol.motion.skeleton import HUMANML3D, Floats
from gambol.progress import Progress
from gambol.tables import read_table

Recording = tuple[int, int]
"""CMU's subject and take."""

_INDEX_COLUMNS = {name: (name,) for name in ("source_path", "start_frame", "end_frame", "new_name")}
_SOURCE = re.compile(r"/CMU/(?P<folder>[^/]+)/(?P<subject>\d+)_(?P<take>\d+)_poses")
# The BVH files say 120 fps whatever the capture's rate was, and the index counts true time.
_SUBJECTS_AT_60 = {60, 61, 62, 74, 75, 77, 79, 80, 84, 93, 103, 106, 107, 115, 139, 141, 143}
_TAKES_AT_120 = {(74, 9), (84, 9), (77, 21), (77, 28), (139, 21), (139, 28)}
_SLACK_FRAMES = 3
# CMU lists some sessions under two subjects, and each of two partners as a subject.
_SAME_SESSION = {19: 18, 21: 20, 23: 22, 64: 63, 70: 123, 73: 123, 77: 139, 83: 122, 84: 74}
_SAME_SESSION |= {91: 105, 93: 103, 141: 106, 61: 60}
_CREDIT = """\
The motion is from the CMU Graphics Lab Motion Capture Database (mocap.cs.cmu.edu), which was
created with funding from NSF EIA-0196217. The captions and clip boundaries are HumanML3D's
(Guo et al., CVPR 2022).
"""


@dataclass(frozen=True)
class _Clip:
    name: str
    start: int
    end: int


@dataclass
class Built:
    splits: dict[str, list[str]] = field(default_factory=lambda: {split: [] for split in SPLITS})
    rejects: list[Reject] = field(default_factory=list)
    absent: int = 0
    """Recordings that the index names and the BVH folder lacks."""


def build_cmu_corpus(bvh_folder: Path, humanml3d: Path, out: Path) -> Built:
    """Write `out` in HumanML3D's layout, mirrors included. `humanml3d` is its repository."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is in use. Name a new or empty folder.")
    index, files = _read_index(humanml3d / "index.csv"), _bvh_files(bvh_folder)
    present = sorted(set(index) & set(files))
    if not present:
        raise InputError(
            f"{bvh_folder} has none of the recordings in HumanML3D's index. Name a folder of "
            "CMU's BVH files, with names such as 02_01.bvh."
        )
    built, progress = Built(absent=len(index) - len(present)), Progress(len(present), "recordings")
    with _texts(humanml3d) as texts, written_whole(out) as draft:
        for folder in (JOINTS, TEXTS):
            (draft / folder).mkdir(parents=True)
        for recording in present:
            try:
                joints = _at_20_fps(files[recording], recording, index[recording])
                for clip in index[recording]:
                    names = _write_twins(clip, joints, texts, draft, built.rejects)
                    built.splits[drawn_split(session_of(recording))] += names
            except InputError as error:
                built.rejects.append(Reject(files[recording].name, str(error)))
            progress.advance()
        if not any(built.splits.values()):
            raise InputError(f"No clip could be built. For example: {built.rejects[0].reason}")
        for split, names in built.splits.items():
            (draft / f"{split}.txt").write_bytes("".join(f"{n}\n" for n in sorted(names)).encode())
        reasons = "".join(f"{reject.reason}\n" for reject in built.rejects)
        (draft / "skipped.txt").write_bytes(reasons.encode(errors="replace"))
        (draft / "credit.txt").write_bytes(_CREDIT.encode())
    return built


def session_of(recording: Recording) -> str:
    """The name that a take shares with its second listing and with its partner's."""
    subject, take = recording
    if subject == 78:  # Subject 102's takes, with two more among them.
        subject, take = 102, take - (1 if take < 9 else 2)
    return f"{_SAME_SESSION.get(subject, subject):02}_{take:02}"


def _read_index(path: Path) -> dict[Recording, list[_Clip]]:
    if not path.is_file():
        raise InputError(f"There is no {path}. Name a clone of HumanML3D's repository.")
    clips = defaultdict(list)
    for row in read_table(path, _INDEX_COLUMNS):
        if source := _SOURCE.search(row["source_path"]):
            name, start, end = Path(row["new_name"]).stem, row["start_frame"], row["end_frame"]
            if not (name + start + end).isdecimal() or not (name and start and end):
                raise InputError(f"{row.place('new_name')}: expected numbers. Fetch it again.")
            # AMASS files both partners under the first one's number. CMU gives Rory the next.
            subject = int(source["subject"]) + ("rory" in source["folder"].lower())
            clips[subject, int(source["take"])].append(_Clip(name, int(start), int(end)))
    return clips


def _bvh_files(folder: Path) -> dict[Recording, Path]:
    return {
        (int(name[1]), int(name[2])): path
        for path in sorted(folder.rglob("*"))
        if (name := re.fullmatch(r"(\d+)_(\d+)\.bvh", path.name.lower()))
    }


@contextmanager
def _texts(humanml3d: Path) -> Iterator[dict[str, Path]]:
    """Each clip's caption file, from the unpacked folder or else from the archive."""
    unpacked, archive = (humanml3d / "HumanML3D" / name for name in (TEXTS, f"{TEXTS}.zip"))
    with tempfile.TemporaryDirectory() as scratch:
        if not unpacked.is_dir():
            try:
                shutil.unpack_archive(archive, unpacked := Path(scratch))
            except (OSError, zipfile.BadZipFile) as error:
                raise InputError(
                    f"{archive} is missing or damaged. Clone HumanML3D's repository again."
                ) from error
        yield {path.stem: path for path in unpacked.rglob("*.txt")}


def _at_20_fps(path: Path, recording: Recording, clips: list[_Clip]) -> Floats:
    joints = Reading(fps=120, up="y").take(path).motions[0].joints
    too_short = max(clip.end for clip in clips) > len(joints) / 6 + _SLACK_FRAMES
    at_60 = too_short or (recording[0] in _SUBJECTS_AT_60 and recording not in _TAKES_AT_120)
    return Motion(joints, 60 if at_60 else 120).resampled(HUMANML3D.fps).joints


def _write_twins(
    clip: _Clip, take: Floats, texts: dict[str, Path], folder: Path, rejects: list[Reject]
) -> list[str]:
    joints, names = take[clip.start : clip.end], [clip.name, f"M{clip.name}"]
    if len(joints) <= MIN_FRAMES or clip.end > len(take) + _SLACK_FRAMES:
        cause = f"frames {clip.start} to {clip.end} are too few, or pass its take's {len(take)}"
        rejects.append(Reject(clip.name, f"{clip.name}: {cause}."))
        return []
    if not set(names) <= set(texts):
        rejects.append(Reject(clip.name, f"{clip.name} or its mirror has no caption file."))
        return []
    joints = joints - joints[0, 0] * np.array([1, 0, 1], np.float32)
    for name, twin in zip(names, (joints, mirrored(joints, HUMANML3D)), strict=True):
        np.save(folder / JOINTS / f"{name}.npy", np.ascontiguousarray(twin))
        shutil.copyfile(texts[name], folder / TEXTS / f"{name}.txt")
    return names
