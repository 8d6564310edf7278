"""The search behind `GetTiling`: one share for each core, within what its caller has fixed.

It is ours, and the vendor's may choose otherwise.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from vtlib.hardware import FRACTAL_ROWS, align_up, ceil_div

from .best import rough_ns
from .problem import Problem

_LONGEST_BASE = 512
_MOST_STEPS = 8
# Many kernels have no code for a tail, and launch a block for every two cores.
# So a tail, or an odd count, has to halve the time, or else to save this much.
_AWKWARD_NS = 10_000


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

    def bases(self, unit: int) -> list[int]:
        if self.base > 0:
            return [] if self.base % unit else [self.base]
        longest = min(self.share if self.share > 0 else self.length, _LONGEST_BASE)
        sizes = range(unit, longest + unit, unit)
        return sorted({align_up(_clipped(size, self.least_base, self.most_base), unit) for size in sizes})


class Choice(NamedTuple):
    cores: int
    shares: list[int]
    bases: tuple[int, ...]
    step: int  # the base blocks that one load brings into L1
    buffers: dict[str, int]


def search_within(
    problem: Problem, sides: list[Side], cores: int, splits_k: bool, k_unit: int, most_base_n: int
) -> Choice | None:
    """None where nothing fits the problem's chip."""
    m, n, k = sides
    depths = k.bases(k_unit)
    if not depths:
        return None
    bases = np.array(np.meshgrid(m.bases(FRACTAL_ROWS), n.bases(FRACTAL_ROWS)))
    base_m, base_n = bases[:, problem.fits(*bases, depths[0]) & (bases[1] <= most_base_n)]
    if not base_m.size:
        return None

    # The largest shares come first, so a tie goes to cutting N, as the vendor's examples assume.
    splits = np.array([*product(m.shares(cores), n.shares(cores), k.shares(cores if splits_k else 1))])[::-1]
    lengths = np.array([side.length for side in sides])
    counts = ceil_div(lengths, splits).prod(1, keepdims=True)
    is_allowed = counts[:, 0] <= max(cores, counts.min())  # only fixed sizes may give more shares than cores
    splits = splits[is_allowed]
    counts = counts[is_allowed]
    share_m, share_n, share_k = splits.T[:, :, None]
    times = rough_ns(problem, base_m, base_n, share_m, share_n) * share_k / k.length * ceil_div(counts, cores)
    for is_awkward in (lengths % splits).any(1, keepdims=True), counts % 2 > cores % 2:
        times += is_awkward * np.minimum(times, _AWKWARD_NS)
    times *= 1 + 0.1 * ((share_m % base_m + share_n % base_n) > 0)
    times *= 1 + ((base_m >= share_m + FRACTAL_ROWS) | (base_n >= share_n + FRACTAL_ROWS))
    split, base = np.unravel_index(times.argmin(), times.shape)
    used_cores = min(counts.item(split), cores)
    return _with_loop(
        problem, used_cores, splits[split].tolist(), base_m.item(base), base_n.item(base), depths
    )


def _with_loop(
    problem: Problem, cores: int, shares: list[int], base_m: int, base_n: int, depths: list[int]
) -> Choice:
    """The deepest power of two that leaves L0 two buffers, and then the longest loads that leave L1 two."""
    share_k = shares[2]
    depths = [depth for depth in depths if depth < share_k + depths[0]]

    def buffers(depth: int, step: int = 1) -> dict[str, int]:
        room = problem.room(base_m, base_n, depth, step, step)
        return {memory: min(count, 2) for memory, count in room.items()}

    def merit(depth: int) -> tuple[int, ...]:
        fewest = min(buffers(depth)[memory] for memory in ("L1", "L0A", "L0B"))
        return fewest, depth == depths[-1] or depth.bit_count() == 1, depth

    base_k = max(depths, key=merit)
    step = min(_MOST_STEPS, ceil_div(share_k, base_k))
    while step > 1 and buffers(base_k, step)["L1"] < 2:
        step = 1 << (step - 1).bit_length() - 1  # the next power of two below it
    return Choice(cores, shares, (base_m, base_n, base_k), step, buffers(base_k, step))


def _clipped(size: int, least: int, most: int) -> int:
    return max(least, min(size, most if most > 0 else size))
