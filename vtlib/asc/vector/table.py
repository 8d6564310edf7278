"""The vector calls, a row each. The Python call, the C++ declaration and the manual's table follow from it."""

# ruff: noqa: E501  (a row is a line)

import numpy as np

from vtlib.emulator import ALL_LANES
from vtlib.emulator.casts import convert
from vtlib.emulator.timing.vector_costs import Pace
from vtlib.emulator.vector import functions as f
from vtlib.emulator.vector.functions import each, narrowing, precisely, product_added, relu
from vtlib.hardware import ONLY_3510, DType, PerChip

from . import elementwise, rearranging, reductions, selection, sorting
from .rows import Row

_HALF, _BF16, _FLOAT, _INT8, _UINT8, _INT16, _INT32, _UINT16, _UINT32, _INT64, _UINT64 = ALL = tuple(DType)
FLOATS = (_HALF, _FLOAT)
BYTES = (_INT8, _UINT8)
WORDS = (_INT16, _UINT16)
LONGS = (_INT64, _UINT64)
OTHER_SIZES = BYTES + LONGS
UNSIGNED = (_UINT16, _UINT32)
INTEGERS = (*WORDS, _INT32, _UINT32)
COMMON = (*FLOATS, _INT16, _INT32)
MOVABLE = (*FLOATS, _BF16, *INTEGERS)
_SCALAR_3510 = (_BF16, *OTHER_SIZES)
_BINARY_3510 = _SCALAR_3510 + UNSIGNED
_COMPARED_3510 = (_BF16, *WORDS, _UINT32, *OTHER_SIZES)
_WIDENS = [(_HALF, _FLOAT)]
_FROM_INT64 = [(_INT64, _FLOAT), (_INT64, _INT32)]
_NARROWS = [(_FLOAT, _HALF), (_HALF, _INT8), (_INT16, _INT8), *_FROM_INT64]
_FLUSHES = ONLY_3510
_EXTREMES = {"max": np.maximum, "min": np.minimum}

BINARY = [elementwise.binary]
CONVERTING = [elementwise.converting]
WITH_SCALAR = [elementwise.with_scalar]
UNARY = [elementwise.unary]
SELECT = [
    selection.select,
    selection.select_scalar,
    selection.select_by_register,
    selection.select_scalar_in_register,
]
SUM = [reductions.total, reductions.total_of_repeats]
EXTREME = [reductions.extreme, reductions.extreme_of_repeats]


def _pace(on_2201: tuple[float, float], on_3510: tuple[float, float] = (1, 1)) -> Pace:
    return Pace(PerChip(on_2201, on_3510))


_SLOW = _pace((4, 2), (8, 4))
_ESTIMATE = _pace((1, 1), (8, 4))  # 3510 divides for an estimate
_SORTS = _pace((16, 16), (16, 16))  # assumed, for each 32 records
_TREE = _pace((7, 7))._replace(is_tree=True)
_RUNNING = _TREE._replace(by_chip=PerChip((7, 7), (6, 6)))  # on 3510, each repeat waits for the one before

# fmt: off
ROWS = (
    Row("add", BINARY, "src0 + src1", each(np.add), COMMON, _BINARY_3510, accumulates=True),
    Row("sub", BINARY, "src0 - src1", each(np.subtract), COMMON, _BINARY_3510, accumulates=True),
    Row("mul", BINARY, "src0 * src1", each(np.multiply), COMMON, (_BF16, *LONGS, *UNSIGNED), accumulates=True),
    Row("div", BINARY, "src0 / src1", f.flushing(each(f.divided)), FLOATS, (*INTEGERS, *LONGS), _SLOW, mode=_FLUSHES),
    Row("max", BINARY, "max(src0, src1)", each(np.maximum), COMMON, _BINARY_3510, accumulates=True),
    Row("min", BINARY, "min(src0, src1)", each(np.minimum), COMMON, _BINARY_3510, accumulates=True),
    Row("bitwise_and", [elementwise.bitwise], "src0 and src1, by bit", each(np.bitwise_and), INTEGERS + BYTES, LONGS, spread=each(np.bitwise_or), cpp="And"),
    Row("bitwise_or", [elementwise.bitwise], "src0 or src1, by bit", each(np.bitwise_or), INTEGERS + BYTES, LONGS, spread=each(np.bitwise_or), cpp="Or"),
    Row("add_relu", BINARY, "relu(src0 + src1)", each(lambda a, b: relu(a + b)), (*FLOATS, _INT16), LONGS, accumulates=True),
    Row("sub_relu", BINARY, "relu(src0 - src1)", each(lambda a, b: relu(a - b)), (*FLOATS, _INT16), LONGS, accumulates=True),
    Row("add_relu_cast", CONVERTING, "relu(src0 + src1), narrowed", narrowing(lambda a, b: relu(a + b)), (*FLOATS, _INT16), (_INT64,), converts=_NARROWS),
    Row("sub_relu_cast", CONVERTING, "relu(src0 - src1), narrowed", narrowing(lambda a, b: relu(a - b)), (*FLOATS, _INT16), (_INT64,), converts=_NARROWS),
    Row("mul_cast", CONVERTING, "src0 * src1, narrowed", narrowing(np.multiply), (_HALF,), (_INT64,), converts=((_HALF, _INT8), (_HALF, _UINT8), *_FROM_INT64)),
    Row("mul_add_dst", CONVERTING, "src0 * src1 + dst", each(product_added), FLOATS, LONGS, _pace((2, 2)), converts=_WIDENS, reads_dst=True),
    Row("fused_mul_add", BINARY, "src0 * dst + src1", each(lambda a, b, dst: a * dst + b), FLOATS, (_BF16, *LONGS), reads_dst=True),
    Row("fused_mul_add_relu", BINARY, "relu(src0 * dst + src1)", each(lambda a, b, dst: relu(a * dst + b)), FLOATS, LONGS, reads_dst=True, cpp="MulAddRelu FusedMulAddRelu"),
    Row("adds", WITH_SCALAR, "src + scalar", each(np.add), COMMON, _SCALAR_3510),
    Row("muls", WITH_SCALAR, "src * scalar", each(np.multiply), COMMON, (_BF16, *LONGS)),
    Row("maxs", WITH_SCALAR, "max(src, scalar)", each(np.maximum), COMMON, _SCALAR_3510),
    Row("mins", WITH_SCALAR, "min(src, scalar)", each(np.minimum), COMMON, _SCALAR_3510),
    Row("leaky_relu", WITH_SCALAR, "src, times scalar where it is negative", each(lambda x, s: np.where(x < 0, x * s, x)), FLOATS),
    Row("axpy", [elementwise.converting_with_scalar], "src * scalar + dst", each(lambda x, dst, s: product_added(x, s, dst)), FLOATS, (_BF16, *LONGS), converts=_WIDENS, reads_dst=True),
    Row("shift_left", [elementwise.shift], "src << scalar", each(np.left_shift), INTEGERS, OTHER_SIZES),
    Row("shift_right", [elementwise.shift_and_round, elementwise.shift], "src >> scalar", f.shift_right, INTEGERS, OTHER_SIZES),
    Row("abs", UNARY, "abs(src)", each(np.abs), FLOATS, (_INT8, _INT16, _INT32, _INT64)),
    Row("relu", UNARY, "max(src, 0)", each(relu), (*FLOATS, _INT32), (_INT64,)),
    Row("bitwise_not", UNARY, "not src, by bit", each(f.inverted), WORDS, (*FLOATS, _INT32, _UINT32, *OTHER_SIZES), spread=f.move, cpp="Not"),
    Row("exp", UNARY, "e ** src", precisely(np.exp), FLOATS, pace=_SLOW, mode=_FLUSHES),
    Row("ln", UNARY, "ln(src)", precisely(np.log), FLOATS, pace=_SLOW, mode=_FLUSHES),
    Row("sqrt", UNARY, "sqrt(src)", precisely(np.sqrt), FLOATS, pace=_SLOW, mode=_FLUSHES),
    Row("rsqrt", [elementwise.estimating], "1 / sqrt(src)", precisely(lambda x: 1 / np.sqrt(x)), FLOATS, pace=_ESTIMATE, mode=_FLUSHES),
    Row("reciprocal", [elementwise.estimating], "1 / src", precisely(np.reciprocal), FLOATS, LONGS, _ESTIMATE, mode=_FLUSHES),
    Row("cast", [elementwise.cast], "src in dst's dtype", lambda work, dst, src: convert(work.mode, dst, src), ALL, counted_sizes=()),
    Row("duplicate", [elementwise.fill, elementwise.fill_repeats], "scalar", each(np.asarray), MOVABLE, OTHER_SIZES, is_fill=True),
    Row("create_vec_index", [elementwise.fill_in_steps, elementwise.fill_repeats], "scalar, scalar + 1, ...", f.ramp, COMMON, (_INT8, _INT64), is_fill=True, leaves=PerChip({"mask": None}, {})),
    Row("copy", [elementwise.copy, elementwise.copy_repeats], "src", f.move, MOVABLE, OTHER_SIZES, counted_sizes=()),
    Row("compare", [selection.compare, selection.compare_into_register], "a bit for each lane of src0 against src1", f.compare, (*FLOATS, _INT32), _COMPARED_3510, spread=f.spread_compare),
    Row("compare_scalar", [selection.compare_scalar], "the same against a number", f.compare, (*FLOATS, _INT32), _COMPARED_3510, spread=f.spread_compare, cpp="Compares CompareScalar"),
    Row("select", SELECT, "src0 where sel_mask has a 1, else src1", f.select, FLOATS, (_BF16, *INTEGERS, *OTHER_SIZES), spread=f.spread_select, leaves_gaps=True),
    Row("reduce_sum", SUM, "the sum of src", f.reduce_all(np.add), FLOATS, (_INT32, _UINT32, *LONGS), _TREE, f.spread_all, leaves_gaps=True),
    *(Row(f"reduce_{name}", EXTREME, f"the {name} of src", f.reduce_all(ufunc), FLOATS, INTEGERS + LONGS, _RUNNING, f.spread_all, leaves_gaps=True)
      for name, ufunc in _EXTREMES.items()),
    Row("whole_reduce_sum", [reductions.sum_of_each_repeat], "the sum of each repeat", f.reduce_groups(np.add), FLOATS, INTEGERS, _TREE, f.spread_groups),
    *(Row(f"whole_reduce_{name}", [reductions.extreme_of_each_repeat], f"the {name} of each repeat", f.reduce_groups(ufunc), FLOATS, INTEGERS, _TREE, f.spread_groups)
      for name, ufunc in _EXTREMES.items()),
    *(Row(f"block_reduce_{name}", [reductions.of_each_block], f"the {name} of each block", f.reduce_groups(ufunc), FLOATS, (), _pace((7, 1)), f.spread_groups)
      for name, ufunc in {"sum": np.add, **_EXTREMES}.items()),
    Row("pair_reduce_sum", [reductions.of_each_pair], "the sum of each pair", f.reduce_groups(np.add), FLOATS, spread=f.spread_groups),
    Row("brcb", [reductions.brcb], "a whole block for each element of src0", f.move, MOVABLE, OTHER_SIZES, leaves=PerChip({"mask": ALL_LANES}, {}), counted_sizes=()),
    Row("gather", [rearranging.gather, rearranging.gather_repeats], "src at the byte offsets in src_offset", f.move, MOVABLE, OTHER_SIZES, _pace((128 / 5, 64 / 5), (2, 2)), counted_sizes=(1,)),
    Row("gather_mask", [rearranging.gather_by_pattern, rearranging.gather_by_bits], "the lanes of src0 that a pattern keeps, packed", f.move, MOVABLE, BYTES, _pace((2, 2), (2, 2)), leaves={"mask": None, "counts": False}),
    Row("transpose", [rearranging.transpose, rearranging.transpose_by_type], "a 16 x 16 matrix transposed, or NCHW to and from NHWC", f.move, (*FLOATS, *INTEGERS, *BYTES), (_BF16,)),
    Row("sort32", [sorting.sort32], "each 32 scores of src0 with their indices in src1, the largest first", f.sort, FLOATS, (), _SORTS, f.spread_sort),
    Row("sort", [sorting.sort], "the same; or, with `is_full_sort`, all of them as one", f.sort, FLOATS, (), _SORTS, f.spread_sort, leaves_gaps=True),
    Row("mrg_sort", [sorting.merge], "two to four sorted queues, merged", f.merge, FLOATS, (), _SORTS, f.spread_merge),
)
# fmt: on
