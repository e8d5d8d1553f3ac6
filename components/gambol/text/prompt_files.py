"""Files of prompts: plain text, or a sheet."""

from pathlib import Path

from gambol import tables
from gambol.errors import InputError
from gambol.files import read_text
from gambol.text.prompts import clean_prompt

_COLUMNS = {"prompt": ("prompt", "prompts", "text", "caption", "description", "scene")}
_NOT_READ = (".json", ".jsonl", ".rtf", ".doc", ".docx", ".odt")


def read_prompts(path: Path) -> list[str]:
    """One prompt a line, or a sheet's `prompt` column. Blanks are passed over."""
    suffix = path.suffix.lower()
    if suffix in _NOT_READ:
        raise InputError(f"{path} is not plain text. Save the prompts as .txt, one on each line.")
    if suffix in (*tables.SUFFIXES, *tables.OTHER_SPREADSHEETS):
        placed = [(row.place("prompt"), row["prompt"]) for row in tables.read_table(path, _COLUMNS)]
    else:
        lines = enumerate(read_text(path).splitlines(), start=1)
        placed = [(f"{path}, line {number}", line) for number, line in lines if line.strip()]
    prompts = []
    for place, text in placed:
        try:
            prompts.append(clean_prompt(text))
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
    if not prompts:
        raise InputError(f"{path} has no prompts. Put one on each line.")
    return prompts
