"""One matmul on one chip, and the memory that a choice of tiles for it needs."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from vtlib import hardware
from vtlib.hardware import (
    ACCUMULATOR_BYTES,
    CUBE_DTYPES,
    FRACTAL_ROWS,
    INT32_MAX,
    Chip,
    ChipLike,
    DType,
    DTypeLike,
    Numbers,
    as_dtype,
    whole_number,
)
from vtlib.messages import tr


@dataclass(frozen=True)
class Problem:
    """C = A x B, where A is m x k and B is k x n. A transposed B is stored as n x k."""

    m: int
    n: int
    k: int
    dtype: DType
    chip: Chip
    b_transposed: bool

    @staticmethod
    def checked(m: int, n: int, k: int, dtype: DTypeLike, chip: ChipLike, b_transposed: bool) -> "Problem":
        if (element := as_dtype(dtype)) not in CUBE_DTYPES:
            raise ValueError(
                tr(
                    "dtype must be one of {known} on the Cube, not {dtype}",
                    known=", ".join(CUBE_DTYPES),
                    dtype=element,
                )
            )
        if b_transposed not in (True, False):
            raise ValueError(tr("b_transposed must be True or False, not {given!r}", given=b_transposed))
        m, n, k = (whole_number(*side, most=INT32_MAX) for side in zip("mnk", (m, n, k), strict=True))
        return Problem(m, n, k, element, hardware.chip(chip), bool(b_transposed))

    @property
    def out_dtype(self) -> DType:
        """C's type in GM. It is the inputs', but for int8, whose sums need all of an int32."""
        return DType.INT32 if self.dtype is DType.INT8 else self.dtype

    @property
    def k_multiple(self) -> int:
        """What base_k must be a multiple of: a fractal's width, and its height too if B has K as its rows."""
        block = self.dtype.block_length
        return block if self.b_transposed else max(block, FRACTAL_ROWS)

    @property
    def capacity_bytes(self) -> dict[str, int]:
        chip = self.chip
        return {"L1": chip.l1_bytes, "L0A": chip.l0a_bytes, "L0B": chip.l0b_bytes, "L0C": chip.l0c_bytes}

    def buffer_bytes(
        self, base_m: Numbers, base_n: Numbers, base_k: Numbers, step_ka: Numbers = 1, step_kb: Numbers = 1
    ) -> dict[str, Numbers]:
        """The size of one buffer in each memory."""
        k_bytes = base_k * self.dtype.size_bytes
        return {
            "L1": (base_m * step_ka + base_n * step_kb) * k_bytes,
            "L0A": base_m * k_bytes,
            "L0B": base_n * k_bytes,
            "L0C": base_m * base_n * ACCUMULATOR_BYTES,
        }

    def room(self, *sizes: Numbers) -> dict[str, Numbers]:
        """How many buffers of these sizes each memory holds."""
        return {
            memory: self.capacity_bytes[memory] // needs
            for memory, needs in self.buffer_bytes(*sizes).items()
        }

    def fits(self, *sizes: Numbers) -> Numbers:
        needs = self.buffer_bytes(*sizes)
        return reduce(np.logical_and, (needs[name] <= size for name, size in self.capacity_bytes.items()))

    def require_room(self) -> None:
        """Refuse a chip that cannot hold even the smallest tile, and name the limits that bind."""
        needs = self.buffer_bytes(FRACTAL_ROWS, FRACTAL_ROWS, self.k_multiple)
        short = [
            tr("{n} B of {memory}, which has {capacity}", n=needs[memory], memory=memory, capacity=capacity)
            for memory, capacity in self.capacity_bytes.items()
            if needs[memory] > capacity
        ]
        if short:
            raise ValueError(
                tr(
                    "no tile fits on {problem.chip.name}: "
                    "the smallest, 16 x 16 x {problem.k_multiple} {problem.dtype}, "
                    "needs {needs}",
                    problem=self,
                    needs=tr(", and ").join(short),
                )
            )

    def usable_cores(self, cores: int | None) -> int:
        """How many cores a search may use: all that the chip has, unless it is given fewer."""
        most = self.chip.cube_cores
        if most < 1:
            raise ValueError(tr("no tile fits on {chip}: it has no Cube cores", chip=self.chip.name))
        return (
            most if cores is None else whole_number("cores", cores, most=most, why=tr("the chip has no more"))
        )
