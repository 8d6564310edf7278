"""A message is a code with arguments. It becomes words only when it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from vtlib.messages.catalogues import translated
from vtlib.messages.spacing import filled, sentences
from vtlib.messages.spelling import in_cpp


class Words(Enum):
    """A family of codes. A member's value is its English, or that and its English for a C++ kernel."""

    def __call__(self, **arguments: Any) -> "Message":
        return Message(self, **arguments)

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.value,) if isinstance(self.value, str) else tuple(self.value)


@dataclass(init=False)
class Message:
    """Its code is its English. An argument may be a message too, or a list of them, which are sentences."""

    code: Any
    arguments: Mapping[str, Any]

    def __init__(self, code: Any, /, **arguments: Any) -> None:
        self.code = code
        self.arguments = arguments

    def worded(self, cpp: bool = False) -> str:
        text = translated(self.code if isinstance(self.code, str) else self.code.texts[-1 if cpp else 0])
        arguments = {name: worded(it, cpp) for name, it in self.arguments.items()}
        return filled(in_cpp(text) if cpp else text, arguments).strip()

    def __contains__(self, code: object) -> bool:
        """Whether it, or a part of it, has this code."""
        parts = (part for it in self.arguments.values() for part in (it if isinstance(it, list) else [it]))
        return self.code == code or any(isinstance(it, Message) and code in it for it in parts)

    def __str__(self) -> str:
        return self.worded()

    __repr__ = __str__


class Name(str):
    """A call or a field of the kernel language, as an argument. C++ writes `DataCopy` and `blockLen`."""

    def worded(self, cpp: bool = False) -> str:
        if not cpp or self[:1].isupper():
            return str(self)
        return _IN_CPP.get(self) or self.removeprefix("bitwise_").title().replace("_", "")


class FieldName(Name):
    def worded(self, cpp: bool = False) -> str:
        return self[0] + super().worded(cpp)[1:]


_IN_CPP = {"enque": "EnQue", "deque": "DeQue", "load": "load", "store": "store", "copy": "copy"}


def worded(value: Any, cpp: bool = False) -> Any:
    if isinstance(value, list):
        return sentences(worded(it, cpp) for it in value).strip()
    return value.worded(cpp) if hasattr(value, "worded") else value
