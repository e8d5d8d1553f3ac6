"""Gather the chosen systems into a folder that works with no dataset."""

from gambol.bundling import write_bundle
from gambol.settings.params import Params
from gambol.stages.stage import ARTIFACTS, Stage, run_stage


def run(stage: Stage) -> None:
    write_bundle(stage.output("bundle"), ARTIFACTS, stage.settings(Params), stage.base)


if __name__ == "__main__":
    run_stage("bundle", run)
