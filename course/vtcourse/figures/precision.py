"""How far three ways of computing an activation land from the true answer. Each is really emulated."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib import asc
from vtlib.asc.kernel import emulate
from vtlib.hardware import DType
from vtlib.kernels import activations
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

Array = NDArray[Any]

FORMULAS = {
    "Sigmoid": "1 / (1 + exp(-x))",
    "Sinh": "(exp(x) - exp(-x)) / 2",
    "LogSigmoid": "-ln(1 + exp(-x))",
}
_KERNELS = {"Sigmoid": activations.sigmoid, "Sinh": activations.sinh, "LogSigmoid": activations.log_sigmoid}
_EXACT: dict[str, Callable[[Array], Array]] = {
    "Sigmoid": lambda x: np.exp(-np.logaddexp(0, -x)),
    "Sinh": np.sinh,
    "LogSigmoid": lambda x: -np.logaddexp(0, -x),
}
_LEAST, _MOST, _POINTS = 1e-4, 200, 256  # of |x|, on each side of 0
_BEST, _WORST, _OVERFLOW = 0.5, 1e4, 1e5  # places on the axis of errors


@asc.jit
def _textbook(x: asc.GlobalAddress, z: asc.GlobalAddress, count: int, function: str) -> None:
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    a = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, count)
    b = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, count * 4, count)
    asc.data_copy(a, x_gm, count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.muls(b, a, -1, count)
    asc.exp(b, b, count)
    if function == "Sinh":
        asc.exp(a, a, count)
        asc.sub(a, a, b, count)
        asc.muls(a, a, 0.5, count)
    elif function == "Sigmoid":
        asc.adds(b, b, 1, count)
        asc.duplicate(a, 1, count)
        asc.div(a, a, b, count)
    else:
        asc.adds(b, b, 1, count)
        asc.ln(b, b, count)
        asc.muls(a, b, -1, count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, a, count)


def _by_textbook(function: str, x: Array, working: DType) -> Array:
    z = np.empty(len(x), working.numpy)
    emulate(_textbook, x.astype(working.numpy), z, len(x), function, cores=1)
    return z.astype(x.dtype)


def _error_steps(z: Array, exact: Array) -> Array:
    """In gaps between neighbouring values of z's dtype, as a place on the axis."""
    nearest = exact.astype(z.dtype)
    gap = np.spacing(np.abs(nearest)).astype(float)
    steps = np.clip(np.abs(z.astype(float) - exact) / gap, _BEST, _WORST)
    return np.where(z == nearest, _BEST, np.where(np.isfinite(steps * z.astype(float)), steps, _OVERFLOW))


@np.errstate(all="ignore")
def draw_precision(canvas: Canvas, function: str, dtype: DType, probe: float) -> str:
    """The error over negative and positive x, and each way's result at `probe`."""
    sizes = np.geomspace(_LEAST, _MOST, _POINTS)
    x = np.concatenate([-sizes, sizes, np.full(16, probe)]).astype(dtype.numpy)
    exact = _EXACT[function](x.astype(float))
    ways = {
        "formula in float": (_by_textbook(function, x, DType.FLOAT32), style.BLUE, 4),
        "rewritten, in float": (activations.run_activation(_KERNELS[function], x)[0], style.GREEN, 2),
    }
    if dtype is DType.FLOAT16:  # the vector unit has no exp for bfloat16
        ways = {"formula in half": (_by_textbook(function, x, dtype), style.ORANGE, 2)} | ways

    canvas.start(330)
    canvas.text(16, 22, f"{function}: {FORMULAS[function]}", size=13, bold=True)
    canvas.legend(22, {name: f"{colour} line" for name, (_, colour, _) in ways.items()})
    names = {_BEST: "perfect", 10: "10", 100: "100", 1000: "1,000", _WORST: "10,000+", _OVERFLOW: "overflow"}
    for side, (sign, left, right) in enumerate([(-1, 96, 446), (1, 466, 816)]):
        ticks = {10.0**power: f"{sign * 10.0**power:g}" for power in range(-3, 3)}
        ends = (_LEAST, _MOST)[::sign]
        across = Axis(ends[0], ends[1], "positive x" if side else "negative x", ticks, log=True)
        label, places = ("", dict.fromkeys(names, "")) if side else (f"error, in steps of {dtype}", names)
        errors = Axis(0.3, 2 * _OVERFLOW, label, places, log=True, grid=True)
        panel = canvas.panel(48, 280, across, errors, left=left, right=right)
        part = slice(side * _POINTS, (side + 1) * _POINTS)
        for z, colour, width_px in ways.values():
            panel.line(sizes, _error_steps(z, exact)[part], colour, width_px=width_px)
        if sign * probe > 0:
            panel.line([abs(probe)] * 2, [errors.start, errors.end], dashed=True, width_px=1.5)
    digits = 7 if dtype is DType.FLOAT32 else 4
    results = "; ".join(f"{name}: {float(z[-1]):.{digits}g}" for name, (z, _, _) in ways.items())
    return f"{function}({float(x[-1]):.4g}) is {exact[-1]:.{digits}g}. As {dtype}, {results}."
