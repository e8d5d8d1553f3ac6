"""A local causal language model: batched decoding, free or under a grammar, and LoRA adapters."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from gambol.device import device_name
from gambol.models.padding import padded
from gambol.models.sampler import draw, uniform_noise
from gambol.settings.language import LanguageSettings
from gambol.text.conversation import Conversation, Reply, Turn
from gambol.text.hub import loading

ADAPTER = "adapter.safetensors"
_ROWS = 48
_TOP_TOKENS = 30


class LanguageModel:
    def __init__(self, settings: LanguageSettings, section: str) -> None:
        import transformers

        name, device = settings.model, device_name()
        with loading(name, settings.revision, "language model", f"{section}.model") as revision:
            # Many processors multiply bfloat16 hundreds of times slower than float32.
            dtype = "float32" if device == "cpu" else "bfloat16"
            loader: Any = transformers.AutoModelForCausalLM
            self.network = loader.from_pretrained(name, revision=revision, dtype=dtype).to(device)
            self._tokeniser: Any = transformers.AutoTokenizer.from_pretrained(
                name, revision=revision
            )
        self.settings = settings.model_copy(update={"revision": revision})
        self._end: int = self._tokeniser.eos_token_id
        self._uses_chat = bool(self._tokeniser.chat_template)

    def add_adapter(self) -> None:
        """From here on prompts are plain text, which has far fewer tokens than a chat's."""
        from peft import LoraConfig, get_peft_model

        settings, layers = self.settings, self.network.config.get_text_config().num_hidden_layers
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

    def load_adapter(self, folder: Path) -> None:
        """Fold the adapter into the weights, so that it costs no time."""
        from peft import set_peft_model_state_dict

        self.add_adapter()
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

    def sample(
        self,
        conversations: Sequence[Conversation],
        seeds: Sequence[int],
        count: int,
        temperature: float,
        max_tokens: int,
    ) -> Iterator[tuple[int, list[Reply]]]:
        """Each conversation's number with `count` replies, which follow from its seed."""
        for numbers, decoding in self._batches(conversations, count):
            noise = uniform_noise([seeds[n] for n in numbers], count * max_tokens)
            for column in noise.view(-1, max_tokens).T:
                logits, tokens = decoding.logits.topk(min(_TOP_TOKENS, decoding.logits.shape[1]))
                picks = draw(logits.cpu() / temperature, column[decoding.running])
                if not decoding.advance(tokens.cpu().gather(1, picks[:, None])[:, 0].tolist()):
                    break
            replies = [
                Reply(self._text(ids), row not in decoding.running)
                for row, ids in enumerate(decoding.written)
            ]
            yield from ((n, replies[count * p : count * (p + 1)]) for p, n in enumerate(numbers))

    def constrained(
        self, conversations: Sequence[Conversation], grammar: regex.Pattern[str]
    ) -> Iterator[tuple[int, str]]:
        """Each conversation's number with its likeliest answer, token by token, in the grammar."""
        for numbers, decoding in self._batches(conversations, 1):
            while decoding.advance(
                [
                    self._allowed(logits, decoding.written[row], grammar)
                    for row, logits in zip(decoding.running, decoding.logits, strict=True)
                ]
            ):
                pass
            yield from zip(numbers, map(self._text, decoding.written), strict=True)

    def _allowed(self, logits: Tensor, ids: list[int], grammar: regex.Pattern[str]) -> int:
        so_far = self._text(ids)
        if grammar.fullmatch(so_far):
            return self._end
        for count in (min(_TOP_TOKENS, len(logits)), len(logits)):
            for token in logits.topk(count).indices.tolist():
                text = self._text([*ids, token])
                if len(text) > len(so_far) and grammar.fullmatch(text, partial=True):
                    return token
        return self._end

    def _batches(
        self, conversations: Sequence[Conversation], copies: int
    ) -> Iterator[tuple[list[int], "_Decoding"]]:
        prompts, size = list(map(self._prompt, conversations)), max(1, _ROWS // copies)
        order = sorted(range(len(prompts)), key=lambda number: len(prompts[number]))
        for start in range(0, len(order), size):
            numbers = order[start : start + size]
            yield numbers, _Decoding(self.network, [prompts[n] for n in numbers], copies, self._end)

    def _prompt(self, conversation: Conversation) -> list[int]:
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

    def __init__(self, network: Any, prompts: list[list[int]], copies: int, end: int) -> None:
        self._network, self._end, self._cache = network, end, None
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

    def advance(self, tokens: list[int]) -> bool:
        """Write a token on each running row, and say whether any row runs on."""
        going = [place for place, token in enumerate(tokens) if token != self._end]
        for place in going:
            self.written[self.running[place]].append(tokens[place])
        self.running = [self.running[place] for place in going]
        if going:
            self._keep(going)
            self._read([[tokens[place]] for place in going])
        return bool(going)

    def _keep(self, rows: list[int], with_logits: bool = False) -> None:
        if rows == list(range(len(self._present))):
            return
        self._present = self._present[rows]
        if with_logits:
            self.logits = self.logits[rows]
        if self._cache is not None:
            self._cache.batch_select_indices(torch.tensor(rows))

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
        self._cache, self.logits = output.cache, output.logits[:, -1].float()
