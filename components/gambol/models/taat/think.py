"""TAAT's Think model: from a scene to the plans that would answer it."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from gambol.data.actions import Actions
from gambol.models.language import LanguageModel
from gambol.models.parts import FORMAT, read_part
from gambol.progress import Progress
from gambol.settings.think import ThinkSettings
from gambol.text.bank import Example, read_bank
from gambol.text.nearest import Embed, directions, nearest
from gambol.text.plans import (
    PROMPT_PARTS,
    conversation_for,
    grammar,
    instructions_of,
    plans_in,
    turn_of,
)
from gambol.versioned import write_versioned

_KEYS = "bank.safetensors"


class Think:
    @staticmethod
    def train(
        folder: Path,
        settings: ThinkSettings,
        dataset: Sequence[Example],
        actions: Actions,
        embed: Embed,
        checkpoint: Path,
    ) -> None:
        """Tune on the bank and on `dataset`, the scenes written for training clips."""
        from gambol.models.language_job import LoraJob

        language, bank, curve = LanguageModel(settings, "think"), read_bank(), []
        order = np.random.default_rng(settings.seed).permutation(len(dataset))
        examples = [*bank, *(dataset[place] for place in order[: settings.dataset_scenes])]
        keys = directions([example.scene for example in examples], embed)
        if settings.steps:
            curve = LoraJob(
                language,
                settings,
                instructions_of(settings.prompt),
                [turn_of(example) for example in examples],
                keys,
                [example.situation for example in examples],
                settings.examples if "example" in settings.prompt else 0,
            ).tune(folder, checkpoint)
        steps = [step for example in bank for plan in example.plans for step in plan]
        known = [step for plan in actions.instructions.values() for step in plan]
        save_file({"keys": keys[: len(bank)].astype(np.float16)}, folder / _KEYS)
        write_versioned(
            folder / "part.json",
            FORMAT,
            settings=settings.model_dump() | {"revision": language.revision},
            curve=curve,
            verbs=_plain({step.split()[0] for step in steps} | {*actions.verbs.values()}),
            words=_plain({word for step in steps + known for word in step.split()}),
            bank=[asdict(example) for example in bank],
        )

    def __init__(self, folder: Path, embed: Embed, tuned: bool = True) -> None:
        """Without `tuned`, it is the base model under the whole of the paper's prompt."""
        part = read_part(folder)
        self.settings = ThinkSettings(**part["settings"])
        self._bank = [Example(**example) for example in part["bank"]]
        self._keys, self._embed = load_file(folder / _KEYS)["keys"].astype(np.float32), embed
        self._grammar = cache(partial(grammar, part["verbs"].split(), part["words"].split()))
        self._parts = self.settings.prompt if tuned else list(PROMPT_PARTS)
        self.language = LanguageModel(self.settings, "think", frozen=True)
        if tuned and self.settings.steps:
            self.language.load_adapter(folder, self.settings)
        self.language.freeze()

    def __call__(self, scenes: Sequence[str], best_only: bool = False) -> list[list[list[str]]]:
        """Each scene's distinct plans, the best first. There is always at least one."""
        conversations = [
            conversation_for(scene, examples[::-1], self._parts)
            for scene, examples in zip(
                scenes, self.nearest_examples(scenes, self.settings.examples), strict=True
            )
        ]
        plans, progress = {}, Progress(len(scenes), "scenes")
        form = self._grammar(1 if best_only else self.settings.plans)
        answers = self.language.replies(conversations, [0] * len(scenes), grammar=form)
        for number, (answer,) in answers:
            plans[number] = plans_in(answer.text)
            progress.advance()
        return [plans[number] for number in range(len(scenes))]

    def nearest_examples(self, scenes: Sequence[str], count: int) -> list[list[Example]]:
        rows = nearest(directions(scenes, self._embed), self._keys, count)
        return [[self._bank[place] for place in row] for row in rows]


def _plain(words: Collection[str]) -> str:
    return " ".join(sorted(word for word in words if word.isascii() and word.isalpha()))
