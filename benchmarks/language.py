"""Think and scene texts, against plain float32 `generate` in Transformers, one prompt at a time.

python benchmarks/language.py
The plain model reads the same tokens, and writes as many as Gambol's did.
"""

import time

import numpy as np
import transformers
from timing import section, tell

import gambol
from gambol.models.language import LanguageModel
from gambol.settings.scene_texts import SceneTextSettings
from gambol.text.bank import read_bank
from gambol.text.scene_prompts import cause_grammar, completion_for

BULK, PLAIN = 32, 3


def compare(name, language, settings, work, items):
    """`work` takes some of the items to `language.replies`."""
    replies, heard = language.replies, []

    def listening(prompts, *seeds, **options):
        for number, answers in replies(prompts, *seeds, **options):
            lengths = [len(language.opened(answer.text)) - 1 for answer in answers]
            heard.append((language.tokens_of(prompts[number]), lengths))
            yield number, answers

    work(items[-1:])
    language.replies, start = listening, time.perf_counter()
    for item in items[:PLAIN]:
        work([item])
    one, start = (time.perf_counter() - start) / PLAIN, time.perf_counter()
    work(items)
    bulk = (time.perf_counter() - start) / len(items)

    plain = transformers.AutoModelForCausalLM.from_pretrained(
        settings.model, revision=settings.revision, dtype="float32"
    ).to(language.network.device)
    times = []
    for tokens, lengths in [(heard[0][0], [1]), *heard[:PLAIN]]:
        ids, start = plain.lm_head.weight.new_tensor([tokens]).long(), time.perf_counter()
        for length in lengths:
            plain.generate(ids, min_new_tokens=length, max_new_tokens=length, do_sample=False)
        times.append(time.perf_counter() - start)
    usual = np.mean(times[1:])
    tell(f"{name}, plain, each", usual)
    tell(f"{name}, one", one, f"{usual / one:.1f}x")
    tell(f"{name}, each of {len(items)}", bulk, f"{usual / bulk:.1f}x")


def think(examples):
    model = gambol.load("shipped").thinker
    compare("Think", model.language, model.settings, model, [each.scene for each in examples])


def scene_texts(examples):
    settings, bank = SceneTextSettings(**section("cpu", "scene_texts")), read_bank()
    language = LanguageModel(settings, "scene_texts", frozen=True).freeze()
    shown = [(", ".join(each.plans[0]), each.scene) for each in bank]
    prompts = [
        completion_for(", ".join(each.plans[0]), shown[2 * n : 2 * n + 2], settings.prompt)
        for n, each in enumerate(examples)
    ]
    form = {"count": 2, "max_tokens": 24, "grammar": cause_grammar([e.scene for e in bank])}

    def work(some):
        list(language.replies(some, range(len(some)), temperature=settings.temperature, **form))

    compare("Scene texts", language, settings, work, prompts)


if __name__ == "__main__":
    for run in (think, scene_texts):
        run(read_bank("val")[:BULK])
