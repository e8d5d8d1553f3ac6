"""A plain folder of motion files, or one in Motion-X's layout, as captioned clips."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from gambol.data import layout
from gambol.data.capture_captions import FolderCaptions
from gambol.data.dataset import MIN_FRAMES, Dataset, Reject
from gambol.data.names import Names, without_suffix
from gambol.data.splits import drawn_split, most_held_out, read_lists
from gambol.data.store import Caption
from gambol.errors import InputError
from gambol.motion.body import mirrored
from gambol.motion.features import joints_to_features
from gambol.motion.formats.arrays import MOTION_X_FPS
from gambol.motion.reading import Reading
from gambol.motion.skeleton import HUMANML3D, Floats, Skeleton
from gambol.progress import Progress
from gambol.settings.capture import CaptureSettings
from gambol.text.captions import CaptionLine
from gambol.text.mirroring import mirror_words

log = logging.getLogger(__name__)

_SURVEYED_FILES = 16
_IN_A_FOLDER = {
    "give --input-fps": "set capture.fps",
    "--input-fps": "capture.fps",
    "give --units": "set capture.units",
    "give --up": "set capture.up",
    "give --bone-map a JSON file": f"put beside it a {layout.BONE_MAP}",
    "give --bone-map": f"put a {layout.BONE_MAP} beside it",
}
"""Advice that names an option of `gambol convert`, and what does the same here."""

Piece = tuple[Floats, list[CaptionLine]]


class CaptureFolder(Dataset):
    """A clip is named after its file, with @N if the file gives several, and M for a mirror."""

    def __init__(self, folder: Path, settings: CaptureSettings) -> None:
        entries = layout.dataset_entries(folder)
        by_lower_name = {name.lower(): path for name, path in entries.items()}
        super().__init__(synthetic=layout.NOTICE in by_lower_name)
        self._folder, self._settings = folder, settings
        self._is_motion_x = layout.is_motion_x(folder)
        self._files = {name: path for name, path in entries.items() if layout.is_motion(path)}
        self._bone_maps = {
            p.parent: p for p in entries.values() if p.name.lower() == layout.BONE_MAP
        }
        self._inferred: dict[str, list[str]] = defaultdict(list)
        names = Names(self._files)
        self._captions = FolderCaptions(entries, names, self.rejects)
        listings = read_lists(by_lower_name, names, self.rejects) + self._captions.listings
        self._listed = most_held_out(listings, self._recording)
        self._is_drawn = not listings and "test.txt" not in by_lower_name
        self._lists_training = "train.txt" in by_lower_name

    @cached_property
    def skeleton(self) -> Skeleton:
        """HumanML3D's, unless the files are all .npy and most of them are KIT-ML's."""
        paths, votes = list(self._files.values()), Counter[Skeleton]()
        if all(path.suffix.lower() == ".npy" for path in paths):
            for path in paths[:: len(paths) // _SURVEYED_FILES + 1]:
                with suppress(InputError):  # `clips` lists it.
                    votes[self._reading(path).take(path).motions[0].skeleton] += 1
        return max(votes, key=votes.__getitem__, default=HUMANML3D)

    def clips(self) -> Iterator[tuple[str, Floats]]:
        progress = Progress(len(self._files), "files")
        twins = self._twins()
        made: dict[str, list[str]] = defaultdict(list)
        copies: dict[bytes, list[str]] = defaultdict(list)
        for name in self._files:
            try:
                pieces = self._pieces(name)
            except InputError as error:
                self.rejects.append(Reject(name, _for_a_folder(str(error))))
                pieces = []
            mirror = self._settings.mirror and name not in twins
            for number, (joints, captions) in enumerate(pieces, start=1):
                copies[sha256(joints.tobytes()).digest()].append(self._recording(name))
                clip = f"{name}@{number}" if len(pieces) > 1 else name
                for twin, features in self._captioned(clip, joints, captions, mirror):
                    made[self._recording(name)].append(twin)
                    yield twin, features
            progress.advance()
        if not made:
            raise InputError(f"{self._folder} has no usable motion file.{self._first_reject()}")
        self._split(made, list(copies.values()))
        for note, names in self._inferred.items():
            others = f", like {len(names) - 1} more," if names[1:] else ""
            log.info("%s%s %s", names[0], others, _for_a_folder(note))

    def _reading(self, path: Path) -> Reading:
        settings = self._settings
        return Reading(
            fps=settings.fps or (MOTION_X_FPS if self._is_motion_x else None),
            units=settings.units,
            up=settings.up,
            bone_map=next(filter(None, map(self._bone_maps.get, path.parents)), None),
        )

    def _recording(self, name: str) -> str:
        recording = layout.original_of(without_suffix(name))
        # Motion-X cuts one video into NAME_clip_1, NAME_clip_2 and so on.
        return re.sub(r"_clip_?\d+$", "", recording) if self._is_motion_x else recording

    def _twins(self) -> set[str]:
        """The files that come with their mirror, which has an M in front."""
        pairs = [
            (name, mirror)
            for name, path in self._files.items()
            for mirror in (f"M{name}", str(PurePosixPath(name).with_name(f"M{path.name}")))
            if mirror in self._files
        ]
        return {name for pair in pairs for name in pair}

    def _pieces(self, name: str) -> list[Piece]:
        path, skeleton = self._files[name], self.skeleton
        if self._lists_training and self._recording(name) not in self._listed:
            raise InputError(f"{path} is in no split list. Add it to train.txt.")
        take = self._reading(path).take(path)
        if any(motion.skeleton != skeleton for motion in take.motions):
            raise InputError(f"{path} lacks {skeleton.name}'s skeleton, which the others have.")
        captions = self._captions.of(name)
        pieces = []
        for motion in take.motions:
            joints = motion.resampled(skeleton.fps).joints
            spans: dict[tuple[int, int], list[CaptionLine]] = defaultdict(list)
            for place, caption in captions:
                times_s = caption.span_s or (0, np.inf)
                start, end = (int(min(time * skeleton.fps, len(joints))) for time in times_s)
                if end - start > MIN_FRAMES:
                    spans[start, end].append(caption)
                elif caption.span_s:
                    cause = f"the times hold too little of this {motion.seconds:.1f} s take"
                    self.rejects.append(Reject(name, f"{place}: {cause}. Give them in seconds."))
            for (start, end), lines in sorted(spans.items()):
                pieces += [(part, lines) for part in self._cut(joints[start:end])]
        if not pieces:
            raise InputError(
                f"{path} has no captioned stretch of over {MIN_FRAMES / skeleton.fps:g} s."
            )
        self.rejects += [Reject(name, f"{path} {warning}") for warning in take.warnings]
        if not self._captions.are_written(name):
            take.inferred.append("has no written caption, so its name was used.")
        for note in dict.fromkeys(take.inferred):
            self._inferred[note].append(name)
        return pieces

    def _cut(self, joints: Floats) -> list[Floats]:
        """Pieces of equal length, so that no stub is left over."""
        count = -(-len(joints) // int(self._settings.longest_clip_s * self.skeleton.fps))
        edges = np.linspace(0, len(joints), count + 1).round().astype(int)
        return [joints[start:end] for start, end in pairwise(edges)]

    def _captioned(
        self, clip: str, joints: Floats, captions: list[CaptionLine], mirror: bool
    ) -> Iterator[tuple[str, Floats]]:
        with np.errstate(all="ignore"):
            features = joints_to_features(joints, self.skeleton)
        if not np.isfinite(features).all():
            self.rejects.append(Reject(clip, f"{clip} starts with legs of no length. Cut that."))
            return
        lines = dict.fromkeys((caption.text, caption.tokens) for caption in captions)
        self.captions += [Caption(clip, text, tokens, None) for text, tokens in lines]
        yield clip, features
        if mirror:
            swapped = [
                replace(line, text=mirror_words(line.text), tokens=mirror_words(line.tokens))
                for line in captions
            ]
            yield from self._captioned(f"M{clip}", mirrored(joints, self.skeleton), swapped, False)

    def _split(self, made: dict[str, list[str]], copies: list[list[str]]) -> None:
        splits = {
            recording: drawn_split(recording) if self._is_drawn else "train" for recording in made
        } | self._listed
        for recordings in copies:
            # "walk - Copy" follows "walk", and a listed copy leads those that are not.
            first = min(recordings, key=lambda name: (name not in self._listed, len(name), name))
            splits |= dict.fromkeys(recordings, splits.get(first, "train"))
        if "train" not in map(splits.get, made):
            log.warning("No recording fell in the training split, so none is held out.")
            splits = dict.fromkeys(splits, "train")
        for recording, clips in made.items():
            self.splits[splits[recording]] += clips


def _for_a_folder(message: str) -> str:
    for option, setting in _IN_A_FOLDER.items():
        message = message.replace(option, setting)
    return message
