"""A core's share of a matmul, and its base blocks in their order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from vtlib.asc.adv.matmul.params import TCubeTiling
from vtlib.asc.operands import View


class Block(NamedTuple):
    """A base block of C, within one core's share."""

    top: int
    left: int
    rows: int
    columns: int


class Store(NamedTuple):
    block: Block
    dst: View[Any]
    pitch: int


class Cut(NamedTuple):
    """What the tiling says of one operand."""

    base_lines: int
    blocks_in_l1: int
    blocks_per_load: int
    l0_buffers: int


@dataclass(frozen=True, eq=False)
class Operand:
    """A or B in GM. A line is a row of A, or a column of B."""

    side: str  # "A" or "B"
    tensor: View[Any]
    pitch: int
    has_k_down: bool  # as A has when it is transposed, and B when it is not
    cut: Cut

    def part(self, line: int, k: int) -> View[Any]:
        row, column = (k, line) if self.has_k_down else (line, k)
        return self.tensor.skip((row * self.pitch + column) * self.tensor.dtype.size_bytes)


class Product(NamedTuple):
    """A core's share, as the Matmul was told of it."""

    tiling: TCubeTiling
    a: Operand
    b: Operand
    bias: View[Any] | None
    m: int
    n: int
    k: int

    def blocks(self) -> Iterator[Block]:
        """Order 0 goes down M, `step_n` blocks wide; order 1 goes along N, `step_m` blocks high."""
        tiling = self.tiling
        tops = range(0, self.m, tiling.base_m)
        lefts = range(0, self.n, tiling.base_n)
        along, across, step = (
            (lefts, tops, tiling.step_m) if tiling.iterate_order else (tops, lefts, tiling.step_n)
        )
        for band in range(0, len(across), step):
            for place in ((first, second) for first in along for second in across[band : band + step]):
                top, left = reversed(place) if tiling.iterate_order else place
                yield Block(top, left, min(tiling.base_m, self.m - top), min(tiling.base_n, self.n - left))
