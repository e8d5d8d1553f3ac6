"""Give every caption its spaCy tokens."""

from dataclasses import replace

from gambol.data.store import read_captions, write_captions
from gambol.stages.stage import ARTIFACTS, Stage, run_stage


def run(stage: Stage) -> None:
    captions = read_captions(ARTIFACTS / "captions")
    # A dataset's own tokens stay, since published figures were computed on them.
    if bare := sorted({caption.text for caption in captions if not caption.tokens}):
        from gambol.text.annotation import load_tagger, tag

        tokens = dict(zip(bare, tag(load_tagger(), bare), strict=True))
        captions = [c if c.tokens else replace(c, tokens=tokens[c.text]) for c in captions]
    write_captions(stage.output("annotate"), captions)


if __name__ == "__main__":
    run_stage("annotate", run)
