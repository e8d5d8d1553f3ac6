"""A local causal language model: batched decoding, free or under a grammar, and LoRA adapters."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from gambol.device import device_name, has_fast_bfloat16
from gambol.models.padding import padded
from gambol.models.sampler import TOP_TOKENS, draw, uniform_noise
from gambol.narrow import compute_in_float32, pack
from gambol.settings.language import LanguageSettings, LoraSettings
from gambol.text.conversation import Conversation, Reply, Turn
from gambol.text.hub import loading

ADAPTER = "adapter.safetensors"
LARGE_WIDTH = 2048
"""From here on a model has over a billion weights, which in float32 would fill a laptop."""
_ROWS = 32


class LanguageModel:
    def __init__(
        self, settings: LanguageSettings, section: str, frozen: bool = False, exact: bool = False
    ) -> None:
        """A `frozen` model is not trained, and so may be narrowed. An `exact` one is float32."""
        import transformers

        name, device = settings.model, device_name()
        with loading(name, settings.revision, "language model", f"{section}.model") as source:
            config = transformers.AutoConfig.from_pretrained(name, **source).get_text_config()
            self._is_native = has_fast_bfloat16(device) and not exact
            saves_memory = frozen and device == "cpu" and config.hidden_size >= LARGE_WIDTH
            dtype = "bfloat16" if self._is_native or saves_memory else "float32"
            loader: Any = transformers.AutoModelForCausalLM
            self.network = loader.from_pretrained(name, **source, dtype=dtype).to(device)
            self._tokeniser: Any = transformers.AutoTokenizer.from_pretrained(name, **source)
        self.revision: str = source["revision"]
        self._end: int = self._tokeniser.eos_token_id
        self._uses_chat = bool(self._tokeniser.chat_template)

    def freeze(self) -> "LanguageModel":
        """Make a `frozen` model ready to run. After this it takes no adapter."""
        if self.network.dtype == torch.bfloat16 and not self._is_native:
            compute_in_float32(self.network)
        else:
            pack(self.network, self.network.dtype)
        return self

    def add_adapter(self, settings: LoraSettings) -> None:
        """From here on prompts are plain text, which has far fewer tokens than a chat's."""
        from peft import LoraConfig, get_peft_model

        layers = self.network.config.get_text_config().num_hidden_layers
        first = layers - max(1, round(settings.tuned_share * layers))
        tuned = [
            name
            for name, module in self.network.named_modules()
            if type(module).__name__ in ("Linear", "Conv1D")
            and any(part.isdigit() and int(part) >= first for part in name.split(".")[:4])
        ]
        torch.manual_seed(settings.seed)
        config = LoraConfig(r=settings.rank, lora_alpha=settings.alpha, target_modules=tuned)
        self.network, self._uses_chat = get_peft_model(self.network, config), False

    def save_adapter(self, folder: Path) -> None:
        from peft import get_peft_model_state_dict

        weights = get_peft_model_state_dict(self.network, save_embedding_layers=False)
        save_file({name: each.half().cpu() for name, each in weights.items()}, folder / ADAPTER)

    def load_adapter(self, folder: Path, settings: LoraSettings) -> None:
        """Fold the adapter into the weights, so that it costs no time."""
        from peft import set_peft_model_state_dict

        self.add_adapter(settings)
        set_peft_model_state_dict(self.network, load_file(folder / ADAPTER))
        self.network = self.network.merge_and_unload().eval()

    def lesson(self, instructions: str, turns: Sequence[Turn]) -> tuple[list[int], list[bool]]:
        """The turns as plain tokens, and which of them are answers."""
        ids = self._ids(f"{instructions}\n\n") if instructions else []
        taught = [False] * len(ids)
        for question, answer in turns:
            asked, answered = self._ids(f"{question}\n"), [*self._ids(answer), self._end]
            ids += asked + answered
            taught += [False] * len(asked) + [True] * len(answered)
        return ids, taught

    def opened(self, text: str) -> list[int]:
        """The text's tokens after an end mark, so that the first is predicted too."""
        return [self._end, *self._ids(text)]

    def replies(
        self,
        prompts: Sequence[Conversation | str],
        seeds: Sequence[int],
        *,
        count: int = 1,
        temperature: float = 0,
        grammar: regex.Pattern[str] | None = None,
        max_tokens: int = 1000,
    ) -> Iterator[tuple[int, list[Reply]]]:
        """Each prompt's number with `count` replies, which follow from its seed.

        A plain text is continued. With a grammar, a reply ends as soon as it matches.
        """
        tokens, size = list(map(self.tokens_of, prompts)), max(1, _ROWS // count)
        order = sorted(range(len(tokens)), key=lambda number: len(tokens[number]))
        for start in range(0, len(order), size):
            numbers = order[start : start + size]
            decoding = _Decoding(self.network, [tokens[n] for n in numbers], count)
            noise = uniform_noise([seeds[n] for n in numbers], count * max_tokens)
            for column in noise.view(-1, max_tokens).T:
                going = []
                for row, logits in zip(decoding.running, decoding.logits, strict=True):
                    written = decoding.written[row]
                    options = self._options(logits, written, grammar, bool(temperature))
                    pick = draw(logits[None, options] / (temperature or 1), column[row, None])
                    written.append(options[pick])
                    is_matched = grammar and grammar.fullmatch(self._text(written))
                    going.append(not is_matched and written[-1] != self._end)
                if not decoding.advance(going):
                    break
            replies = [
                Reply(self._text(ids), row not in decoding.running)
                for row, ids in enumerate(decoding.written)
            ]
            yield from ((n, replies[count * p : count * (p + 1)]) for p, n in enumerate(numbers))

    def _options(
        self, logits: Tensor, ids: list[int], grammar: regex.Pattern[str] | None, several: bool
    ) -> list[int]:
        """The likeliest tokens that keep to the grammar."""
        so_far = self._text(ids) if grammar else ""

        def fits(token: int) -> bool:
            if not grammar:
                return True
            text = self._text([*ids, token])
            return len(text) > len(so_far) and bool(grammar.fullmatch(text, partial=True))

        for reach, count in ((TOP_TOKENS, None if several else 1), (len(logits), 1)):
            likeliest = logits.topk(min(reach, len(logits))).indices.tolist()
            if options := list(islice(filter(fits, likeliest), count)):
                return options
        return [self._end]

    def tokens_of(self, conversation: Conversation | str) -> list[int]:
        if isinstance(conversation, str):
            return self._ids(conversation)
        if not self._uses_chat:
            ids, _ = self.lesson(conversation.instructions, conversation.examples)
            return ids + self._ids(f"{conversation.question}\n")
        text = self._tokeniser.apply_chat_template(
            conversation.messages(), add_generation_prompt=True, tokenize=False
        )
        return self._tokeniser.encode(text, add_special_tokens=False)

    def _ids(self, text: str) -> list[int]:
        return self._tokeniser.encode(text, add_special_tokens=False, split_special_tokens=True)

    def _text(self, ids: list[int]) -> str:
        return self._tokeniser.decode(ids, skip_special_tokens=True)


class _Decoding:
    """A batch under way. What its prompts share is read once, and finished rows leave it."""

    logits: Tensor

    def __init__(self, network: Any, prompts: list[list[int]], copies: int) -> None:
        self._network, self._cache = network, None
        self._present = torch.ones(1, 0, dtype=torch.bool)
        columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        shared = len(list(takewhile(lambda ids: prompts[1:] and len({*ids}) == 1, columns)))
        if shared:
            self._read([prompts[0][:shared]])
        self._keep([0] * len(prompts))
        self._read([prompt[shared:] for prompt in prompts])
        self._keep([row for row in range(len(prompts)) for _ in range(copies)], with_logits=True)
        self.running = list(range(len(prompts) * copies))
        self.written: list[list[int]] = [[] for _ in self.running]

    def advance(self, going: list[bool]) -> bool:
        """Read the last token of each running row that goes on, and say whether any does."""
        places = [place for place, goes_on in enumerate(going) if goes_on]
        self.running = [self.running[place] for place in places]
        if places:
            self._keep(places)
            self._read([self.written[row][-1:] for row in self.running])
        return bool(places)

    def _keep(self, rows: list[int], with_logits: bool = False) -> None:
        if rows == list(range(len(self._present))):
            return
        self._present = self._present[rows]
        if with_logits:
            self.logits = self.logits[rows]
        if self._cache is not None:
            self._cache.batch_select_indices(torch.tensor(rows, device=self._network.device))

    @torch.no_grad()
    def _read(self, rows: list[list[int]]) -> None:
        # Padding goes in front, so that every row's last token is in the last column.
        ids, present = (t.flip(1) for t in padded([np.array(r[::-1]) for r in rows]))
        self._present, device = torch.cat([self._present, present], 1), self._network.device
        output = self._network(
            input_ids=ids.to(device),
            attention_mask=self._present.to(device),
            position_ids=(self._present.cumsum(1) - 1).clamp(0)[:, -ids.shape[1] :].to(device),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
        )
        self._cache, self.logits = output.cache, output.logits[:, -1].float().cpu()
