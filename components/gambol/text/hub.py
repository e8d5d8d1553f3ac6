"""Pretrained models, by name from the hub or from a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

from gambol.errors import InputError


@contextmanager
def loading(name: str, revision: str, role: str, setting: str) -> Iterator[dict[str, Any]]:
    """Yield `from_pretrained`'s options, with the commit that `revision` names now."""
    # Else Transformers fetches compiled GPU code from the hub, at no fixed revision.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        if not Path(name).is_dir():
            revision = Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
        yield {"revision": revision, "trust_remote_code": False}
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the {role} {name}: {str(error).strip().splitlines()[0]} "
            f"Check the network, or set {setting} to a model or a folder that you can reach."
        ) from error
