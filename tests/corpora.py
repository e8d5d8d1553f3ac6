"""Small synthetic datasets and settings that several tests share."""

import shutil
from operator import attrgetter
from pathlib import Path

import numpy as np

from gambol.data.actions import Actions
from gambol.data.humanml import HumanMLFolder
from gambol.data.store import Statistics, write_captions, write_motions, write_splits
from gambol.settings.params import Params
from gambol.settings.section import parse_section, read_params
from gambol.text.instructions import instructions_in

ROOT = Path(__file__).parents[1]

_BASES = "walk run jump sit kick wave bend turn stand step start raise pick stop"
VERBS = {base + ending: base for base in _BASES.split() for ending in ("", "s", "ed", "ing")}
VERBS |= {"running": "run", "sitting": "sit", "waving": "wave", "ran": "run"}

# The joint of HumanML3D that stands in for each of KIT-ML's. KIT-ML lists the limbs at -X first.
KIT_FROM_HUMANML = [0, 3, 9, 12, 15, 17, 19, 21, 16, 18, 20, 2, 5, 8, 11, 11, 1, 4, 7, 10, 10]


def profile(name="demo"):
    values = read_params(ROOT / "profiles" / f"{name}.yaml")
    values["ingest"]["data"] = "data/raw/any"
    return parse_section(Params, values)


def tiny(section, profile_name="demo", **changes):
    sizes = {"width": 16, "layers": 2, "heads": 2, "codes": 24, "steps": 6, "batch_size": 8}
    settings = attrgetter(section)(profile(profile_name))
    sizes = {key: value for key, value in sizes.items() if hasattr(settings, key)}
    return type(settings)(**settings.model_dump() | sizes | changes)


def as_kit(joints):
    """HumanML3D joints at 20 fps as KIT-ML's: 21 joints, 12.5 fps, millimetres."""
    kit = joints[np.arange(0, len(joints) - 1, 20 / 12.5).round().astype(int)][:, KIT_FROM_HUMANML]
    kit[:, [14, 19]] = (kit[:, [13, 18]] + kit[:, [15, 20]]) / 2
    return 1000 * kit


def write_kit(source, folder):
    shutil.copytree(source, folder)
    for path in (folder / "new_joints").iterdir():
        np.save(path, as_kit(np.load(path)))
    return folder


def prepare(source, artifacts):
    dataset = HumanMLFolder(source)
    clips = dict(dataset.clips())
    write_motions(artifacts / "motions", clips.items(), dataset.skeleton, dataset.synthetic)
    write_captions(artifacts / "captions", dataset.captions)
    texts = {caption.text for caption in dataset.captions}
    Actions({t: instructions_in(t, VERBS) for t in texts}, VERBS).write(artifacts / "annotate")
    write_splits(artifacts / "splits", dataset.splits)
    training = (clips[name] for name in dataset.splits["train"])
    Statistics.of(training, dataset.skeleton).write(artifacts / "statistics")


def word_states(texts):
    """Stands in for a text encoder: a fixed random vector for each word, their mean first."""
    states = []
    for text in texts:
        words = [np.random.default_rng(list(w.encode())).normal(size=12) for w in text.split()]
        states.append(np.array([np.mean(words, 0), *words], np.float16))
    return states


def write_text_encoder(folder, kind="bert"):
    """A tiny encoder with random weights, which reads a character at a time."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, processors

    symbols = ["[PAD]", "[UNK]", "[CLS]", *"abcdefghijklmnopqrstuvwxyz ", "[SEP]"]
    ids = {symbol: number for number, symbol in enumerate(symbols)}
    tokeniser = Tokenizer(models.BPE(ids, [], unk_token="[UNK]"))
    marks = [(mark, ids[mark]) for mark in ("[CLS]", "[SEP]")]
    tokeniser.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", None, marks)
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokeniser, pad_token="[PAD]")
    fast.save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    sizes |= {"num_attention_heads": 2}
    torch.manual_seed(0)
    if kind == "bert":
        model = transformers.BertModel(transformers.BertConfig(vocab_size=len(ids), **sizes))
    else:
        marks = {"pad_token_id": 0, "bos_token_id": ids["[CLS]"], "eos_token_id": ids["[SEP]"]}
        config = transformers.CLIPConfig(
            text_config=sizes | marks | {"vocab_size": len(ids)},
            vision_config=sizes | {"image_size": 8, "patch_size": 4},
            projection_dim=12,
        )
        model = transformers.CLIPModel(config)
    model.save_pretrained(folder)
    return model.eval(), fast


def write_language_model(folder, kind="llama"):
    """A tiny language model with random weights, which writes a character at a time."""
    import torch
    import transformers
    from tokenizers import Tokenizer, decoders, models

    # With these, a random scene ends before the limit on its length.
    words = [f" {word}\n" for word in ("a bell", "a dog", "the rain", "his bus", "her name")]
    symbols = ["<end>", "?", *"abcdefghijklmnopqrstuvwxyz(),\n ", *words]
    tokeniser = Tokenizer(models.BPE({s: n for n, s in enumerate(symbols)}, [], unk_token="?"))
    tokeniser.decoder = decoders.Fuse()
    fast = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokeniser, eos_token="<end>", pad_token="<end>" if kind == "bart" else None
    )
    fast.save_pretrained(folder)
    sizes = {"vocab_size": len(symbols), "hidden_size": 32, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 2, "max_position_embeddings": 2048, "initializer_range": 0.3}
    sizes |= {"bos_token_id": 0, "eos_token_id": 0}
    config = transformers.GPT2Config(**sizes)
    if kind == "llama":
        config = transformers.LlamaConfig(**sizes, intermediate_size=32, num_key_value_heads=1)
    loader = transformers.AutoModelForCausalLM
    if kind == "bart":
        sides = ("encoder", "decoder")
        small = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
        config = transformers.BartConfig(
            **{f"{side}_{key}": value for side in sides for key, value in small.items()},
            **{f"{mark}_token_id": 0 for mark in ("bos", "eos", "pad", "decoder_start")},
            vocab_size=len(symbols),
            d_model=32,
            init_std=0.3,
            forced_eos_token_id=None,
        )
        loader = transformers.AutoModelForSeq2SeqLM
    torch.manual_seed(0)
    loader.from_config(config).save_pretrained(folder)
    return str(folder)
