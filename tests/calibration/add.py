"""The published vector runs, each beside what the emulator gives for it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

import vtlib
from tests.snippets import gm, ub
from vtcourse.kernels.estimate import estimate_add
from vtcourse.kernels.tuned import AddSettings, time_add
from vtlib import asc
from vtlib.hardware.measured import published_runs


class Comparison(NamedTuple):
    run: str
    quantity: str
    measured_us: float
    modelled_us: float

    @property
    def error(self):
        return self.modelled_us / self.measured_us - 1


def compare_add(row, chip):
    """The scalar rows, of 200 million instructions, are scaled up from a short run; the others run in full."""
    settings = replace(AddSettings.from_published(row), chip=chip)
    run = estimate_add(settings) if settings.scalar else time_add(settings)
    comparisons = [Comparison(row["id"], "duration", float(row["duration_us"]), run.duration_us)]
    if not settings.scalar:
        comparisons.append(Comparison(row["id"], "vector", float(row["vec_us"]), run.busy_us["V"]))
    return comparisons


@asc.jit
def repeated_add(z, dst, src0, src1, count, executions):
    result, first, second = (ub(address, count) for address in (dst, src0, src1))
    for source in (first, second):
        asc.data_copy(source, gm(z), count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    for _ in range(executions):
        asc.add(result, first, second, count)


def run_banks(row, chip):
    addresses = (int(row[key], 0) for key in ("dst", "src0", "src1"))
    count, executions = int(row["bytes_per_operand"]) // 4, int(row["executions"])
    data = np.empty(count, "float32")
    return vtlib.emulate(repeated_add, data, *addresses, count, executions, cores=1, chip=chip, values=False)


def compare_banks(row, chip):
    measured_us = int(row["ticks"]) / int(row["tick_mhz"])
    return [Comparison(row["id"], "vector", measured_us, run_banks(row, chip).busy_us["V"])]


def compare_all(chip):
    rows = [row for row in published_runs("add") + published_runs("banks") if int(row["arch"]) == chip.arch]
    return [it for row in rows for it in (compare_banks if "ticks" in row else compare_add)(row, chip)]
