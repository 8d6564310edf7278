"""A Matmul and an examination, in compiles, within one run: `python -m tests.benchmarks.operators`."""

import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import vtlib
from tests.benchmarks.cpp import EDITS, compile_alone, cpu_seconds, ratio
from vtcourse.lesson_22.kernels import block_by_block, tiling_by_rows
from vtcourse.lesson_23.projects import sinh_folder
from vtlib.cpp import compiler
from vtlib.cpp.headers import write_headers


def fused_matmul(m=1024, n=640, k=256):
    a, b, c = np.ones((m, k), np.half), np.ones((k, n), np.half), np.zeros((m, n), np.float32)
    tiling = tiling_by_rows(m, n, k, m // 2, (128, 128))
    assert vtlib.emulate(block_by_block, a, b, c, np.zeros(16 << 20, np.uint8), tiling, cores=1).ok
    assert (c == k).all()


def examination(operator):
    report = vtlib.examine(operator, np.sinh)
    assert report.ok, report
    return report


def own_compile_seconds(folder):
    """The mean CPU time of the compiler's calls that make an object file of an operator that nothing has built yet."""
    sinh_folder(folder)
    for file in folder.glob("op_*/*.cpp"):
        file.write_text(f"int edit_{next(EDITS)};\n{file.read_text(encoding='utf-8')}", encoding="utf-8")
    seconds = []
    run = compiler.run

    def timed(arguments, place):
        start = cpu_seconds()
        result = run(arguments, place)
        if "-c" in arguments:
            seconds.append(cpu_seconds() - start)
        return result

    with patch.object(compiler, "run", timed):
        examination(vtlib.ascendc(folder))
    return mean(seconds), len(seconds)


def main():
    with TemporaryDirectory() as folder:
        write_headers(Path(folder), {})
        print("a fused matmul of 1024 x 640 x 256:", ratio(fused_matmul, lambda: compile_alone(folder), 5))
        operator = vtlib.ascendc(sinh_folder(Path(folder, "Sinh")))
        print(examination(operator).summary)  # its own builds are made here, and not counted
        for name, clock in (("wall", time.perf_counter), ("CPU", cpu_seconds)):
            measured = ratio(lambda: examination(operator), lambda: compile_alone(folder), 3, clock)
            print(f"that examination, in {name} time:", measured)
        each, count = own_compile_seconds(Path(folder, "Edited"))
        start = cpu_seconds()
        examination(operator)
        print(
            f"in CPU time, against the mean of its own {count} compiles: {(cpu_seconds() - start) / each:.1f}x"
        )


if __name__ == "__main__":
    main()
