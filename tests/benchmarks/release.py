"""The emulator against an earlier commit: `python -m tests.benchmarks.release [COMMIT] [--rounds N]`, in a clone.

Each case runs in a fresh process of each version in turn, with values, every check and the timing.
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
start = time.process_time()
{work}
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
CASES = {
    "The tiling sample, scenario 3": (
        "x, y, _ = sample_data(3); plan = vtlib.tile_vector(len(x)); run_sample(x, y, plan)",
        "for _ in range(100): assert run_sample(x, y, plan)[1].ok",
    ),
    "run_softmax of 4096 x 4096 halves": ("x = halves()", "assert run_softmax(x)[1].ok"),
    "run_matmul of 4096 cubed": (
        "a = halves(); tiling = vtlib.best_cube(4096, 4096, 4096)",
        "assert run_matmul(a, a, tiling)[1].ok",
    ),
}


def measure(root, set_up, work):
    """Processor seconds, and the peak of memory."""
    program = PROGRAM.format(set_up=set_up, work=work)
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
            times, peaks = zip(*rounds, strict=True)
            print(
                f"{name}: {statistics.median(times):.2f}x the time ({min(times):.2f} to {max(times):.2f}), "
                f"{statistics.median(peaks):.2f}x the memory",
                flush=True,
            )


if __name__ == "__main__":
    main()
