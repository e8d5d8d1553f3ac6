"""Language models' replies, kept on disk so that none is paid for twice."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

from gambol.files import value_hash
from gambol.progress import Progress
from gambol.text.conversation import Conversation, Reply

Ask = Callable[[Sequence[Conversation], Sequence[int]], Iterable[tuple[int, Sequence[Reply]]]]
"""From conversations and a seed for each, to each one's number and replies, in any order."""


def remembered(
    path: Path, asker: object, ask: Ask, conversations: Sequence[Conversation], seeds: Sequence[int]
) -> list[list[Reply]]:
    """Each conversation's replies. `asker` is all else that they depend on, as JSON can hold it."""
    keys = [value_hash([asker, astuple(c), s]) for c, s in zip(conversations, seeds, strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as store:
        store.execute("PRAGMA journal_mode = WAL")
        store.execute("PRAGMA synchronous = NORMAL")
        store.execute("CREATE TABLE IF NOT EXISTS replies_1 (key TEXT PRIMARY KEY, replies TEXT)")
        known = dict(store.execute("SELECT key, replies FROM replies_1"))
        new = list({key: place for place, key in enumerate(keys) if key not in known}.values())
        progress = Progress(len(new), "prompts")
        asked = ask([conversations[p] for p in new], [seeds[p] for p in new]) if new else ()
        for number, replies in asked:
            key = keys[new[number]]
            known[key] = json.dumps(replies)
            store.execute("INSERT OR REPLACE INTO replies_1 VALUES (?, ?)", (key, known[key]))
            progress.advance()
    return [[Reply(*reply) for reply in json.loads(known[key])] for key in keys]
