"""The cases worth trying: the usual edges, and both sides of each change in an operator's own tiling."""

from __future__ import annotations

import random
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES

from .cases import Case

if TYPE_CHECKING:  # the grader uses this file, and needs no libclang
    from vtlib.cpp import Tiling

Allowed = Mapping[str, Sequence[int]]  # the sizes that a name may take, in order
Tile = Callable[[Case], "Tiling | None"]

MOST_ELEMENTS = 1 << 22
ANY_SIZE = range(1, MOST_ELEMENTS + 1)
_MOST_CHANGES = 10
_USUAL_CORES = 8
_USUAL_TILE = 2048
# For outer sides, and for a row's length.
_PLAIN_SIZES = ((4, 64), (64, 64), (256, 256), (1024, 1024), (1, 1))
_OTHER_RANKS = ({"m": 3, "n": 40}, {"k": 2, "m": 5, "n": 4099})


def planned(tile: Tile, blanks: list[Case], allowed: Allowed, count: int) -> Iterator[Case]:
    """Up to `count` cases for each blank, which names the sizes and has the dtypes and the attributes.

    Of the blanks that differ only in dtypes and have one tiling key, the widest gets all the usual edges, since its
    counts of bytes overflow first. The others get the chief ones, and their own tiling's.
    """
    met = set()
    for blank in sorted(blanks, key=lambda blank: -np.dtype(blank.dtype).itemsize):
        # With no signature a shape has one side, or two if the operator takes only such.
        is_free = not blank.signature and [*blank.sizes] == ["n"]
        ranks = [blank, replace(blank, sizes={"m": 1, "n": 1})] if is_free else [blank]
        plain = [_plain(each, sizes, allowed) for each in ranks for sizes in _PLAIN_SIZES]
        tilings = ((case, tile(case)) for case in plain if case.elements <= MOST_ELEMENTS)
        base, key = next(((case, tiling.key) for case, tiling in tilings if tiling), (plain[0], None))
        branch = (key, repr(blank.attributes))
        along = [
            _Axis(base, name, allowed.get(name, ANY_SIZE), tile).cases(is_thorough=branch not in met)
            for name in base.sizes
        ]
        met.add(branch)
        others = [replace(base, sizes=sizes) for sizes in _OTHER_RANKS if is_free and not allowed]
        columns = zip_longest(*along, others, _corners(base, along))
        yield from [*dict.fromkeys(filter(None, chain([base], *columns)))][:count]


def traits(case: Case, tiling: Tiling | None) -> set[object]:
    """What may steer a kernel: its key; and under that its fields, and whether it passes one core or 16 bits."""
    key = tiling and tiling.key
    aspects = {"cores": tiling and tiling.blocks > 1, "size": case.elements > 2**16, **_stages(tiling)}
    return {(key,), *((key, *aspect) for aspect in aspects.items())}


def edge_lengths(block: int, tile: int, cores: int) -> list[int]:
    """Where real kernels have gone wrong."""
    one_round = cores * tile
    return [
        1,
        block + 1,
        one_round + cores * block - 1,  # a tail in the second slot
        2 * one_round + cores * block + 3,  # a tail in the first slot, on its second use
        one_round,  # one tile each, and no tail
        (cores - 1) * block,  # fewer blocks than cores
        one_round + (cores - 1) * block,  # the largest remainder
        one_round - block,  # a former core's tail is a whole tile
        4 * one_round,  # each slot is used again
        block - 1,
        tile - block,
        5 * one_round + (2 * cores - 1) * block - 5,
    ]


def _plain(blank: Case, sizes: tuple[int, int], allowed: Allowed) -> Case:
    tensors = blank.signature.inputs if blank.signature else [tuple(blank.sizes)]
    lengths = {tensor[-1] for tensor in tensors if tensor}
    return blank.with_sizes(
        {name: _nearest(allowed.get(name, ANY_SIZE), sizes[name in lengths]) for name in blank.sizes}
    )


def _corners(base: Case, along: list[list[Case]]) -> Iterator[Case]:
    """Several sizes at an edge at once."""
    rng = random.Random(0)
    for _ in range(400 if along[1:] else 0):
        case = base.with_sizes(
            {name: rng.choice(cases).sizes[name] for name, cases in zip(base.sizes, along, strict=True)}
        )
        if case.elements <= MOST_ELEMENTS // 4:
            yield case


def _nearest(allowed: Sequence[int], size: int) -> int:
    """The first that is no smaller, or else the largest."""
    return allowed[min(bisect_left(allowed, size), len(allowed) - 1)]


class _Axis:
    """One size of a case, with the others held."""

    def __init__(self, base: Case, name: str, allowed: Sequence[int], tile: Tile) -> None:
        self._base = base
        self._name = name
        self._allowed = allowed[: max(1, bisect_left(allowed, True, key=self._is_too_large))]
        self._tiling = cache(lambda size: tile(self._case(size)))

    def cases(self, is_thorough: bool) -> list[Case]:
        """The likeliest to fail first."""
        ladder = sorted({_nearest(self._allowed, 4**power) for power in range(12)})
        mixed = zip_longest(self._edges(ladder[-2:], is_thorough), self._changes(ladder))
        sizes = (
            _nearest(self._allowed, size)
            for pair in mixed
            for size in pair
            if size and size <= 2 * self._allowed[-1] + 64
        )
        largest = self._allowed[-1:] if is_thorough else []
        return [*map(self._case, dict.fromkeys([*sizes, *largest]))]

    def _edges(self, largest: list[int], is_thorough: bool) -> Iterator[int]:
        """A field that stops growing may be the length of a tile."""
        size = np.dtype(self._base.dtype).itemsize
        block = BLOCK_BYTES // size
        repeat = REPEAT_BYTES // size
        before, last = (self._tiling(size) for size in (largest[0], largest[-1]))
        cores = last.blocks if last else _USUAL_CORES
        steady = [value for name, value in _counts(last).items() if _counts(before).get(name) == value]
        tile = max((value for value in steady if block < value <= 1 << 16), default=_USUAL_TILE)
        yield from (1, block + 1, 2**16 + block + 1, cores + 1, repeat + 1, block, tile + 1, 2 * cores + 1)
        if not is_thorough:
            yield cores * (2 * tile + block) + 3  # three tiles on each core, and a ragged tail
        else:
            # A lone size's largest stands for all past four tiles. With others beside it, that is often too long.
            most = 4 * cores * tile if len(self._base.sizes) == 1 else MOST_ELEMENTS
            yield from (length for length in edge_lengths(block, tile, cores) if length <= most)
            yield from (repeat, repeat - 1, 255 * repeat + 1, 256, 257, 4096, 2**16, tile)

    def _changes(self, ladder: list[int]) -> Iterator[int]:
        """Between two rungs that differ in some way, the last size before that and the first after it."""
        seen = set()
        changes = []
        for low, high in pairwise(ladder):
            for aspect, state in self._states(high).items():
                if state != self._states(low).get(aspect) and (aspect, state) not in seen:
                    seen.add((aspect, state))
                    changes.append((aspect, low, high))
        changes.sort(key=lambda change: change[0] != "key")
        for aspect, low, high in changes[:_MOST_CHANGES]:
            between = self._allowed[bisect_left(self._allowed, low) : bisect_left(self._allowed, high) + 1]
            after = self._states(high)[aspect]
            place = bisect_left(between, True, key=lambda size: self._states(size).get(aspect) == after)
            yield from (between[place], between[place - 1])

    def _states(self, size: int) -> dict[str, object]:
        """The key; whether it has one core, some, or all; and its fields."""
        tiling = self._tiling(size)
        if not tiling:
            return {"key": None}
        top = self._tiling(_nearest(self._allowed, MOST_ELEMENTS))
        cores = (tiling.blocks > 1, bool(top and tiling.blocks >= top.blocks))
        return {"key": tiling.key, "cores": cores, **_stages(tiling)}

    def _case(self, size: int) -> Case:
        return self._base.with_sizes({self._name: size})

    def _is_too_large(self, size: int) -> bool:
        return self._case(size).elements > MOST_ELEMENTS


def _stages(tiling: Tiling | None) -> dict[str, int]:
    """Whether each field is 0, 1, 2 or more."""
    return {f".{name}": min(value, 3) for name, value in _counts(tiling).items()}


def _counts(tiling: Tiling | None) -> dict[str, int]:
    fields = tiling.fields if tiling else {}
    return {name: value for name, value in fields.items() if isinstance(value, int)}
