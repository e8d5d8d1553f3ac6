"""Text to codes: a temporal transformer steps through time, and a depth one through codebooks."""

import torch
from torch import Tensor, nn

from gambol.models.attention import Transformer
from gambol.models.countdown import Countdown
from gambol.models.sampler import draw, guided
from gambol.settings.controller_text import ControllerTextSettings

MAX_CODES = 50
FREE = -1
"""In place of a code that is yet to be chosen, or that is padding."""


class TextModel(nn.Module):
    codebooks: Tensor

    def __init__(
        self, settings: ControllerTextSettings, codes: int, code_width: int, text_width: int
    ) -> None:
        super().__init__()
        self.settings, self.end = settings, codes
        width, narrow = settings.width, settings.depth_width
        self.register_buffer("codebooks", torch.zeros(settings.codebooks, codes, code_width))
        self.words = nn.Linear(text_width, width)
        self.slots = nn.Parameter(torch.randn(settings.text_slots, width))
        self.reader = Transformer(settings.model_copy(update={"layers": settings.text_layers}))
        self.no_text = nn.Parameter(torch.zeros(settings.text_slots, width))
        self.last_step = nn.Linear(code_width, width)
        self.codes_left = Countdown(MAX_CODES, width)
        self.temporal = Transformer(settings)
        self.narrow, self.so_far = nn.Linear(width, narrow), nn.Linear(code_width, narrow)
        self.depth = Transformer(
            settings.model_copy(update={"width": narrow, "layers": settings.depth_layers})
        )
        self.heads = nn.ModuleList(nn.Linear(narrow, codes + 1) for _ in range(settings.codebooks))

    def adopt(self, codebooks: Tensor) -> None:
        """Read codes by the first of these [codebooks, codes, width] vectors."""
        self.codebooks.copy_(codebooks[: len(self.codebooks)] / codebooks[0].std())

    def prefix(self, states: Tensor, present: Tensor) -> Tensor:
        """Text states [B, L, text width] to [B, slots, width]."""
        words, count = self.words(states.float()), len(self.slots)
        inputs = torch.cat([self.slots + words[:, :1], words], 1)
        return self.reader(inputs, nn.functional.pad(present, (count, 0), value=True))[:, :count]

    def forward(self, prefix: Tensor, heard: Tensor, codes: Tensor, lengths: Tensor) -> Tensor:
        """Logits [N, codebooks, codes + 1], for each step of `codes` that is not all FREE.

        Args:
            heard: [B, T - 1, codebooks], what the model is told that it wrote before each step.
            codes: [B, T, codebooks].
            lengths: [B], the number of steps that each sample is to have, or 0 for any.
        """
        sums = nn.functional.pad(self._sums(heard)[..., -1, :], (0, 0, 1, 0))
        places = torch.arange(codes.shape[1], device=codes.device)
        steps = self._steps(prefix, sums, lengths, places)
        states = self.temporal(torch.cat([prefix, steps], 1))[:, prefix.shape[1] :]
        real = codes[..., 0] != FREE
        states = self._deepen(states[real], codes[real][:, :-1])
        return torch.stack([head(states[:, n]) for n, head in enumerate(self.heads)], 1)

    @torch.no_grad()
    def sample(
        self, prefix: Tensor, given: Tensor, lengths: Tensor, noise: Tensor, shortest: int
    ) -> Tensor:
        """`given` [B, T, codebooks] with its FREE codes drawn, up to where each sample ends."""
        settings, result = self.settings, given.clone()
        readings = [(prefix, settings.guidance)]
        if settings.guidance != 1:
            readings.append((self.no_text.expand_as(prefix), 1 - settings.guidance))
        prefix, copies = torch.cat([each for each, _ in readings]), len(readings)
        weights = [weight for _, weight in readings]
        cache = self.temporal.new_cache(len(prefix), prefix.shape[1] + given.shape[1])
        sums = prefix.new_zeros(len(prefix), 1, self.codebooks.shape[-1])
        ended = torch.zeros_like(lengths, dtype=torch.bool)
        for step, place in enumerate(torch.arange(given.shape[1], device=given.device)[:, None]):
            inputs = self._steps(prefix, sums, lengths.repeat(copies), place)
            inputs = inputs if step else torch.cat([prefix, inputs], 1)
            states, codes = self.temporal(inputs, cache=cache)[:, -1], result[:, step]
            for layer, head in enumerate(self.heads):
                logits = head(self._deepen(states, codes[:, :layer].repeat(copies, 1))[:, -1])
                logits, going_on = guided(logits, weights), layer > 0 or step < shortest
                logits[:, self.end].masked_fill_((lengths > 0) | going_on, -torch.inf)
                least = logits.topk(min(settings.top_k, self.end)).values[:, -1:]
                logits = logits.masked_fill(logits < least, -torch.inf) / settings.temperature
                drawn = draw(logits, noise[:, step, layer])
                codes[:, layer] = drawn.where(codes[:, layer] == FREE, codes[:, layer])
            ended |= (codes[:, 0] == self.end) | ((lengths > 0) & (lengths <= step))
            codes.masked_fill_(ended[:, None], FREE)
            if ended.all():
                break
            sums = self._sums(codes)[:, -1:].repeat(copies, 1, 1)
        return result

    def _sums(self, codes: Tensor) -> Tensor:
        """[..., D] to [..., D, code width]: the sum of each code's vector and those before it."""
        layers = torch.arange(codes.shape[-1], device=codes.device)
        return self.codebooks[layers, codes.clamp(0, self.end - 1)].cumsum(-2)

    def _steps(self, prefix: Tensor, sums: Tensor, lengths: Tensor, places: Tensor) -> Tensor:
        left = self.codes_left.at(lengths, places)
        return self.last_step(sums) + left + prefix.mean(1, keepdim=True)

    def _deepen(self, states: Tensor, codes: Tensor) -> Tensor:
        """[N, width] and a step's first [N, D] codes to [N, D + 1, depth width]."""
        sums = nn.functional.pad(self._sums(codes), (0, 0, 1, 0))
        return self.depth(self.narrow(states)[:, None] + self.so_far(sums))
