"""Exchanging prompts and motions with another tool, so that it is scored as Gambol's models are."""

import json
import logging
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from gambol.errors import InputError
from gambol.evaluation.protocol import Protocol
from gambol.files import written_whole
from gambol.models.generator import Request
from gambol.motion.axes import looks_normalised
from gambol.motion.features import feature_width
from gambol.motion.formats.arrays import frames_first
from gambol.motion.limits import MOTION_SUFFIXES, one_of
from gambol.motion.npy import read_npy
from gambol.motion.reading import Reading
from gambol.motion.skeleton import Floats

log = logging.getLogger(__name__)


def export_prompts(protocol: Protocol, path: Path) -> int:
    """Write a prompt a line, pass after pass, and return how many each pass has.

    A .jsonl file also has each prompt's seed and the real clip's length.
    """
    passes = [protocol.draw(number).requests for number in range(protocol.settings.passes)]
    fps = protocol.corpus.skeleton.fps

    def line(request: Request) -> str:
        if path.suffix.lower() != ".jsonl":
            return request.text
        seconds = (request.frames or 0) / fps
        return json.dumps({"text": request.text, "seconds": seconds, "seed": request.seed})

    with written_whole(path) as draft:
        draft.write_bytes("".join(f"{line(r)}\n" for each in passes for r in each).encode())
    return len(passes[0])


class MotionFolder:
    """Answers the exported prompts in order, from files whose names sort in that order."""

    def __init__(self, folder: Path, protocol: Protocol) -> None:
        if not folder.is_dir():
            raise InputError(f"There is no folder at {folder}.")
        paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() in MOTION_SUFFIXES]
        each, most = len(protocol.draw(0).requests), protocol.settings.passes
        self.passes, spare = divmod(len(paths), each)
        if spare or not 1 <= self.passes <= most:
            raise InputError(
                f"{folder} has {len(paths)} motion files. It needs one {one_of(MOTION_SUFFIXES)} "
                f"file for each exported prompt: {each} for each pass, {each * most} for all."
            )
        self._paths, self._skeleton = iter(sorted(paths, key=by_number)), protocol.corpus.skeleton
        self._reported: set[str] = set()

    def __call__(self, requests: Sequence[Request]) -> list[Floats]:
        return [self._features(path) for path in islice(self._paths, len(requests))]

    def _features(self, path: Path) -> Floats:
        skeleton = self._skeleton
        if path.suffix.lower() == ".npy":
            array = frames_first(read_npy(path)).squeeze()
            # Features are scored as they are, which is how published figures were made.
            is_features = array.shape[1:] == (feature_width(skeleton),)
            if is_features and not looks_normalised(array, skeleton):
                return array
        take = Reading().take(path)
        motion, *others = take.motions
        if others or motion.skeleton != skeleton or len(motion) < 2:
            raise InputError(
                f"{path} must hold one clip, of two or more frames of {skeleton.name}'s skeleton."
            )
        for note in take.inferred + take.warnings:
            if note not in self._reported:
                log.info("%s %s", path, note.partition(" To ")[0])
        self._reported.update(take.inferred)
        return motion.features()


def by_number(path: Path) -> list[str | int]:
    """Sorts 2.npy before 10.npy."""
    parts = re.split(r"(\d+)", path.name.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
