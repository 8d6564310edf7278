"""The explorers of one kernel in two languages, and of an offset that is too narrow."""

import linecache
import textwrap
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from vtcourse.explorer import CannotDraw, Explorer, Presets, choice, slider, steps, switch
from vtcourse.lesson_18.kernels import twice
from vtlib.asc.kernel import emulate
from vtlib.cpp import NoCompilerError, ascendc
from vtlib.emulator.run import Run
from vtlib.emulator.trace import Source
from vtlib.hardware.pipes import MTE3
from vtlib.messages import tr, trn
from vtlib.views import style
from vtlib.views.canvas import MARGIN_PX, WIDTH_PX, Canvas
from vtlib.views.figures.run import draw_runs
from vtlib.views.panel import Axis

_CODE_PX, _LINE_PX = 110, 16
_CORES = 8
_TYPES = {"uint16_t": (16, False), "int16_t": (16, True), "uint32_t": (32, False)}


def two_languages() -> Explorer:
    """One kernel in Python and in C++: the same instructions, on one timeline."""

    @lru_cache(maxsize=1)  # to step through the instructions needs no new launch
    def launch_both(tiles: int, tile: int, careful: bool) -> dict[str, Run]:
        if tile % 16:
            raise ValueError(tr("a tile is whole blocks, of 16 halves each"))
        x, z = np.empty((2, tiles * tile), np.float16)
        kernels = {"Python": twice, "C++": _in_cpp("twice")}
        return {
            name: emulate(it, x, z, tiles, tile, careful, cores=1, values=False)
            for name, it in kernels.items()
        }

    def view(canvas: Canvas, step: int, tiles: int, tile: int, careful: bool) -> str:
        runs = launch_both(tiles, tile, careful)
        draw_runs(runs, canvas, 0, memory=False, advice=False, below_px=_CODE_PX)
        python, cpp = (it.traces[0].program for it in runs.values())
        index = min(step, len(cpp)) - 1
        for left_px, name, program in ((MARGIN_PX, "Python", python), (WIDTH_PX // 2, "C++", cpp)):
            _draw_code(canvas, left_px, name, program[index].source)
        summary = tr(
            "Python issues {python} instructions, and C++ {cpp}. Number {step} goes to {pipe}.",
            python=len(python),
            cpp=len(cpp),
            step=index + 1,
            pipe=cpp[index].pipe.name,
        )
        return summary if runs["C++"].ok else f"{summary} {runs['C++'].findings[0].message}"

    controls = {
        "step": slider(tr("instruction"), 1, 1, 29, up_to=100),
        "tiles": slider(tr("tiles"), 3, 1, 8),
        "tile": steps(tr("tile"), 3200, [256, 1024, 3200, 8192]),
        "careful": switch(tr("the MTE3_V flags"), True),
    }
    presets: Presets = {
        tr("The first load"): {},
        tr("The multiply"): {"step": 4},
        tr("A flag"): {"step": 6},
        tr("A race"): {"step": 4, "careful": False},
    }
    return Explorer(view, controls, presets)


def narrow_offsets() -> Explorer:
    """Where eight cores store, when each core's offset passes through a variable of some type."""

    def view(canvas: Canvas, kind: str, share: int) -> str:
        if share % 16:
            raise ValueError(tr("a share is whole blocks, of 16 halves each"))
        z = np.empty(_CORES * share, np.float16)
        run = emulate(_in_cpp("fill"), z, share, *_TYPES[kind], cores=_CORES, values=False)
        starts = np.array([it.by_pipe[MTE3][0].writes[0].start // z.itemsize for it in run.traces])
        cores = np.arange(_CORES)
        astray = starts != cores * share
        canvas.start(330)
        across = Axis(min(0, starts.min()), max(z.size, 2**16) * 1.02, tr("element of z"))
        down = Axis(_CORES - 0.4, -0.6, ticks={it: tr("core {index}", index=it) for it in range(_CORES)})
        title = f"{kind} offset = GetBlockIdx() * {share};"
        panel = canvas.panel(44, 280, across, down, title=title)
        panel.bars(cores * share, cores - 0.35, share, 0.7, "none", edge=style.MUTED)
        panel.bars(starts[~astray], cores[~astray] - 0.35, share, 0.7, style.BLUE)
        panel.bars(starts[astray], cores[astray] - 0.35, share, 0.7, style.RED, hatch=True)
        keys = {
            tr("its share"): f"{style.MUTED} box",
            tr("its store"): style.BLUE,
            tr("astray"): f"{style.RED} hatch",
        }
        canvas.legend(26, keys)
        if run.ok:
            return tr("Every offset fits: the largest is {offset}.", offset=starts.max())
        return trn(
            "{n} core stores astray: core {core} wants offset {wanted}, and gets {offset}. Findings: {kinds}.",
            "Cores that store astray: {n}. Core {core} wants offset {wanted}, and gets {offset}. Findings: {kinds}.",
            int(astray.sum()),
            core=astray.argmax(),
            wanted=astray.argmax() * share,
            offset=starts[astray][0],
            kinds=", ".join(dict.fromkeys(it.kind for it in run.errors)),
        )

    controls = {
        "share": slider(tr("share"), 2048, 1024, 32768, 1024),
        "kind": choice(tr("type"), "uint16_t", list(_TYPES)),
    }
    presets: Presets = {
        tr("A small test"): {},
        tr("Real data"): {"share": 25600},
        tr("Signed"): {"share": 8192, "kind": "int16_t"},
        tr("32 bits"): {"share": 25600, "kind": "uint32_t"},
    }
    return Explorer(view, controls, presets)


@cache
def _in_cpp(name: str) -> Any:
    try:
        return ascendc(Path(__file__).with_name("twins.cpp"), name)
    except NoCompilerError as error:
        raise CannotDraw(str(error)) from None


def _draw_code(canvas: Canvas, left_px: int, title: str, source: Source) -> None:
    """An instruction's line, and two on either side."""
    top_px = canvas.height_px - _CODE_PX + 12
    canvas.text(left_px, top_px, title, bold=True)
    lines = [linecache.getline(source.file, source.line + it) or "\n" for it in range(-2, 3)]
    canvas.sheet.bars(
        left_px, top_px + 2.5 * _LINE_PX + 2, WIDTH_PX // 2 - 24, _LINE_PX, style.tint(style.SKY)
    )
    for row, line in enumerate(textwrap.dedent("".join(lines)).splitlines(), 1):
        if line:
            colour = style.INK if row == 3 else style.MUTED
            canvas.text(left_px + 6, top_px + row * _LINE_PX + 2, line[:62], colour=colour, size=11)
