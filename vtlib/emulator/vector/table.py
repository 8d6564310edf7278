"""The vector instructions, a row each. The Python call, the C++ declaration and the manual follow from it."""

# ruff: noqa: E501  (a row is a line)

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from vtlib.emulator.casts import convert
from vtlib.emulator.instruction import Operation
from vtlib.emulator.vector import functions as f
from vtlib.emulator.vector.cost import Pace, vector_ns
from vtlib.emulator.vector.functions import Function, each, narrowing, precisely, product_added, relu
from vtlib.hardware import DType

_HALF, _BF16, _FLOAT, _INT8, _UINT8, _INT16, _INT32, _UINT16, _UINT32, _INT64, _UINT64 = ALL = tuple(DType)
FLOATS, WORDS, BYTES, LONGS = (_HALF, _FLOAT), (_INT16, _UINT16), (_INT8, _UINT8), (_INT64, _UINT64)
COMMON, INTEGERS = (*FLOATS, _INT16, _INT32), (*WORDS, _INT32, _UINT32)
MOVABLE, UNSIGNED = (*FLOATS, _BF16, *INTEGERS), (_UINT16, _UINT32)
_SCALAR_3510 = (_BF16, *BYTES, *LONGS)
_FULL, _SLOW, _ESTIMATE = Pace(), Pace((4, 2), (8, 4)), Pace((1, 1), (8, 4))  # 3510 divides for an estimate
_TREE, _PASSES = Pace((7, 7), is_tree=True), Pace((7, 7), is_tree=True, in_passes=True)


class Form(NamedTuple):
    """A call's parameters: its operands, then each way to say which lanes. `name=` may be left out."""

    operands: str
    lanes: tuple[str, ...]


_REPEATS = ("count is_set_mask=", "mask repeat_times repeat_params is_set_mask=")
_GROUPS = "dst_rep_stride src_blk_stride src_rep_stride"
BINARY = Form("dst src0 src1", _REPEATS)
WITH_SCALAR = Form("dst src scalar", _REPEATS)
SHIFT = Form("dst src scalar", (_REPEATS[0], "mask repeat_times repeat_params round_en= is_set_mask="))
UNARY = Form("dst src", _REPEATS)
CAST = Form("dst src round_mode", _REPEATS)
FILL = Form("dst scalar", (_REPEATS[0], "mask repeat_times dst_block_stride dst_repeat_stride is_set_mask="))
COPY = Form("dst src", ("count", "mask repeat_time repeat_params is_set_mask="))
COMPARE = Form("dst src0 src1 cmp_mode", _REPEATS)
COMPARE_SCALAR = Form("dst src0 src1_scalar cmp_mode", _REPEATS)
SELECT = Form("dst sel_mask src0 src1 sel_mode", _REPEATS)
SUM = Form("dst src shared_tmp_buffer", ("count is_set_mask=", "mask repeat_time src_rep_stride"))
EXTREME = Form(
    "dst src shared_tmp_buffer", ("count cal_index=", "mask repeat_time src_rep_stride cal_index=")
)
WHOLE_SUM = Form("dst src", (f"mask repeat_time {_GROUPS} is_set_mask=",))
WHOLE_EXTREME = Form("dst src", (f"mask repeat_time {_GROUPS} order= is_set_mask=",))
BLOCKS = Form("dst src", (f"repeat mask {_GROUPS} is_set_mask=",))
PAIRS = Form("dst src", (f"repeat_time mask {_GROUPS} is_set_mask=",))
BRCB = Form("dst src0", ("repeat_times repeat_params",))
GATHER = Form("dst src src_offset src_base", ("count", "mask repeat_times dst_rep_stride"))
GATHER_MASK = Form("dst src0 src1_pattern", ("reduce_mode mask params",))
TRANSPOSE = Form("dst src", ("", "shared_tmp_buffer params"))


@dataclass(eq=False)
class Row:
    name: str
    form: Form
    meaning: str
    function: Function | tuple[Function, Function]  # with its `spread`, unless that goes lane by lane
    dtypes: tuple[DType, ...]  # of its sources, on 2201
    more_on_3510: tuple[DType, ...] = ()
    pace: Pace = _FULL
    converts: tuple[tuple[DType, DType], ...] = ()  # from, to: where dst may have another dtype
    reads_dst: bool = False
    accumulates: bool = False  # dst may be src1 too, with a repeat stride of 0
    is_approximate: bool = False
    is_shift: bool = False  # its scalar is a number of bits
    cpp: tuple[str, ...] = ()  # its names in C++, where they are not just its own in CamelCase
    op: Operation = field(init=False)
    stepwise_op: Operation = field(init=False)

    def __post_init__(self) -> None:
        apply, spread = self.function if isinstance(self.function, tuple) else (self.function, f.spread_each)
        self.cpp = self.cpp or (self.name.title().replace("_", ""),)
        self.op = Operation(
            self.name,
            apply,
            spread,
            partial(vector_ns, self.pace),
            in_order=True,
            leaves_gaps=self.form in (SUM, EXTREME, SELECT),
            is_fill=self.form is FILL,
        )
        self.stepwise_op = replace(self.op, stepwise=True)

    def offered(self, arch: int) -> tuple[DType, ...]:
        return self.dtypes + self.more_on_3510 if arch == 3510 else self.dtypes


_MOVE = (f.move, f.move)
_WIDENS, _NARROWS = ((_HALF, _FLOAT),), ((_FLOAT, _HALF), (_HALF, _INT8), (_INT16, _INT8))
_REDUCES = {"sum": np.add, "max": np.maximum, "min": np.minimum}

# fmt: off
_ROWS = (
    Row("add", BINARY, "src0 + src1", each(np.add), COMMON, (*_SCALAR_3510, *UNSIGNED), accumulates=True),
    Row("sub", BINARY, "src0 - src1", each(np.subtract), COMMON, (*_SCALAR_3510, *UNSIGNED), accumulates=True),
    Row("mul", BINARY, "src0 * src1", each(np.multiply), COMMON, (_BF16, *LONGS, *UNSIGNED), accumulates=True),
    Row("div", BINARY, "src0 / src1", each(f.divided), FLOATS, (*INTEGERS, *LONGS), _SLOW),
    Row("max", BINARY, "max(src0, src1)", each(np.maximum), COMMON, (*_SCALAR_3510, *UNSIGNED), accumulates=True),
    Row("min", BINARY, "min(src0, src1)", each(np.minimum), COMMON, (*_SCALAR_3510, *UNSIGNED), accumulates=True),
    Row("bitwise_and", BINARY, "src0 and src1, by bit", each(np.bitwise_and), WORDS, (_INT32, _UINT32, *BYTES, *LONGS), cpp=("And",)),
    Row("bitwise_or", BINARY, "src0 or src1, by bit", each(np.bitwise_or), WORDS, (_INT32, _UINT32, *BYTES, *LONGS), cpp=("Or",)),
    Row("add_relu", BINARY, "relu(src0 + src1)", each(lambda a, b: relu(a + b)), (*FLOATS, _INT16), LONGS, accumulates=True),
    Row("sub_relu", BINARY, "relu(src0 - src1)", each(lambda a, b: relu(a - b)), (*FLOATS, _INT16), LONGS, accumulates=True),
    Row("add_relu_cast", BINARY, "relu(src0 + src1), narrowed", narrowing(lambda a, b: relu(a + b)), (*FLOATS, _INT16), converts=_NARROWS),
    Row("sub_relu_cast", BINARY, "relu(src0 - src1), narrowed", narrowing(lambda a, b: relu(a - b)), (*FLOATS, _INT16), converts=_NARROWS),
    Row("mul_cast", BINARY, "src0 * src1, narrowed", narrowing(np.multiply), (_HALF,), converts=((_HALF, _INT8), (_HALF, _UINT8))),
    Row("mul_add_dst", BINARY, "src0 * src1 + dst", each(product_added), FLOATS, LONGS, Pace((2, 2)), _WIDENS, reads_dst=True),
    Row("fused_mul_add", BINARY, "src0 * dst + src1", each(lambda a, b, dst: a * dst + b), FLOATS, (_BF16, *LONGS), reads_dst=True),
    Row("fused_mul_add_relu", BINARY, "relu(src0 * dst + src1)", each(lambda a, b, dst: relu(a * dst + b)), FLOATS, LONGS, reads_dst=True, cpp=("MulAddRelu", "FusedMulAddRelu")),
    Row("adds", WITH_SCALAR, "src + scalar", each(np.add), COMMON, _SCALAR_3510),
    Row("muls", WITH_SCALAR, "src * scalar", each(np.multiply), COMMON, (_BF16, *LONGS)),
    Row("maxs", WITH_SCALAR, "max(src, scalar)", each(np.maximum), COMMON, _SCALAR_3510),
    Row("mins", WITH_SCALAR, "min(src, scalar)", each(np.minimum), COMMON, _SCALAR_3510),
    Row("leaky_relu", WITH_SCALAR, "src, times scalar where it is negative", each(lambda x, s: np.where(x < 0, x * s, x)), FLOATS),
    Row("axpy", WITH_SCALAR, "src * scalar + dst", each(lambda x, dst, s: product_added(x, s, dst)), FLOATS, (_BF16, *LONGS), converts=_WIDENS, reads_dst=True),
    Row("shift_left", WITH_SCALAR, "src << scalar", each(np.left_shift), INTEGERS, (*BYTES, *LONGS), is_shift=True),
    Row("shift_right", SHIFT, "src >> scalar", f.shift_right, INTEGERS, (*BYTES, *LONGS), is_shift=True),
    Row("abs", UNARY, "abs(src)", each(np.abs), FLOATS, (_INT8, _INT16, _INT32, _INT64)),
    Row("relu", UNARY, "max(src, 0)", each(relu), (*FLOATS, _INT32), (_INT64,)),
    Row("bitwise_not", UNARY, "not src, by bit", each(np.invert), WORDS, (_INT32, _UINT32, *BYTES, *LONGS), cpp=("Not",)),
    Row("exp", UNARY, "e ** src", precisely(np.exp), FLOATS, pace=_SLOW),
    Row("ln", UNARY, "ln(src)", precisely(np.log), FLOATS, pace=_SLOW),
    Row("sqrt", UNARY, "sqrt(src)", precisely(np.sqrt), FLOATS, pace=_SLOW),
    Row("rsqrt", UNARY, "1 / sqrt(src)", precisely(lambda x: 1 / np.sqrt(x)), FLOATS, pace=_ESTIMATE, is_approximate=True),
    Row("reciprocal", UNARY, "1 / src", precisely(np.reciprocal), FLOATS, pace=_ESTIMATE, is_approximate=True),
    Row("cast", CAST, "src in dst's dtype", lambda work, dst, src: convert(work.mode, dst, src), ALL),
    Row("duplicate", FILL, "scalar", each(np.asarray), MOVABLE, (*BYTES, *LONGS)),
    Row("create_vec_index", FILL, "scalar, scalar + 1, ...", f.ramp, COMMON, (_INT8, _INT64)),
    Row("copy", COPY, "src", _MOVE, MOVABLE, (*BYTES, *LONGS)),
    Row("compare", COMPARE, "a bit for each lane of src0 against src1", (f.compare, f.spread_compare), (*FLOATS, _INT32), (_BF16, *WORDS, _UINT32, *BYTES, *LONGS)),
    Row("compare_scalar", COMPARE_SCALAR, "the same against a number", (f.compare, f.spread_compare), (*FLOATS, _INT32), (_BF16, *WORDS, _UINT32, *BYTES, *LONGS), cpp=("Compares", "CompareScalar")),
    Row("select", SELECT, "src0 where sel_mask has a 1, else src1", (f.select, f.spread_select), FLOATS, (_BF16, *INTEGERS, *BYTES, *LONGS)),
    *(Row(f"reduce_{name}", SUM if name == "sum" else EXTREME, f"the {name} of src", f.reduce_all(ufunc), FLOATS, (*(INTEGERS[2:] if name == "sum" else INTEGERS), *LONGS), _PASSES)
      for name, ufunc in _REDUCES.items()),
    *(Row(f"whole_reduce_{name}", WHOLE_SUM if name == "sum" else WHOLE_EXTREME, f"the {name} of each repeat", f.reduce_groups(ufunc, lambda it: it.width), FLOATS, INTEGERS, _TREE)
      for name, ufunc in _REDUCES.items()),
    *(Row(f"block_reduce_{name}", BLOCKS, f"the {name} of each block", f.reduce_groups(ufunc, lambda it: it.width // 8), FLOATS, pace=Pace((7, 1)))
      for name, ufunc in _REDUCES.items()),
    Row("pair_reduce_sum", PAIRS, "the sum of each pair", f.reduce_groups(np.add, lambda it: 2), FLOATS),
    Row("brcb", BRCB, "a whole block for each element of src0", _MOVE, MOVABLE, (*BYTES, *LONGS)),
    Row("gather", GATHER, "src at the byte offsets in src_offset", _MOVE, MOVABLE, (*BYTES, *LONGS), Pace((128 / 5, 64 / 5), (2, 2))),
    Row("gather_mask", GATHER_MASK, "the lanes of src0 that a pattern keeps, packed", _MOVE, MOVABLE, BYTES, Pace((2, 2), (2, 2))),
    Row("transpose", TRANSPOSE, "a 16 x 16 matrix transposed, or NCHW to and from NHWC", _MOVE, (*FLOATS, *INTEGERS, *BYTES), (_BF16,)),
)
# fmt: on
ROWS = {row.name: row for row in _ROWS}
