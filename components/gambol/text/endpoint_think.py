"""Think on an endpoint, whose answers cannot be constrained and so are checked."""

from collections.abc import Sequence

from gambol.errors import InputError
from gambol.text.bank import read_bank
from gambol.text.endpoint import Endpoint
from gambol.text.plans import PROMPT_PARTS, conversation_for, plans_in

_EXAMPLES = 6
_TEMPERATURES = (0.0, 0.7, 0.7)


def think_on(endpoint: Endpoint, scenes: Sequence[str]) -> list[list[list[str]]]:
    bank = read_bank()
    examples = bank[:: len(bank) // _EXAMPLES][:_EXAMPLES]
    plans: dict[str, list[list[str]]] = {scene: [] for scene in scenes}
    for temperature in _TEMPERATURES:
        waiting = [scene for scene in plans if not plans[scene]]
        conversations = [conversation_for(scene, examples, PROMPT_PARTS) for scene in waiting]
        for number, reply in endpoint.replies(conversations, temperature):
            plans[waiting[number]] = plans_in(reply.text)
    if failed := [scene for scene in plans if not plans[scene]]:
        raise InputError(
            f"{endpoint.model} gave no plan such as (walk forward, bend down) for {failed[0]!r} in "
            f"{len(_TEMPERATURES)} tries. Reword the scene, or name another model."
        )
    return [plans[scene] for scene in scenes]
