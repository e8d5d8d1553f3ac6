"""Putting a bundle into the package: python -m gambol.shipping BUNDLE.

The copy holds none of its corpus's captions. Fine-tuning replays model-written prompts instead.
"""

import sys
from pathlib import Path

import numpy as np

from gambol.bundle import CAPTIONS, FORMAT, SHIPPED, Bundle
from gambol.errors import InputError
from gambol.files import folder_hashes, read_json, write_json, written_whole
from gambol.text.everyday import everyday_actions
from gambol.text.paraphrases import paraphrase
from gambol.versioned import write_versioned

MOST_BYTES, MOST_FILE_BYTES = 40_000_000, 16_000_000


def ship(bundle: Bundle, folder: Path) -> None:
    physics = "models/physics"
    if bundle.has(physics) and read_json(bundle.part(physics) / "part.json")["examples"]:
        raise InputError("Its physics model holds captions. Set controller_text.examples to 0.")
    rng = np.random.default_rng(0)
    plain = [prompt for action in everyday_actions() for prompt in action.prompts]
    prompts = {*plain, *(paraphrase(text, rng) for text in plain)}
    with written_whole(folder) as draft:
        bundle.copy_to(draft)
        write_versioned(draft / CAPTIONS, FORMAT, captions=sorted(prompts))
        manifest = read_json(draft / "manifest.json")
        manifest["parts"]["captions"] = folder_hashes((draft / CAPTIONS).parent)
        write_json(draft / "manifest.json", manifest)
        sizes = [path.stat().st_size for path in draft.rglob("*") if path.is_file()]
        if sum(sizes) > MOST_BYTES or max(sizes) > MOST_FILE_BYTES:
            raise InputError(
                f"It has {sum(sizes):,} bytes, {max(sizes):,} of them in one file. The limits are "
                f"{MOST_BYTES:,} and {MOST_FILE_BYTES:,}."
            )


if __name__ == "__main__":
    try:
        ship(Bundle(Path(*sys.argv[1:2])), SHIPPED)
    except InputError as error:
        sys.exit(f"Error: {error}")
