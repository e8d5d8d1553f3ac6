"""The pretrained models that a run or a bundle will ask the hub for."""

from pathlib import Path

from huggingface_hub import snapshot_download

from gambol.bundle import Bundle
from gambol.settings.params import Params
from gambol.settings.section import PARAMS, parse_section, read_params
from gambol.text.hub import loading
from gambol.workspace.configuring import chosen_systems, profile_values
from gambol.workspace.creation import TEMPLATE
from gambol.workspace.workspace import Workspace

Models = list[tuple[str, str]]
"""Names and revisions."""
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"]


def models_of_run(workspace: Workspace | None, profile: str | None, systems: str | None) -> Models:
    workspace = workspace or Workspace(TEMPLATE)
    own = workspace.root / PARAMS
    values = (
        read_params(own)
        if own.exists() and not profile
        else profile_values(workspace, profile or "demo")
    )
    values["ingest"] = {"data": "data/raw/any"}
    if systems is not None:
        values["systems"] = chosen_systems(systems)
    params = parse_section(Params, values)
    on, scenes, judged = params.systems, params.scene_texts, params.evaluate_text
    vae = params.text_generation.vae
    named = [
        (True, params.embed.model, params.embed.revision),
        (on.think and scenes.source != "endpoint", scenes.model, scenes.revision),
        (on.think, params.think.model, params.think.revision),
        (on.diffusion, params.ctmv.text_model, params.ctmv.text_revision),
        (on.diffusion, params.tasks.bert_score_model, "main"),
        (on.text, vae.text_model, vae.text_revision),
        (on.text, judged.judge, judged.judge_revision),
        (on.text, judged.baseline.model, judged.baseline.revision),
    ]
    models = [(name, revision) for is_used, name, revision in named if is_used and name]
    if params.base_bundle:
        models += models_of_bundle(Bundle(workspace.root / params.base_bundle))
    return [each for each in dict.fromkeys(models) if not (workspace.root / each[0]).is_dir()]


def models_of_bundle(bundle: Bundle) -> Models:
    named = bundle.base_models.values()
    return [(each["model"], each["revision"]) for each in named if not Path(each["model"]).is_dir()]


def download(name: str, revision: str) -> int:
    """Its size in bytes. Weights in other formats, which many repositories also hold, stay out."""

    def fetch(patterns: list[str]) -> Path:
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*"
            )
        )

    with loading(name, revision, "model", "the setting that names it"):
        if not any((folder := fetch(_FILES)).glob("*.safetensors")):
            fetch(["pytorch_model*.bin"])
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())
