"""Write the scene dataset, with mirrors, in HumanML3D's line format."""

from collections import defaultdict
from dataclasses import replace

from gambol.data.corpus import Corpus
from gambol.data.scenes import mirror_names, read_scene_texts, write_scene_texts
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.text.mirroring import mirror_words


def run(stage: Stage) -> None:
    folder = stage.output("annotate_scenes")
    if not system_is_on("think"):
        return
    from gambol.text.annotation import load_tagger, tag

    corpus = Corpus(ARTIFACTS, captions="annotate")
    texts, mirrors = read_scene_texts(ARTIFACTS / "validation"), mirror_names(corpus.captions)
    texts += [
        replace(
            t, clip=mirrors[t.clip], caption=mirror_words(t.caption), scene=mirror_words(t.scene)
        )
        for t in texts
        if t.clip in mirrors
    ]
    write_scene_texts(folder, texts)
    files, fps = defaultdict(list), corpus.skeleton.fps
    tokens = tag(load_tagger(), [text.scene for text in texts], lemmas=False)
    for text, tagged in zip(texts, tokens, strict=True):
        start, end = (frame / fps for frame in text.span or (0, 0))
        files[text.clip].append(f"{text.scene}#{tagged}#{start}#{end}\n")
    for clip, lines in files.items():
        path = folder / "texts" / f"{clip}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(lines).encode())


if __name__ == "__main__":
    run_stage("annotate_scenes", run)
