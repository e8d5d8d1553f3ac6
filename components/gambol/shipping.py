"""Making a trained bundle the one that is installed with Gambol: python -m gambol.shipping DIR

The corpus's captions and clip names are not Gambol's to pass on. Model-written prompts take their
place, as the texts that fine-tuning replays and as the examples that `--llm` shows.
"""

import sys
from pathlib import Path
from typing import cast

from gambol.bundle import CAPTIONS, CLIPS, FORMAT, MANIFEST, SHIPPED, Bundle
from gambol.errors import InputError
from gambol.files import folder_hashes, read_json, write_json, written_whole
from gambol.text.everyday import everyday_actions
from gambol.versioned import write_versioned

MOST_BYTES, MOST_BYTES_IN_A_FILE = 40_000_000, 16_000_000


def ship(bundle: Bundle, folder: Path = SHIPPED) -> None:
    actions = everyday_actions()
    with written_whole(folder) as draft:
        bundle.copy_to(draft)
        prompts = sorted({prompt for action in actions for prompt in action.prompts})
        write_versioned(draft / CAPTIONS, FORMAT, captions=prompts)
        write_versioned(draft / CLIPS, FORMAT, splits={})
        if bundle.has("models/physics"):
            part = draft / "models/physics/part.json"
            examples = _own_codes(bundle, [action.name for action in actions])
            write_json(part, read_json(part) | {"examples": examples})
        manifest = read_json(draft / MANIFEST)
        hashes = {name: folder_hashes(draft / name) for name in manifest["parts"]}
        write_json(draft / MANIFEST, manifest | {"parts": hashes})
        sizes = [path.stat().st_size for path in Bundle(draft).files().values()]
        if sum(sizes) > MOST_BYTES or max(sizes) > MOST_BYTES_IN_A_FILE:
            raise InputError(
                f"The bundle has {sum(sizes):,} bytes, and its largest file {max(sizes):,}. "
                f"The limits are {MOST_BYTES:,} and {MOST_BYTES_IN_A_FILE:,}."
            )


def _own_codes(bundle: Bundle, texts: list[str]) -> dict[str, list[int]]:
    from gambol.api import Gambol
    from gambol.models.generator import Request
    from gambol.models.moconvq.generator import Moconvq

    model = cast(Moconvq, Gambol(bundle).generator("physics"))
    written = model.write([Request(text, seed) for seed, text in enumerate(texts)])
    return {text: codes[:, 0].tolist() for text, codes in zip(texts, written, strict=True)}


if __name__ == "__main__":
    ship(Bundle(Path(sys.argv[1])))
