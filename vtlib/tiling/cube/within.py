"""The search behind `GetTiling`: one share for each core, within what its caller has fixed.

It is ours, and the vendor's may choose otherwise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from vtlib.hardware import align_up, ceil_div
from vtlib.hardware.cube import FRACTAL_ROWS
from vtlib.tiling.cube.best import rough_ns
from vtlib.tiling.cube.problem import Problem

_LONGEST_BASE = 512
_MOST_STEPS = 8
# Many kernels have no code for a tail, and launch a block for every two cores. So either has to gain this much.
_AWKWARD = 2


@dataclass
class Side:
    """M, N or K. What is not positive is left to the search."""

    length: int = 0
    share: int = 0
    base: int = 0
    share_unit: int = 0
    least_share: int = 0
    most_share: int = 0
    least_base: int = 0
    most_base: int = 0

    def shares(self, cores: int) -> list[int]:
        if self.share > 0:
            return [self.share]
        unit = next(unit for unit in (self.share_unit, self.base, FRACTAL_ROWS) if unit > 0)
        sizes = (align_up(ceil_div(self.length, parts), unit) for parts in range(1, cores + 1))
        return sorted({_clipped(min(size, self.length), self.least_share, self.most_share) for size in sizes})

    def bases(self, unit: int, longest: int) -> list[int]:
        if self.base > 0:
            return [self.base] * (not self.base % unit)
        sizes = range(
            unit, min(align_up(self.share if self.share > 0 else self.length, unit), longest) + 1, unit
        )
        return sorted({align_up(_clipped(size, self.least_base, self.most_base), unit) for size in sizes})


class Choice(NamedTuple):
    cores: int
    shares: tuple[int, ...]
    bases: tuple[int, ...]
    step: int  # the base blocks that one load brings into L1
    buffers: dict[str, int]


def search_within(
    problem: Problem, sides: list[Side], cores: int, splits_k: bool, k_unit: int, most_base_n: int
) -> Choice | None:
    """None where nothing fits the problem's chip."""
    m, n, k = sides
    base_m, base_n = np.meshgrid(m.bases(FRACTAL_ROWS, _LONGEST_BASE), n.bases(FRACTAL_ROWS, _LONGEST_BASE))
    depths = k.bases(k_unit, _LONGEST_BASE)
    splits = [*_splits(sides, cores, splits_k)][
        ::-1
    ]  # a tie goes to cutting N, as the vendor's examples assume
    if not (depths and splits and base_m.size):
        return None
    fits = np.all([*problem.room(base_m, base_n, depths[0]).values(), base_n <= most_base_n], axis=0)
    base_m = base_m[fits]
    base_n = base_n[fits]
    if not base_m.size:
        return None

    counts, share_m, share_n, share_k = np.transpose(splits)[:, :, None]
    times = rough_ns(problem, base_m, base_n, share_m, share_n) * share_k * ceil_div(counts, cores)
    has_tail = (m.length % share_m + n.length % share_n + k.length % share_k) > 0
    times *= _AWKWARD ** (has_tail.astype(int) + (counts % 2 > cores % 2))
    times *= 1 + 0.1 * ((share_m % base_m + share_n % base_n) > 0)
    times *= 1 + ((base_m >= share_m + FRACTAL_ROWS) | (base_n >= share_n + FRACTAL_ROWS))
    split, base = np.unravel_index(times.argmin(), times.shape)
    count, *shares = splits[split]
    return _with_loop(problem, min(count, cores), shares, int(base_m[base]), int(base_n[base]), depths)


def _splits(sides: list[Side], cores: int, splits_k: bool) -> Iterator[tuple[int, ...]]:
    """How many shares there are, and their size. Only fixed sizes may give more shares than cores."""
    choices = [
        side.shares(most) for side, most in zip(sides, (cores, cores, cores if splits_k else 1), strict=True)
    ]
    for shares in product(*choices):
        count = prod(ceil_div(side.length, share) for side, share in zip(sides, shares, strict=True))
        if count <= cores or shares == tuple(map(max, choices)):
            yield (count, *shares)


def _with_loop(
    problem: Problem, cores: int, shares: list[int], base_m: int, base_n: int, depths: list[int]
) -> Choice:
    """The deepest power of two that leaves L0 two buffers, and then the longest loads that leave L1 two."""

    def doubles(depth: int, step: int = 1) -> dict[str, int]:
        return {
            memory: min(room, 2) for memory, room in problem.room(base_m, base_n, depth, step, step).items()
        }

    depths = [depth for depth in depths if depth < shares[2] + depths[0]] or depths[:1]
    base_k = max(
        depths,
        key=lambda depth: (
            min(doubles(depth)[memory] for memory in ("L1", "L0A", "L0B")),
            depth == depths[-1] or depth.bit_count() == 1,
            depth,
        ),
    )
    step = min(_MOST_STEPS, ceil_div(shares[2], base_k))
    while step > 1 and doubles(base_k, step)["L1"] < 2:
        step = 1 << (step - 1).bit_length() - 1
    return Choice(cores, tuple(shares), (base_m, base_n, base_k), step, doubles(base_k, step))


def _clipped(size: int, least: int, most: int) -> int:
    return max(least, min(size, most if most > 0 else size))
