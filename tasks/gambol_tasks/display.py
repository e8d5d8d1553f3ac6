"""A run's scores and curves as artifacts in Prefect's UI."""

import base64
import io
import re
from collections.abc import Mapping

from prefect.artifacts import create_image_artifact, create_table_artifact

from gambol.loss_curves import Points
from gambol.metric_names import METRICS
from gambol.score_tables import cell, metrics_in
from gambol_tasks.recording import Recorded

_COLUMNS = 4


def show(recorded: Recorded) -> None:
    run = recorded.experiment.name
    for name, report in recorded.reports.items():
        if sources := report["scores"]:
            rows = [
                {"source": source} | {METRICS[m][0]: cell(figures, m) for m in metrics_in(sources)}
                for source, figures in sources.items()
            ]
            key, about = re.sub("[^a-z0-9]+", "-", f"scores-{name}"), " ".join(report["notes"])
            create_table_artifact(rows, key, f"`{run}`: `{name}`. {about}")
    if recorded.curves:
        create_image_artifact(_plot(recorded.curves), "loss-curves", f"`{run}`: loss by step.")


def _plot(curves: Mapping[str, Points]) -> str:
    from matplotlib.figure import Figure

    rows = -(-len(curves) // _COLUMNS)
    figure = Figure((3 * _COLUMNS, 2.2 * rows))
    figure.subplots_adjust(0.05, 0.12 / rows, 0.98, 1 - 0.14 / rows, wspace=0.3, hspace=0.45)
    for number, (name, points) in enumerate(curves.items(), start=1):
        axes = figure.add_subplot(rows, _COLUMNS, number, title=name)
        axes.plot(*zip(*points, strict=True), marker="." * (len(points) < 10))
        axes.locator_params(nbins=3)
    figure.savefig(picture := io.BytesIO(), format="png", dpi=80)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
