"""Language models' replies, kept on disk so that none is paid for twice."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from gambol.files import value_hash
from gambol.progress import Progress
from gambol.text.conversation import Conversation, Reply

Prompt = TypeVar("Prompt", bound=Conversation | str)
Ask = Callable[[Sequence[Prompt], Sequence[int]], Iterable[tuple[int, Sequence[Reply]]]]
"""From prompts and a seed for each, to each one's number and replies, in any order."""


def remembered(
    path: Path, asker: object, ask: Ask[Prompt], prompts: Sequence[Prompt], seeds: Sequence[int]
) -> list[list[Reply]]:
    """Each prompt's replies. `asker` is all else that they depend on, as JSON can hold it."""
    texts = [each if isinstance(each, str) else each.messages() for each in prompts]
    keys = [value_hash([asker, prompt, seed]) for prompt, seed in zip(texts, seeds, strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as store:
        store.execute("PRAGMA journal_mode = WAL")
        store.execute("PRAGMA synchronous = NORMAL")
        store.execute("CREATE TABLE IF NOT EXISTS replies_1 (key TEXT PRIMARY KEY, replies TEXT)")
        known = dict(store.execute("SELECT key, replies FROM replies_1"))
        new = list({key: place for place, key in enumerate(keys) if key not in known}.values())
        progress = Progress(len(new), "prompts")
        asked = ask([prompts[p] for p in new], [seeds[p] for p in new]) if new else ()
        for number, replies in asked:
            key = keys[new[number]]
            known[key] = json.dumps(replies)
            store.execute("INSERT OR REPLACE INTO replies_1 VALUES (?, ?)", (key, known[key]))
            progress.advance()
    return [[Reply(*reply) for reply in json.loads(known[key])] for key in keys]
