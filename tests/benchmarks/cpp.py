"""The C++ front end's speed, in wall time, as ratios within one run: `python -m tests.benchmarks.cpp`."""

import resource
import subprocess
import time
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import vtlib
from vtcourse import lesson_18
from vtlib.cpp import compiler
from vtlib.cpp.headers import INCLUDE, chip_macros, write_headers
from vtlib.kernels.sample import run_sample, sample_data

SOURCE = Path(lesson_18.__file__).with_name("add_custom.cpp").read_text(encoding="utf-8")
X, Y, GOLDEN = sample_data(3)
PLAN = vtlib.tile_vector(len(X))
EDITS = count(time.time_ns())


def edited():
    """Inside the kernel, so that no earlier build will do."""
    return SOURCE.replace("uint32_t rounds =", f"long edit = {next(EDITS)}; uint32_t rounds =")


def launch(kernel):
    z = X * 0
    assert vtlib.emulate(kernel, X, Y, z, PLAN.pack()).ok
    assert z.tobytes() == GOLDEN.tobytes()


def compile_alone(folder):
    """One call of the compiler, which makes an object file of the kernel with our headers."""
    Path(folder, "kernel.cpp").write_text(edited(), encoding="utf-8")
    flags = [*compiler.DIALECT, f"-I{INCLUDE}", "-I.", "-include", "vt/relay.h", "-c"]
    macros = [f"-D{name}={value}" for name, value in chip_macros(vtlib.chip()).items()]
    subprocess.run([*compiler.compiler(), *flags, *macros, "kernel.cpp"], cwd=folder, check=True)


def cpu_seconds():
    """With that of the processes that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def ratio(ours, theirs, rounds, clock=time.perf_counter):
    def seconds(work):
        start = clock()
        work()
        return clock() - start

    pairs = [(seconds(ours), seconds(theirs)) for _ in range(rounds)]
    return f"{median(a / b for a, b in pairs):.1f}x ({median(a for a, _ in pairs):.2f} s)"


def main():
    kernel = vtlib.ascendc(SOURCE, "add_custom")
    with TemporaryDirectory() as folder:
        write_headers(Path(folder), {})
        edit = ratio(lambda: launch(vtlib.ascendc(edited(), "add_custom")), lambda: compile_alone(folder), 7)
    print("from an edit to a verdict, against compiling alone:", edit)
    again = ratio(lambda: launch(kernel), lambda: run_sample(X, Y, PLAN), 31)
    print("a repeated launch, against its Python twin:", again)


if __name__ == "__main__":
    main()
