"""The emulator against an earlier commit: `python -m tests.benchmarks.release [COMMIT] [--rounds N]`, in a clone.

Each case runs in a fresh process of each version in turn, with values and every check. Its time is
taken once it is known to be ok, and again once its duration and its advice are known too.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = """
import resource, time, numpy as np, vtlib
from vtlib.kernels.matmul import run_matmul
from vtlib.kernels.sample import run_sample, sample_data
from vtlib.kernels.softmax import run_softmax

def halves():
    rng = np.random.default_rng(0)
    return np.tile(rng.standard_normal((64, 4096), "float32").astype("half"), (64, 1))

{set_up}
checked_s = timed_s = 0
for _ in range({launches}):
    start = time.process_time()
    run = {launch}[1]
    assert run.ok
    checked_s += time.process_time() - start
    run.duration_us, run.findings
    timed_s += time.process_time() - start
print(checked_s, timed_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
CASES = {
    "The tiling sample, scenario 3": (
        "x, y, _ = sample_data(3); plan = vtlib.tile_vector(len(x)); run_sample(x, y, plan)",
        "run_sample(x, y, plan)",
        100,
    ),
    "run_softmax of 4096 x 4096 halves": ("x = halves()", "run_softmax(x)", 1),
    "run_matmul of 4096 cubed": (
        "a = halves(); tiling = vtlib.best_cube(4096, 4096, 4096)",
        "run_matmul(a, a, tiling)",
        1,
    ),
}


def measure(root, set_up, launch, launches):
    """Processor seconds until it is checked and until it is timed, and the peak of memory."""
    program = PROGRAM.format(set_up=set_up, launch=launch, launches=launches)
    environment = os.environ | {"PYTHONPATH": str(root), "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=root, env=environment)
    return map(float, printed.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="5576629")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", options.commit, "vtlib"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=earlier, check=True)
        for name, case in CASES.items():
            rounds = [
                [now / then for now, then in zip(measure(ROOT, *case), measure(earlier, *case), strict=True)]
                for _ in range(options.rounds)
            ]
            checked, timed, memory = map(spread, zip(*rounds, strict=True))
            print(f"{name}: checked in {checked}, timed in {timed}, memory {memory}", flush=True)


def spread(ratios):
    return f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


if __name__ == "__main__":
    main()
