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
        self._a = self._b = self._c = MatmulType(TPosition.GM, CubeFormat.ND, DType.FLOAT16)
        self._sides = [Side(), Side(), Side()]
        self._whole: tuple[int, ...] = ()
        self._has_bias = False
        self._order = 0
        self._cores = 1
        self._splits_k = False
        self._room: dict[str, int] = {}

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
        self._whole = (m, n, k_a, k_b or k_a)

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
        self._room = {name: size for name, size in sizes.items() if size >= 0}

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """Fill `tiling` and give 0; or give -1 where nothing fits. The vendor's search may choose otherwise."""
        whole = self._whole or tuple(self._sides[place].length for place in (0, 1, 2, 2))
        sides = [
            replace(side, length=side.length if side.length > 0 else length)
            for side, length in zip(self._sides, whole, strict=False)
        ]
        choice = self._search(sides) if min(side.length for side in sides) > 0 else None
        if not choice:
            return -1
        depth = choice.step * choice.buffers["L1"]
        found = TCubeTiling(
            *(choice.cores, *whole, *choice.shares, *choice.bases),
            **dict.fromkeys(("depth_a1", "depth_b1"), depth),
            **dict.fromkeys(("step_k_a", "step_k_b"), choice.step),
            **dict.fromkeys(
                ("step_m", "step_n", "batch_m", "batch_n", "single_batch_m", "single_batch_n"), 1
            ),
            **{f"db_{memory.lower()}": choice.buffers[memory] for memory in ("L0A", "L0B", "L0C")},
            is_bias=self._has_bias,
            iterate_order=self._order,
        )
        vars(tiling).update(vars(found))
        return 0

    def _search(self, sides: list[Side]) -> Choice | None:
        room = {
            name: getattr(self._chip, name) for name in ("l1_bytes", "l0c_bytes", "ub_bytes", "bias_bytes")
        }
        room = {name: min(size, self._room.get(name, size)) for name, size in room.items()}
        most_base_n = room["bias_bytes"] // ACCUMULATOR_BYTES if self._has_bias else 2**31
        if self._c.position in IN_UB:  # a base block must fit there
            room["l0c_bytes"] = min(
                room["l0c_bytes"], room["ub_bytes"] * ACCUMULATOR_BYTES // self._c.dtype.size_bytes
            )
        chip = replace(
            self._chip,
            l1_bytes=room["l1_bytes"] - self._has_bias * room["bias_bytes"],
            l0c_bytes=room["l0c_bytes"],
        )
        m, n, k = (side.length for side in sides)
        problem = Problem.checked(m, n, k, self._a.dtype, chip, bool(self._b.is_trans))
        k_unit = max(problem.k_multiple, FRACTAL_ROWS * bool(self._a.is_trans))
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
