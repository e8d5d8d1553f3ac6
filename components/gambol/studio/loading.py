"""Loading models before they are asked for."""

import logging
from collections.abc import Callable
from functools import partial

from nicegui import background_tasks

from gambol.api import Gambol
from gambol.studio.jobs import MODELS, Job
from gambol.studio.making import Order, acted

log = logging.getLogger(__name__)


class Loader:
    """Each load takes its own turn, so that a user's request waits for one at most."""

    def __init__(self, models: Gambol) -> None:
        self._models, self._loading, self._has_think = models, list[str](), False

    @property
    def status(self) -> str:
        return f"Loading {self._loading[0]}…" if self._loading else "Ready"

    async def load_generators(self) -> None:
        models = self._models
        for name in sorted(models.bundle.generators, key=lambda name: name != models.default_model):
            # A first motion also loads the text encoder, and whatever is imported late.
            await self._load(name, partial(acted, models, Order(["walk"], 1, 0, False), name))

    def load_think(self) -> None:
        """Only once it is wanted, since it may be a language model of many gigabytes."""
        if not self._has_think:
            self._has_think = True
            background_tasks.create(self._load("Think", lambda: self._models.think("it rains")))

    async def _load(self, name: str, work: Callable[[], object]) -> None:
        self._loading.append(name)
        try:
            await Job().call(MODELS, "Loading", work)
        except Exception as error:
            # The page tells of it again when the model is used.
            log.warning("Could not load %s: %s", name, error)
        finally:
            self._loading.remove(name)
