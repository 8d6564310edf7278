"""The Cube's speed, as ratios in one run, and its model against the timeline.

`python -m tests.benchmarks.cube [--tilings N]`. It exits with 1 if a ratio misses its target.
"""

import argparse
import os
import random
import sys
import time
from dataclasses import replace

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads: idle threads spin, and that counts as CPU time

import numpy as np

import vtlib
from tests.tiling.cube_samples import random_tiling
from vtlib.kernels.matmul import run_matmul
from vtlib.views import explore

SEARCHED_SHAPES = [
    *((side,) * 3 for side in (64, 256, 512, 1024, 2048, 8192, 65536)),
    *((2048, 11008, 4096), (16, 11008, 4096), (1, 65536, 65536), (65536, 65536, 1), (16, 16, 65536)),
    (999, 65535, 777),
]


def cpu_ms(*works, repeats=5):
    """The least time of each, taken in turns so that a busy machine slows all alike."""
    least = [float("inf")] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            start = time.process_time()
            work()
            least[index] = min(least[index], 1000 * (time.process_time() - start))
    return least


def report(name, ms, baseline_ms, target):
    ratio = ms / baseline_ms
    print(f"{name}: {ms:.0f} ms against {baseline_ms:.0f} ms, {ratio:.1f}x (at most {target}x)")
    return ratio <= target


def bare_numpy(a, b, tiling):
    c = np.empty((tiling.m, tiling.n), np.float32)
    for top in range(0, tiling.m, tiling.base_m):
        for left in range(0, tiling.n, tiling.base_n):
            rows, columns = slice(top, top + tiling.base_m), slice(left, left + tiling.base_n)
            tile = np.zeros_like(c[rows, columns])
            for start in range(0, tiling.k, tiling.base_k):
                tile += a[rows, start : start + tiling.base_k] @ b[start : start + tiling.base_k, columns]
            c[rows, columns] = tile
    return c


def emulation():
    rng = np.random.default_rng(0)
    a, b = (rng.uniform(-1, 1, (1024, 1024)).astype(np.float16) for _ in "ab")
    wide = a.astype(np.float32), b.astype(np.float32)
    vendor = vtlib.CubeTiling(1024, 1024, 1024, cores=16, single_core_m=256, single_core_n=256)
    vendor = replace(vendor, step_ka=8, step_kb=4, l1_buffers=2, l0_buffers=2)
    tilings = {"the vendor's tile": vendor, "the best tiling": vtlib.best_cube(1024, 1024, 1024)}
    tilings["the best on a 950PR"] = vtlib.best_cube(1024, 1024, 1024, chip="950PR")
    return [
        report(
            f"1024 cubed with values and checks, {name}, against bare NumPy",
            *cpu_ms(lambda t=tiling: run_matmul(a, b, t)[1].findings, lambda t=tiling: bare_numpy(*wide, t)),
            target=15,
        )
        for name, tiling in tilings.items()
    ]


def search():
    figure = explore.scenarios()
    timed = [
        (*cpu_ms(lambda s=shape, c=chip: vtlib.best_cube(*s, chip=c), figure.set), shape, chip)
        for shape in SEARCHED_SHAPES
        for chip in ("910B1", "950PR")
    ]
    ms, redraw_ms, shape, chip = max(timed, key=lambda row: row[0] / row[1])
    name = f"best_cube at its slowest of {len(timed)}, {shape} on a {chip}, against a redraw of lesson 03"
    return report(name, ms, redraw_ms, target=2)


def agreement(count):
    errors = []
    for seed in range(count):
        tiling = random_tiling(random.Random(seed), most_steps=2500)
        b_shape = (tiling.n, tiling.k) if tiling.b_transposed else (tiling.k, tiling.n)
        a, b = (np.empty(shape, tiling.dtype.numpy) for shape in ((tiling.m, tiling.k), b_shape))
        errors.append(abs(tiling.duration_us / run_matmul(a, b, tiling, values=False)[1].duration_us - 1))
    print(
        f"closed form against timeline, {count} random legal tilings: mean {np.mean(errors):.1%}, "
        f"worst {max(errors):.1%} (seed {np.argmax(errors)}), {sum(error > 0.15 for error in errors)} past 15%"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tilings", type=int, default=0, help="also compare the model with this many timelines"
    )
    options = parser.parse_args()
    met = [*emulation(), search()]
    if options.tilings:
        agreement(options.tilings)
    sys.exit(not all(met))
