"""Each part of the kernel language, in the PNG, the live timeline and the saved trace."""

import json
import math

import pytest

import vtlib
from tests.asc.test_cores import MTE3, by_flag, mixed, pass_round
from tests.snippets import barrier, floats, launch, load, store, ub, zeros
from tests.views.page import bars, labels, live, story
from vtlib import asc
from vtlib.views import show

DOUBLE = """
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR z) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    zGm.SetGlobalBuffer((__gm__ float*)z);
    pipe.InitBuffer(in, 2, 8192);
    pipe.InitBuffer(out, 2, 8192);
    for (int i = 0; i < 4; i++) {
        LocalTensor<float> xLocal = in.AllocTensor<float>();
        DataCopy(xLocal, xGm[i * 2048], 2048);
        in.EnQue(xLocal);
        xLocal = in.DeQue<float>();
        LocalTensor<float> zLocal = out.AllocTensor<float>();
        Muls(zLocal, xLocal, 2.0f, 2048);
        out.EnQue(zLocal);
        in.FreeTensor(xLocal);
        zLocal = out.DeQue<float>();
        DataCopy(zGm[i * 2048], zLocal, 2048);
        out.FreeTensor(zLocal);
    }
}
"""


def strided(x, z):
    rows, sums, scratch = ub(0, 1024), ub(4096, 16), ub(8192, 1024)
    load(rows, x, 1024)
    asc.adds(rows, rows, 1.0, 24, 8, asc.UnaryRepeatParams(1, 1, 16, 16))
    asc.whole_reduce_sum(sums, rows, 64, 8, 1, 1, 16)
    asc.reduce_sum(sums[8:], rows, scratch, 1024)
    store(z, sums, 9)


def atomic(x, z):
    load(local := ub(0, 1024), x, 1024)
    asc.set_atomic_add(asc.float32)
    asc.data_copy(z, local, 1024)
    asc.set_atomic_none()
    barrier()


RUNS = {
    "strided": lambda: launch(strided, floats(1024), zeros(16)),
    "atomic": lambda: launch(atomic, floats(1024), zeros(1024), cores=3),
    "barrier": lambda: pass_round(lambda me: asc.sync_all())[0],
    "flag": lambda: pass_round(by_flag(MTE3))[0],
    "overlap": lambda: pass_round(lambda me: None)[0],
    "hung": lambda: pass_round(lambda me: me == 2 or asc.sync_all())[0],
    "stopped": lambda: pass_round(lambda me: asc.cross_core_set_flag(16, 0, MTE3))[0],
    "mixed": lambda: mixed()[0],
    "mixed-hung": lambda: mixed("set")[0],
    "cpp": lambda: vtlib.emulate(vtlib.ascendc(DOUBLE, "twice"), floats(8192), zeros(8192), cores=1),
}


def saved(run, folder):
    run.save_trace(folder / "trace.json")
    return json.loads((folder / "trace.json").read_text(), parse_constant=pytest.fail)["traceEvents"]


def stories(timeline):
    return ["\n".join(story(timeline, bar)) for bar in bars(timeline)]


@pytest.mark.parametrize("name", RUNS)
def test_every_view_has_every_core_and_a_finite_time(name, tmp_path):
    run = RUNS[name]()
    timeline = live(run, core=range(len(run.traces)))
    shown, events = timeline.shown, saved(run, tmp_path)
    json.dumps(shown, allow_nan=False)
    assert "inf" not in show(run).alt.split()
    assert [it["args"]["name"] for it in events if it["name"] == "process_name"] == labels(timeline)
    assert all(bar["data-lines"] for bar in bars(timeline))
    assert all(stories(timeline))
    assert any(mark.shape in ("stall", "stop") for mark in timeline.scene.marks) == math.isinf(
        run.duration_us
    )
    assert any(it["ph"] == "i" for it in events) == run.halted
    for number in range(1, len(run.findings) + 1):
        timeline.answer("frame", 0, 1, 500)
        timeline.answer("finding", number)
        json.dumps(timeline.shown, allow_nan=False)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("strided", "with gaps (768 B)"),
        ("atomic", "atomic"),
        ("cpp", "Muls(zLocal, xLocal, 2.0f, 2048);\nV · Muls"),
    ],
)
def test_a_story_says_what_is_special(name, words):
    assert any(words in story for story in stories(live(RUNS[name]())))


def test_a_hang_at_a_barrier_opens_with_a_core_that_waits_and_the_core_that_never_came():
    assert labels(live(RUNS["hung"]())) == ["core 0", "core 2"]


def test_a_mixed_launch_shows_a_whole_block_and_who_waits_in_it():
    timeline = live(RUNS["mixed-hung"]())
    assert labels(timeline) == ["Cube core 0", "vector core 0", "vector core 1"]
    assert [mark.words.partition(" line")[0] for mark in timeline.scene.marks] == ["hangs at"] * 2
