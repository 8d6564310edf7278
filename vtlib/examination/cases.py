"""A case is a size for each name in a signature, with dtypes and attributes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

from vtlib.messages import tr

Sides = tuple[str | int, ...]  # of one tensor: names, and fixed sizes
_TENSORS = r"\((?:\w+(?:,\w+)*,?)?\)(?:,\((?:\w+(?:,\w+)*,?)?\))*"


class Signature(NamedTuple):
    inputs: list[Sides]
    outputs: list[Sides]

    @classmethod
    def parse(cls, text: str) -> "Signature":
        found = re.fullmatch(f"({_TENSORS})?->({_TENSORS})", "".join(str(text).split()))
        if not found:
            raise ValueError(tr('a signature is like "(m,n),(n)->(m,1)", and {text!r} is not', text=text))
        return cls(
            *([_sides(tensor) for tensor in re.findall(r"\((.*?)\)", side)] for side in found.groups(""))
        )

    @property
    def names(self) -> list[str]:
        """Those that the inputs decide."""
        sides = (side for tensor in self.inputs or self.outputs for side in tensor)
        return [side for side in dict.fromkeys(sides) if isinstance(side, str)]


def _sides(text: str) -> Sides:
    return tuple(int(side) if side.isdecimal() else side for side in text.split(",") if side)


@dataclass(frozen=True)
class Case:
    sizes: Mapping[str, int]
    dtypes: Mapping[str, str]  # by tensor; a Python kernel has one for all
    attributes: Mapping[str, Any]
    signature: Signature | None  # with none, all tensors have `sizes` for their shape

    @property
    def dtype(self) -> str:
        return next(iter(self.dtypes.values()))

    def shape(self, place: int, is_output: bool = False) -> tuple[int, ...]:
        if not self.signature:
            return tuple(self.sizes.values())
        sides = (self.signature.outputs if is_output else self.signature.inputs)[place]
        return tuple(side if isinstance(side, int) else self.sizes.get(side, 1) for side in sides)

    @property
    def elements(self) -> int:
        """Of its largest tensor."""
        counts = [len(tensors) for tensors in self.signature] if self.signature else [1, 0]
        return max(
            prod(self.shape(place, bool(side))) for side, count in enumerate(counts) for place in range(count)
        )

    def with_sizes(self, sizes: Mapping[str, int]) -> "Case":
        return replace(self, sizes={**self.sizes, **sizes})

    def __repr__(self) -> str:
        named = (f"{name}={value}" for name, value in (*self.sizes.items(), *self.attributes.items()))
        return ", ".join([*named, " / ".join(dict.fromkeys(self.dtypes.values()))])
