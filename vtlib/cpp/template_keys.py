"""Tiling keys that stand for a kernel's template arguments. include/vt/template_argument.h writes the two tables."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import Any

from clang.cindex import Cursor, CursorKind

from vtlib.asc.enums import KernelType

from .unit import Unit, constant, operands

_LIST = 1  # ASCENDC_TPL_UI_LIST
_UNINDEXED = 3  # a dtype, a format or a bool, which a key holds as it is
_KERNEL_TYPE = 4  # it is no argument
_INVALID_KEY = 2**64 - 1


def key_of(choices: Sequence[int], unit: Unit) -> int:
    """As the vendor packs them: each in its own bits, the first lowest, and a number by its place in its list."""
    key = shift = 0
    for choice, (bits, kind, *numbers) in zip(choices, _table(unit, "vt_declared"), strict=False):
        values = range(2**bits) if kind == _UNINDEXED else _values(kind, *numbers)
        if choice not in values:
            return _INVALID_KEY
        key |= values.index(choice) << shift
        shift += bits
    return key


def instances(unit: Unit) -> dict[int, tuple[int, ...]]:
    """The template arguments that the vendor's build compiles, by key."""
    return {
        key_of(choices, unit): choices for group in _table(unit, "vt_selected") for choices in _choices(group)
    }


def selected_types(unit: Unit) -> dict[int, str]:
    """The kernel types that the selections name, by key. Those that `KernelType` lacks are for older chips."""
    return {
        key_of(choices, unit): kind.name
        for group in _table(unit, "vt_selected")
        for kind in KernelType
        if [_KERNEL_TYPE, kind.value] in group
        for choices in _choices(group)
    }


def _choices(group: list[list[int]]) -> Iterator[tuple[int, ...]]:
    return product(*(_values(*row) for row in group if row and row[0] != _KERNEL_TYPE))


def _values(kind: int, *numbers: int) -> Sequence[int]:
    """A list; or a count of ranges, their first and last values, and any single ones."""
    if kind == _LIST:
        return numbers
    end = 1 + 2 * numbers[0]
    ranges = (range(numbers[place], numbers[place + 1] + 1) for place in range(1, end, 2))
    return [*chain(*ranges), *numbers[end:]]


@lru_cache(maxsize=8)
def _table(unit: Unit, name: str) -> Any:
    return next(
        (_numbers(operands(node)[-1]) for node in unit.declared if node.spelling.startswith(name)),
        [],
    )


def _numbers(node: Cursor) -> Any:
    return [*map(_numbers, operands(node))] if node.kind == CursorKind.INIT_LIST_EXPR else constant(node)
