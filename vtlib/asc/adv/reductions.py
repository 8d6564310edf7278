"""The calls that fold a matrix along one axis, and its running sums."""

# ruff: noqa: E501  (a row is a line)

from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.emulator import SPOIL, Array, this_core
from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, DType, V, align_up, ceil_div

from ..vocabulary import InCpp, Static, T, Ub, Whole
from .params import CumSumConfig, CumSumInfo, SumParams
from .routines import Routine, Scratch, Switch, issue
from .rows import column, issue_by_row, matrix

_Shape: TypeAlias = Annotated[Any, InCpp("const uint32_t*", sent="vt::listed({name}, 2)")]


def each_row(dst: Ub[T], src: Ub[T], params: SumParams, temp_buffer: Scratch | None = None) -> None:
    """A sum is stored by a reduction alone, which needs no whole block."""
    result = column(dst, params.outter, dst.dtype.size_bytes if this_core().call == "sum" else 0)
    issue_by_row([result], [matrix(src, params.outter, params.n, params.inner)], temp_buffer, -1)


def along_axis(
    dst: Ub[T],
    src: Ub[T],
    src_shape: _Shape,
    src_inner_pad: bool,
    axis: Annotated[Static[int], Whole("int32_t", 1, 0), InCpp("class", sent="{name}::value")],
    temp_buffer: Scratch | None = None,
    is_reuse_source: Switch = False,
) -> None:
    rows, columns = src_shape
    source = matrix(
        src, rows, columns, align_up(columns, src.dtype.block_length) if src_inner_pad else columns
    )
    result = column(dst, rows) if axis else dst.strided((1, columns), (0,))
    issue([result], [source], temp_buffer, axis, spread=partial(np.any, axis=axis, keepdims=True))
    if is_reuse_source:
        this_core().issue(SPOIL, V, None, (source,))


def running_sums(
    dst: Ub[T],
    last_row: Ub[T],
    src: Ub[T],
    info: CumSumInfo,
    temp_buffer: Scratch | None = None,
    config: Static[CumSumConfig] = CumSumConfig(),  # noqa: B008
) -> None:
    axis = int(config.is_last_axis)
    results = [matrix(last_row, 1, info.inner, info.inner)] if config.output_last_row else []
    results.append(matrix(dst, info.outter, info.inner, info.inner))
    source = matrix(src, info.outter, info.inner, info.inner)
    issue(results, [source], temp_buffer, axis, config.output_last_row, spread=partial(np.cumsum, axis=axis))


def _running_sums(x: Array, axis: int, with_last_row: bool) -> Any:
    sums = np.cumsum(x, axis)
    return (sums[-1:], sums) if with_last_row else sums


def _for_sum(width: int, element_bytes: int) -> int:
    return align_up(ceil_div(width * element_bytes, REPEAT_BYTES) * element_bytes, BLOCK_BYTES)


# fmt: off
for _name in "sum", "mean":
    Routine(_name, [each_row], partial(getattr(np, _name), keepdims=True), "whole_reduce_sum", least_scratch=_for_sum)
for _name in "sum", "mean", "max", "min", "prod", "any", "all":
    Routine(f"reduce_{_name}", [along_axis], partial(getattr(np, _name), keepdims=True), "add*2", (0.5, 0.5), lambda *_: 0, (DType.FLOAT16, DType.FLOAT32, DType.UINT8))
Routine("cum_sum", [running_sums], _running_sums, "transpose*2 add", (2, 2), works_in_place=True)
