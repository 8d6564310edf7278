"""RMSNorm and LayerNorm."""

# ruff: noqa: E501  (a row is a line)

from typing import Any

import numpy as np

from vtlib.emulator import Array

from ..vocabulary import AnyView, T, Ub
from .params import LayerNormTiling, RmsNormTiling
from .routines import Routine, Scratch, Switch
from .rows import column, issue_by_row, matrix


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
