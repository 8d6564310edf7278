"""The host's side of a Matmul, as pyasc's `asc.lib.host` spells it. C++'s `matmul_tiling` is answered here too."""

from dataclasses import replace
from enum import StrEnum

from vtlib import hardware
from vtlib.asc.adv.matmul.checks import IN_UB
from vtlib.asc.adv.matmul.params import CubeFormat, MatmulType, MatrixTraverse, TCubeTiling
from vtlib.asc.enums import TPosition
from vtlib.hardware import (
    ACCUMULATOR_BYTES,
    DEFAULT_CHIP,
    FRACTAL_ROWS,
    INT32_MAX,
    ChipLike,
    DType,
    DTypeLike,
    as_dtype,
    whole_number,
)
from vtlib.tiling.cube.problem import Problem
from vtlib.tiling.cube.within import Choice, Side, search_within

__all__ = [
    "CubeFormat",
    "DataType",
    "MatmulApiTiling",
    "MatrixTraverse",
    "MultiCoreMatmulTiling",
    "TPosition",
]
get_ascendc_platform = hardware.chip


class DataType(StrEnum):
    DT_FLOAT = "float32"
    DT_FLOAT16 = "float16"
    DT_BF16 = DT_BFLOAT16 = "bfloat16"
    DT_INT8 = "int8"
    DT_INT32 = "int32"


class MatmulApiTiling:
    """Tell it the types and the shape, fix what you will, and call `get_tiling`. -1 leaves a size open."""

    def __init__(self, platform: ChipLike = DEFAULT_CHIP) -> None:
        self._chip = hardware.chip(platform)
        self._room = self._chip  # with what the Matmul may use of each memory
        self._a = self._b = self._c = MatmulType(TPosition.GM, CubeFormat.ND, DType.FLOAT16)
        self._sides = [Side(), Side(), Side()]
        self._org_shape: tuple[int, ...] = ()  # M, N, and the K of A and of B
        self._has_bias = False
        self._order = 0
        self._cores = 1
        self._splits_k = False

    def set_a_type(
        self, pos: TPosition, format: CubeFormat, dtype: DTypeLike, is_trans: bool = False
    ) -> None:
        self._a = MatmulType(pos, format, as_dtype(dtype), is_trans)

    def set_b_type(
        self, pos: TPosition, format: CubeFormat, dtype: DTypeLike, is_trans: bool = False
    ) -> None:
        self._b = MatmulType(pos, format, as_dtype(dtype), is_trans)

    def set_c_type(self, pos: TPosition, format: CubeFormat, dtype: DTypeLike) -> None:
        self._c = MatmulType(pos, format, as_dtype(dtype))

    def set_bias_type(self, pos: TPosition, format: CubeFormat, dtype: DTypeLike) -> None:
        """Room is left for the widest, so the choice does not depend on it."""

    def set_shape(self, m: int, n: int, k: int) -> None:
        """What is to be cut up."""
        self._fix("length", m, n, k)

    def set_org_shape(self, m: int, n: int, k_a: int, k_b: int = 0) -> None:
        """The matrices as they lie in GM."""
        self._org_shape = (m, n, k_a, k_b or k_a)

    def enable_bias(self, is_bias: bool = False) -> None:
        self._has_bias = bool(is_bias)

    set_bias = enable_bias

    def set_fix_split(self, base_m: int = -1, base_n: int = -1, base_k: int = -1) -> None:
        self._fix("base", base_m, base_n, base_k)

    def set_split_range(self, most_m: int = -1, most_n: int = -1, most_k: int = -1, *least: int) -> None:
        self._fix("most_base", most_m, most_n, most_k)
        self._fix("least_base", *least)

    def set_traverse(self, traverse: MatrixTraverse) -> None:
        self._order = int(traverse is MatrixTraverse.FIRSTN)

    def set_buffer_space(
        self, l1_size: int = -1, l0c_size: int = -1, ub_size: int = -1, bt_size: int = -1
    ) -> None:
        """The bytes that the Matmul may use."""
        sizes = {"l1_bytes": l1_size, "l0c_bytes": l0c_size, "ub_bytes": ub_size, "bias_bytes": bt_size}
        smaller = {name: size for name, size in sizes.items() if 0 <= size < getattr(self._chip, name)}
        self._room = replace(self._chip, **smaller)  # type: ignore[arg-type]

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """Fill `tiling` and give 0; or give -1 where nothing fits. The vendor's search may choose otherwise."""
        m, n, k = (side.length for side in self._sides)
        org_shape = self._org_shape or (m, n, k, k)
        sides = [
            side if side.length > 0 else replace(side, length=length)
            for side, length in zip(self._sides, org_shape, strict=False)
        ]
        choice = self._search(sides)
        if not choice:
            return -1
        # These are its first fields, and the others become zero.
        tiling.__init__(choice.cores, *org_shape, *choice.shares, *choice.bases)
        tiling.step_k_a = tiling.step_k_b = choice.step
        tiling.depth_a1 = tiling.depth_b1 = choice.step * choice.buffers["L1"]
        tiling.db_l0a = choice.buffers["L0A"]
        tiling.db_l0b = choice.buffers["L0B"]
        tiling.db_l0c = choice.buffers["L0C"]
        tiling.is_bias = self._has_bias
        tiling.iterate_order = self._order
        for name in "step_m", "step_n", "batch_m", "batch_n", "single_batch_m", "single_batch_n":
            setattr(tiling, name, 1)
        return 0

    def _search(self, sides: list[Side]) -> Choice | None:
        m, n, k = (side.length for side in sides)
        if min(m, n, k) < 1:
            return None
        room = self._room
        most_base_n = INT32_MAX
        if self._has_bias:
            most_base_n = room.bias_bytes // ACCUMULATOR_BYTES
            room = replace(room, l1_bytes=room.l1_bytes - room.bias_bytes)
        if self._c.position in IN_UB:  # a base block must fit there
            in_ub = room.ub_bytes * ACCUMULATOR_BYTES // self._c.dtype.size_bytes
            room = replace(room, l0c_bytes=min(room.l0c_bytes, in_ub))
        problem = Problem.checked(m, n, k, self._a.dtype, room, bool(self._b.is_trans))
        k_unit = max(problem.k_multiple, FRACTAL_ROWS if self._a.is_trans else 0)
        return search_within(problem, sides, self._cores, self._splits_k, k_unit, most_base_n)

    def _fix(self, what: str, *sizes: int) -> None:
        for side, size in zip(self._sides, sizes, strict=False):
            setattr(side, what, whole_number(what, size, least=-1))


class MultiCoreMatmulTiling(MatmulApiTiling):
    """The same, with C cut into a share for each core."""

    def set_dim(self, dim: int) -> None:
        """The most cores that call the Matmul: vector cores in a mixed launch, or else Cube cores."""
        self._cores = whole_number("dim", dim, most=self._chip.vector_cores)

    def set_single_shape(self, single_m: int = -1, single_n: int = -1, single_k: int = -1) -> None:
        self._fix("share", single_m, single_n, single_k)

    def set_single_range(self, most_m: int = -1, most_n: int = -1, most_k: int = -1, *least: int) -> None:
        self._fix("most_share", most_m, most_n, most_k)
        self._fix("least_share", *least)

    def set_align_split(self, align_m: int, align_n: int, align_k: int) -> None:
        self._fix("share_unit", align_m, align_n, align_k)

    def enable_multi_core_split_k(self, flag: bool) -> None:
        """The shares of one part of C then add into it, so store them with `en_atomic=1`."""
        self._splits_k = bool(flag)
