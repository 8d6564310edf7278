"""The structs of the high-level calls.

Of a call's tiling only the shape is read: the rest steers the vendor's own loops.
"""

from dataclasses import dataclass, make_dataclass
from typing import Any, ClassVar

from ..enums import Enumeration
from ..marks import U32
from ..params import Params


class Tiling(Params):
    """A struct that the host fills, through `set_` and `get_` too."""

    aliases: ClassVar[tuple[str, ...]] = ()
    cpp_names: ClassVar[dict[str, str]] = {}  # of the fields that no rule spells


def tiling_struct(name: str, fields: str, whole: Any = U32, *mixins: type) -> Any:
    """A field that ends in a dot is a float."""
    described = [(field.rstrip("."), float if field.endswith(".") else whole, 0) for field in fields.split()]
    return make_dataclass(name, described, bases=(*mixins, Tiling), repr=not mixins)


SoftMaxTiling = tiling_struct(
    "SoftMaxTiling",
    """src_m src_k src_size out_max_m out_max_k out_max_size split_m split_k split_size reduce_m reduce_k reduce_size
    range_m tail_m tail_split_size tail_reduce_size""",
)
SoftMaxTiling.aliases = ("LogSoftMaxTiling",)
RmsNormTiling = tiling_struct(
    "RmsNormTiling",
    """b_length s_length h_length original_h_length reciprocal_of_h_length. main_bsh_length main_bs_length
    main_bs_length_align loop_round input_tail_pos tail_bsh_length tail_bs_length""",
)
LayerNormTiling = tiling_struct(
    "LayerNormTiling",
    """b_length s_length h_length original_h_length input_x_size mean_var_size number_of_tmp_buf mean_tmp_tensor_pos
    mean_tmp_tensor_size variance_tmp_tensor_pos variance_tmp_tensor_size tmp_buf_size one_tmp_size first_tmp_start_pos
    second_tmp_start_pos third_tmp_start_pos loop_round input_round_size input_tail_size input_tail_pos
    mean_var_round_size mean_var_tail_size mean_var_tail_pos bsh_cur_length bs_cur_length last_dim_value_back.""",
)


@dataclass(unsafe_hash=True)
class SoftMaxShapeInfo(Params):
    """The rows as they lie in UB, and then without their padding."""

    src_m: U32 = 0
    src_k: U32 = 0
    ori_src_m: U32 = 0
    ori_src_k: U32 = 0


@dataclass
class SumParams(Params):
    """`outter` rows of `n` elements, `inner` apart."""

    outter: U32 = 1
    inner: U32 = 0
    n: U32 = 0


@dataclass
class CumSumInfo(Params):
    outter: U32 = 0
    inner: U32 = 0


class CumSumAlgorithm(Enumeration):
    CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY = range(2)


@dataclass(unsafe_hash=True)
class CumSumConfig(Params):
    constructors = (
        "is_last_axis is_reuse_source output_last_row",
        "is_last_axis is_reuse_source output_last_row algorithm",
    )

    is_last_axis: bool = True
    is_reuse_source: bool = False
    output_last_row: bool = True
    algorithm: CumSumAlgorithm = CumSumAlgorithm.CUMSUM_ALGORITHM_LINEBYLINE
