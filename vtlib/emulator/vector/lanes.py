"""Which elements a vector instruction touches: up to 256 B in each repeat, under a mask."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, ceil_div

from ..trace import Array, Pattern, flat, listed, strided


class Lanes(NamedTuple):
    """Lane i takes part in every repeat if bit i of `mask` is set. With a `total`, only that many do in all."""

    width: int  # the lanes of a repeat: 256 B of its widest operand
    repeats: int
    mask: int
    total: int | None = None

    @staticmethod
    @lru_cache(maxsize=4096)
    def first(count: int, width: int) -> "Lanes":
        return Lanes(width, ceil_div(count, width), (1 << width) - 1, count)

    @property
    @lru_cache(maxsize=4096)  # noqa: B019
    def active(self) -> Array:
        return np.array([lane for lane in range(self.width) if self.mask >> lane & 1], int)

    def keep(self, grid: Array) -> Array:
        """Of a value for each repeat and lane, those that take part, in the shape of an operand."""
        grid = np.broadcast_to(grid, (self.repeats, self.width))
        return grid[:, self.active] if self.total is None else grid.ravel()[: self.total]

    def spread(self, values: Array, filler: object) -> Array:
        """The reverse of `keep`."""
        if values.size == self.repeats * self.width:
            return values.reshape(self.repeats, self.width)
        grid = np.full((self.repeats, self.width), filler, values.dtype)
        if self.total is None:
            grid[:, self.active] = values
        else:
            grid.ravel()[: self.total] = values
        return grid

    @lru_cache(maxsize=256)  # noqa: B019
    def in_groups(self, group: int) -> tuple[Array, Array]:
        """Which lanes of each group take part; and which groups have any."""
        takes_part = self.spread(self.keep(np.array(True)), False).reshape(-1, group)
        return takes_part, takes_part.max(axis=1)


class Steps(NamedTuple):
    """An operand's strides, in blocks from start to start: within a repeat, and between repeats."""

    block: int = 1
    repeat: int = REPEAT_BYTES // BLOCK_BYTES


@lru_cache(maxsize=4096)
def lay_out(lanes: Lanes, size: int, steps: Steps | None = None) -> Pattern:
    """The elements of one operand. Without steps, they follow one another."""
    pitch = lanes.width * size if steps is None else steps.repeat * BLOCK_BYTES
    is_dense = steps is None or steps.block == 1 or lanes.mask < 1 << BLOCK_BYTES // size
    if is_dense and lanes.total is not None and pitch == lanes.width * size:
        return flat(size, lanes.total)
    if is_dense and lanes.total is None and not lanes.mask & lanes.mask + 1:
        return strided(size, (lanes.repeats, lanes.mask.bit_length()), (pitch, size))
    blocks, within = np.divmod(np.arange(lanes.width) * size, BLOCK_BYTES)
    in_repeat = blocks * BLOCK_BYTES * (steps.block if steps else 1) + within
    return listed(size, lanes.keep(np.add.outer(np.arange(lanes.repeats) * pitch, in_repeat)))


@lru_cache(maxsize=4096)
def clash(
    dst: Pattern, src: Pattern, src_ahead_bytes: int, repeats: int, anywhere: bool = False
) -> Literal["", "partly", "feeds"]:
    """How a result meets a source: partly, within a repeat; or by writing what a later repeat reads.

    With `anywhere`, even lying exactly on it counts.
    """
    unit = min(dst.element_bytes, src.element_bytes)
    written: set[int] = set()
    found: Literal["", "partly", "feeds"] = ""
    for ours, theirs in zip(_by_repeat(dst, repeats), _by_repeat(src, repeats), strict=False):
        theirs = theirs + src_ahead_bytes
        writes = _units(ours, dst.element_bytes, unit)
        reads = _units(theirs, src.element_bytes, unit)
        is_in_place = np.array_equal(ours, theirs) or (ours[0] == theirs[0] and unit < src.element_bytes)
        if writes & reads and (anywhere or (not is_in_place and len(ours) == len(theirs))):
            return "partly"
        found = "feeds" if written & reads else found
        written |= writes
    return found


def _by_repeat(pattern: Pattern, repeats: int) -> list[Array]:
    offsets = pattern.offsets
    return list(offsets.reshape(repeats, -1)) if offsets.ndim > 1 else np.array_split(offsets, repeats)


def _units(offsets: Array, size: int, unit: int) -> set[int]:
    return set(np.add.outer(offsets, np.arange(0, size, unit)).ravel().tolist())
