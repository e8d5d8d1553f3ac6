"""The evaluator of Guo et al. (2022), from the user's copy of its files. None of them is run."""

import pickletools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from gambol.data.store import Caption
from gambol.errors import InputError
from gambol.evaluation.evaluator import MAX_FRAMES, Evaluator
from gambol.models.padding import padded
from gambol.models.parts import load_weights, read_part, save_part
from gambol.motion.features import feature_blocks, feature_width
from gambol.motion.npy import read_npy
from gambol.motion.skeleton import SKELETONS, Floats, Skeleton

FILES = ("finest.tar", "mean.npy", "std.npy", "our_vab_data.npy", "our_vab_idx.pkl")
_MAX_TOKENS = 20
_TAGS = ("VERB", "NOUN", "DET", "ADP", "NUM", "AUX", "PRON", "ADJ", "ADV")
# Location, body, object, action and description words, which get a class in place of their tag.
_WORD_CLASSES = (
    "anticlockwise back backward clockwise counterclockwise curve down forward left right "
    "straight up",
    "arm chin eye face feet foot hand knee leg mouth shoulder thigh waist",
    "ball baseball basketball car chair dumbbell floor handrail stair window",
    "balance bend bring climb dance flap hop jog jump kick kneel lean lift lower pick put raise "
    "rotate rub run shuffle sit spin spread squat stand stop stroll stumble swing throw turn "
    "walk wash",
    "angrily angry careful carefully fast happily happy quickly sad sadly slow slowly",
)
_CLASS_OF = {w: len(_TAGS) + n for n, words in enumerate(_WORD_CLASSES) for w in words.split()}
_OTHER = len(_TAGS) + len(_WORD_CLASSES)


class _Recurrent(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.input_emb = nn.Linear(inputs, width)
        self.gru = nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.hidden = nn.Parameter(torch.zeros(2, 1, width))
        self.output_net = nn.Sequential(
            nn.Linear(2 * width, width),
            nn.LayerNorm(width),
            nn.LeakyReLU(0.2),
            nn.Linear(width, 512),
        )

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(self.input_emb(inputs), lengths, True, enforce_sorted=False)
        _, (forward, backward) = self.gru(packed, self.hidden.repeat(1, len(inputs), 1))
        return self.output_net(torch.cat([forward, backward], dim=-1))


class _Text(_Recurrent):
    def __init__(self) -> None:
        super().__init__(300, 512)
        self.pos_emb = nn.Linear(_OTHER + 1, 300)


class _Movement(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        # The identities stand where the checkpoint's numbering has dropout.
        self.main = nn.Sequential(
            *(nn.Conv1d(inputs, 512, 4, 2, 1), nn.Identity(), nn.LeakyReLU(0.2)),
            *(nn.Conv1d(512, 512, 4, 2, 1), nn.Identity(), nn.LeakyReLU(0.2)),
        )
        self.out_net = nn.Linear(512, 512)

    def forward(self, features: Tensor) -> Tensor:
        return self.out_net(self.main(features.mT).mT)


class PublishedEvaluator(Evaluator):
    mean: Tensor
    std: Tensor
    glove: Tensor

    def __init__(self, skeleton: Skeleton, words: list[str]) -> None:
        super().__init__()
        self.skeleton, self._rows = skeleton, {word: row for row, word in enumerate(words)}
        self._columns = feature_blocks(skeleton)["contacts"].start
        self.movement_encoder = _Movement(self._columns)
        self.motion_encoder = _Recurrent(512, 1024)
        self.text_encoder = _Text()
        self.register_buffer("mean", torch.zeros(feature_width(skeleton)))
        self.register_buffer("std", torch.ones(feature_width(skeleton)))
        self.register_buffer("glove", torch.zeros(len(words), 300))

    def embed_motion_batch(self, motions: Sequence[Floats]) -> Tensor:
        # The convolutions see the padding, so its length is part of the protocol.
        features, present = padded(motions, length=MAX_FRAMES)
        lengths, device = (present.sum(1) // 4).clamp(min=1), self.mean.device
        features = (features.to(device) - self.mean) / self.std * present[..., None].to(device)
        return self.motion_encoder(self.movement_encoder(features[..., : self._columns]), lengths)

    def embed_caption_batch(self, captions: Sequence[Caption]) -> Tensor:
        sentences = [["sos/OTHER", *c.tokens.split()[:_MAX_TOKENS], "eos/OTHER"] for c in captions]
        words, present = padded([np.array([self._look_up(t) for t in s]) for s in sentences])
        rows, classes = words.to(self.mean.device).unbind(-1)
        tags = self.text_encoder.pos_emb(nn.functional.one_hot(classes, _OTHER + 1).float())
        return self.text_encoder(self.glove[rows] + tags, present.sum(1))

    def _look_up(self, token: str) -> tuple[int, int]:
        word, _, tag = token.rpartition("/")
        if word not in self._rows:
            return self._rows["unk"], _OTHER
        return self._rows[word], _CLASS_OF.get(word, _TAGS.index(tag) if tag in _TAGS else _OTHER)

    def save(self, folder: Path) -> None:
        about = {"kind": "published", "skeleton": self.skeleton.name, "words": [*self._rows]}
        save_part(folder, self, True, **about)  # Published scores need the weights unrounded.

    @classmethod
    def load(cls, folder: Path) -> "PublishedEvaluator":
        part = read_part(folder)
        return load_weights(folder, cls(SKELETONS[part["skeleton"]], part["words"]))

    @classmethod
    def import_from(cls, folder: Path, skeleton: Skeleton) -> "PublishedEvaluator":
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise InputError(
                f"{folder} lacks {', '.join(missing)}. The published evaluator needs "
                f"{', '.join(FILES)} side by side. Empty the folder to train an evaluator."
            )
        weights_file, mean_file, std_file, vectors_file, index_file = (folder / n for n in FILES)
        index = _read_word_index(index_file)
        mean, std, vectors = (read_npy(path) for path in (mean_file, std_file, vectors_file))
        model = cls(skeleton, list(index))
        try:
            checkpoint = torch.load(weights_file, map_location="cpu", weights_only=True)
        except Exception as error:  # torch raises a different kind for each way to be wrong.
            raise InputError(
                f"{weights_file} is cut off, or holds more than weights, so it was not loaded. "
                "Copy text_mot_match/model/finest.tar again."
            ) from error
        try:
            arrays = {"mean": mean, "std": std, "glove": vectors[list(index.values())]}
            weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
            for name, _ in model.named_children():
                weights |= {f"{name}.{key}": value for key, value in checkpoint[name].items()}
            model.load_state_dict(weights)
        except (LookupError, RuntimeError, TypeError) as error:
            raise InputError(
                f"The files in {folder} are not the evaluator for {skeleton.name}'s "
                f"{feature_width(skeleton)} features. Each dataset has its own."
            ) from error
        return model.eval()


def _read_word_index(path: Path) -> dict[str, int]:
    """The words and rows of a pickled dictionary, read off its opcodes without running them."""
    literals = (pickletools.pyunicode, pickletools.pyint, pickletools.pyinteger_or_bool)
    try:
        opcodes = pickletools.genops(path.read_bytes())
        values = [v for op, v, _ in opcodes if op.stack_after and op.stack_after[-1] in literals]
    except ValueError:
        values = []
    pairs = list(zip(values[::2], values[1::2], strict=False))
    index = {word: row for word, row in pairs if isinstance(word, str) and isinstance(row, int)}
    if len(index) < len(pairs) or "unk" not in index:
        raise InputError(f"{path} is not GloVe's table of words and rows. Copy it again.")
    return index
