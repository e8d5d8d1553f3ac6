"""Gather the chosen systems into a folder that works with no dataset."""

from gambol.bundling import write_bundle
from gambol.settings.params import Params
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on

_SYSTEM_GENERATORS = {"act": "gambol.models.taat.act:Act"}


def run(stage: Stage) -> None:
    params = stage.settings(Params)
    generators = {name: path for name, path in _SYSTEM_GENERATORS.items() if system_is_on(name)}
    generators |= {name: settings.path for name, settings in params.generators.items()}
    write_bundle(stage.output("bundle"), ARTIFACTS, generators, params.systems.think, stage.base)


if __name__ == "__main__":
    run_stage("bundle", run)
