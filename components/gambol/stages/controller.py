"""Train MoConVQ's codes, world model and policy."""

from gambol.data.store import read_splits
from gambol.errors import InputError
from gambol.settings.controller import ControllerSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on


def run(stage: Stage) -> None:
    if not system_is_on("physics"):
        stage.output("controller")
        return
    import torch

    from gambol.models.moconvq.codec_job import CodecJob
    from gambol.models.moconvq.control_job import ControlJob
    from gambol.models.moconvq.controller import Controller
    from gambol.physics.references import References
    from gambol.physics.simulator import MujocoSimulator
    from gambol.training.fit import fit

    base = stage.base_part("controller")
    settings = stage.training_settings(ControllerSettings, base)
    references = References(ARTIFACTS / "retarget")
    if not (clips := references.of(read_splits(ARTIFACTS / "splits")["train"])):
        raise InputError("Every training clip needs a prop, such as stairs. Leave physics out.")
    if base:
        model = Controller.load(base)
        model.prepare_tuning(settings)
    else:
        torch.manual_seed(settings.seed)
        model = Controller(settings, references.humanoid)
        model.centre_on(clips)
    folder, checkpoint = stage.training_output("controller", "retarget", "splits")
    codec_checkpoint, curves = checkpoint.with_stem(f"{checkpoint.stem}-codec"), {}
    if model.codec.settings.steps:
        curves["codec_curve"] = fit(CodecJob(model.codec, clips), codec_checkpoint)
    job = ControlJob(model, clips, MujocoSimulator(model.humanoid))
    curves["curve"] = fit(job, checkpoint)
    model.save(folder, **curves)
    codec_checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    run_stage("controller", run)
