import threading

import pytest

from corpora import VERBS, profile, word_states
from endpoint import completion, serving
from gambol.data.actions import Actions
from gambol.data.store import Caption
from gambol.errors import InputError
from gambol.models.taat.scene_writer import SceneWriter
from gambol.text.endpoint import Endpoint
from gambol.text.endpoint_think import think_on

ACTIONS = ["jump", "run", "sit", "kick", "wave", "bend"]


def write(folder, actions=ACTIONS, **changes):
    changes |= {"source": "endpoint", "model": "large", "attempts": 2, "examples": 0}
    settings = profile().scene_texts.model_copy(update=changes)
    known = Actions({action: [action] for action in actions}, VERBS)
    writer = SceneWriter(settings, known, word_states, folder / "replies")
    texts = writer.write([Caption(action, action, "", None) for action in actions])
    return {a: {t.scene for t in texts if t.clip == a} for a in actions}, writer.counts


def causes(action):
    return {f"a bell rings in room {action[::-1]}", f"a dog barks in room {action[::-1]}"}


def two_causes(message, _):
    return completion("\n".join(sorted(causes(message.split()[-1]))))


def test_faults_are_retried_dropped_and_counted(tmp_path, monkeypatch):
    released = threading.Event()
    first = {
        "jump": lambda: (429, {}),
        "run": lambda: released.wait(60) and (500, {}),
        "sit": lambda: completion(None),
        "kick": lambda: completion("a bell rings in room kcik\na dog barks in the", "length"),
        "wave": lambda: completion("a man waves at his friend\na bell rings in room pmuj"),
        "bend": lambda: (503, {}),
    }

    def answer(message, before):
        return two_causes(message, before) if before else first[message.split()[-1]]()

    monkeypatch.setenv("GAMBOL_ENDPOINT_TIMEOUT", "2")
    with serving(answer, monkeypatch):
        scenes, counts = write(tmp_path)
        released.set()
    assert scenes == {action: causes(action) for action in ACTIONS}
    assert counts == {"kept": 12, "restatements": 1, "duplicates": 2, "empty_or_cut_off": 1}


def test_no_answer_is_paid_for_twice(tmp_path, monkeypatch):
    def failing(message, before):
        return (400, {}) if message.endswith("sit") else two_causes(message, before)

    with serving(failing, monkeypatch), pytest.raises(InputError, match="status 400"):
        write(tmp_path)
    with serving(two_causes, monkeypatch) as asked:
        scenes, _ = write(tmp_path, ["turn", *ACTIONS], train_captions=99)
        assert write(tmp_path, ["turn", *ACTIONS])[0] == scenes
    assert sorted(message.split()[-1] for message, _ in asked) == ["sit", "turn"]


def test_only_gambols_own_key_is_sent_and_it_reaches_no_message(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "for-another-host")
    monkeypatch.setenv("GAMBOL_ENDPOINT_KEY", "synthetic-key")
    refusing = serving(lambda *_: (401, {"error": "bad key synthetic-key"}), monkeypatch)
    with refusing as asked, pytest.raises(InputError, match="Check GAMBOL_ENDPOINT_KEY") as error:
        think_on(Endpoint("large"), ["rain"])
    assert asked[0][1]["Authorization"] == "Bearer synthetic-key"
    assert "for-another-host" not in str(asked[0][1])
    assert "synthetic-key" not in str(error.value)


def test_think_asks_again_briefly_and_then_names_the_failure(monkeypatch):
    def answer(message, before):
        return completion("(run, duck)\n(jump)" if before and message == "rain" else "Gladly!")

    with serving(answer, monkeypatch) as asked:
        assert think_on(Endpoint("large"), ["rain"]) == [[["run", "duck"], ["jump"]]]
        with pytest.raises(InputError, match=r"no plan .* for 'snow' in 3 tries"):
            think_on(Endpoint("large"), ["snow"])
    assert len(asked) == 5


def test_what_is_no_endpoint_is_named(monkeypatch):
    with serving(lambda *_: (200, "a page"), monkeypatch):
        with pytest.raises(InputError, match="sent no chat completion"):
            think_on(Endpoint("large"), ["rain"])
        monkeypatch.delenv("GAMBOL_ENDPOINT_URL")
        with pytest.raises(InputError, match="Set GAMBOL_ENDPOINT_URL"):
            Endpoint("large")
