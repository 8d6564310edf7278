"""Softmax, its logarithm, its steps in flash attention, and its gradient."""

# ruff: noqa: E501  (a row is a line)

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.emulator import Access, Array
from vtlib.hardware import BLOCK_BYTES

from ..vocabulary import AnyView, Group, InCpp, T, Ub, Unemulated, V
from .params import SoftMaxShapeInfo, SoftMaxTiling
from .routines import Routine, Scratch, Switch
from .rows import issue_by_row, matrix

# Where the kernel gives none, C++ takes that of the source tensor, and then both take the tiling's.
_Info: TypeAlias = Annotated[SoftMaxShapeInfo, InCpp(sent="vt::or_shape_of(src, {name})")]
_NO_INFO = SoftMaxShapeInfo()


@dataclass(slots=True)
class Rows(Group):
    """How a softmax's rows lie."""

    tiling: SoftMaxTiling
    temp_buffer: Scratch | None = None
    reuse_source: Switch = False
    basic_block: Switch = False
    data_format_nz: Unemulated[Switch] = False
    shape_info: _Info = _NO_INFO

    def of(self, tensor: AnyView, is_result: bool = False) -> Access:
        info = self.shape_info
        pitch = info.src_k or self.tiling.src_k
        return matrix(tensor, self._count, pitch if is_result else info.ori_src_k or pitch, pitch)

    def blocks(self, tensor: AnyView, is_result: bool = False) -> Access:
        """A block for each row, all of whose elements are the same."""
        length = tensor.dtype.block_length
        return matrix(tensor, self._count, length if is_result else 1, length)

    @property
    def _count(self) -> int:
        return int(self.shape_info.src_m or self.tiling.src_m)


def softmax(dst: Ub[T], sum: Ub[V], max: Ub[V], src: Ub[T], rows: Rows) -> None:
    results = [rows.blocks(sum, True), rows.blocks(max, True), rows.of(dst, True)]
    issue_by_row(results, [rows.of(src)], rows.temp_buffer)


def softmax_alone(dst: Ub[T], src: Ub[T], rows: Rows) -> None:
    issue_by_row([rows.of(dst, True)], [rows.of(src)], rows.temp_buffer, False)


def softmax_given(dst: Ub[T], sum: Ub[V], max: Ub[V], src: Ub[T], rows: Rows) -> None:
    issue_by_row([rows.of(dst, True)], [rows.of(src), rows.blocks(sum), rows.blocks(max)], rows.temp_buffer)


def flash(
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
    issue_by_row([*results, rows.of(dst, True)], [rows.of(src), *before], rows.temp_buffer)


def gradient(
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
    issue_by_row([result], [rows.of(grad), rows.of(src)], temp_buffer, is_front)


def gradient_front(dst: Ub[T], grad: Ub[T], src: Ub[T], rows: Rows) -> None:
    gradient(dst, grad, src, rows.tiling, True, rows.shape_info, rows.temp_buffer)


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


def _for_softmax(width: int, element_bytes: int) -> int:
    return 4 * (BLOCK_BYTES // element_bytes + width + 64)


_softmax_kin = partial(Routine, scratch=(2.25, 1.25), least_scratch=_for_softmax, works_in_place=True)
_SOFTMAX = "whole_reduce_max sub exp whole_reduce_sum div"

# fmt: off
_softmax_kin("softmax", [softmax, softmax_alone], _softmax, _SOFTMAX, cpp="SoftMax")
_softmax_kin("log_softmax", [softmax], _log_softmax, f"{_SOFTMAX} ln muls", works_in_place=False, cpp="LogSoftMax")
_softmax_kin("simple_softmax", [softmax_given], lambda x, total, largest: np.exp(x - largest) / total, "sub exp div", cpp="SimpleSoftMax")
_softmax_kin("softmax_flash_v2", [flash], _flash, "whole_reduce_max sub exp whole_reduce_sum")
_softmax_kin("softmax_grad", [gradient], _gradient, "mul*2 whole_reduce_sum sub")
_softmax_kin("softmax_grad_front", [gradient_front], _gradient, "mul whole_reduce_sum")
# fmt: on
