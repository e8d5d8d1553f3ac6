"""Drop the scene texts that raters found unreasonable."""

import logging
from pathlib import Path

from gambol.data.scenes import read_scene_texts, write_scene_texts
from gambol.review.ratings import read_ratings
from gambol.review.scales import scale_of
from gambol.review.summary import describe_agreement, rejected, summarise
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.versioned import write_versioned

log = logging.getLogger(__name__)

FORMAT = 1


def run(stage: Stage) -> None:
    folder = stage.output("validation")
    if not system_is_on("think"):
        return
    texts = read_scene_texts(ARTIFACTS / "scene_texts")
    keys, stored = {text.key for text in texts}, read_ratings(Path(), "scenes")
    ratings = {each: grade for each, grade in stored.items() if each.item in keys}
    rated, dropped = {each.item for each in ratings}, rejected(ratings)
    kept = [text for text in texts if text.key not in dropped]
    counts = {
        "total": len(texts),
        "rated": sum(text.key in rated for text in texts),
        "dropped": len(texts) - len(kept),
        "kept": len(kept),
    }
    summary, stale = summarise(ratings, scale_of("scenes")), len(stored) - len(ratings)
    write_scene_texts(folder, kept)
    about = {"validated": bool(ratings), "texts": counts, "stale_ratings": stale}
    write_versioned(folder / "summary.json", FORMAT, **about, **summary)

    if stale:
        log.warning("Ratings that are unused, since their scene texts have changed: %d.", stale)
    if not ratings:
        log.warning(
            "The scene texts are unvalidated: none has a rating, so all %d are kept. "
            "`gambol review export` deals them to raters.",
            len(texts),
        )
        return
    log.info("Scene texts: %(total)d, of which %(rated)d rated and %(dropped)d dropped.", counts)
    log.info("%s", describe_agreement(summary["agreement"]))


if __name__ == "__main__":
    run_stage("validation", run)
