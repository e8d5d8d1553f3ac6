import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gambol.errors import InputError
from gambol.tables import write_table
from gambol.text.captions import CaptionLine, parse_caption
from gambol.text.prompt_files import read_prompts
from gambol.text.prompts import clean_prompt, warn_of_limits


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("he runs.#he/PRON run/VERB#0.0#0.0", ("he runs.", "he/PRON run/VERB", None)),
        ("he runs#run/VERB#nan#nan", ("he runs", "run/VERB", None)),
        ("he runs#run/VERB #1,5#3.0 ", ("he runs", "run/VERB", (1.5, 3.0))),
        ("he runs#run/VERB#nan#2", ("he runs", "run/VERB", (0, 2))),
        ("dance #2#dance/NOUN#0#0", ("dance #2", "dance/NOUN", None)),
        ("dance #2 slowly#1#2", ("dance #2 slowly", "", (1, 2))),
        ("he runs##0#0", ("he runs", "", None)),
        ("  a plain\tsentence ", ("a plain sentence", "", None)),
        ("move #3", ("move #3", "", None)),
    ],
)
def test_caption_lines(line, expected):
    assert parse_caption(line) == CaptionLine(*expected)


@pytest.mark.parametrize(
    "line", ["runs#run/VERB#5#2", "runs#run/VERB#-1#2", "runs#run/VERB#one#two", "#x/X#0#0", "12"]
)
def test_wrong_caption_lines_are_refused(line):
    with pytest.raises(InputError):
        parse_caption(line)


@given(st.text("ab #/.1", min_size=1))
def test_any_sentence_survives_its_fields(text):
    text = " ".join(f"a{text}".split())
    assert parse_caption(f"{text}#a/DET#1.0#2.0") == CaptionLine(text, "a/DET", (1, 2))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_prompt_files_read_alike_however_they_are_saved(tmp_path, encoding):
    path = tmp_path / "prompts.txt"
    path.write_bytes("\r\n a ballet plié \r\n\r\nwave, then sit".encode(encoding))
    assert read_prompts(path) == ["a ballet plié", "wave, then sit"]


@given(
    st.lists(
        st.text('ab é,;"', max_size=9).map(lambda text: " ".join(f"a{text}".split())), min_size=1
    ),
    st.sampled_from([".csv", ".tsv", ".xlsx"]),
)
def test_a_sheet_gives_its_prompt_column(tmp_path_factory, prompts, suffix):
    path = tmp_path_factory.mktemp("prompts") / f"sheet{suffix}"
    write_table(path, ["Note", "Prompt"], [["x", prompt] for prompt in prompts])
    assert read_prompts(path) == prompts


@pytest.mark.parametrize("prompt", ["", " \n", "?!", "walk " * 500])
def test_empty_and_endless_prompts_are_refused(prompt):
    with pytest.raises(InputError):
        clean_prompt(prompt)


def test_what_a_model_cannot_follow_is_named(caplog):
    vocabulary = {"jump", "three", "times"}
    with caplog.at_level(logging.WARNING):
        warn_of_limits(["Jump"], vocabulary)
        assert not caplog.records
        warn_of_limits(["jump three times", "springen"], vocabulary)
    assert "springen" in caplog.text
    assert "'three times' are not enforced" in caplog.text
