from hypothesis import given
from hypothesis import strategies as st

from gambol.files import read_text

WORDS = ["a person walks", "café", "l\u2019été", "Füße", "一个人走路", "走", "ходьба", "→", "90°"]


@given(
    st.lists(st.sampled_from(WORDS), min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
)
def test_unicode_text_reads_back_in_any_language(tmp_path_factory, words, encoding):
    path, text = tmp_path_factory.mktemp("text") / "a.csv", "file,caption\n" + "\n".join(words)
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


def test_windows_1252_reads_back(tmp_path):
    text = "a.bvh;the man\u2019s café walk, turning 90°\r\n"
    (tmp_path / "a.csv").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a.csv") == text
