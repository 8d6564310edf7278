"""The one way to word text: its English is its code, and it has arguments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .catalogues import translated
from .spacing import filled, sentences
from .spelling import PYTHON, Name, Spelling


@dataclass(init=False)
class Message:
    """It becomes words only when it is shown. `{api[data_copy]}` is a name in the learner's spelling.

    An argument may be a `Name`, another message, or a list of messages, which are sentences.
    """

    code: str
    arguments: Mapping[str, Any]

    def __init__(self, code: str, /, **arguments: Any) -> None:
        self.code = code
        self.arguments = arguments

    def worded(self, spelling: Spelling = PYTHON) -> str:
        arguments = {name: worded(value, spelling) for name, value in self.arguments.items()}
        return filled(translated(spelling[self.code]), {"api": spelling, **arguments}).strip()

    def parts(self) -> Iterator[Any]:
        """Itself, and its arguments at any depth."""
        yield self
        for value in self.arguments.values():
            for part in value if isinstance(value, list) else [value]:
                yield from part.parts() if isinstance(part, Message) else [part]

    def __repr__(self) -> str:
        return self.worded()


def worded(value: Any, spelling: Spelling) -> Any:
    match value:
        case list():
            return sentences(worded(sentence, spelling) for sentence in value)
        case Message():
            return value.worded(spelling)
        case Name():
            return spelling[value]
    return value


def tr(code: str, /, **arguments: object) -> str:
    """A message, worded at once."""
    return filled(translated(code), arguments) if arguments else translated(code)


def trn(one: str, many: str, n: int, /, **arguments: object) -> str:
    """As `tr`, for a text whose English depends on the number `{n}`."""
    return tr(one if n == 1 else many, n=n, **arguments)


def N_(code: str) -> str:
    """Mark a text for the catalogues, where it is defined apart from its arguments."""
    return code
