"""Tune Think."""

from gambol.data.actions import Actions
from gambol.data.scenes import read_scene_texts
from gambol.data.store import read_splits
from gambol.settings.think import ThinkSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.text.bank import Example
from gambol.text.instructions import instructions_in
from gambol.text.plans import shortened


def run(stage: Stage) -> None:
    if not system_is_on("think"):
        stage.output("think")
        return
    if stage.inherit("think"):
        return
    from gambol.data.embeddings import Embeddings
    from gambol.models.taat.think import Think

    settings, actions = stage.settings(ThinkSettings, "think"), Actions.read(ARTIFACTS / "annotate")
    inputs = ("splits", "annotate", "embed", "annotate_scenes")
    folder, checkpoint = stage.training_output("think", *inputs)
    training, dataset = set(read_splits(ARTIFACTS / "splits")["train"]), {}
    for text in read_scene_texts(ARTIFACTS / "annotate_scenes"):
        plan = shortened(instructions_in(text.caption, actions.verbs))
        # A mirror's scene that names no side is its twin's again, and teaches nothing.
        if plan and text.clip in training and text.scene not in dataset:
            dataset[text.scene] = Example(text.caption, text.scene, [plan])
    embed = Embeddings(ARTIFACTS / "embed")
    Think.train(folder, settings, list(dataset.values()), actions, embed, checkpoint)


if __name__ == "__main__":
    run_stage("think", run)
