"""What `annotate` finds in the captions besides their tokens."""

from dataclasses import asdict, dataclass
from pathlib import Path

from gambol.versioned import read_versioned, write_versioned

FORMAT = 1


@dataclass(frozen=True)
class Actions:
    instructions: dict[str, list[str]]
    """Each caption's action instructions, in order."""
    verbs: dict[str, str]
    """The base form of each verb in the captions."""

    def write(self, folder: Path) -> None:
        write_versioned(folder / "actions.json", FORMAT, **asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "Actions":
        fields = read_versioned(folder / "actions.json", FORMAT)
        return cls(fields["instructions"], fields["verbs"])
