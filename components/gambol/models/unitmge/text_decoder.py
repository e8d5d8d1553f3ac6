"""From a few vectors to words, through a frozen pretrained model or a small one that is trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gambol.models.padding import padded
from gambol.models.sampler import TOP_TOKENS, draw, uniform_noise
from gambol.settings.ctmv import TextVaeSettings
from gambol.text.hub import loading

TEMPERATURE = 0.8
_PADDING = -1
# At 1, the search prefers the long training captions that the model knows by heart.
_LENGTH_PENALTY = 0.5
_TOKENISER = "tokeniser.json"
_OWN_VOCABULARY = 1500
_END = "<end>"


def write_tokeniser(folder: Path, texts: Sequence[str]) -> None:
    """For the small model. It works on bytes, so fine-tuning may bring any new word."""
    tokeniser = Tokenizer(models.BPE())
    tokeniser.normalizer = normalizers.Lowercase()
    tokeniser.pre_tokenizer, tokeniser.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=_OWN_VOCABULARY,
        special_tokens=[_END],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokeniser.train_from_iterator(texts, trainer)
    tokeniser.save(str(folder / _TOKENISER))


class TextDecoder(nn.Module):
    """BART attends to the vectors as to its own encoder's states. A causal model continues them."""

    def __init__(self, settings: TextVaeSettings, folder: Path) -> None:
        import transformers

        super().__init__()
        self._max_tokens, self.revision = settings.max_tokens, settings.text_revision
        if name := settings.text_model:
            with loading(name, settings.text_revision, "text decoder", "text_model") as source:
                config = transformers.AutoConfig.from_pretrained(name, **source)
                loader: Any = transformers.AutoModelForCausalLM
                if getattr(config, "is_encoder_decoder", False):
                    loader = transformers.AutoModelForSeq2SeqLM
                network = loader.from_pretrained(name, **source, dtype="float32")
                tokeniser: Any = transformers.AutoTokenizer.from_pretrained(name, **source)
            self.revision = source["revision"]
            network.requires_grad_(False).eval()
        else:
            tokeniser = transformers.PreTrainedTokenizerFast(
                tokenizer_file=str(folder / _TOKENISER), eos_token=_END
            )
            network = self.own = transformers.LlamaForCausalLM(_own_config(settings, tokeniser))
        # In a list, a pretrained model is no submodule: it is neither trained nor saved.
        self._held: list[Any] = [network]
        self._tokeniser, self._end = tokeniser, tokeniser.eos_token_id
        self.has_encoder: bool = getattr(network.config, "is_encoder_decoder", False)
        self.width: int = network.config.hidden_size

    def ids(self, texts: Sequence[str]) -> Tensor:
        """[B, T] targets. A text that is cut short gets no end mark."""
        rows = self._tokeniser(
            list(texts), add_special_tokens=self.has_encoder, split_special_tokens=True
        )["input_ids"]
        ending = [] if self.has_encoder else [self._end]
        return padded([np.array([*row, *ending][: self._max_tokens]) for row in rows], _PADDING)[0]

    def loss(self, vectors: Tensor, ids: Tensor) -> Tensor:
        network, taught = self._held[0].to(vectors.device), ids != _PADDING
        earlier = ids[:, :-1].clamp(min=0)
        if self.has_encoder:
            start = torch.full_like(ids[:, :1], network.config.decoder_start_token_id)
            inputs = {"input_ids": torch.cat([start, earlier], 1), "encoder_hidden_states": vectors}
            states = network.get_decoder()(**inputs, use_cache=False)[0]
        else:
            read = torch.cat([vectors, network.get_input_embeddings()(earlier)], 1)
            states = network.base_model(inputs_embeds=read, use_cache=False)[0][:, -ids.shape[1] :]
        if not states.is_cuda:  # A GPU is quicker to score the padding than to be asked for it.
            states, ids = states[taught], ids[taught]
        logits = network.get_output_embeddings()(states)
        return cross_entropy(logits.flatten(0, -2), ids.flatten(), ignore_index=_PADDING)

    def write(self, vectors: Tensor, beams: int = 1, seeds: Sequence[int] = ()) -> list[str]:
        """The likeliest texts, or with `seeds` a random one from each."""
        import transformers

        network, present = self._held[0].to(vectors.device), torch.ones_like(vectors[..., 0]).long()
        inputs: dict[str, Any] = {"inputs_embeds": vectors}
        if self.has_encoder:
            inputs = {"encoder_outputs": transformers.modeling_outputs.BaseModelOutput(vectors)}
        if beams > 1:
            inputs["length_penalty"] = _LENGTH_PENALTY
        ids = network.generate(
            **inputs,
            attention_mask=present,
            max_new_tokens=self._max_tokens,
            min_new_tokens=2,
            num_beams=beams,
            num_return_sequences=beams,
            do_sample=False,
            eos_token_id=self._end,
            pad_token_id=self._end,
            logits_processor=[_Draw(seeds, self._max_tokens)] if seeds else None,
        )
        # Of each text's beams, the best that came to an end within the limit.
        ids = ids.unflatten(0, (-1, beams))
        best = (ids[..., 1:] == self._end).any(-1).byte().argmax(1)
        texts = self._tokeniser.batch_decode(
            ids[torch.arange(len(ids)), best], skip_special_tokens=True
        )
        return [" ".join(text.split()) for text in texts]


class _Draw:
    """Leaves one token to choose, so that each text follows from its own seed."""

    def __init__(self, seeds: Sequence[int], steps: int) -> None:
        self._noise = iter(uniform_noise(seeds, steps).T)

    def __call__(self, _: Tensor, scores: Tensor) -> Tensor:
        best, tokens = scores.topk(min(TOP_TOKENS, scores.shape[1]))
        picks = draw(best / TEMPERATURE, next(self._noise).contiguous().to(scores.device))
        return torch.full_like(scores, -torch.inf).scatter(1, tokens.gather(1, picks[:, None]), 0)


def _own_config(settings: TextVaeSettings, tokeniser: Any) -> Any:
    import transformers

    return transformers.LlamaConfig(
        vocab_size=len(tokeniser),
        hidden_size=settings.width,
        intermediate_size=2 * settings.width,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        num_key_value_heads=settings.heads,
        bos_token_id=None,
        eos_token_id=tokeniser.eos_token_id,
        tie_word_embeddings=False,
    )
