"""Explorers of library calls: one beside the calls that it stands for, and its scratch beside the tile."""

from functools import cache

import numpy as np

from vtcourse.explorer import Explorer, Presets, choice, slider, steps
from vtcourse.lesson_21.figures import QUEUE_BYTES, draw_times, draw_ub
from vtcourse.lesson_21.kernels import Arithmetic, over_tiles, sigmoid_by_hand
from vtlib import asc
from vtlib.asc.kernel import emulate
from vtlib.emulator.run import Run
from vtlib.hardware import DEFAULT_CHIP, Pipe, ceil_div, chip
from vtlib.messages import tr
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_runs

_LENGTH = 2**18
_FULL_TILE = chip(DEFAULT_CHIP).ub_bytes // QUEUE_BYTES
_TILES = (1024, 2048, 3072, 4096, 6144, 8192, 12_288, 16_384, 20_480, 22_016, 23_040, 23_520)


def _run(arithmetic: Arithmetic, length: int, tile: int) -> Run:
    if tile % 16:
        raise ValueError(tr("a tile is whole blocks, so a multiple of 16 halves"))
    x, z = np.empty((2, length), np.float16)
    return emulate(over_tiles(arithmetic), x, z, length, tile, cores=1, values=False)


def library_sigmoid() -> Explorer:
    """Lesson 08's Sigmoid, and the library's."""

    def view(canvas: Canvas, tile: int, tiles: int) -> str:
        by_hand = _run(sigmoid_by_hand, tiles * tile, tile)
        library = _run(asc.adv.sigmoid, tiles * tile, tile)
        draw_runs({tr("by hand"): by_hand, tr("library"): library}, canvas, memory=False, advice=False)
        if not library.ok:
            return f"{library.findings[0].kind}: {library.findings[0].message}"
        return tr(
            "The library's call keeps V busy {ratio:.1f}× as long as our five do (assumed).",
            ratio=library.timing.busy_ns[0][Pipe.V] / by_hand.timing.busy_ns[0][Pipe.V],
        )

    controls = {
        "tile": steps(tr("tile"), 8192, (*_TILES, _FULL_TILE)),
        "tiles": slider(tr("tiles"), 3, 1, 6),
    }
    presets: Presets = {
        tr("A modest tile"): {},
        tr("Nearly all of UB"): {"tile": _TILES[-1]},
        tr("All of UB"): {"tile": _FULL_TILE},
    }
    return Explorer(view, controls, presets)


@cache
def _room_bytes() -> int:
    """The UB that a TPipe with no buffers leaves to a call."""
    sizes = []

    @asc.jit
    def ask() -> None:
        asc.TPipe()
        sizes.append(asc.adv.pop_stack_buffer(asc.uint8).get_size())

    emulate(ask, cores=1)
    return int(sizes[0])


@cache
def _time_us(call: str, tile: int) -> float:
    """NaN where the call has too little scratch."""
    run = _run(getattr(asc.adv, call), _LENGTH, tile)
    return run.duration_us if run.ok else np.nan


def scratch_room() -> Explorer:
    """How a tile and a call's scratch share UB, and the time at each tile."""

    def view(canvas: Canvas, call: str, tile: int) -> str:
        time_us = _time_us(call, tile)
        need = asc.adv.scratch_bytes(getattr(asc.adv, call), tile, "float16")
        left_bytes = max(0, _room_bytes() - QUEUE_BYTES * tile)
        times_us = {each: _time_us(call, each) for each in sorted({*_TILES, tile})}
        canvas.start(400)
        draw_ub(canvas, tile, min(need.most, left_bytes))
        draw_times(canvas, times_us, tile)
        if left_bytes < need.least:
            return tr(
                "The queues leave {left:,} B, and {call} needs {least:,} B at least. That is too little.",
                left=left_bytes,
                call=call,
                least=need.least,
            )
        return tr(
            "The queues leave {left:,} B, and {call} would like {most:,} B. Passes for each tile: {passes}. "
            "It takes {ratio:.1f}× the time of the best tile (assumed).",
            left=left_bytes,
            call=call,
            most=need.most,
            passes=ceil_div(need.most, left_bytes),
            ratio=time_us / np.nanmin([*times_us.values()]),
        )

    controls = {
        "call": choice(tr("call"), "erf", ("sigmoid", "tanh", "erf", "erfc")),
        "tile": steps(tr("tile"), 4096, (*_TILES, _FULL_TILE)),
    }
    presets: Presets = {
        tr("Room to spare"): {},
        tr("A few passes"): {"tile": 12_288},
        tr("Nearly all of UB"): {"tile": _TILES[-1]},
        tr("All of UB"): {"tile": _FULL_TILE},
    }
    return Explorer(view, controls, presets)
