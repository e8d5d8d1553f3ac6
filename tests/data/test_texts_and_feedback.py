import csv
import json

import numpy as np
import pytest

import gambol
from gambol.data.feedback import FeedbackStore
from gambol.data.texts import read_corpus_file, read_texts, write_texts
from gambol.errors import InputError
from motion.clips import walk

TEXTS = sorted(
    f'Ann said, "café {number}"; then{", she left" * (number % 3)}.' for number in range(40)
)


def write_csv(path, rows, encoding="utf-8", **options):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **options).writerows(rows)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.txt", lambda p: p.write_bytes("\r\n\r\n".join(TEXTS).encode("utf-16"))),
        ("a.txt", lambda p: p.write_bytes("\r".join(TEXTS).encode())),
        ("a.csv", lambda p: write_csv(p, [(1, t.replace(" ", "\xa0")) for t in TEXTS])),
        ("a.jsonl", lambda p: p.write_text("".join(f"{json.dumps([t])}\n" for t in TEXTS))),
        (
            "a.JSONL",
            lambda p: p.write_text("\n".join(json.dumps({"id": "7", "s": t}) for t in TEXTS)),
        ),
        ("a.csv", lambda p: write_csv(p, [(3, "A title", t) for t in TEXTS])),
        ("a.csv", lambda p: write_csv(p, [(3, t) for t in TEXTS], "cp1252", delimiter=";")),
        ("a.csv", lambda p: write_csv(p, [["My stories"], [], ["Id", "Story"], *enumerate(TEXTS)])),
        (
            "a.tsv",
            lambda p: write_csv(p, [("TEXT", "b"), *((t, 9 * t) for t in TEXTS)], delimiter="\t"),
        ),
        ("a.csv", lambda p: write_csv(p, [[t] for t in TEXTS])),
    ],
)
def test_a_corpus_reads_the_same_however_it_is_saved(tmp_path, name, write):
    write(tmp_path / name)
    assert read_corpus_file(tmp_path / name) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '["fine"]\n\n{"cut', "line 3 is not JSON"),
        ("a.txt", "one\ntwo\none", "has 2 different texts"),
        ("a.csv", "", "has 0 different texts"),
        ("a.docx", "", "Give a .txt"),
    ],
)
def test_a_wrong_corpus_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_corpus_file(tmp_path / name)


def test_new_texts_move_no_old_one_to_another_split(tmp_path):
    write_texts(tmp_path, TEXTS[:30])
    before = read_texts(tmp_path)
    write_texts(tmp_path, TEXTS)
    after = read_texts(tmp_path)
    assert set() < set(before.held_out) <= set(after.held_out)
    assert set(before.train) <= set(after.train) == set(TEXTS) - set(after.held_out)


def test_the_real_corpora(shared_data):
    stories, news = (
        read_corpus_file(shared_data / "text" / n) for n in ("rocstories.jsonl", "ag_news.csv")
    )
    with (shared_data / "text/ag_news.csv").open(encoding="utf-8", newline="") as file:
        assert set(news) == {" ".join(row[2].split()) for row in csv.reader(file)}
    assert len(stories) == 5000


@pytest.fixture
def store(tmp_path, monkeypatch):
    for name in (".dvc", "dvc.yaml", "profiles"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path)
    return FeedbackStore(tmp_path)


def test_the_latest_verdict_stands_and_forgetting_keeps_shared_motions(store):
    slow, fast = walk(2), walk(2, speed_m_s=2)
    names = gambol.give_feedback("walk  fast", "keep", [slow, fast])
    assert gambol.give_feedback("walk fast", "correct", [slow], fast.resampled(20)) == names[:1]
    entries = {entry.name: entry for entry in store.entries()}
    assert [entries[name].verdict for name in names] == ["correct", "keep"]
    store.forget(names[0])
    (left,) = store.entries()
    assert np.array_equal(store.joints(left.motion), fast.joints)
    assert len(list(store.folder.rglob("*.npy"))) == 1


def test_wrong_feedback_stores_nothing(store):
    for arguments, message in [
        (("walk", "keep", [walk(2), walk(2)[:1]]), "needs 0.5 s"),
        (("walk", "correct", [walk(2)]), "with the corrected motion"),
        (("", "keep", [walk(2)]), "no words"),
    ]:
        with pytest.raises(InputError, match=message):
            gambol.give_feedback(*arguments)
    assert store.entries() == []
    with pytest.raises(InputError, match="There is no feedback"):
        store.forget("../x")
