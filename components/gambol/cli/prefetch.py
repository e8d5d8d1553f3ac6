"""`gambol prefetch`."""

from pathlib import Path

import typer

from gambol.cli.options import BundleOption
from gambol.cli.run import ProfileOption, SystemsOption


def prefetch(
    profile: ProfileOption = None, systems: SystemsOption = None, bundle: BundleOption = None
) -> None:
    """Download all that a run or a bundle will need, for machines with no network."""
    from huggingface_hub import constants
    from platformdirs import user_cache_path

    from gambol.api import load
    from gambol.text.annotation import load_tagger
    from gambol.workspace.downloads import download, models_of_bundle, models_of_run
    from gambol.workspace.workspace import Workspace

    workspace = Workspace.around(Path.cwd())
    if bundle or not (workspace or profile or systems):
        wanted = models_of_bundle(load(bundle).bundle)
    else:
        wanted = models_of_run(workspace, profile, systems)
        load_tagger()
    for name, revision in wanted:
        typer.echo(f"{name}: {download(name, revision) / 1e6:.0f} MB")
    typer.echo(
        f"All is in {constants.HF_HUB_CACHE} and {user_cache_path('gambol')}. Copy or share "
        "those folders, and set HF_HUB_OFFLINE=1 where there is no network."
    )
