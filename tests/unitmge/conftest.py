import pytest

from corpora import profile, tiny, word_states, write_language_model
from gambol.models.generator import Context
from gambol.models.unitmge.clips import training_clips
from gambol.models.unitmge.ctmv_job import train_ctmv
from gambol.models.unitmge.diffusion import Diffusion
from gambol.models.unitmge.mcre_job import train_mcre
from gambol.settings.sampling import SAMPLING
from gambol.versioned import write_versioned


@pytest.fixture(scope="session", params=["demo", "paper"])
def context(request, corpus, tmp_path_factory):
    """A tiny model in each form: with a timeline, and with one latent and a random BART."""
    name, root, clips = request.param, tmp_path_factory.mktemp("unitmge"), training_clips(corpus)
    changes = {"text_layers": 2, "text_tokens": 3, "latent_width": 24}
    if name == "paper":
        changes["text_model"] = write_language_model(root / "bart", "bart")
    for part, train, more in (("ctmv", train_ctmv, changes), ("mcre", train_mcre, {})):
        (root / part).mkdir()
        settings = tiny(part, name, **more)
        train(root / part, settings, clips, corpus.skeleton, word_states, root / f"{part}.ckpt")
    context = Context(root / "diffusion", corpus.skeleton, word_states, root.joinpath)
    Diffusion.train(context, corpus, tiny("diffusion", name).model_dump(), root / "diffusion.ckpt")
    sampling = profile(name).sampling.model_dump() | {"steps": 3, "beams": 2}
    write_versioned(context.folder / SAMPLING, 1, settings=sampling)
    return context


@pytest.fixture(scope="session")
def model(context):
    return Diffusion(context)
