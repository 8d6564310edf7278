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
    tensors: list[Sides]  # the inputs, then the outputs
    inputs: list[Sides]

    @classmethod
    def parse(cls, text: str) -> "Signature":
        bare = "".join(str(text).split())
        if not re.fullmatch(f"({_TENSORS})?->{_TENSORS}", bare):
            raise ValueError(tr('a signature is like "(m,n),(n)->(m,1)", and {text!r} is not', text=text))
        return cls(_tensors(bare), _tensors(bare.partition("->")[0]))

    @property
    def names(self) -> list[str]:
        """Those that the inputs decide."""
        sides = (side for tensor in self.inputs or self.tensors for side in tensor)
        return [side for side in dict.fromkeys(sides) if isinstance(side, str)]


def _tensors(text: str) -> list[Sides]:
    return [
        tuple(int(side) if side.isdecimal() else side for side in re.findall(r"\w+", tensor))
        for tensor in text.split("(")[1:]
    ]


@dataclass(frozen=True)
class Case:
    sizes: Mapping[str, int]
    dtypes: Mapping[str, str]  # by tensor; a Python kernel has one for all
    attributes: Mapping[str, Any]
    signature: Signature | None  # with none, all tensors have `sizes` for their shape

    @property
    def dtype(self) -> str:
        return next(iter(self.dtypes.values()))

    def dtype_of(self, tensor: str) -> str:
        return self.dtypes.get(tensor, self.dtype)

    def shape(self, place: int) -> tuple[int, ...]:
        """Of a tensor, by its place among the inputs and then the outputs."""
        sides = self.signature.tensors[place] if self.signature else self.sizes
        return tuple(side if isinstance(side, int) else self.sizes.get(side, 1) for side in sides)

    @property
    def elements(self) -> int:
        """Of its largest tensor."""
        count = len(self.signature.tensors) if self.signature else 1
        return max(prod(self.shape(place)) for place in range(count))

    def with_sizes(self, sizes: Mapping[str, int]) -> "Case":
        return replace(self, sizes={**self.sizes, **sizes})

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        named = (f"{name}={value}" for name, value in (*self.sizes.items(), *self.attributes.items()))
        return ", ".join([*named, " / ".join(dict.fromkeys(self.dtypes.values()))])
