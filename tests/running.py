"""Running `gambol` as a user does."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "gambol"]
TINY = [
    "starter.clips_per_action=3",
    *(
        f"{stage}.{size}"
        for stage in (
            *("evaluator", "vqvae", "act", "ctmv", "mcre", "diffusion"),
            *("text_generation.vae", "text_generation.denoiser"),
        )
        for size in ("width=16", "steps=8", "batch_size=8")
    ),
    "feedback.steps=4",
    "sampling.steps=3",
    "tasks.completion_clips=4",
    "tasks.completion_samples=2",
    "evaluate_text.baseline.steps=2",
    *(f"controller{part}.steps=4" for part in ("", ".codec", "_text")),
    "controller.experience.bodies=4",
    "evaluate_physics.clips=2",
    "evaluate_physics.codebooks=[1]",
    "think.steps=2",
    "scene_texts.train_captions=4",
    "scene_texts.held_out_captions=8",
    "think.plans=2",
    "evaluation.multimodality_texts=1",
]


def gambol(folder, *arguments, status=0, command=COMMAND, **options):
    result = subprocess.run(
        [*command, *map(str, arguments)], cwd=folder, capture_output=True, text=True, **options
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def refusal(folder, *arguments):
    """The one message of a command that must exit with 2."""
    lines = gambol(folder, *arguments, status=2).stderr.splitlines()
    (message,) = [line for line in lines if line.startswith("Error: ")]
    assert lines[-1] == message
    return message


def stages_run(folder, *arguments, **options):
    stages = json.loads(gambol(folder, "run", "--json", *arguments, **options).stdout)["stages"]
    return {stage for stage, outcome in stages.items() if outcome == "ran"} - {"fingerprint"}
