"""Small stand-ins for what a run stores."""

import json
from hashlib import md5

from gambol.files import folder_hashes, write_json
from gambol.storage.objects import key_of


def write_bundle(folder, weights, splits=None, parent=None):
    (folder / "models/act").mkdir(parents=True)
    (folder / "models/act/weights").write_text(weights)
    if splits:
        write_json(folder / "clips/clips.json", {"format": 1, "splits": splits})
    parts = ["models/act", *["clips"] * bool(splits)]
    manifest = {
        "format": 1,
        "generators": {"act": "gambol.models.taat.act:Act"},
        "parts": {part: folder_hashes(folder / part) for part in parts},
        "base_models": {"text_encoder": {"model": "an/encoder", "revision": "main"}},
        "skeleton": {"name": "humanml3d"},
        "lineage": {"gambol": "0.2.0", "parent": parent, "synthetic": True, "data": {}, "code": {}},
        "statistics": {"mean": [0.0], "std": [1.0]},
        "vocabulary": "",
        "verbs": {},
    }
    write_json(folder / "manifest.json", manifest)
    return folder


def write_output(store, files):
    """The hash of a folder of these texts, which is put in the store as DVC would."""

    def put(content, suffix=""):
        store.write(key_of(name := md5(content).hexdigest() + suffix), content)
        return name

    listed = [{"md5": put(text.encode()), "relpath": name} for name, text in sorted(files.items())]
    return put(json.dumps(listed).encode(), ".dir")


def lock_of(outputs):
    outs = "".join(f"    - path: {path}\n      md5: {each}\n" for path, each in outputs.items())
    return f"schema: '2.0'\nstages:\n  some:\n    cmd: some\n    outs:\n{outs}"
