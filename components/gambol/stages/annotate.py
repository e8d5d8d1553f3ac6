"""Give every caption its spaCy tokens and its action instructions."""

from dataclasses import replace

from gambol.data.actions import Actions
from gambol.data.store import read_captions, write_captions
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.text.annotation import load_tagger, parse_actions, tag


def run(stage: Stage) -> None:
    captions, folder = read_captions(ARTIFACTS / "captions"), stage.output("annotate")
    # A dataset's own tokens stay, since published figures were computed on them.
    if bare := sorted({caption.text for caption in captions if not caption.tokens}):
        tokens = dict(zip(bare, tag(load_tagger(), bare), strict=True))
        captions = [c if c.tokens else replace(c, tokens=tokens[c.text]) for c in captions]
    write_captions(folder, captions)
    texts = sorted({caption.text for caption in captions})
    Actions(*parse_actions(load_tagger(parser=True), texts)).write(folder)


if __name__ == "__main__":
    run_stage("annotate", run)
