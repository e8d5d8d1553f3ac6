"""Reading and checking a folder in the layout of HumanML3D or KIT-ML."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from gambol.data.dataset import MIN_FRAMES, Dataset, Reject
from gambol.data.layout import FEATURES, JOINTS, NOTICE, TEXTS, dataset_entries, original_of
from gambol.data.names import Names
from gambol.data.splits import most_held_out, read_lists
from gambol.data.store import Caption
from gambol.errors import InputError
from gambol.files import read_text
from gambol.motion.axes import UNITS_M, is_z_up, looks_normalised, unit_of, z_up_to_y_up
from gambol.motion.features import feature_width, joints_to_features
from gambol.motion.npy import read_npy
from gambol.motion.skeleton import SKELETONS, Floats, Skeleton
from gambol.progress import Progress
from gambol.text.captions import parse_caption

log = logging.getLogger(__name__)

_SURVEYED_CLIPS = 64


class HumanMLFolder(Dataset):
    def __init__(self, folder: Path) -> None:
        self._folder, self._entries = folder, dataset_entries(folder)
        super().__init__(synthetic=NOTICE in self._entries)
        self._texts = self._files(TEXTS, ".txt")
        # Features win over joints: published figures were computed on the published features.
        self._arrays = self._files(JOINTS, ".npy") | self._files(FEATURES, ".npy")

    @cached_property
    def skeleton(self) -> Skeleton:
        """The skeleton that most clips have."""
        votes = Counter(
            skeleton
            for array in self._survey
            for skeleton in SKELETONS.values()
            if array.shape[1:] in ((skeleton.joint_count, 3), (feature_width(skeleton),))
        )
        if not votes:
            found = f"shape {self._survey[0].shape}" if self._survey else "no readable array"
            raise InputError(
                f"{self._folder} has {found}. Gambol reads HumanML3D's 22 joints or 263 features "
                "a frame, and KIT-ML's 21 or 251."
            )
        return votes.most_common(1)[0][0]

    def clips(self) -> Iterator[tuple[str, Floats]]:
        listed = self._listed()
        progress = Progress(len(listed), "clips")
        for key, split in sorted(listed.items()):
            name = self._arrays[key].stem
            try:
                features = self._features(self._arrays[key])
                self.captions += self._captions(name, len(features))
            except InputError as error:
                self.rejects.append(Reject(name, str(error)))
            else:
                self.splits[split].append(name)
                yield name, features
            progress.advance()
        if not self.splits["train"]:
            raise InputError(
                f"{self._folder} has no usable clip in train.txt.{self._first_reject()}"
            )

    def _files(self, subfolder: str, suffix: str) -> dict[str, Path]:
        paths = sorted(self._entries[subfolder].iterdir()) if subfolder in self._entries else []
        return {
            path.stem.lower(): path
            for path in paths
            if path.suffix.lower() == suffix and not path.name.startswith(".")
        }

    @cached_property
    def _survey(self) -> list[Floats]:
        paths = list(self._arrays.values())
        arrays = []
        for path in paths[:: max(1, len(paths) // _SURVEYED_CLIPS)]:
            with suppress(InputError):  # `clips` lists it.
                arrays.append(_without_batch(read_npy(path)))
        return arrays

    @cached_property
    def _z_up(self) -> bool:
        """Decided for the whole folder, since one clip alone may lie on the floor."""
        shape = (self.skeleton.joint_count, 3)
        votes = [is_z_up(a, self.skeleton) for a in self._survey if a.size and a.shape[1:] == shape]
        z_up = 2 * sum(votes) > len(votes)
        if z_up:
            log.warning("The joints stand along Z, and were turned to Y up.")
        return z_up

    def _listed(self) -> dict[str, str]:
        """Each listed clip's split. A clip and its mirror share the most held-out of theirs."""
        listings = read_lists(self._entries, Names(self._arrays), self.rejects)
        held_out = most_held_out(listings, original_of)
        return {key: held_out[original_of(key)] for key, _ in listings}

    def _features(self, path: Path) -> Floats:
        array, skeleton = _without_batch(read_npy(path)), self.skeleton
        is_features = array.shape[1:] == (feature_width(skeleton),)
        if not is_features and array.shape[1:] != (skeleton.joint_count, 3):
            raise InputError(
                f"{path} has shape {array.shape}, but the other clips have "
                f"{skeleton.joint_count} joints or {feature_width(skeleton)} features a frame."
            )
        if len(array) <= MIN_FRAMES:
            raise InputError(f"{path} has {len(array)} frames, and needs over {MIN_FRAMES}.")
        if is_features:
            if looks_normalised(array, skeleton):
                raise InputError(f"{path} looks normalised. Save features * std + mean.")
            return array
        try:
            joints = array * UNITS_M[unit_of(array, skeleton)]
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        with np.errstate(all="ignore"):
            features = joints_to_features(z_up_to_y_up(joints) if self._z_up else joints, skeleton)
        if not np.isfinite(features).all():
            raise InputError(f"{path} starts with legs of no length. Cut its first frame.")
        return features

    def _captions(self, name: str, frames: int) -> list[Caption]:
        path = self._texts.get(name.lower())
        if path is None:
            raise InputError(f"{name} has no caption file in {self._entries[TEXTS]}.")
        captions = []
        for number, line in enumerate(read_text(path).splitlines(), start=1):
            if not line.strip():
                continue
            try:
                parsed = parse_caption(line)
                span = parsed.span_s and self._span(parsed.span_s, frames)
                captions.append(Caption(name, parsed.text, parsed.tokens, span))
            except InputError as error:
                self.rejects.append(Reject(name, f"{path}, line {number}: {error}."))
        if not captions:
            raise InputError(f"{path} has no usable caption.")
        return captions

    def _span(self, span_s: tuple[float, float], frames: int) -> tuple[int, int]:
        start, end = (int(min(seconds * self.skeleton.fps, frames)) for seconds in span_s)
        if start >= end:
            raise InputError(
                f"the times {span_s[0]:g} to {span_s[1]:g} s hold no frame of this "
                f"{frames / self.skeleton.fps:g} s clip"
            )
        return start, end


def _without_batch(array: Floats) -> Floats:
    return array[0] if array.ndim > 2 and len(array) == 1 and array.shape[2:] != (3,) else array
