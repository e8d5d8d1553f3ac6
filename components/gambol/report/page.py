"""Putting the report together."""

from base64 import b64encode
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from gambol.api import Gambol
from gambol.bundle import Bundle
from gambol.data.corpus import Corpus
from gambol.motion.motion import Motion
from gambol.report.curves import loss_curves
from gambol.report.data import describe_scene_texts, rejects, split_summaries
from gambol.report.samples import Sampler
from gambol.report.tables import score_tables
from gambol.review.previews import SIZE, preview

_FPS = 15
_LONGEST_SHOWN_S = 6
_MOST_REJECTS = 200


def report_page(artifacts: Path) -> str:
    bundle, corpus = Bundle(artifacts / "bundle"), Corpus(artifacts)
    sampler = Sampler(Gambol(bundle), corpus)

    @cache
    def picture(motion: Motion) -> str:
        shown = motion[: round(_LONGEST_SHOWN_S * motion.fps)]
        return f"data:image/webp;base64,{b64encode(preview(shown, _FPS)).decode()}"

    source = Path(__file__).with_name("page.html.jinja").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(source).render(
        bundle=bundle,
        parts=[*bundle.generators, *filter(bundle.has, ("think", "text"))],
        is_synthetic=corpus.motions.synthetic,
        tables=score_tables(artifacts / "scores", bundle),
        tasks=list(sampler.tasks()),
        sampled_split=sampler.split,
        picture=picture,
        size=SIZE,
        longest_shown_s=_LONGEST_SHOWN_S,
        curves=loss_curves(bundle.folder),
        splits=split_summaries(corpus),
        rejects=rejects(artifacts),
        most_rejects=_MOST_REJECTS,
        scene_texts=describe_scene_texts(artifacts),
    )
