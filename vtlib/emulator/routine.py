"""The instruction of a high-level call. Its values are exact, rounded once, and its time is assumed."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np

from .trace import GARBAGE, Array, Operation, mark


class Computation(NamedTuple):
    """Its params. Its views are any scratch, then its results, then its sources."""

    function: Callable[..., Any]
    numbers: tuple[object, ...]  # which the function takes after the sources
    results: range  # their places among the views
    spread: Callable[[Array], Array]
    cycles: float

    def spoil(self, views: Sequence[Array], byte: int) -> Sequence[Array]:
        """Overwrite the scratch, and give the results."""
        for scratch in views[: self.results.start]:
            scratch.view(np.uint8)[...] = byte
        return views[self.results.start : self.results.stop]


def _apply(computation: Computation, *views: Array) -> None:
    sources = (
        view.astype(int if view.dtype.kind in "iu" else float) for view in views[computation.results.stop :]
    )
    values = computation.function(*sources, *computation.numbers)
    for result, value in zip(
        computation.spoil(views, GARBAGE), values if type(values) is tuple else [values], strict=True
    ):
        if np.ndim(value) == 2 and 1 < value.shape[1] < result.shape[1]:  # each row's padding is zeros
            value = np.pad(value, [(0, 0), (0, result.shape[1] - value.shape[1])])
        result[...] = value


def _spread(computation: Computation, *views: Array) -> None:
    reached = [computation.spread(source != 0) != 0 for source in views[computation.results.stop :]]
    unwritten = reduce(np.logical_or, reached, np.array(False))
    for result in computation.spoil(views, 1):
        mark(result, unwritten[-len(result) :] if unwritten.ndim == 2 else unwritten)


@cache
def routine_op(name: str, is_fill: bool) -> Operation:
    return Operation(name, _apply, _spread, in_order=True, leaves_gaps=True, is_fill=is_fill)
