"""A pytest plugin: `-n auto` gives one worker to each core that we may use, and each worker keeps to its own."""

import os

# xdist would count physical cores, whatever this process is confined to.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
os.environ.setdefault("PYTEST_XDIST_AUTO_NUM_WORKERS", str(CORES))

# NumPy reads these as it loads, here and in each notebook's kernel.
for library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def pytest_configure(config):
    # xdist would start with the files that have most tests, and leave one worker alone with a slow one of few.
    config.option.loadscopereorder = False
