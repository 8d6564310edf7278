"""Explorers of a whole operator: its ragged end, its precision, its speed and its bugs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from vtcourse.explorer import Explorer, chip_choice, choice, dtype_choice, slider, steps, switch
from vtcourse.figures.evidence import draw_copies, draw_output, outcome
from vtcourse.figures.precision import FORMULAS, draw_precision
from vtcourse.figures.ragged import COPIES, draw_ragged
from vtcourse.figures.tuning import Rung, draw_ladder, draw_waves
from vtcourse.kernels.estimate import add_in_full, estimate_add
from vtcourse.kernels.tuned import HALF_BYTES, AddSettings, time_add
from vtlib import asc, hardware
from vtlib.asc.kernel import Kernel, emulate
from vtlib.emulator.launch import InstructionLimitError
from vtlib.hardware import CHIPS, as_dtype
from vtlib.hardware.measured import published_runs
from vtlib.tiling.ub import layout_ub
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run

_FLOATS = ("float16", "bfloat16", "float32")
_STEPS = (
    "scalar loop",
    "vector unit",
    "all cores",
    "larger tile",
    "two buffers",
    "bypass L2",
    "spread banks",
)
_CLUES = ("the output", "the copies", "the timeline", "the findings")


def ragged_tile() -> Explorer:
    """The last tile of an array of any length, by each kind of copy."""

    def view(canvas: Canvas, length: int, copy: str, dtype: str) -> str:
        return draw_ragged(canvas, length, 128, as_dtype(dtype), copy)

    controls = {
        "length": slider("length", 7 * 83, 513, 640),
        "copy": choice("copy with", COPIES[0], COPIES),
        "dtype": dtype_choice(),
    }
    presets: dict[str, dict[str, object]] = {
        "Exact count": {},
        "Rounded up": {"copy": COPIES[1]},
        "data_copy_pad": {"copy": COPIES[2]},
        "A lucky length": {"length": 576},
    }
    return Explorer(view, controls, presets)


def precision() -> Explorer:
    """The error of an activation by its textbook formula, in half and in float, and rewritten."""

    def view(canvas: Canvas, function: str, x: float, dtype: str) -> str:
        return draw_precision(canvas, function, as_dtype(dtype), x)

    sizes = (0.0002, 0.001, 0.01, 0.1, 1, 4, 8, 11, 11.5, 12, 20, 80, 89, 100)
    controls = {
        "function": choice("function", "Sigmoid", list(FORMULAS)),
        "x": steps("look at x =", 1, sorted([*sizes, *(-size for size in sizes)])),
        "dtype": choice("x and z are", "float16", _FLOATS),
    }
    presets: dict[str, dict[str, object]] = {
        "Sigmoid": {},
        "Sinh near 0": {"function": "Sinh", "x": 0.0002},
        "Sinh at 11.5": {"function": "Sinh", "x": 11.5},
        "LogSigmoid at -12": {"function": "LogSigmoid", "x": -12},
        "LogSigmoid at -100": {"function": "LogSigmoid", "x": -100},
    }
    return Explorer(view, controls, presets)


def add_tuning() -> Explorer:
    """The vendor's Add benchmark: each published step, and any setting of your own."""
    published = []  # each step's controls, its settings and its rung
    for row in published_runs("add"):
        step, it = int(row["id"].split("_")[2].removeprefix("c")), AddSettings.from_published(row)
        knobs = {name: value for name, value in vars(it).items() if name not in ("length", "addresses")}
        rung = Rung(f"{step}  {_STEPS[step]}", estimate_add(it).duration_us, float(row["duration_us"]))
        published.append((knobs | {"spread": _STEPS[step] == "spread banks"}, it, rung))

    def view(canvas: Canvas, in_full: bool = False, **knobs: Any) -> str:
        known = [(it, rung.measured_us) for theirs, it, rung in published if theirs == knobs]
        settings, measured_us = known[0] if known else (_add_settings(**knobs), None)
        times = add_in_full(settings) if in_full else estimate_add(settings)
        rungs = [rung for _, it, rung in published if it.chip == settings.chip]
        busy_us = {name: times.busy_us[name] for name in ("S", "MTE2", "V", "MTE3")} | {"HBM": times.hbm_us}
        draw_ladder(
            canvas,
            f"Adding 8192 × 8192 halves on a {settings.chip}",
            [*rungs, Rung("your setting", times.duration_us, measured_us)],
            {name: us / times.duration_us for name, us in busy_us.items()},
        )
        words = f"Model: {times.duration_us:,.0f} µs, {times.method}. "
        if measured_us is None:
            return f"{words}No measurement of this setting is published."
        error = times.duration_us / measured_us - 1
        return f"{words}Measured: {measured_us:,.0f} µs. The model differs by {abs(error):.1%}."

    controls = {
        "cores": slider("cores", 1, 1, 64),
        "tile": steps("tile", 4096, (2048, 4096, 8192, 16_256, 16_384, 21_760)),
        "buffers": slider("buffers", 1, 1, 2),
        "sync": choice("reload a buffer", "split", {"after its store": "chained", "after its add": "split"}),
        "bypass_l2": switch("loads bypass L2", False),
        "spread": switch("spread over banks", False),
        "scalar": switch("scalar loop", False),
        "chip": chip_choice(),
    }
    presets = {f"Step {rung.name[0]}": knobs for knobs, it, rung in published if it.chip == "910B1"}
    return Explorer(view, controls, presets, {"Run in full": partial(view, in_full=True)})


def _add_settings(spread: bool, **knobs: Any) -> AddSettings:
    it = AddSettings(**knobs)
    sizes = dict.fromkeys("xyz", it.tile * HALF_BYTES)
    layout = layout_ub(sizes, it.buffers, it.chip)
    if not layout.fits:
        raise ValueError(f"its buffers take {layout.end_bytes:,} B, and UB has {layout.chip.ub_bytes:,}")
    if not spread:
        return it
    try:
        starts = layout_ub(sizes, it.buffers, it.chip, conflict_free=True).addresses
    except ValueError:
        raise ValueError(
            "spreading the buffers needs gaps, and this tile leaves UB no room for them"
        ) from None
    return replace(it, addresses=tuple(starts[name][slot] for slot in range(it.buffers) for name in sizes))


def waves() -> Explorer:
    """The same Add cut into more or fewer blocks than the chip has cores."""
    work = AddSettings(length=40 * 45 * 1024, buffers=2, tile=15_360, bypass_l2=True)
    even_us = {
        name: time_add(replace(work, cores=hardware.chip(name).vector_cores, chip=name)).duration_us
        for name in CHIPS
    }

    def view(canvas: Canvas, blocks: int, chip: str) -> str:
        return draw_waves(canvas, time_add(replace(work, cores=blocks, chip=chip)), even_us[chip])

    controls = {"blocks": slider("blocks", 45, 4, 128), "chip": choice("chip", "910B3", list(CHIPS))}
    presets: dict[str, dict[str, object]] = {f"{n} blocks": {"blocks": n} for n in (40, 41, 45, 80)}
    return Explorer(view, controls, presets | {"45 on a 910B1": {"chip": "910B1"}})


@asc.jit
def _practice(
    x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, length: int, tile: int
) -> None:
    """A patient to practise on. Diagnose it before you read on."""
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, length)
    y_gm.set_global_buffer(y, length)
    z_gm.set_global_buffer(z, length)
    x_local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, tile)
    y_local = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, tile * 4, tile)
    for i in range(length // tile):
        asc.data_copy(x_local, x_gm[i * tile :], tile)
        asc.data_copy(y_local, y_gm[i * tile :], tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(x_local, x_local, y_local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[i * tile :], x_local, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def evidence(
    kernel: Kernel = _practice,
    length: int = 896,
    tile: int = 256,
    cores: int = 1,
    data: str = "random",
    step: int = 8,
) -> Explorer:
    """Clues, from the faintest to the plainest, about a `kernel(x, y, z, length, tile)` that adds floats.

    `data` is `"random"` or `"all ones"`. The length moves by `step`. With several `cores`, their number gets
    a slider too.
    """
    kinds = ("random", "all ones")
    if data not in kinds:
        raise ValueError(f"data must be 'random' or 'all ones', not {data!r}")

    def view(canvas: Canvas, clue: str, length: int, data: str, order: int, cores: int = 1) -> str:
        x, y = np.random.default_rng(0).uniform(-8, 8, (2, length)).astype(np.float32)
        if data == "all ones":
            x[:] = y[:] = 1
        z = np.full_like(x, np.nan)
        try:
            run = emulate(kernel, x, y, z, length, tile, cores=cores, instruction_limit=200_000)
        except InstructionLimitError:
            raise ValueError("the kernel does not finish: look for a loop that never ends") from None
        if clue == "the output":
            how = f"pipes in shuffle {order}" if order else "pipes in the order written"
            return draw_output(
                canvas, run, run.replay(order)[2] if order else z, x + y, f"z, for {data} data; {how}"
            )
        note = " The emulator carries on where a chip would abort." * bool(outcome(run) and not run.halted)
        if clue == "the copies":
            return draw_copies(canvas, run, length, z.itemsize) + note
        if clue == "the timeline":
            return draw_run(replace(run, findings=()), canvas, core=range(cores)) + note
        mistakes = [repr(it) for it in run.findings if it.severity != "advice"]
        draw_run(run, canvas, advice=False)
        return "\n\n".join(mistakes[:3]) or "The emulator finds no error, and has no warning."

    controls = {
        "clue": steps("look at", _CLUES[0], _CLUES),
        "length": slider("length", length, step, 2 * length, step),
        "data": choice("data", data, kinds),
        "order": steps("order of pipes", 0, {"as written": 0} | {f"shuffle {n}": n for n in range(1, 6)}),
    }
    if cores > 1:
        controls["cores"] = slider("cores", cores, 1, max(cores, 4))
    return Explorer(view, controls, {clue.capitalize(): {"clue": clue} for clue in _CLUES})
