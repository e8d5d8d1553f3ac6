"""Putting the report together."""

from pathlib import Path

from gambol.api import Gambol
from gambol.bundle import Bundle
from gambol.data.corpus import Corpus
from gambol.report.curves import loss_curves
from gambol.report.data import describe_scene_texts, rejects, split_summaries
from gambol.report.rendering import rendered
from gambol.report.samples import Sampler
from gambol.report.tables import score_tables

_MOST_REJECTS = 200


def report_page(artifacts: Path) -> str:
    bundle, corpus = Bundle(artifacts / "bundle"), Corpus(artifacts)
    sampler = Sampler(Gambol(bundle), corpus)
    return rendered(
        "page.html.jinja",
        bundle=bundle,
        parts=[*bundle.generators, *filter(bundle.has, ("think", "text"))],
        is_synthetic=corpus.motions.synthetic,
        tables=score_tables(artifacts / "scores", bundle),
        tasks=list(sampler.tasks()),
        sampled_split=sampler.split,
        curves=loss_curves(bundle.folder),
        splits=split_summaries(corpus),
        rejects=rejects(artifacts),
        most_rejects=_MOST_REJECTS,
        scene_texts=describe_scene_texts(artifacts),
    )
