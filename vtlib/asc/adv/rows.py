"""The calls that work on whole rows: those that fold a matrix, its running sums, RMSNorm and LayerNorm."""

# ruff: noqa: E501  (a row is a line)

from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.emulator import SPOIL, Access, Array, fault, this_core
from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, DType, V, align_up, ceil_div

from ..vocabulary import AnyView, InCpp, Static, T, Ub, Whole
from .params import CumSumConfig, CumSumInfo, LayerNormTiling, RmsNormTiling, SumParams
from .routines import Routine, Scratch, Switch, issue

issue_by_row = partial(issue, spread=partial(np.any, axis=-1, keepdims=True))  # one element spoils its row


def matrix(tensor: AnyView, rows: int, columns: int, pitch: int) -> Access:
    if not (0 < columns <= pitch and rows > 0) or (rows > 1 and pitch % tensor.dtype.block_length):
        fault(
            "unsupported",
            "{call} ({here}) is given {rows} rows of {columns}, {pitch} apart. It needs some, each from the start of a "
            "32-byte block. Check its tiling, or its shape.",
            rows=rows,
            columns=columns,
            pitch=pitch,
        )
    return tensor.strided((rows, columns), (pitch * tensor.dtype.size_bytes,))


def column(tensor: AnyView, rows: int, alignment: int = 0) -> Access:
    """One element for each row, packed."""
    return tensor.strided((rows, 1), (tensor.dtype.size_bytes,), alignment)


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
# fmt: on


def rms_norm(
    dst: Ub[T],
    src: Ub[T],
    gamma: Ub[T],
    epsilon: T,
    tiling: RmsNormTiling,
    temp_buffer: Scratch | None = None,
    basic_block: Switch = False,
) -> None:
    _normalise(dst, [], src, [gamma], epsilon, tiling, temp_buffer)


def layer_norm(
    dst: Ub[T],
    mean: Ub[T],
    variance: Ub[T],
    src: Ub[T],
    gamma: Ub[T],
    beta: Ub[T],
    epsilon: T,
    tiling: LayerNormTiling,
    temp_buffer: Scratch | None = None,
    is_reuse_source: Switch = False,
) -> None:
    _normalise(dst, [mean, variance], src, [gamma, beta], epsilon, tiling, temp_buffer)


def _normalise(
    dst: AnyView,
    moments: list[AnyView],
    src: AnyView,
    weights: list[AnyView],
    epsilon: Any,
    tiling: Any,
    scratch: AnyView | None,
) -> None:
    rows = tiling.b_length * tiling.s_length
    pitch = tiling.h_length
    width = tiling.original_h_length or pitch
    results = [*(column(moment, rows) for moment in moments), matrix(dst, rows, pitch, pitch)]
    sources = [matrix(src, rows, width, pitch), *(weight.flat(width) for weight in weights)]
    issue_by_row(results, sources, scratch, float(epsilon))


def _rms_norm(x: Array, gamma: Array, epsilon: float) -> Array:
    return np.asarray(x / np.sqrt(np.mean(x * x, axis=1, keepdims=True) + epsilon) * gamma)


def _layer_norm(x: Array, gamma: Array, beta: Array, epsilon: float) -> tuple[Array, ...]:
    mean = x.mean(axis=1, keepdims=True)
    return mean, x.var(axis=1, keepdims=True), _rms_norm(x - mean, gamma, epsilon) + beta


# fmt: off
Routine("rmsnorm", [rms_norm], _rms_norm, "mul*3 whole_reduce_sum", (4, 1), lambda width, size: 4 * (width * 4 // size + 8), works_in_place=True, cpp="RmsNorm")
Routine("layernorm", [layer_norm], _layer_norm, "mul*6 whole_reduce_sum*2", (6, 3), lambda width, size: 12 * width + 64, works_in_place=True, cpp="LayerNorm")
# fmt: on
