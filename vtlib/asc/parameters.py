"""Reads the parameters of a call, or the fields of a struct, from their annotations."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numpy as np

from vtlib.hardware import Chip, PerChip

from .marks import Whole

M = TypeVar("M")
NO_DEFAULT = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any  # a class; or, for a number of a tensor's own dtype, that tensor's type variable
    element: Any  # of a tensor: a type variable, or a NumPy type
    marks: tuple[object, ...]
    default: Any
    is_keyword_only: bool

    def mark(self, kind: type[M], chip: Chip | None = None) -> M | None:
        """The last mark of that kind. With a chip, one in a `PerChip` counts too."""
        marks = (
            mark.on(chip) if chip and isinstance(mark, PerChip) else mark for mark in reversed(self.marks)
        )
        return next((mark for mark in marks if isinstance(mark, kind)), None)

    def limits(self, chip: Chip) -> range | None:
        if not (whole := self.mark(Whole, chip)):
            return None
        widest = np.iinfo(whole.cpp.removesuffix("_t"))
        return range(widest.min if whole.least is None else whole.least, (whole.most or widest.max) + 1)


def parameters_of(described: Callable[..., Any]) -> tuple[Parameter, ...]:
    return tuple(map(_read, inspect.signature(described, eval_str=True).parameters.values()))


def _read(declared: inspect.Parameter) -> Parameter:
    kind = Any if declared.annotation is NO_DEFAULT else declared.annotation
    marks: list[object] = []
    element = None
    if NoneType in get_args(kind):  # None may stand for it, as its default does
        kind = get_args(kind)[0]
    if get_origin(kind) is Annotated:
        kind, *marks = get_args(kind)
    if inspect.isclass(get_origin(kind)) and len(get_args(kind)) == 1:
        (element,) = get_args(kind)
        kind = get_origin(kind)
    return Parameter(
        declared.name, kind, element, tuple(marks), declared.default, declared.kind is declared.KEYWORD_ONLY
    )
