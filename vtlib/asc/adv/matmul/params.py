"""What a Matmul is made with."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from vtlib.hardware import DType, ceil_div
from vtlib.messages import tr

from ...enums import Enumeration, TPosition
from ...marks import Whole
from ..params import tiling_struct

_I32: TypeAlias = Annotated[int, Whole("int32_t")]


class CubeFormat(Enumeration):
    ND, _NZ, _ZN, _ZZ, _NN, _ND_ALIGN, _SCALAR, VECTOR, _COLUMN_MAJOR = range(9)
    ROW_MAJOR = ND


class MatrixTraverse(Enumeration):
    NOSET, FIRSTM, FIRSTN = range(3)


@dataclass
class MatmulType:
    position: TPosition
    format: CubeFormat
    dtype: DType
    is_trans: bool = False


@dataclass(kw_only=True)
class MatmulConfig:
    do_norm: bool = True
    do_multi_data_load: bool = False  # a load into L1 brings `step_k_a` or `step_k_b` blocks, and not one
    enable_set_bias: bool = True
    enable_end: bool = True


class _Number(int):
    """In pyasc every number has this method, and kernels call it on a tiling's."""

    def ceildiv(self, other: int) -> int:
        return ceil_div(self, other)


class _Cut:
    """How a matmul is cut up: among cores, into base blocks, and in L1. `get_tiling` fills it."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, _Number(value))

    def __repr__(self) -> str:
        return tr(
            "{t.m} x {t.n} x {t.k_a} in shares of {t.single_core_m} x {t.single_core_n} x {t.single_core_k}; "
            "used_core_num {t.used_core_num}\n"
            "base {t.base_m} x {t.base_n} x {t.base_k}; L1 holds {t.depth_a1} blocks of A and {t.depth_b1} of B",
            t=self,
        )


_LAYOUTS = [f"{side}_layout_info_{axis}" for side in "ab" for axis in "bsngd"]
_LAYOUTS += [f"c_layout_info_{axis}" for axis in ("b", "s1", "n", "g", "s2")]
TCubeTiling = tiling_struct(
    "TCubeTiling",
    f"""used_core_num m n k_a k_b single_core_m single_core_n single_core_k base_m base_n base_k depth_a1 depth_b1
    step_m step_n is_bias trans_length iterate_order share_mode share_l1_size share_l0c_size share_ub_size batch_m
    batch_n single_batch_m single_batch_n step_k_a step_k_b depth_a_l1_cache_ub depth_b_l1_cache_ub db_l0a db_l0b
    db_l0c {" ".join(_LAYOUTS)} batch_num mx_type_para""",
    _I32,
    _Cut,
)
TCubeTiling.cpp_names = {
    **{name: name.title().replace("_", "") for name in (*_LAYOUTS, "batch_num", "m", "n")},
    "k_a": "Ka",
    "k_b": "Kb",
    "step_k_a": "stepKa",
    "step_k_b": "stepKb",
    "share_l0c_size": "shareL0CSize",
    "db_l0a": "dbL0A",
    "db_l0b": "dbL0B",
    "db_l0c": "dbL0C",
    "depth_a_l1_cache_ub": "depthAL1CacheUB",
    "depth_b_l1_cache_ub": "depthBL1CacheUB",
}
