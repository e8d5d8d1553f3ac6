from pydantic import PositiveInt

from gambol.settings.section import Section


class EvaluatePhysicsSettings(Section):
    clips: PositiveInt | None
    codebooks: tuple[PositiveInt, ...]
    passes: PositiveInt
