"""Explorers of cores together: the ways to end a sum, and a Cube core beside its vector cores."""

import numpy as np

from vtcourse.explorer import Explorer, Presets, choice, slider, steps
from vtcourse.lesson_17.kernels import ATOMICS, BARRIER, NO_BARRIER, SKIPPED_BARRIER, matmul_alone, total
from vtlib.asc.kernel import emulate
from vtlib.hardware import Pipe
from vtlib.kernels.fused_matmul import BASE, run_matmul_leaky_relu, tiling_for
from vtlib.messages import tr
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run

_SHARE = 16_384
_MOST_DRAWN = 4


def sum_over_cores() -> Explorer:
    """A sum that ends in atomics or in a second pass, with a barrier that is right, missing or skipped."""

    def view(canvas: Canvas, ending: int, cores: int, last: int) -> str:
        length = (cores - 1) * _SHARE + last
        x, z, workspace = (np.zeros(n, np.float32) for n in (length, 1, cores * 8))
        run = emulate(total, x, z, workspace, length, _SHARE, ending, cores=cores, values=False)
        drawn = sorted({*range(min(cores, _MOST_DRAWN) - 1), len(run.traces) - 1})
        draw_run(run, canvas, drawn, memory=False, advice=False)
        if not run.ok:
            return f"{run.findings[0].kind}: {run.findings[0].message}"
        return tr(
            "With a length of {n:,}, the sum is in z after {us:.2f} µs (modelled).",
            n=length,
            us=run.duration_us,
        )

    endings = {
        tr("atomics"): ATOMICS,
        tr("a barrier and a second pass"): BARRIER,
        tr("a second pass with no barrier"): NO_BARRIER,
        tr("a barrier that the last core skips"): SKIPPED_BARRIER,
    }
    controls = {
        "ending": choice(tr("end with"), BARRIER, endings),
        "cores": slider(tr("cores"), 3, 1, 48, up_to=64),
        "last": steps(tr("last core's share"), 1024, range(1024, _SHARE + 1, 1024), limits=(1, _SHARE)),
    }
    presets: Presets = {
        tr("Two passes"): {},
        tr("Atomics"): {"ending": ATOMICS},
        tr("No barrier"): {"ending": NO_BARRIER},
        tr("One core skips it"): {"ending": SKIPPED_BARRIER},
        tr("49 blocks"): {"cores": 49},
    }
    return Explorer(view, controls, presets)


def cube_and_vectors() -> Explorer:
    """One block of a matmul with LeakyReLU: the vector cores finish a tile while the Cube core makes the next."""

    def view(canvas: Canvas, tiles: int, k: int) -> str:
        a, b = np.empty((tiles * BASE, k), np.float16), np.empty((k, BASE), np.float16)
        _, run = run_matmul_leaky_relu(a, b, np.empty(BASE, np.float32), cores=1, values=False)
        window_us = (run.traces[0].start_ns / 1000, run.duration_us)
        draw_run(run, canvas, range(3), window_us, memory=False, advice=False)
        c, bias = np.empty(tiles * BASE * BASE, np.float32), np.empty(BASE, np.float32)
        tiling = tiling_for(len(a), BASE, k)
        alone = emulate(matmul_alone, a, b, bias, c, np.empty(32, np.uint8), tiling, cores=1, values=False)
        cube_us, alone_us = (each.traces[0].by_pipe[Pipe.FIX][-1].end_ns / 1000 for each in (run, alone))
        return tr(
            "The activation adds {added:.2f} µs (modelled): {last:.2f} for the last tile, and {lost:.2f} that the "
            "Cube core loses in waiting for the vector cores.",
            added=run.duration_us - alone_us,
            last=run.duration_us - cube_us,
            lost=cube_us - alone_us,
        )

    controls = {
        "tiles": slider(tr("tiles of C"), 3, 1, 6, up_to=32),
        "k": steps("K", 1024, range(128, 1025, 128), limits=(1, 4096)),
    }
    presets: Presets = {
        tr("Three tiles"): {},
        tr("One tile"): {"tiles": 1},
        tr("Six tiles"): {"tiles": 6},
        tr("A short K"): {"tiles": 6, "k": 256},
    }
    return Explorer(view, controls, presets)
