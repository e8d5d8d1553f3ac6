"""Writing two scenes that would cause each captioned action."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gambol.data.actions import Actions
from gambol.data.scenes import SceneText
from gambol.data.store import Caption
from gambol.files import value_hash
from gambol.fingerprints import fingerprint
from gambol.models.language import LanguageModel
from gambol.motion.skeleton import Floats
from gambol.ranks import dealt
from gambol.settings.scene_texts import SceneTextSettings
from gambol.text.answers import remembered
from gambol.text.bank import read_bank
from gambol.text.conversation import Conversation, Reply
from gambol.text.nearest import Embed, directions
from gambol.text.prompts import words_in
from gambol.text.scene_prompts import (
    cause_grammar,
    completion_for,
    conversation_for,
    restates,
    scenes_in,
)

SCENES_EACH = 2
_MAX_TOKENS_EACH = 24
_PROMPTS_AT_ONCE = 1024
_EXAMPLE_NOISE = 0.02


class SceneWriter:
    def __init__(
        self, settings: SceneTextSettings, actions: Actions, embed: Embed, replies: Path
    ) -> None:
        """`replies` is a file that outlives runs."""
        self._settings, self._actions, self._embed = settings, actions, embed
        self._replies, self._bank = replies, read_bank()
        self._keys = directions([", ".join(each.plans[0]) for each in self._bank], embed)
        self.counts = Counter[str]()
        """How many scenes were kept, and how many dropped for each reason."""

    def write(self, captions: Sequence[Caption]) -> list[SceneText]:
        settings = self._settings
        plans = [self._actions.instructions[c.text] or [c.text] for c in captions]
        keys = directions([", ".join(plan) for plan in plans], self._embed)
        seen = {tuple(words_in(example.scene)) for example in self._bank}
        kept: list[list[str]] = [[] for _ in captions]
        asker = [settings.model, settings.revision, settings.temperature]
        if settings.source != "endpoint":
            asker.append(fingerprint("gambol.text.scene_prompts", "gambol.models.language"))

        def answered(share: Sequence[tuple[Any, int]]) -> list[list[Reply]]:
            prompts, seeds = zip(*share, strict=True)
            return remembered(self._replies, asker, self._ask, prompts, seeds)

        for attempt in range(settings.attempts):
            waiting = [place for place, scenes in enumerate(kept) if len(scenes) < SCENES_EACH]
            names = ([settings.seed, captions[p].clip, captions[p].text, attempt] for p in waiting)
            seeds = [int(value_hash(name)[:8], 16) for name in names]
            prompts = [
                self._prompt(captions[place].text, plans[place], keys[place], seed)
                for place, seed in zip(waiting, seeds, strict=True)
            ]
            answers = dealt(answered, list(zip(prompts, seeds, strict=True)), _PROMPTS_AT_ONCE)
            for place, replies in zip(waiting, answers, strict=True):
                found = [scenes_in(reply) for reply in replies]
                self.counts["empty_or_cut_off"] += found.count([])
                for scene in (scene for scenes in found for scene in scenes):
                    if restates(scene, plans[place], self._actions.verbs):
                        self.counts["restatements"] += 1
                    elif tuple(words_in(scene)) in seen:
                        self.counts["duplicates"] += 1
                    elif len(kept[place]) < SCENES_EACH:
                        self.counts["kept"] += 1
                        seen.add(tuple(words_in(scene)))
                        kept[place].append(scene)
        return [
            SceneText(caption.clip, caption.text, caption.span, scene)
            for caption, scenes in zip(captions, kept, strict=True)
            for scene in scenes
        ]

    def _prompt(self, text: str, plan: list[str], key: Floats, seed: int) -> Conversation | str:
        settings, rng = self._settings, np.random.default_rng(seed)
        # Many examples share a plan, and the same few for each walk would give the same scenes.
        likeness = self._keys @ key + rng.normal(0, _EXAMPLE_NOISE, len(self._bank))
        nearest = (self._bank[n] for n in np.argsort(-likeness)[: settings.examples][::-1])
        examples = [(", ".join(example.plans[0]), example.scene) for example in nearest]
        if settings.source == "completion":
            return completion_for(", ".join(plan), examples, settings.prompt)
        return conversation_for(text, examples, settings.prompt)

    def _ask(
        self, prompts: Sequence[Any], seeds: Sequence[int]
    ) -> Iterator[tuple[int, list[Reply]]]:
        settings = self._settings
        if settings.source == "endpoint":
            from gambol.text.endpoint import Endpoint

            replies = Endpoint(settings.model).replies(prompts, settings.temperature)
            return ((number, [reply]) for number, reply in replies)
        form: dict[str, Any] = {"max_tokens": 2 * SCENES_EACH * _MAX_TOKENS_EACH}
        if settings.source == "completion":
            grammar = cause_grammar([example.scene for example in self._bank])
            form = {"count": SCENES_EACH, "grammar": grammar, "max_tokens": _MAX_TOKENS_EACH}
        return self._language.replies(prompts, seeds, temperature=settings.temperature, **form)

    @cached_property
    def _language(self) -> LanguageModel:
        return LanguageModel(self._settings, "scene_texts", frozen=True).freeze()
