"""`gambol generate`."""

from itertools import cycle, islice
from typing import Annotated

import typer

from gambol.cli.options import (
    BundleOption,
    LlmOption,
    ModelOption,
    PromptsOption,
    SeedOption,
    texts_from,
)
from gambol.cli.output import Out, Output, OutputOptions, writes_motion
from gambol.cli.track import AssistOption, MjcfOption, SimulatedOutput
from gambol.errors import InputError

_MAX_MOTIONS = 100_000


@writes_motion
def generate(
    text: Annotated[str | None, typer.Argument(help="What the figure does.")] = None,
    *,
    out: Out,
    prompts: PromptsOption = None,
    scene: Annotated[
        bool, typer.Option("--scene", help="The text is a scene: think, then act the plans.")
    ] = False,
    samples: Annotated[
        int | None, typer.Option(min=1, help="Motions for each prompt. Default: 1, or one a plan.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="Default: the model decides.")] = None,
    seed: SeedOption = 0,
    model: ModelOption = None,
    physics: Annotated[
        bool, typer.Option("--physics", help="Pass the motion through the simulated body.")
    ] = False,
    assist: AssistOption = True,
    mjcf: MjcfOption = None,
    llm: LlmOption = None,
    bundle: BundleOption = None,
    options: OutputOptions,
) -> None:
    """Make motion from a sentence."""
    from gambol.api import load
    from gambol.text.plans import plan_line

    texts, count = texts_from(text, prompts), samples or 1
    if len(texts) * count > _MAX_MOTIONS:
        raise InputError(f"That is over the limit of {_MAX_MOTIONS} motions. Ask for fewer.")
    if llm and not scene and model != "physics":
        raise InputError(
            "--llm thinks about a scene, or writes codes. Add --scene or --model physics."
        )
    inputs = [prompts] if prompts else []
    output = Output(out, options, len(texts) * count, inputs=inputs, generated=True)
    models = load(bundle)
    model = model or models.default_model
    physics = physics or model == "physics"
    if not physics and (mjcf or not assist):
        raise InputError("--mjcf and --no-assist are for the simulated body. Add --physics.")
    wanted: list[tuple[str, dict[str, object]]] = [(t, {}) for t in texts for _ in range(count)]
    if scene:
        wanted = []
        for each, plans in zip(texts, models.think(texts, llm), strict=True):
            typer.echo("\n  ".join([each, *map(plan_line, plans)]), err=True)
            acted = islice(cycle(plans), samples or len(plans))
            wanted += [(plan_line(plan), {"scene": each, "plan": plan}) for plan in acted]
    texts = [text for text, _ in wanted]
    details = [{"seed": seed + n, "model": model} | more for n, (_, more) in enumerate(wanted)]
    if physics:
        simulated = SimulatedOutput(out, options, len(texts), mjcf, inputs)
        writer = None if scene else llm
        attempts = models.simulate(
            texts, seconds, seed=seed, model=model, assist=assist, llm=writer
        )
        simulated.write(attempts, texts, details)
    else:
        motions = models.stream(texts, seconds, seed=seed, model=model, foot_lock=False)
        output.write(motions, texts, details)
