"""Writing two scenes that would cause each captioned action."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from gambol.data.actions import Actions
from gambol.data.scenes import SceneText
from gambol.data.store import Caption
from gambol.files import value_hash, written_whole
from gambol.models.language import LanguageModel
from gambol.motion.skeleton import Floats
from gambol.settings.scene_texts import SceneTextSettings
from gambol.text.answers import remembered
from gambol.text.bank import read_bank
from gambol.text.conversation import Conversation, Reply, Turn
from gambol.text.nearest import Embed, directions, nearest
from gambol.text.plans import plan_line, shortened
from gambol.text.prompts import words_in
from gambol.text.scene_prompts import conversation_for, restates, scenes_in

SCENES_EACH = 2
_ROUNDS = 2
_MAX_TOKENS = {"tuned": 28, "untuned": 96}
_EXAMPLE_NOISE = 0.02
_VOTERS = 8


class SceneWriter:
    def __init__(
        self, settings: SceneTextSettings, actions: Actions, embed: Embed, kept: Path, code: str
    ) -> None:
        """`kept` is a folder that outlives runs. `code` names the code that tunes and decodes."""
        self._settings, self._actions, self._embed, self._kept = settings, actions, embed, kept
        self._bank = read_bank()
        self._plan_keys = directions([", ".join(each.plans[0]) for each in self._bank], embed)
        self._scene_keys = directions([each.scene for each in self._bank], embed)
        tuning = settings.model_dump(exclude={"train_captions", "held_out_captions", "candidates"})
        self._tuning = value_hash([tuning | {"temperature": None}, code])
        self.counts = Counter[str]()
        """How many scenes were written, kept and dropped, by reason."""

    def write(self, captions: Sequence[Caption]) -> list[SceneText]:
        plans = [shortened(self._actions.instructions[c.text]) or [c.text] for c in captions]
        keys = directions([", ".join(plan) for plan in plans], self._embed)
        seen = {tuple(words_in(example.scene)) for example in self._bank}
        kept: list[list[str]] = [[] for _ in captions]
        for attempt in range(_ROUNDS):
            waiting = [place for place, scenes in enumerate(kept) if len(scenes) < SCENES_EACH]
            seeds = [
                int(value_hash([self._settings.seed, captions[p].clip, attempt])[:8], 16)
                for p in waiting
            ]
            conversations = [
                self._conversation(captions[place].text, plans[place], keys[place], seed)
                for place, seed in zip(waiting, seeds, strict=True)
            ]
            found = [self._scenes(replies) for replies in self._replies(conversations, seeds)]
            reactions = self._reactions([scene for scenes in found for scene in scenes])
            for place, scenes in zip(waiting, found, strict=True):
                for scene in sorted(scenes, key=lambda each: -reactions[each] @ keys[place]):
                    if restates(scene, plans[place], self._actions.verbs):
                        self.counts["restatements"] += 1
                    elif tuple(words_in(scene)) in seen:
                        self.counts["duplicates"] += 1
                    elif len(kept[place]) == SCENES_EACH:
                        self.counts["spare"] += 1
                    else:
                        self.counts["kept"] += 1
                        seen.add(tuple(words_in(scene)))
                        kept[place].append(scene)
        return [
            SceneText(caption.clip, caption.text, caption.span, scene)
            for caption, scenes in zip(captions, kept, strict=True)
            for scene in scenes
        ]

    def _conversation(self, text: str, plan: list[str], key: Floats, seed: int) -> Conversation:
        settings, rng = self._settings, np.random.default_rng(seed)
        # Many examples share a plan, and the same few for each walk would give the same scenes.
        likeness = self._plan_keys @ key + rng.normal(0, _EXAMPLE_NOISE, len(self._bank))
        examples = [self._bank[n] for n in np.argsort(-likeness)[: settings.examples][::-1]]
        if settings.steps:
            turns = tuple(Turn(plan_line(each.plans[0]), each.scene) for each in examples)
            return Conversation("", turns, plan_line(plan))
        pairs = [(", ".join(each.plans[0]), each.scene) for each in examples]
        return conversation_for(text, pairs, settings.prompt)

    def _scenes(self, replies: Sequence[Reply]) -> list[str]:
        found = [scenes_in(reply) for reply in replies]
        self.counts["empty_or_cut_off"] += sum(not scenes for scenes in found)
        return [scene for scenes in found for scene in scenes]

    def _reactions(self, scenes: list[str]) -> dict[str, Floats]:
        """How the bank answers scenes like each. A good cause leads back to its own action."""
        if not scenes:
            return {}
        keys = directions(scenes, self._embed)
        voters = nearest(keys, self._scene_keys, _VOTERS)
        weights = np.einsum("nd,nkd->nk", keys, self._scene_keys[voters]).clip(0) ** 2
        votes = np.einsum("nk,nkd->nd", weights, self._plan_keys[voters])
        return dict(zip(scenes, votes, strict=True))

    def _replies(self, conversations: list[Conversation], seeds: list[int]) -> list[list[Reply]]:
        settings = self._settings
        asker: list[object] = [settings.model, settings.temperature]
        if settings.source == "local":
            asker += [self._tuning, settings.candidates]
        return remembered(self._kept / "replies.sqlite", asker, self._ask, conversations, seeds)

    def _ask(
        self, conversations: Sequence[Conversation], seeds: Sequence[int]
    ) -> Iterator[tuple[int, list[Reply]]]:
        settings = self._settings
        if settings.source == "local":
            limit = _MAX_TOKENS["tuned" if settings.steps else "untuned"]
            count, temperature = settings.candidates, settings.temperature
            return self._language.sample(conversations, seeds, count, temperature, limit)
        from gambol.text.endpoint import Endpoint

        replies = Endpoint(settings.model).replies(conversations, settings.temperature)
        return ((number, [reply]) for number, reply in replies)

    @cached_property
    def _language(self) -> LanguageModel:
        """The local model, tuned on the bank read backwards: from a plan to its scene."""
        settings, folder = self._settings, self._kept / self._tuning
        if settings.steps and not folder.exists():
            from gambol.models.language_job import LoraJob

            turns = [Turn(plan_line(each.plans[0]), each.scene) for each in self._bank]
            kinds = [each.situation for each in self._bank]
            tuned, checkpoint = LanguageModel(settings, "scene_texts"), folder.with_suffix(".ckpt")
            with written_whole(folder) as draft:
                draft.mkdir()
                job = LoraJob(tuned, "", turns, self._plan_keys, kinds, settings.examples)
                job.tune(draft, checkpoint)
            checkpoint.unlink()
            del job, tuned
        language = LanguageModel(settings, "scene_texts")
        if settings.steps:
            language.load_adapter(folder)
        return language
