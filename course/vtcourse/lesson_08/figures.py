"""A ragged tile on its way through UB, and an activation's error. Each is really emulated."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtcourse.lesson_08.kernels import round_trip, textbook
from vtlib.asc.kernel import emulate
from vtlib.hardware import DType, align_up
from vtlib.kernels import activations
from vtlib.messages import N_, tr
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

COPIES = (N_("data_copy, exact count"), N_("data_copy, rounded up"), "data_copy_pad")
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


def draw_ragged(canvas: Canvas, length: int, tile: int, dtype: DType, copy: str) -> str:
    """Emulates a load and a store of the last tile, and draws the elements that each really touches."""
    block, start = dtype.block_length, (length - 1) // tile * tile
    count = length - start
    asked = align_up(count, block) if copy == COPIES[1] else count
    x, z = np.zeros((2, length), dtype.numpy)
    run = emulate(round_trip, x, z, start, asked, copy == COPIES[2], cores=1)
    moved = in_ub = 0
    for load in run.traces[0].executed[:1]:
        moved, in_ub = (it[0].size_bytes // dtype.size_bytes for it in (load.reads, load.writes))

    canvas.start(280)
    edges = np.arange(start, start + tile + block + 1, block)
    rows = {0: tr("x in GM"), 1: tr("the tile in UB"), 2: tr("z in GM")}
    axis = Axis(start, edges[-1], tr("element"), edges.tolist()[:: 1 + len(edges) // 14])
    title = tr("The last tile: {n} {dtype}", n=count, dtype=dtype)
    panel = canvas.panel(62, 228, axis, Axis(2.5, -0.5, ticks=rows), left=110)
    canvas.text(16, 22, title, size=13, bold=True)

    def cells(row: int, first: int, stop: int, colour: str) -> None:
        panel.bars(start + np.arange(first, stop), row - 0.27, 1, 0.54, colour, edge=style.PAPER)

    panel.bars(start, np.arange(3) - 0.27, tile + block, 0.54, style.FAINT)
    cells(0, 0, count, style.GREY)
    for row in rows:
        cells(row, 0, min(moved, count), style.BLUE)
    cells(1, count, in_ub, style.ORANGE)
    if moved != count:
        wrong_rows = [0, 2] if moved > count else [2]
        panel.bars(length, np.subtract(wrong_rows, 0.27), moved - count, 0.54, style.RED, hatch=True)
    panel.verticals(edges, style.MUTED, (2.4, -0.4))
    panel.line([length, length], [2.5, -0.5], dashed=True)
    panel.text(length, -0.5, tr("the arrays end at {length}", length=length), dy=-10)
    fault = tr("past the end") if moved > count else tr("never written")
    keys = {tr("copied"): style.BLUE, tr("not copied"): style.GREY, tr("filler"): style.ORANGE}
    canvas.legend(22, keys | {fault: f"{style.RED} hatch", tr("block edge"): f"{style.MUTED} line"})

    if moved < count:
        words = N_("The copies move {moved}, which leaves the last {off} of z unwritten.")
    elif moved > count:
        words = N_("The copies move {moved}, so the store overwrites {off} past the end of z.")
    elif in_ub > count:
        words = N_("The copies move exactly {moved}. UB also gets {filler} of filler.")
    else:
        words = N_("The copies move exactly {moved}.")
    errors = ", ".join(dict.fromkeys(it.kind for it in run.errors))
    return tr(
        "The last tile's length is {n}. {outcome} The emulator finds: {errors}.",
        n=count,
        outcome=tr(words, moved=moved, off=abs(moved - count), filler=in_ub - count),
        errors=errors or tr("no error"),
    )


def _by_textbook(function: str, x: Array, working: DType) -> Array:
    z = np.empty(len(x), working.numpy)
    emulate(textbook, x.astype(working.numpy), z, len(x), function, cores=1)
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
        tr("formula in float"): (_by_textbook(function, x, DType.FLOAT32), style.BLUE, 4),
        tr("rewritten, in float"): (activations.run_activation(_KERNELS[function], x)[0], style.GREEN, 2),
    }
    if dtype is DType.FLOAT16:  # the vector unit has no exp for bfloat16
        ways = {tr("formula in half"): (_by_textbook(function, x, dtype), style.ORANGE, 2)} | ways

    canvas.start(330)
    canvas.text(16, 22, f"{function}: {FORMULAS[function]}", size=13, bold=True)
    canvas.legend(22, {name: f"{colour} line" for name, (_, colour, _) in ways.items()})
    names = {
        _BEST: tr("perfect"),
        10: "10",
        100: "100",
        1000: "1,000",
        _WORST: "10,000+",
        _OVERFLOW: tr("overflow"),
    }
    for side, (sign, left, right) in enumerate([(-1, 96, 446), (1, 466, 816)]):
        ticks = {10.0**power: f"{sign * 10.0**power:g}" for power in range(-3, 3)}
        ends = (_LEAST, _MOST)[::sign]
        across = Axis(ends[0], ends[1], tr("positive x") if side else tr("negative x"), ticks, log=True)
        label, places = (
            ("", dict.fromkeys(names, "")) if side else (tr("error, in steps of {dtype}", dtype=dtype), names)
        )
        errors = Axis(0.3, 2 * _OVERFLOW, label, places, log=True, grid=True)
        panel = canvas.panel(48, 280, across, errors, left=left, right=right)
        part = slice(side * _POINTS, (side + 1) * _POINTS)
        for z, colour, width_px in ways.values():
            panel.line(sizes, _error_steps(z, exact)[part], colour, width_px=width_px)
        if sign * probe > 0:
            panel.line([abs(probe)] * 2, [errors.start, errors.end], dashed=True, width_px=1.5)
    digits = 7 if dtype is DType.FLOAT32 else 4
    results = tr("; ").join(f"{name}: {float(z[-1]):.{digits}g}" for name, (z, _, _) in ways.items())
    given = {"function": function, "x": float(x[-1]), "exact": f"{exact[-1]:.{digits}g}", "dtype": dtype}
    return tr("{function}({x:.4g}) is {exact}. As {dtype}, {results}.", **given, results=results)
