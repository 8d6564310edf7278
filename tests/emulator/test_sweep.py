import linecache
import math
import multiprocessing
import os
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import count

import numpy as np
import pytest

import vtlib
from tests.snippets import E, gm, sync, ub
from vtlib import asc
from vtlib.kernels import sums
from vtlib.views import show

LENGTH = 8192
IN_CPP = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void load(GM_ADDR x, uint32_t tile) {
    GlobalTensor<float> xGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> local(TPosition::VECIN, 0, tile);
    for (uint32_t start = 0; start < 8192; start += tile) {
        DataCopy(local, xGm[start], tile);
        PipeBarrier<PIPE_ALL>();
    }
}
"""


@asc.jit
def copy(x, z, tile, waits):
    for start in range(0, LENGTH, tile):
        local = ub(0, tile)
        asc.data_copy(local, gm(x)[start:], tile)
        if waits:
            sync(E.MTE2_MTE3)
        asc.data_copy(gm(z)[start:], local, tile)
        if waits:
            sync(E.MTE3_MTE2)


def launch(tile, waits=True):
    return vtlib.emulate(copy, *np.zeros((2, LENGTH), np.float32), tile, waits, cores=1)


def load_in_cpp(tile):
    return vtlib.emulate(vtlib.ascendc(IN_CPP, "load"), np.zeros(LENGTH, np.float32), tile, cores=1)


def test_the_best_has_no_error_though_a_race_is_faster():
    tried = vtlib.sweep(launch, tile=[1024, 4096], waits=[False, True])
    assert tried.best == {"tile": 4096, "waits": True}
    assert [it.fault for it in tried] == ["race", "", "race", ""]
    assert min(tried, key=lambda it: it.duration_us).fault == "race"
    assert tried.fastest.duration_us == launch(**tried.best).duration_us


def test_a_setting_that_raises_is_kept_with_its_reason():
    tried = vtlib.sweep(launch, tile=[0, 1024])
    assert (tried.best, tried.trials[0].duration_us) == ({"tile": 1024}, math.inf)
    assert "ValueError (tile=0): range() arg 3 must not be zero" in repr(tried)


def test_with_no_sound_setting_there_is_no_best():
    tried = vtlib.sweep(launch, tile=1024, waits=[False])
    assert tried.best is None
    assert show(tried).alt == "No setting ran without an error."


def test_values_may_be_any_iterable_and_come_back_as_plain_numbers():
    best = vtlib.sweep(launch, tile=2 ** np.arange(9, 12), waits=iter([True])).best
    assert (best, type(best["tile"])) == ({"tile": 2048, "waits": True}, int)


@pytest.mark.parametrize("function", [launch, load_in_cpp])
@pytest.mark.parametrize(
    "pool",
    [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_an_executor_changes_no_result(function, pool):
    tiles = [64, 256, 1024, 4096, 2**20]
    with pool(2) as executor:
        tried = vtlib.sweep(function, executor=executor, tile=tiles)
    assert tried == vtlib.sweep(function, tile=tiles)
    assert tried.best == {"tile": 4096}


@pytest.mark.parametrize(
    ("function", "grid", "says"),
    [
        (copy, {"tile": [64]}, "a function that returns a run"),
        (launch, {}, "values to try"),
        (launch, {"tiles": [64]}, "launch cannot be called with tiles"),
        (launch, {"tile": []}, "tile has no values"),
        (lambda tile: (0, launch(tile)), {"tile": [64]}, "not a tuple"),
    ],
)
def test_a_mistake_in_the_sweep_itself_is_named(function, grid, says):
    with pytest.raises((TypeError, ValueError), match=says):
        vtlib.sweep(function, **grid)


def test_a_large_sweep_is_drawn_whole():
    run = launch(4096)
    tried = vtlib.sweep(lambda **_: run, a=range(40), b=range(12), c=["<b>", "$x$"])
    assert show(tried).alt.startswith("Best: a=0, b=0, c=<b>")


def sum_with(kernel):
    return sums.run_sum(kernel, np.ones(4096, np.float32))[1]


def test_a_process_pool_takes_kernels_and_a_lambda_and_explains_what_it_cannot():
    kernels = [sums.sum_by_atomics, sums.sum_in_two_passes]
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert vtlib.sweep(sum_with, executor=pool, kernel=kernels) == vtlib.sweep(sum_with, kernel=kernels)
        assert vtlib.sweep(lambda kernel: sum_with(kernel), executor=pool, kernel=kernels).best
        lock = threading.Lock()
        with pytest.raises(TypeError, match=r"no other process can take.*lock"):
            vtlib.sweep(lambda kernel: lock and sum_with(kernel), executor=pool, kernel=kernels)
        with pytest.raises(BrokenExecutor, match="A worker died"):
            vtlib.sweep(lambda status: os._exit(status), executor=pool, status=1)


CELL = """
@asc.jit
def racy(x, tile):
    local = ub(0, tile)
    asc.data_copy(local, gm(x), tile)  # vtlib: ignore[race]
    asc.abs(local, local, tile)

def launch(kernel, tile):
    return vtlib.emulate(kernel, np.ones(8192, np.float32), tile)
"""


def test_a_process_pool_takes_a_notebooks_kernels_with_their_source(monkeypatch):
    monkeypatch.setitem(linecache.cache, "/cell/1.py", (len(CELL), None, CELL.splitlines(True), "/cell/1.py"))
    cell = {"__name__": "__main__", "asc": asc, "gm": gm, "np": np, "ub": ub, "vtlib": vtlib}
    exec(compile(CELL, "/cell/1.py", "exec"), cell)
    grid = {"kernel": [cell["racy"], vtlib.ascendc(IN_CPP, "load")], "tile": [64, 4096]}
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        tried = vtlib.sweep(cell["launch"], executor=pool, **grid)
    assert tried == vtlib.sweep(cell["launch"], **grid)
    assert all(trial.ok for trial in tried)


@pytest.mark.parametrize("grid", [dict.fromkeys("abc", range(1000)), {"a": range(10**12)}, {"a": count()}])
def test_a_grid_past_the_limit_is_refused_before_any_launch(grid):
    with pytest.raises(ValueError, match="at most 100,000 settings"):
        vtlib.sweep(lambda **_: pytest.fail("launched"), **grid)
