"""The mathematical calls and the activations, a row each."""

# ruff: noqa: E501  (a row is a line)

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np

from vtlib.emulator import Array
from vtlib.hardware import DType

from ..vector.lanes import check_count
from ..vector.table import FLOATS, WORDS
from ..vocabulary import U8, U32, AnyView, Group, InCpp, S, Static, T, Ub, as_element
from .routines import Routine, Scratch, Switch, issue

_LateScratch: TypeAlias = Annotated[Scratch, InCpp(follows="scalar")]


@dataclass(slots=True)
class Extent(Group):
    """With no count, all of the source."""

    count: U32 | None = None
    temp_buffer: _LateScratch | None = None
    is_reuse_source: Switch = False


def _each(dst: AnyView, sources: list[AnyView], extent: Extent, *numbers: object) -> None:
    count = sources[0].get_size() if extent.count is None else extent.count
    check_count(count)
    if count:
        issue([dst.flat(count)], [source.flat(count) for source in sources], extent.temp_buffer, *numbers)


def unary(dst: Ub[T], src: Ub[T], extent: Extent) -> None:
    _each(dst, [src], extent)


def binary(dst: Ub[T], src0: Ub[T], src1: Ub[T], extent: Extent) -> None:
    _each(dst, [src0, src1], extent)


def scalar_second(dst: Ub[T], src0: Ub[T], scalar: T, extent: Extent) -> None:
    _each(dst, [src0], extent, as_element(scalar, dst.dtype))


def scalar_first(dst: Ub[T], base: T, src1: Ub[T], extent: Extent) -> None:
    _each(dst, [src1], extent, as_element(base, dst.dtype), True)


def gated(dst: Ub[T], src0: Ub[T], src1: Ub[T], scalar: float, extent: Extent) -> None:
    _each(dst, [src0, src1], extent, scalar)


def clamp(
    dst: Ub[T],
    src: Ub[T],
    scalar: T,
    count: int,
    temp_buffer: Scratch | None = None,
    is_reuse_source: Switch = False,
) -> None:
    _each(dst, [src], Extent(count, temp_buffer), as_element(scalar, dst.dtype))


def gelu(
    dst: Ub[T],
    src: Ub[T],
    count: int,
    temp_buffer: Scratch | None = None,
    high_precision: Switch = False,
    high_performance: Switch = False,
) -> None:
    _each(dst, [src], Extent(count, temp_buffer))


def swish(dst: Ub[T], src: Ub[T], count: int, scalar: T, is_reuse_source: Switch = False) -> None:
    _each(dst, [src], Extent(count), as_element(scalar, dst.dtype))


def exp(
    dst: Ub[T],
    src: Ub[T],
    count: int,
    taylor_expand_level: Static[U8],
    temp_buffer: Scratch | None = None,
    is_reuse_source: Switch = False,
) -> None:
    _each(dst, [src], Extent(count, temp_buffer), taylor_expand_level)


def axpy(
    dst: Ub[S],
    src: Ub[T],
    scalar: T,
    count: int,
    temp_buffer: _LateScratch,
    is_reuse_source: Switch = False,
) -> None:
    _each(dst, [src, dst], Extent(count, temp_buffer), as_element(scalar, src.dtype))


def _from_math(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return np.vectorize(function, otypes=[float])


@_from_math
def _lgamma(x: float) -> float:
    return math.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


def _exp(x: Array, taylor_terms: int) -> Array:
    """Exact for the whole part, and a series for the rest."""
    whole = np.floor(x)
    series = sum((x - whole) ** power / math.factorial(power) for power in range(min(taylor_terms, 30) + 1))
    return np.where(np.isfinite(x) & bool(taylor_terms), np.exp(whole) * series, np.exp(x))


def _power(first: Array, second: Any, is_swapped: bool = False) -> Any:
    return np.float_power(second, first) if is_swapped else np.float_power(first, second)


def _swish(x: Array, beta: float = 1) -> Any:
    return x / (1 + np.exp(-beta * x))


def _gelu(x: Array) -> Any:
    return x / (1 + np.exp(-math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)))


def _faster_gelu_v2(x: Array) -> Any:
    return x * (np.sign(x) * (0.5 - 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2) + 0.5)


# The scratch is as the vendor's host functions have it (asc-devkit, impl/adv_api/tiling). The steps are assumed.
# fmt: off
Routine("sin", [unary], np.sin, "mul*24 cast*2", (8, 3))
Routine("cos", [unary], np.cos, "mul*24 cast*2", (8, 3))
Routine("tan", [unary], np.tan, "mul*24 cast div", (10, 4))
Routine("asin", [unary], np.arcsin, "mul*44 sqrt", (6, 2))
Routine("acos", [unary], np.arccos, "mul*46 sqrt", (6, 2))
Routine("atan", [unary], np.arctan, "mul*70 div*4", (12, 5))
Routine("sinh", [unary], np.sinh, "mul*3 exp div", (4, 1))
Routine("cosh", [unary], np.cosh, "mul*3 exp div", (6, 2))
Routine("tanh", [unary], np.tanh, "mul*5 exp div", (4, 1), is_shipped_in_place=True)
Routine("asinh", [unary], np.arcsinh, "mul*20 sqrt ln", (3, 3))
Routine("acosh", [unary], np.arccosh, "mul*4 sqrt ln", (2, 1))
Routine("atanh", [unary], np.arctanh, "mul*4 div ln", (4, 1))
Routine("erf", [unary], _from_math(math.erf), "mul*24 div", (8, 3))
Routine("erfc", [unary], _from_math(math.erfc), "mul*40 div*2 exp", (16, 7))
Routine("lgamma", [unary], _lgamma, "mul*90 div*4 ln*8", (13, 8))
Routine("digamma", [unary], lambda x: (_lgamma(x + 1e-6) - _lgamma(x - 1e-6)) / 2e-6, "mul*90 div*12 ln", (16, 7))
Routine("floor", [unary], np.floor, "cast", (2, 0), is_shipped_in_place=True)
Routine("ceil", [unary], np.ceil, "cast", (2, 0), is_shipped_in_place=True)
Routine("round", [unary], np.rint, "cast", (2, 0), is_shipped_in_place=True)
Routine("trunc", [unary], np.trunc, "cast", (2, 0), works_in_place=True)
Routine("frac", [unary], lambda x: x - np.trunc(x), "cast sub", (4, 0))
Routine("sign", [unary], np.sign, "duplicate*2 compare*2 select*2", (3, 3))
Routine("log", [unary], np.log, "ln", is_shipped_in_place=True)
Routine("log2", [unary], np.log2, "ln muls", (2, 0), is_shipped_in_place=True)
Routine("log10", [unary], np.log10, "ln muls", is_shipped_in_place=True)
Routine("exp", [exp], _exp, "mul*24 exp", (8, 3))
Routine("power", [binary, scalar_second, scalar_first], _power, "mul*30 ln exp", (14, 4), dtypes=(*FLOATS, DType.INT32))
Routine("fmod", [binary], np.fmod, "div cast mul sub", (6, 0))
Routine("xor", [binary], np.bitwise_xor, "mul*4", (1, 1), dtypes=WORDS)
Routine("axpy", [axpy], lambda x, dst, scalar: x * scalar + dst, "muls add", (4, 1), works_in_place=True)
Routine("clamp_max", [clamp], np.minimum, "compare select", (1 / 16, 1 / 32))
Routine("clamp_min", [clamp], np.maximum, "compare select", (1 / 16, 1 / 32))
Routine("sigmoid", [unary], lambda x: 1 / (1 + np.exp(-x)), "muls exp adds duplicate div", (1, 1), is_shipped_in_place=True)
Routine("silu", [unary], _swish, "muls exp adds div")
Routine("swish", [swish], _swish, "muls exp adds div")
Routine("gelu", [gelu], _gelu, "mul*10 exp*2 div", (3, 3), works_in_place=True)
Routine("faster_gelu", [gelu], partial(_swish, beta=1.702), "mul*6 exp*2 div", (3, 3), works_in_place=True)
Routine("faster_gelu_v2", [gelu], _faster_gelu_v2, "mul*12 div", (3, 3), works_in_place=True)
Routine("geglu", [binary], lambda x, gate: x * _gelu(gate), "mul*5 exp adds div", (4, 0), cpp="GeGLU")
Routine("swiglu", [gated], lambda x, gate, beta: x * _swish(gate, beta), "muls exp adds div mul", (6, 0), cpp="SwiGLU")
Routine("reglu", [binary], lambda x, gate: x * np.maximum(gate, 0), "maxs mul", (6, 0), dtypes=(*FLOATS, DType.BFLOAT16), cpp="ReGlu")
# fmt: on
