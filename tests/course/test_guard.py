"""What a call is charged for. The clock is the tests' own, so the machine's speed plays no part."""

import gc
import itertools
import threading
from types import SimpleNamespace

import pytest

import vtlib
from vtcourse.grading import guard
from vtcourse.grading.guard import Guard, TooSlowError
from vtlib import asc


@pytest.fixture
def spend(monkeypatch):
    """Moves the clock on, and waits until the guard has looked at it."""
    now, looked = 0.0, threading.Event()

    def process_time():
        looked.set()
        return now

    def spend(seconds):
        nonlocal now
        now += seconds
        looked.clear()
        looked.wait(1)

    monkeypatch.setattr(guard, "time", SimpleNamespace(process_time=process_time, monotonic=lambda: 0.0))
    return spend


def launch_on_a_slow_laptop(spend, rounds, barriers):
    @asc.jit
    def kernel():
        for _ in rounds:
            spend(0.5)
            for _ in range(barriers):
                asc.pipe_barrier(asc.PipeID.PIPE_V)

    return Guard(1).call(lambda: vtlib.emulate(kernel, cores=1))


def test_a_launch_that_gets_on_is_not_taken_for_an_endless_loop(spend):
    assert launch_on_a_slow_laptop(spend, range(10), barriers=4096).instruction_count == 40_960


def test_a_loop_that_issues_nothing_is_stopped(spend):
    with pytest.raises(TooSlowError):
        launch_on_a_slow_laptop(spend, range(10), barriers=0)


def test_launches_without_end_are_stopped(spend):
    @asc.jit
    def kernel():
        spend(0.5)
        asc.pipe_barrier(asc.PipeID.PIPE_V)

    def launch_for_ever():
        while True:
            vtlib.emulate(kernel, cores=1)

    with pytest.raises(TooSlowError):
        Guard(1).call(launch_for_ever)


def test_the_collector_waits_until_the_call_is_over():
    assert Guard(60).call(gc.isenabled) is False
    assert gc.isenabled()


def test_a_stop_that_comes_as_the_answer_ends_is_not_swallowed(monkeypatch):
    join = threading.Thread.join

    def interrupted_once(worker):
        monkeypatch.setattr(threading.Thread, "join", join)
        raise KeyboardInterrupt

    monkeypatch.setattr(threading.Thread, "join", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        Guard(60).call(lambda: 1 / 0)


def test_a_stop_during_a_check_names_the_line_of_an_endless_cpp_loop(monkeypatch):
    source = """#include "kernel_operator.h"
    __global__ __aicore__ void spin(int end) {
        for (int k = 0; k < end;) AscendC::PipeBarrier<PIPE_ALL>();
    }"""
    kernel = vtlib.ascendc(source, "spin")
    vtlib.emulate(kernel, 0, cores=1)  # so that it is built

    looping = threading.Event()

    def interrupted_wait(*_):
        looping.wait(60)
        raise KeyboardInterrupt

    laps = itertools.count()
    monkeypatch.setattr(guard._Stopwatch, "discount_lap", lambda _: next(laps) > 8 and looping.set())
    monkeypatch.setattr(Guard, "_wait", interrupted_wait)
    with pytest.raises(KeyboardInterrupt) as stop:
        Guard(60).call(lambda: vtlib.emulate(kernel, 1, cores=1, instruction_limit=10**9))
    assert "spin.cpp:3" in "".join(stop.value.__notes__)
