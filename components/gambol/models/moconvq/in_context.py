"""Text to codes with no training: a large language model reads examples, and writes its own."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from gambol.errors import InputError
from gambol.models.generator import Request
from gambol.models.moconvq.codec import FRAMES_PER_CODE, Codes
from gambol.models.padding import filled_to
from gambol.physics.humanoid import CONTROL_HZ
from gambol.text.conversation import Conversation
from gambol.text.endpoint import Endpoint

_TEMPERATURE = 0.7
_INSTRUCTIONS = """\
A motion of a person can be written as a list of codes, {rate} for each second. A code is a whole \
number from 0 to {last}, and stands for the same short movement wherever it appears. Below are \
descriptions of motions, each with its codes. Write the codes for the last description, by reusing \
and joining runs of codes from the examples. Answer with one list in square brackets, and nothing \
else.

{examples}"""
_LIST = re.compile(r"\[\s*(\d{1,6}(?:[\s,]+\d{1,6})*)[\s,]*\]")


def codes_from_examples(
    endpoint: Endpoint, examples: Mapping[str, list[int]], requests: Sequence[Request], codes: int
) -> list[Codes]:
    """First-layer codes for each request. `codes` is the codebook's size."""
    if not examples:
        raise InputError("The model holds no examples. Train it with controller_text.examples.")
    instructions = _INSTRUCTIONS.format(
        rate=CONTROL_HZ // FRAMES_PER_CODE,
        last=codes - 1,
        examples="\n".join(f"{caption}: {each}" for caption, each in examples.items()),
    )
    counts = [-(-(request.frames or 0) // FRAMES_PER_CODE) for request in requests]
    conversations = [
        Conversation(instructions, (), f"{request.text} ({n} codes):" if n else f"{request.text}:")
        for request, n in zip(requests, counts, strict=True)
    ]
    replies, answers = dict(endpoint.replies(conversations, _TEMPERATURE)), []
    for number, (request, count) in enumerate(zip(requests, counts, strict=True)):
        lists = _LIST.findall(replies[number].text)
        found = np.array(re.findall(r"\d+", lists[-1]) if lists else [], np.int64)
        if not len(found) or found.max() >= codes:
            raise InputError(
                f"{endpoint.model} answered {request.text!r} with no list of codes from 0 to "
                f"{codes - 1}. Try again, or name a larger model."
            )
        answers.append(filled_to(found, count or len(found))[:, None])
    return answers
