"""The emulator's speed, as ratios within one run: `python -m tests.benchmarks.speed`."""

import importlib.util
import statistics
import subprocess
import sys
import time
import tracemalloc

import numpy as np

import vtlib
from vtlib.kernels.sample import run_sample, sample_data

X, Y, GOLDEN = sample_data(3)
PLAN = vtlib.tile_vector(len(X))
LARGE = """
import resource, sys, time, numpy as np, vtlib
from vtlib.kernels.sample import run_sample, sample_data

def cost(x, y, plan, values):
    start = time.process_time()
    _, run = run_sample(x, y, plan, values=values)
    assert run.duration_us
    return (time.process_time() - start) / run.instruction_count

x, y, _ = sample_data(3)
small = [sorted(cost(x, y, vtlib.tile_vector(len(x)), values) for _ in range(41))[20] for values in (True, False)]
x, y = np.empty(8192**2, "half"), np.empty(8192**2, "half")
large = sorted(cost(x, y, vtlib.tile_vector(len(x), int(sys.argv[1]), 4096), False) for _ in range(3))[1]
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(f"{peak:.0f} MB at its peak; for each instruction, {large / small[0]:.2f}x the time of scenario 3", end=" ")
print(f"({large / small[1]:.2f}x that of scenario 3 without values)")
"""


def bare_numpy():
    z = np.zeros_like(X)
    x_local, y_local, z_local = (np.empty(PLAN.tile, X.dtype) for _ in range(3))
    for span in PLAN.spans:
        for start in range(span.offset, span.offset + span.length, PLAN.tile):
            count = min(PLAN.tile, span.offset + span.length - start)
            x_local[:count] = X[start : start + count]
            y_local[:count] = Y[start : start + count]
            np.add(x_local[:count], y_local[:count], out=z_local[:count])
            z[start : start + count] = z_local[:count]
    return z


def emulated():
    z, run = run_sample(X, Y, PLAN)
    assert run.duration_us  # a run is timed only when it is asked
    return z


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def ratio(work, baseline, rounds):
    """The median over rounds that take turns, so that both meet the same machine."""
    work(), baseline()
    return statistics.median(seconds(work) / seconds(baseline) for _ in range(rounds))


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    assert np.array_equal(emulated(), GOLDEN)
    assert np.array_equal(bare_numpy(), GOLDEN)
    print(f"scenario 3, with values, checks and timeline: {ratio(emulated, bare_numpy, 200):.1f}x bare NumPy")

    if importlib.util.find_spec("resource"):
        for cores in (1, 48):
            print(f"8192 x 8192 halves, tile 4096, values=False, cores={cores}: ", end="", flush=True)
            subprocess.run([sys.executable, "-c", LARGE, str(cores)], check=True, stderr=subprocess.DEVNULL)

    x, y = np.tile(X, 10), np.tile(Y, 10)
    plan = vtlib.tile_vector(len(x))

    def tenfold():
        assert run_sample(x, y, plan)[1].duration_us

    growth = ratio(tenfold, emulated, 30), peak_bytes(tenfold) / peak_bytes(emulated)
    print("ten times the length: {:.1f}x the time, {:.1f}x the memory".format(*growth))


if __name__ == "__main__":
    main()
