"""The vector unit's operations, as rows of one table. Each step rounds to the tensor's own dtype."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from vtlib.emulator.casts import convert
from vtlib.emulator.checks.unwritten import mark
from vtlib.emulator.memory import GARBAGE, Array
from vtlib.emulator.trace import Instruction, Operation
from vtlib.hardware import REPEAT_BYTES, Chip, DType, banks, ceil_div

_HALF, _BF16, _FLOAT, _INT8, _UINT8, _INT16, _INT32 = DType
_FLOATS = (_HALF, _FLOAT)
_COMMON = (*_FLOATS, _INT16, _INT32)
_BYTES = (_INT8, _UINT8)
_SLOW = 32  # elements a cycle, whatever their size; every other row does a repeat a cycle


@dataclass(frozen=True)
class Row:
    op: Operation
    dtypes: dict[int, tuple[DType, ...]]  # by architecture


def bank_conflicts(it: Instruction, chip: Chip) -> Counter[banks.Conflict]:
    """How many of the instruction's repeats have each kind of conflict."""
    dst, sizes = it.writes[-1], {access.size_bytes for access in (it.writes[-1], *it.reads)}
    repeats = ceil_div(max(sizes), REPEAT_BYTES)
    if len(sizes) > 1:  # a cast's or a reduction's operands drift through each other's banks
        return Counter(none=repeats)  # type: ignore[return-value]
    return banks.conflicts(chip, dst.start, [access.start for access in it.reads], repeats)


def vector_ns(it: Instruction, chip: Chip, conflicts: Counter[banks.Conflict]) -> float:
    widest = max(access.dtype.size_bytes for access in (it.writes[-1], *it.reads))
    computing = REPEAT_BYTES / widest / _SLOW if it.op.name in _SLOW_ROWS else 1
    cycles = sum(
        repeats * max(computing, banks.repeat_cycles(chip, kind)) for kind, repeats in conflicts.items()
    )
    return (chip.rates.vector_start_cycles.value + cycles) * chip.cycle_ns


def _busy_ns(it: Instruction, chip: Chip, cores: int) -> float:
    return vector_ns(it, chip, bank_conflicts(it, chip))


def _spread_each(params: object, dst: Array, *sources: Array) -> None:
    mark(dst, np.any(sources, axis=0))


def _spread_reduction(params: None, scratch: Array, dst: Array, src: Array) -> None:
    unwritten = src.any()
    mark(scratch, True)
    mark(dst, bool(unwritten))


def _binary(ufunc: np.ufunc) -> Callable[..., object]:
    return lambda params, dst, src0, src1: ufunc(src0, src1, dst)


def _with_scalar(ufunc: np.ufunc) -> Callable[..., object]:
    return lambda scalar, dst, src: ufunc(src, scalar, dst)


def _unary(function: Callable[[Array], Array]) -> Callable[..., object]:
    """Computed in float64 and rounded once, so that results do not depend on the host's maths library."""
    return lambda params, dst, src: np.copyto(dst, function(src.astype(np.float64)), "unsafe")


def _leaky_relu(scalar: np.generic, dst: Array, src: Array) -> None:
    dst[...] = np.where(src < 0, src * scalar, src)


def _axpy(scalar: np.generic, dst: Array, src: Array, addend: Array) -> None:
    np.add(src.astype(dst.dtype) * np.array(scalar).astype(dst.dtype), addend, dst)


def _reduce(ufunc: np.ufunc, params: None, scratch: Array, dst: Array, src: Array) -> None:
    """A binary tree over neighbours."""
    level = src.copy()
    while len(level) > 1:
        paired = len(level) // 2 * 2
        level = np.concatenate([ufunc(level[:paired:2], level[1::2]), level[paired:]])
    scratch.view(np.uint8)[...] = GARBAGE
    dst[...] = level


def _row(
    name: str, apply: Callable[..., Any], dtypes: tuple[DType, ...], more_on_3510: tuple[DType, ...] = ()
) -> Row:
    is_reduction = name.startswith("reduce_")
    spread = _spread_reduction if is_reduction else _spread_each
    op = Operation(
        name, apply, spread, _busy_ns, in_order=True, leaves_gaps=is_reduction, is_fill=name == "duplicate"
    )
    return Row(op, {2201: dtypes, 3510: dtypes + more_on_3510})


_ROWS = (
    _row("add", _binary(np.add), _COMMON, (_BF16, *_BYTES)),
    _row("sub", _binary(np.subtract), _COMMON, (_BF16, *_BYTES)),
    _row("mul", _binary(np.multiply), _COMMON, (_BF16,)),
    _row("div", lambda params, dst, a, b: np.copyto(dst, a / b, "unsafe"), _FLOATS, (_INT16, _INT32)),
    _row("max", lambda params, dst, a, b: np.maximum(a, b, out=dst), _COMMON, (_BF16, *_BYTES)),
    _row("min", lambda params, dst, a, b: np.minimum(a, b, out=dst), _COMMON, (_BF16, *_BYTES)),
    _row("adds", _with_scalar(np.add), _COMMON, (_BF16,)),
    _row("muls", _with_scalar(np.multiply), _COMMON, (_BF16,)),
    _row("maxs", lambda scalar, dst, src: np.maximum(src, scalar, out=dst), _COMMON, (_BF16, *_BYTES)),
    _row("mins", lambda scalar, dst, src: np.minimum(src, scalar, out=dst), _COMMON, (_BF16, *_BYTES)),
    _row("leaky_relu", _leaky_relu, _FLOATS),
    _row("axpy", _axpy, _FLOATS, (_BF16,)),
    _row("duplicate", lambda scalar, dst: dst.fill(scalar), (*_COMMON, _BF16), _BYTES),
    _row("abs", lambda params, dst, src: np.abs(src, dst), _FLOATS, (_INT8, _INT16, _INT32)),
    _row("relu", lambda params, dst, src: np.maximum(src, 0, out=dst), (*_FLOATS, _INT32)),
    _row("exp", _unary(np.exp), _FLOATS),
    _row("ln", _unary(np.log), _FLOATS),
    _row("sqrt", _unary(np.sqrt), _FLOATS),
    _row("rsqrt", _unary(lambda x: 1 / np.sqrt(x)), _FLOATS),
    _row("reciprocal", _unary(np.reciprocal), _FLOATS),
    _row("cast", convert, tuple(DType)),
    _row("reduce_sum", partial(_reduce, np.add), _FLOATS),
    _row("reduce_max", partial(_reduce, np.maximum), _FLOATS),
)
ROWS = {row.op.name: row for row in _ROWS}
_SLOW_ROWS = {"div", "exp", "ln", "sqrt", "reduce_sum", "reduce_max"}  # the reductions' rate is assumed
