"""Explorers of the Matmul object: what its host chooses, and its blocks on the timeline."""

from functools import cache

import numpy as np

from vtcourse.explorer import Explorer, Presets, choice
from vtcourse.figures.cube import side_slider
from vtcourse.lesson_22.figures import draw_cuts
from vtcourse.lesson_22.kernels import block_by_block, tiler, tiling_by_rows
from vtlib import asc
from vtlib.asc.kernel import emulate
from vtlib.hardware import Pipe
from vtlib.hardware.sizes import SYSTEM_WORKSPACE_BYTES
from vtlib.messages import tr
from vtlib.tiling.cube import CubeTiling, best_cube, greedy_cube
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run

_CUBE_CORES = 24
_SHARE_M = 256
_N = 256


def _as_plan(tiling: asc.adv.TCubeTiling) -> CubeTiling:
    """So that the Cube's model can price it."""
    return CubeTiling(
        m=tiling.m,
        n=tiling.n,
        k=tiling.k_a,
        base_m=tiling.base_m,
        base_n=tiling.base_n,
        base_k=tiling.base_k,
        cores=tiling.used_core_num,
        single_core_m=tiling.single_core_m,
        single_core_n=tiling.single_core_n,
        step_ka=tiling.step_k_a,
        step_kb=tiling.step_k_b,
        l1_buffers=tiling.depth_a1 // tiling.step_k_a,
        l0_buffers=min(tiling.db_l0a, tiling.db_l0b),
        l0c_buffers=tiling.db_l0c,
    )


def three_tilings() -> Explorer:
    """What `get_tiling` chooses, beside lesson 11's greedy search and the best tiling."""

    @cache
    def plans(m: int, n: int, k: int) -> dict[str, CubeTiling]:
        chosen = asc.adv.TCubeTiling()
        tiler(m, n, k, _CUBE_CORES).get_tiling(chosen)
        return {
            tr("greedy"): greedy_cube(m, n, k).tiling.on_all_cores(),
            "get_tiling": _as_plan(chosen),
            tr("best"): best_cube(m, n, k),
        }

    def view(canvas: Canvas, m: int, n: int, k: int) -> str:
        found = plans(m, n, k)
        _, chosen, best = found.values()
        draw_cuts(canvas, found, best.duration_us)
        return tr(
            "get_tiling: shares of {t.single_core_m} x {t.single_core_n}, and used_core_num is {t.cores}. "
            "By the model, it takes {ratio:.1f}× the time of the best.",
            t=chosen,
            ratio=chosen.duration_us / best.duration_us,
        )

    controls = {"m": side_slider("M", 999), "n": side_slider("N", 999), "k": side_slider("K", 999)}
    presets: Presets = {
        tr("Ragged"): {},
        tr("Skinny"): {"m": 16, "n": 4096, "k": 4096},
        tr("Square"): {"m": 4096, "n": 4096, "k": 4096},
        tr("Tiny"): {"m": 32, "n": 64, "k": 64},
    }
    return Explorer(view, controls, presets)


def iterations() -> Explorer:
    """In a mixed launch, two vector cores ask one Cube core for their base blocks."""
    workspace = np.empty(SYSTEM_WORKSPACE_BYTES, np.uint8)

    def view(canvas: Canvas, base_m: int, base_n: int) -> str:
        m, k = 2 * _SHARE_M, 256
        tiling = tiling_by_rows(m, _N, k, _SHARE_M, (base_m, base_n))
        a, b, c = np.empty((m, k), np.float16), np.empty((k, _N), np.float16), np.empty((m, _N), np.float32)
        run = emulate(block_by_block, a, b, c, workspace, tiling, cores=1, values=False)
        start_us = run.traces[0].start_ns / 1000
        draw_run(run, canvas, range(3), (start_us, run.duration_us), memory=False, advice=False)
        return tr(
            "Base blocks for each vector core: {blocks}. The Cube multiplies for {share:.0%} of the time (modelled).",
            blocks=len(run.traces[1].by_pipe[Pipe.MTE3]),
            share=run.timing.busy_ns[0][Pipe.M] / 1000 / (run.duration_us - start_us),
        )

    controls = {
        "base_m": choice("base_m", 128, (32, 64, 128)),
        "base_n": choice("base_n", 128, (64, 128, 256)),
    }
    presets: Presets = {
        tr("Four blocks"): {},
        tr("Small blocks"): {"base_m": 64, "base_n": 64},
        tr("Large blocks"): {"base_n": 256},
    }
    return Explorer(view, controls, presets)
