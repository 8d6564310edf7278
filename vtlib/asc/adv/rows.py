"""The calls that work on whole rows: reductions, the softmaxes and the norms."""

# ruff: noqa: E501  (a row is a line)

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.asc.adv.params import (
    CumSumConfig,
    CumSumInfo,
    LayerNormTiling,
    RmsNormTiling,
    SoftMaxShapeInfo,
    SoftMaxTiling,
    SumParams,
)
from vtlib.asc.adv.routines import Routine, Scratch, Switch
from vtlib.asc.calls import Group
from vtlib.asc.marks import InCpp, Static, T, Ub, Unemulated, V, Whole
from vtlib.asc.operands import View
from vtlib.emulator import SPOIL, Access, Array, fault, this_core
from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, DType, align_up, ceil_div, pipes

Shape: TypeAlias = Annotated[Any, InCpp("const uint32_t*", sent="vt::Sides{{{name}, 2}}")]
# Where the kernel gives none, C++ takes that of the source tensor, and then both take the tiling's.
_Info: TypeAlias = Annotated[SoftMaxShapeInfo, InCpp(sent="vt::or_shape_of(src, {name})")]
_NO_INFO = SoftMaxShapeInfo()
_in_row = partial(np.any, axis=-1, keepdims=True)


def _matrix(tensor: View[Any], rows: int, columns: int, pitch: int) -> Access:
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


def _column(tensor: View[Any], rows: int) -> Access:
    """One element for each row, packed."""
    return tensor.strided((rows, 1), (tensor.dtype.size_bytes,))


def each_row(
    routine: Routine, dst: Ub[T], src: Ub[T], params: SumParams, temp_buffer: Scratch | None = None
) -> None:
    routine.issue(
        [_column(dst, params.outter)],
        [_matrix(src, params.outter, params.n, params.inner)],
        temp_buffer,
        -1,
        spread=_in_row,
    )


def along_axis(
    routine: Routine,
    dst: Ub[T],
    src: Ub[T],
    src_shape: Shape,
    src_inner_pad: bool,
    axis: Annotated[Static[int], Whole("int32_t", 1, 0), InCpp("class", sent="{name}::value")],
    temp_buffer: Scratch | None = None,
    is_reuse_source: Switch = False,
) -> None:
    rows, columns = src_shape
    source = _matrix(
        src, rows, columns, align_up(columns, src.dtype.block_length) if src_inner_pad else columns
    )
    result = _column(dst, rows) if axis else dst.strided((1, columns), (0,))
    routine.issue([result], [source], temp_buffer, axis, spread=partial(np.any, axis=axis, keepdims=True))
    if is_reuse_source:
        this_core().issue(SPOIL, pipes.V, None, (source,))


def running_sums(
    routine: Routine,
    dst: Ub[T],
    last_row: Ub[T],
    src: Ub[T],
    info: CumSumInfo,
    temp_buffer: Scratch | None = None,
    config: Static[CumSumConfig] = CumSumConfig(),  # noqa: B008
) -> None:
    axis = int(config.is_last_axis)
    results = [_matrix(last_row, 1, info.inner, info.inner)] if config.output_last_row else []
    results.append(_matrix(dst, info.outter, info.inner, info.inner))
    source = _matrix(src, info.outter, info.inner, info.inner)
    routine.issue(
        results, [source], temp_buffer, axis, config.output_last_row, spread=partial(np.cumsum, axis=axis)
    )


@dataclass(slots=True)
class Rows(Group):
    """How a softmax's rows lie."""

    tiling: SoftMaxTiling
    temp_buffer: Scratch | None = None
    reuse_source: Switch = False
    basic_block: Switch = False
    data_format_nz: Unemulated[Switch] = False
    shape_info: _Info = _NO_INFO

    def of(self, tensor: View[Any], is_result: bool = False) -> Access:
        info = self.shape_info
        pitch = info.src_k or self.tiling.src_k
        return _matrix(tensor, self._count, pitch if is_result else info.ori_src_k or pitch, pitch)

    def blocks(self, tensor: View[Any], is_result: bool = False) -> Access:
        """A block for each row, all of whose elements are the same."""
        length = tensor.dtype.block_length
        return _matrix(tensor, self._count, length if is_result else 1, length)

    @property
    def _count(self) -> int:
        return int(self.shape_info.src_m or self.tiling.src_m)


def softmax(routine: Routine, dst: Ub[T], sum: Ub[V], max: Ub[V], src: Ub[T], rows: Rows) -> None:
    results = [rows.blocks(sum, True), rows.blocks(max, True), rows.of(dst, True)]
    routine.issue(results, [rows.of(src)], rows.temp_buffer, spread=_in_row)


def softmax_alone(routine: Routine, dst: Ub[T], src: Ub[T], rows: Rows) -> None:
    routine.issue([rows.of(dst, True)], [rows.of(src)], rows.temp_buffer, False, spread=_in_row)


def softmax_given(routine: Routine, dst: Ub[T], sum: Ub[V], max: Ub[V], src: Ub[T], rows: Rows) -> None:
    routine.issue(
        [rows.of(dst, True)],
        [rows.of(src), rows.blocks(sum), rows.blocks(max)],
        rows.temp_buffer,
        spread=_in_row,
    )


def flash(
    routine: Routine,
    dst: Ub[T],
    sum: Ub[V],
    max: Ub[V],
    src: Ub[T],
    exp_max: Ub[T],
    in_sum: Ub[V],
    in_max: Ub[V],
    is_update: Annotated[Switch, InCpp(default=0)],
    rows: Rows,
) -> None:
    results = [rows.blocks(tensor, True) for tensor in (exp_max, sum, max)[0 if is_update else 1 :]]
    before = [rows.blocks(in_sum), rows.blocks(in_max)] if is_update else []
    routine.issue([*results, rows.of(dst, True)], [rows.of(src), *before], rows.temp_buffer, spread=_in_row)


def gradient(
    routine: Routine,
    dst: Ub[T],
    grad: Ub[T],
    src: Ub[T],
    tiling: SoftMaxTiling,
    is_front: bool = False,
    shape_info: _Info = _NO_INFO,
    temp_buffer: Scratch | None = None,
    reuse_source: Switch = False,
) -> None:
    rows = Rows(tiling, shape_info=shape_info)
    result = rows.blocks(dst, True) if is_front else rows.of(dst, True)
    routine.issue([result], [rows.of(grad), rows.of(src)], temp_buffer, is_front, spread=_in_row)


def gradient_front(routine: Routine, dst: Ub[T], grad: Ub[T], src: Ub[T], rows: Rows) -> None:
    gradient(routine, dst, grad, src, rows.tiling, True, rows.shape_info, rows.temp_buffer)


def rms_norm(
    routine: Routine,
    dst: Ub[T],
    src: Ub[T],
    gamma: Ub[T],
    epsilon: T,
    tiling: RmsNormTiling,
    temp_buffer: Scratch | None = None,
    basic_block: Switch = False,
) -> None:
    _normalise(routine, dst, [], src, [gamma], epsilon, tiling, temp_buffer)


def layer_norm(
    routine: Routine,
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
    _normalise(routine, dst, [mean, variance], src, [gamma, beta], epsilon, tiling, temp_buffer)


def _normalise(
    routine: Routine,
    dst: View[Any],
    moments: list[View[Any]],
    src: View[Any],
    weights: list[View[Any]],
    epsilon: Any,
    tiling: Any,
    scratch: View[Any] | None,
) -> None:
    rows = tiling.b_length * tiling.s_length
    pitch = tiling.h_length
    width = tiling.original_h_length or pitch
    results = [*(_column(moment, rows) for moment in moments), _matrix(dst, rows, pitch, pitch)]
    sources = [_matrix(src, rows, width, pitch), *(weight.flat(width) for weight in weights)]
    routine.issue(results, sources, scratch, float(epsilon), spread=_in_row)


def _softmax(x: Array, with_sum_and_max: bool = True) -> Any:
    total, largest, exps = _flash(x)
    return (total, largest, exps / total) if with_sum_and_max else exps / total


def _log_softmax(x: Array) -> tuple[Array, ...]:
    """The vendor's is to base 10."""
    total, largest, shares = _softmax(x)
    return total, largest, np.log10(shares)


def _flash(x: Array, old_total: Any = None, old_largest: Any = -np.inf) -> tuple[Array, ...]:
    largest = np.maximum(x.max(axis=1, keepdims=True), old_largest)
    exps = np.exp(x - largest)
    total = exps.sum(axis=1, keepdims=True)
    if old_total is None:
        return total, largest, exps
    shrinking = np.exp(old_largest - largest)
    return shrinking, total + shrinking * old_total, largest, exps


def _gradient(grad: Array, shares: Array, is_front: bool) -> Array:
    total: Array = (grad * shares).sum(axis=1, keepdims=True)
    return total if is_front else (grad - total) * shares


def _rms_norm(x: Array, gamma: Array, epsilon: float) -> Array:
    return np.asarray(x / np.sqrt(np.mean(x * x, axis=1, keepdims=True) + epsilon) * gamma)


def _layer_norm(x: Array, gamma: Array, beta: Array, epsilon: float) -> tuple[Array, ...]:
    mean = x.mean(axis=1, keepdims=True)
    return mean, x.var(axis=1, keepdims=True), _rms_norm(x - mean, gamma, epsilon) + beta


def _running_sums(x: Array, axis: int, with_last_row: bool) -> Any:
    sums = np.cumsum(x, axis)
    return (sums[-1:], sums) if with_last_row else sums


def _for_softmax(width: int, element_bytes: int) -> int:
    return 4 * (BLOCK_BYTES // element_bytes + width + 64)


def _for_sum(width: int, element_bytes: int) -> int:
    return align_up(ceil_div(width * element_bytes, REPEAT_BYTES) * element_bytes, BLOCK_BYTES)


_softmax_kin = partial(Routine, scratch=(2.25, 1.25), least_scratch=_for_softmax, works_in_place=True)
_SOFTMAX = "whole_reduce_max sub exp whole_reduce_sum div"
_FOLDS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "max": np.max,
    "min": np.min,
    "prod": np.prod,
    "any": np.any,
    "all": np.all,
}

# fmt: off
for _name in ("sum", "mean"):
    Routine(_name, [each_row], partial(_FOLDS[_name], keepdims=True), "whole_reduce_sum", least_scratch=_for_sum)
for _name, _fold in _FOLDS.items():
    Routine(f"reduce_{_name}", [along_axis], partial(_fold, keepdims=True), "add*2", (0.5, 0.5), lambda *_: 0, (DType.FLOAT16, DType.FLOAT32, DType.UINT8))
Routine("cum_sum", [running_sums], _running_sums, "transpose*2 add", (2, 2), works_in_place=True)
_softmax_kin("softmax", [softmax, softmax_alone], _softmax, _SOFTMAX, cpp="SoftMax")
_softmax_kin("log_softmax", [softmax], _log_softmax, f"{_SOFTMAX} ln muls", works_in_place=False, cpp="LogSoftMax")
_softmax_kin("simple_softmax", [softmax_given], lambda x, total, largest: np.exp(x - largest) / total, "sub exp div", cpp="SimpleSoftMax")
_softmax_kin("softmax_flash_v2", [flash], _flash, "whole_reduce_max sub exp whole_reduce_sum")
_softmax_kin("softmax_grad", [gradient], _gradient, "mul*2 whole_reduce_sum sub")
_softmax_kin("softmax_grad_front", [gradient_front], _gradient, "mul whole_reduce_sum")
Routine("rmsnorm", [rms_norm], _rms_norm, "mul*3 whole_reduce_sum", (4, 1), lambda width, size: 4 * (width * 4 // size + 8), works_in_place=True, cpp="RmsNorm")
Routine("layernorm", [layer_norm], _layer_norm, "mul*6 whole_reduce_sum*2", (6, 3), lambda width, size: 12 * width + 64, works_in_place=True, cpp="LayerNorm")
# fmt: on
