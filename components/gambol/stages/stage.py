"""What every stage's process does around its own work. It runs in the workspace's root."""

import logging
import math
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from gambol import ranks
from gambol.bundle import Bundle
from gambol.errors import InputError
from gambol.files import folder_hash, read_json, value_hash, write_json, written_whole
from gambol.fingerprints import fingerprint
from gambol.settings.fine_tune import TuningSettings
from gambol.settings.section import S, parse_section, read_params

ARTIFACTS = Path("artifacts")
CODES_WANTED = "codes_wanted.json"
_CHECKPOINTS = Path(".gambol/checkpoints")


class Stage:
    def __init__(self, name: str, outputs: ExitStack) -> None:
        self.name, self._outputs = name, outputs
        self.item = name.partition("@")[2]
        """Which entry of a `foreach` this is."""
        self._read: dict[tuple[str, ...], Any] = {}
        self._checkpoint: Path | None = None
        self._batch_sizes: list[int] = []

    def settings(self, kind: type[S], *keys: str) -> S:
        self._read[keys] = _value_at(keys)
        self._batch_sizes += _batch_sizes(self._read[keys])
        return parse_section(kind, self._read[keys], *keys)

    @cached_property
    def base(self) -> Bundle | None:
        """The bundle that is being fine-tuned, if any."""
        self._read["base_bundle",] = folder = _value_at(("base_bundle",))
        return Bundle(Path(folder)) if folder else None

    def base_part(self, name: str) -> Path | None:
        return self.base.part(name) if self.base and self.base.has(name) else None

    def training_settings(self, kind: type[S], base_part: Path | None) -> S:
        """The stage's own section, or a base part's settings under the schedule of `fine_tune`."""
        if base_part is None:
            return self.settings(kind, self.name)
        tuning = self.settings(TuningSettings, "fine_tune", self.name)
        values = tuning.applied_to(read_json(base_part / "part.json")["settings"])
        self._batch_sizes += _batch_sizes(values)
        return kind(**values)

    def spread(self) -> None:
        """Go on as one of several ranks, where there are devices for it. The first one writes."""
        # A researcher's generator may not be made for it, so that takes their word.
        if not self.item or os.environ.keys() & {ranks.PROCESSES, ranks.LAUNCHER}:
            ranks.spread(math.gcd(*self._batch_sizes))

    def inherit(self, name: str) -> bool:
        """Make the base bundle's part the output of that name, if there is such a part."""
        if not (part := self.base_part(name)):
            return False
        shutil.copytree(part, self.output(name), dirs_exist_ok=True)
        logging.getLogger(__name__).info("Taken from the base bundle.")
        return True

    def output(self, name: str) -> Path:
        """An empty folder that becomes artifacts/NAME once the whole stage has succeeded."""
        if ranks.rank():
            return Path(self._outputs.enter_context(tempfile.TemporaryDirectory()))
        draft = self._outputs.enter_context(written_whole(ARTIFACTS / name))
        draft.mkdir()
        return draft

    def training_output(self, name: str, *inputs: str, **others: str) -> tuple[Path, Path]:
        """An output that records what it is trained against, and the place for its checkpoint.

        `inputs` are artifacts, and `others` are hashes of what lies elsewhere.
        """
        folder = self.output(name)
        hashes = {each: folder_hash(ARTIFACTS / each) for each in inputs} | others
        write_json(folder / "trained_against.json", hashes)
        return folder, self.checkpoint(hashes)

    def checkpoint(self, inputs: Any) -> Path:
        """A place outside the outputs, which DVC deletes before a run.

        Its name follows from the settings read so far, the inputs and the code, so a stale
        checkpoint is never resumed. Training follows, so the stage spreads here.
        """
        self.spread()
        key = value_hash([list(self._read.values()), inputs, code_of(self.name)])
        self._checkpoint = _CHECKPOINTS / f"{self.name}-{key}.ckpt"
        _CHECKPOINTS.mkdir(parents=True, exist_ok=True)
        return self._checkpoint

    def finish(self) -> None:
        # DVC reads the settings after the stage, and would file this result under the new ones.
        for keys, values in self._read.items():
            if _value_at(keys) != values:
                raise InputError(
                    f"{'.'.join(keys)} changed in params.yaml during the run. Run again."
                )
        ranks.gathered([])  # No output stands unless every rank has come this far.
        self._outputs.close()
        if self._checkpoint and not ranks.rank():
            self._checkpoint.unlink(missing_ok=True)


def code_of(name: str) -> str:
    """A stage's fingerprint. That of a researcher's generator takes in their modules too."""
    module, _, item = name.partition("@")
    theirs = [str(_value_at(("generators", item, "path"))).partition(":")[0]] if item else []
    return fingerprint(f"gambol.stages.{module}", *theirs)


def system_is_on(system: str) -> bool:
    return bool(_value_at(("systems", system)))


def run_stage(name: str, work: Callable[[Stage], None]) -> None:
    """Exit with 0 only if all outputs are whole, with 2 on wrong input, and 128 + N on signal N."""
    _log_to_standard_error()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    name = "@".join([name, *sys.argv[1:2]])
    try:
        recorded = ARTIFACTS / "fingerprints" / name
        if recorded.exists() and recorded.read_text().strip() != code_of(name):
            raise InputError(
                f"The code of {name} is not the code that this run began with. Install the same "
                "Gambol on every machine, and run again."
            )
        ranks.join()
        with ExitStack() as outputs:
            stage = Stage(name, outputs)
            work(stage)
            stage.finish()
    except (InputError, OSError) as error:
        logging.getLogger(__name__).error("%s", error)
        sys.exit(2)


def _batch_sizes(values: Any) -> Iterator[int]:
    for key, value in values.items() if isinstance(values, dict) else ():
        yield from [value] if key == "batch_size" and type(value) is int else _batch_sizes(value)


def _value_at(keys: tuple[str, ...]) -> Any:
    try:
        return reduce(lambda values, key: values[key], keys, read_params())
    except (KeyError, TypeError):
        raise InputError(f"params.yaml lacks {'.'.join(keys)}.") from None


def _log_to_standard_error() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("gambol %(levelname)s: %(message)s"))
    for name in ("gambol", "__main__"):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(logging.ERROR if ranks.rank() else logging.INFO)
        logging.getLogger(name).propagate = False
