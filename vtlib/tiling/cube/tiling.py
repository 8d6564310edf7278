"""A Cube tiling: the memory it uses, the limits it breaks, and what it costs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vtlib.hardware import (
    DEFAULT_CHIP,
    FRACTAL_ROWS,
    INT32_MAX,
    ChipLike,
    DTypeLike,
    align_up,
    ceil_div,
    whole_number,
)
from vtlib.hardware.caveats import matmul_gaps
from vtlib.messages import N_, tr, trn

from ..structs import Struct
from . import cost
from .problem import Problem
from .shares import Work, busiest_work, tile_count


@dataclass(frozen=True)
class Violation:
    """A broken limit. `allowed` is the capacity, the chip's cores, or the multiple that was missed."""

    limit: str  # "L1", "L0A", "L0B", "L0C", "alignment" or "cores"
    actual: int
    allowed: int
    message: str

    def __repr__(self) -> str:
        return tr("{violation.limit}: {violation.message}", violation=self)


class _Side(NamedTuple):
    """M, N or K."""

    length: int
    share: int
    base: int


@dataclass(frozen=True, init=False)
class CubeTiling(Problem, Struct):
    """How one matmul is cut up. An illegal tiling can be built, priced and drawn: see `violations`."""

    base_m: int  # the size of one mmad
    base_n: int
    base_k: int
    cores: int
    single_core_m: int  # one share of C
    single_core_n: int
    step_ka: int  # the base blocks that one copy brings into L1
    step_kb: int
    l1_buffers: int
    l0_buffers: int  # in each of L0A and L0B
    l0c_buffers: int

    struct = "MatmulTiling"  # for a kernel of your own: TCubeTiling has more fields, so it cannot stand in

    def __init__(
        self,
        m: int,
        n: int,
        k: int,
        base_m: int = 128,
        base_n: int = 256,
        base_k: int = 64,
        dtype: DTypeLike = "float16",
        chip: ChipLike = DEFAULT_CHIP,
        b_transposed: bool = False,
        cores: int = 1,
        single_core_m: int | None = None,
        single_core_n: int | None = None,
        step_ka: int = 1,
        step_kb: int = 1,
        l1_buffers: int = 1,
        l0_buffers: int = 1,
        l0c_buffers: int = 1,
    ) -> None:
        single_core_m = m if single_core_m is None else single_core_m
        single_core_n = n if single_core_n is None else single_core_n
        given = locals()
        vars(self).update(vars(Problem.checked(m, n, k, dtype, chip, b_transposed)))
        for name in CubeTiling.__annotations__:  # the fields above
            vars(self)[name] = whole_number(name, given[name], most=INT32_MAX)

    @property
    def buffers(self) -> dict[str, int]:
        return {
            "L1": self.l1_buffers,
            "L0A": self.l0_buffers,
            "L0B": self.l0_buffers,
            "L0C": self.l0c_buffers,
        }

    @property
    def used_bytes(self) -> dict[str, int]:
        """By memory, as `capacity_bytes` is."""
        one = self.buffer_bytes(self.base_m, self.base_n, self.base_k, self.step_ka, self.step_kb)
        return {memory: one[memory] * count for memory, count in self.buffers.items()}

    @property
    def use(self) -> str:
        """How full each memory is, in words."""
        return ", ".join(
            f"{name} {used / self.capacity_bytes[name]:.0%}" for name, used in self.used_bytes.items()
        )

    @property
    def violations(self) -> tuple[Violation, ...]:
        found = []
        for memory, used in self.used_bytes.items():
            if used > (capacity := self.capacity_bytes[memory]):
                count = self.buffers[memory]
                text = trn(
                    "needs {used} B of {capacity}",
                    "needs {used} B ({n} buffers of {each}) of {capacity}",
                    count,
                    used=used,
                    each=used // count,
                    capacity=capacity,
                )
                found.append(Violation(memory, used, capacity, text))
        for name, multiple in ("base_m", FRACTAL_ROWS), ("base_n", FRACTAL_ROWS), ("base_k", self.k_multiple):
            if (size := getattr(self, name)) % multiple:
                text = tr(
                    "{name} is {size}, not a multiple of {multiple}; the next is {next}",
                    name=name,
                    size=size,
                    multiple=multiple,
                    next=align_up(size, multiple),
                )
                found.append(Violation("alignment", size, multiple, text))
        if self.cores > (most := self.chip.cube_cores):
            text = tr(
                "asks for {n} Cube cores, and the {chip} has {most}",
                n=self.cores,
                chip=self.chip.name,
                most=most,
            )
            found.append(Violation("cores", self.cores, most, text))
        return tuple(found)

    @property
    def violation_lines(self) -> list[str]:
        return [tr("illegal, {violation}", violation=violation) for violation in self.violations]

    def on_all_cores(self) -> "CubeTiling":
        """The same tiles, dealt out to all cores. The greedy search has no split, and this keeps a race fair."""
        return replace(self, cores=self.chip.cube_cores, single_core_m=self.base_m, single_core_n=self.base_n)

    @property
    def shares(self) -> int:
        return ceil_div(self.m, self.single_core_m) * ceil_div(self.n, self.single_core_n)

    @property
    def used_cores(self) -> int:
        return min(self.cores, self.shares)

    @property
    def _sides(self) -> tuple[_Side, ...]:
        return (
            _Side(self.m, min(self.single_core_m, self.m), self.base_m),
            _Side(self.n, min(self.single_core_n, self.n), self.base_n),
            _Side(self.k, self.k, self.base_k),
        )

    @property
    def tiles(self) -> tuple[int, ...]:
        """How many there are along M, N and K."""
        return tuple(tile_count(*side) for side in self._sides)

    @property
    def tails(self) -> tuple[int, ...]:
        """The short tile that ends a whole share along M, N and K, or 0 where the base divides it."""
        return tuple(side.share % side.base for side in self._sides)

    @property
    def padding_waste(self) -> float:
        """The part of the Cube's work that goes on padding, since it multiplies only whole fractals."""
        useful = 1.0
        fractal = (FRACTAL_ROWS, FRACTAL_ROWS, self.dtype.block_length)
        for (length, share, base), unit in zip(self._sides, fractal, strict=True):
            whole, last = (
                size // base * align_up(base, unit) + align_up(size % base, unit)
                for size in (share, length % share)
            )
            useful *= length / (length // share * whole + last)
        return 1 - useful

    @property
    def gm_read_bytes(self) -> int:
        """A is read once for each column of tiles, and B once for each row of tiles."""
        down, across, _ = self.tiles
        return (across * self.m + down * self.n) * self.k * self.dtype.size_bytes

    @property
    def gm_write_bytes(self) -> int:
        return self.m * self.n * self.out_dtype.size_bytes

    @property
    def flops(self) -> int:
        return 2 * self.m * self.n * self.k

    @property
    def arithmetic_intensity(self) -> float:
        """Operations for each byte read from or written to GM."""
        return self.flops / (self.gm_read_bytes + self.gm_write_bytes)

    @cached_property
    def _work(self) -> Work:
        cores = min(self.cores, self.chip.cube_cores)
        split = (self.base_m, self.base_n, self.single_core_m, self.single_core_n, cores)
        return busiest_work(self, *np.array(split)[:, None])

    @property
    def _loop(self) -> cost.Loop:
        return cost.Loop(*(getattr(self, name) for name in cost.Loop._fields))

    @cached_property
    def duration_us(self) -> float:
        return float(cost.duration_ns(self, self._work, self._loop)[0]) / 1000

    @property
    def busy_us(self) -> dict[str, float]:
        """How long each pipe of the busiest core works, and the two memories that all cores share."""
        return {name: float(ns) / 1000 for name, ns in cost.totals_ns(self, self._work, self._loop).items()}

    @property
    def bottleneck(self) -> str:
        """The busiest entry of `busy_us`."""
        busy = self.busy_us
        return max(busy, key=busy.__getitem__)

    @property
    def caveat(self) -> str:
        """Why `duration_us` only ranks tilings here; empty where published runs support it."""
        block_bytes = min(self.base_m, self.base_n) * self.base_k * self.dtype.size_bytes
        slab_k, _ = self._loop.slabs(self.k)
        gaps = matmul_gaps(self.chip, self.duration_us, self.used_cores, self.dtype, block_bytes, slab_k)
        return next(gaps, "")

    @property
    def fields(self) -> dict[str, int]:
        """The fields of the vendor's TCubeTiling that this tiling decides, in that struct's order."""
        rows, columns, _ = self._sides
        return {
            "usedCoreNum": self.used_cores,
            "M": self.m,
            "N": self.n,
            "Ka": self.k,
            "Kb": self.k,
            "singleCoreM": rows.share,
            "singleCoreN": columns.share,
            "singleCoreK": self.k,
            "baseM": self.base_m,
            "baseN": self.base_n,
            "baseK": self.base_k,
            "depthA1": self.step_ka * self.l1_buffers,
            "depthB1": self.step_kb * self.l1_buffers,
            "stepM": 1,
            "stepN": 1,
            "stepKa": self.step_ka,
            "stepKb": self.step_kb,
            "dbL0A": self.l0_buffers,
            "dbL0B": self.l0_buffers,
            "dbL0C": self.l0c_buffers,
        }

    def __repr__(self) -> str:
        head = N_("{tiling.m} x {tiling.n} x {tiling.k} {tiling.dtype} on {tiling.chip.name}")
        if self.b_transposed:
            head = N_(
                "{tiling.m} x {tiling.n} x {tiling.k} {tiling.dtype}, B transposed on {tiling.chip.name}"
            )
        sizes = N_(
            "base {tiling.base_m} x {tiling.base_n} x {tiling.base_k}, steps {tiling.step_ka} and {tiling.step_kb}, "
            "shares of {tiling.single_core_m} x {tiling.single_core_n} on {cores}"
        )
        buffers = N_(
            "buffers: L1 {tiling.l1_buffers}, L0A/B {tiling.l0_buffers}, L0C {tiling.l0c_buffers}; use: {use}"
        )
        modelled = N_("modelled {tiling.duration_us:.1f} us, bottleneck {tiling.bottleneck}")
        if self.caveat:
            modelled = N_(
                "modelled {tiling.duration_us:.1f} us, bottleneck {tiling.bottleneck} (ranks only: {tiling.caveat})"
            )
        cores = trn("{n} core", "{n} cores", self.used_cores)
        lines = [tr(words, tiling=self, cores=cores, use=self.use) for words in (head, sizes, buffers)]
        return "\n  ".join(lines + (self.violation_lines or [tr(modelled, tiling=self)]))
