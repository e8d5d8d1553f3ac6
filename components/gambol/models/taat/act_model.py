"""TAAT's Act model: a causal transformer that reads a text and writes motion codes."""

import numpy as np
import torch
from torch import Tensor, nn

from gambol.models.attention import Transformer, sinusoids
from gambol.models.countdown import Countdown
from gambol.models.sampler import draw, guided
from gambol.models.taat.vqvae import Codes
from gambol.settings.act import ActSettings

MAX_CODES = 50
_GPU_STEPS_BETWEEN_LOOKS = 8


def last_codes(codes: Codes, count: int, end: int) -> Codes:
    """The context for what follows `codes`, filled from the front with `end`."""
    return np.append(np.full(count, end), codes)[len(codes) :]


class _TextSlots(nn.Module):
    """Pools the token states into a few vectors. A sentence's vector blurs sides and order."""

    def __init__(self, settings: ActSettings, text_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(text_width, settings.width)
        self.norm = nn.LayerNorm(settings.width)
        self.queries = nn.Parameter(torch.randn(1, settings.text_slots, settings.width))
        self.attention = nn.MultiheadAttention(settings.width, settings.heads, batch_first=True)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        words = self.norm(self.project(states))
        words = words + sinusoids(words.shape[1], words.shape[2], words.device)
        queries = self.queries.expand(len(words), -1, -1)
        return self.attention(queries, words, words, ~present, need_weights=False)[0]


class ActModel(nn.Module):
    def __init__(self, settings: ActSettings, codes: int, text_width: int) -> None:
        super().__init__()
        self.settings, self.end, self.text_width = settings, codes, text_width
        width = settings.width
        self.sentence = nn.Linear(text_width, width)
        self.slots = _TextSlots(settings, text_width) if settings.text_slots else None
        self.no_text = nn.Parameter(torch.zeros(1 + settings.text_slots, width))
        self.codes = nn.Embedding(codes + 1, width)
        self.codes_left = Countdown(MAX_CODES, width)
        # A step of a plan also reads the codes before it. The first step has `end` in their place.
        self.earlier = nn.Parameter(torch.randn(width))
        self.transformer = Transformer(settings)
        self.head = nn.Linear(width, codes + 1, bias=False)

    def prefix(self, states: Tensor, present: Tensor) -> Tensor:
        """Text states [B, L, text width] to [B, 1 + text slots, width]."""
        states = states.float()
        sentence = self.sentence(states[:, :1])
        return torch.cat([self.slots(states, present), sentence], 1) if self.slots else sentence

    def forward(self, prefix: Tensor, context: Tensor, codes: Tensor, lengths: Tensor) -> Tensor:
        """Logits [B, T + 1, codes + 1] for each code of [B, T], and for what follows the last.

        Args:
            context: [B, C], the codes that a step continues from. C is 0 for a whole clip.
            lengths: [B], the number of codes that each sample is to have, or 0 for any.
        """
        places = torch.arange(codes.shape[1] + 1, device=codes.device)
        opening = self._opening(prefix, context)
        steps = torch.cat([opening[:, -1:], self._read_codes(codes, prefix)], 1)
        steps = steps + self.codes_left.at(lengths, places)
        states = self.transformer(torch.cat([opening[:, :-1], steps], 1))
        return self.head(states[:, -len(places) :])

    @torch.no_grad()
    def sample(
        self,
        prefix: Tensor,
        context: Tensor,
        lengths: Tensor,
        noise: Tensor,
        shortest: int,
        mirrored: Tensor | None = None,
    ) -> Tensor:
        """[B, T] codes, with `end` after each sample's last. `noise` is [B, T], and so sets T.

        `mirrored` is the prefix of each text with its sides swapped, to be steered away from.
        """
        settings, device = self.settings, prefix.device
        result = torch.full(noise.shape, self.end, device=device)
        running = torch.arange(len(prefix), device=device)
        sides = 0 if mirrored is None else settings.side_guidance
        readings = [
            (prefix, settings.guidance + sides),
            (self.no_text.expand_as(prefix), 1 - settings.guidance),
            (prefix if mirrored is None else mirrored, -sides),
        ]
        weights = [weight for _, weight in readings if weight]
        prefix, copies = torch.cat([each for each, weight in readings if weight]), len(weights)
        inputs = self._opening(prefix, context.repeat(copies, 1))
        cache = self.transformer.new_cache(len(prefix), inputs.shape[1] + noise.shape[1])
        ended = torch.zeros_like(running, dtype=torch.bool)
        for step, place in enumerate(torch.arange(noise.shape[1], device=device)[:, None]):
            wanted = lengths[running]
            inputs[:, -1:] += self.codes_left.at(wanted.repeat(copies), place)
            logits = guided(self.head(self.transformer(inputs, cache=cache)[:, -1]), weights)
            logits[:, self.end].masked_fill_((wanted > 0) | (step < shortest), -torch.inf)
            if context.shape[1]:
                # Guidance can trap a step in the stance that comes before its action.
                used = result[running, :step]
                logits.scatter_add_(1, used, -settings.repeat_penalty * logits.new_ones(used.shape))
            codes = draw(logits / settings.temperature, noise[running, step])
            ended |= codes == self.end
            result[running, step] = codes.masked_fill(ended, self.end)
            ended |= wanted == step + 1
            # Asking makes the host wait for a GPU. Dropping rows copies the cache, which pays only
            # once many have ended.
            asks = not ended.is_cuda or step % _GPU_STEPS_BETWEEN_LOOKS == 0
            if asks and 4 * ended.sum() >= len(running):
                if ended.all():
                    break
                rows = (~ended).repeat(copies)
                cache.keep(rows)
                prefix, running, codes, ended = (
                    prefix[rows],
                    *(t[~ended] for t in (running, codes, ended)),
                )
            inputs = self._read_codes(codes.masked_fill(ended, 0).repeat(copies)[:, None], prefix)
        return result

    def _opening(self, prefix: Tensor, context: Tensor) -> Tensor:
        return torch.cat([prefix, self._read_codes(context, prefix) + self.earlier], 1)

    def _read_codes(self, codes: Tensor, prefix: Tensor) -> Tensor:
        # Adding the text at every step spares a small model from learning to look back at it.
        return self.codes(codes) + prefix.mean(1, keepdim=True) if self.slots else self.codes(codes)
