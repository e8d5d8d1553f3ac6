"""One page on the run, which opens anywhere with no network."""

import logging

from gambol.report.page import report_page
from gambol.stages.stage import ARTIFACTS, Stage, run_stage


def run(stage: Stage) -> None:
    # The page tells of the samples' falls and odd words. In the run's log they would be alarming.
    for name in ("gambol.physics", "gambol.text"):
        logging.getLogger(name).setLevel(logging.ERROR)
    page = report_page(ARTIFACTS)
    (stage.output("report") / "report.html").write_bytes(page.encode(errors="replace"))


if __name__ == "__main__":
    run_stage("report", run)
