"""Which line costs the time, and the advice that follows from it."""

import re

import numpy as np
import pytest

import vtlib
from tests.snippets import E, advice, alarms, barrier, launch, line_of, load, store, sync, ub, zeros
from vtcourse.kernels.tuned import AddSettings, time_add
from vtlib import asc
from vtlib.emulator.timing.lines import critical_path
from vtlib.kernels import sums
from vtlib.kernels.matmul import run_matmul
from vtlib.views.timeline.panes import source
from vtlib.views.timeline.scene import Scene

ROWS, WIDTH = 128, 64
SIZE = ROWS * WIDTH


def by_rows(x, z):
    rows, total = ub(0, SIZE), ub(40000, WIDTH)
    load(rows, x, SIZE)
    for start in range(0, SIZE, WIDTH):
        asc.reduce_sum(total, rows[start:], total, WIDTH)
        scale = 1 / total.get_value(0)
        asc.muls(rows[start:], rows[start:], scale, WIDTH)
    store(z, rows, SIZE)


def batched(x, z):
    rows, totals, spread = ub(0, SIZE), ub(40000, ROWS), ub(49152, 8 * ROWS)
    load(rows, x, SIZE)
    asc.whole_reduce_sum(totals, rows, WIDTH, ROWS, 1, 1, 8)
    asc.brcb(spread, totals, ROWS // 8, asc.BrcbRepeatParams(1, 8))
    asc.div(rows, rows, spread, WIDTH, ROWS, asc.BinaryRepeatParams(1, 1, 0, 8, 8, 1))
    store(z, rows, SIZE)


def normalised(body):
    x, z = np.arange(1, SIZE + 1, dtype="float32"), zeros(SIZE)
    run = launch(body, x, z)
    assert not alarms(run)
    assert np.allclose(z.reshape(ROWS, -1).sum(1), 1)
    return run


def test_the_costliest_line_comes_first_and_the_listing_is_in_the_sources_order():
    lines = normalised(by_rows).by_line
    assert (lines[0].line, lines[0].calls, lines[0].pipe) == (line_of(by_rows, "reduce_sum"), ROWS, "V")
    assert (lines[1].line, lines[1].pipe) == (line_of(by_rows, "asc.muls"), "V")
    assert (lines[2].line, lines[2].pipe) == (line_of(by_rows, "get_value"), "S")
    assert sum(cost.share for cost in lines) == pytest.approx(1)
    listing = repr(lines)
    assert listing.index("asc.reduce_sum(total") < listing.index("scale = 1 /") < listing.index("asc.muls(")


def test_the_advice_names_the_line_and_its_mend_wins_about_its_stake():
    slow, fast = normalised(by_rows), normalised(batched)
    found = {finding.kind: finding for finding in slow.findings}
    assert found["scalar-read"].lines[0] == line_of(by_rows, "get_value")
    assert found["short-calls"].lines[0] == line_of(by_rows, "reduce_sum")
    stake_us = found["scalar-read"].stake_us + found["short-calls"].stake_us
    assert stake_us == pytest.approx(slow.duration_us - fast.duration_us, rel=0.15)
    assert not {"scalar-read", "short-calls"} & set(advice(fast))


def test_work_that_is_hidden_behind_a_copy_has_no_share_and_no_advice():
    def body(x):
        asc.data_copy(ub(0, 40960), x, 40960)
        for _ in range(50):
            asc.duplicate(ub(180224, 64), 1.0, 64)
        sync(E.V_MTE3)
        barrier()

    run = launch(body, zeros(40960))
    copy, hidden = run.by_line
    assert (copy.share, hidden.share, hidden.calls) == (1, 0, 50)
    assert hidden.busy_us == pytest.approx(run.busy_us["V"])
    assert "short-calls" not in advice(run)


@pytest.mark.parametrize(
    ("make", "waves"),
    [
        (lambda: time_add(AddSettings(length=2**20, tile=2048, buffers=2)), 1),
        (lambda: time_add(AddSettings(length=96 * 4096, tile=2048, cores=96)), 2),
        (lambda: sums.run_sum(sums.sum_in_two_passes, np.ones(65536, np.float32))[1], 1),
        (lambda: run_matmul(*np.ones((2, 256, 256), "half"), vtlib.best_cube(256, 256, 256))[1], 1),
    ],
)
def test_the_critical_path_spans_the_run_through_waves_and_barriers(make, waves):
    run = make()
    between_ns = (waves - 1) * 1000 * run.chip.rates.wave_us.value
    assert sum(ns for _, ns in critical_path(run.timing)) + between_ns == pytest.approx(run.timing.working_ns)
    assert sum(cost.busy_us for cost in run.by_line) == pytest.approx(sum(run.busy_us.values()))


def test_a_kernel_with_no_work_has_no_lines():
    assert launch(lambda: None).by_line == ()


def test_the_timelines_source_has_the_shares():
    run = normalised(by_rows)
    shares = re.findall(r'data-share="(\d+)%" data-line="(\d+)"', "".join(source(Scene({"": run}))))
    top = max((int(share), int(line)) for share, line in shares)
    assert top == (round(100 * run.by_line[0].share), run.by_line[0].line)


SCALAR_LOOP = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void series(GM_ADDR z, int32_t terms) {
    float sum = 0;
    for (int32_t i = 1; i <= terms; i++) {
        sum += 1.0f / i;
    }
    LocalTensor<float> local(TPosition::VECOUT, 0, 8);
    GlobalTensor<float> zGm;
    zGm.SetGlobalBuffer((__gm__ float*)z);
    Duplicate(local, sum, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, local, 8);
}
"""


@pytest.mark.parametrize("terms", [10_000, 10_000_000])
def test_plain_cpp_takes_time_at_its_loop_and_says_that_the_rate_is_assumed(terms):
    kernel = vtlib.ascendc(SCALAR_LOOP, "series")
    few, many = (vtlib.emulate(kernel, zeros(8), count, cores=1) for count in (4, terms))
    cycles = 3 * terms * many.chip.rates.statement_cycles.value  # the loop's test, its statement and its step
    assert many.ok
    assert many.duration_us - few.duration_us == pytest.approx(cycles / many.chip.clock_mhz, rel=0.01)
    assert (many.by_line[0].line, many.by_line[0].pipe, many.bottleneck) == (5, "S", "S")
    assert many.caveat == "ranks designs only: plain C++, at an assumed rate"
    assert few.busy_us["S"] == 0
