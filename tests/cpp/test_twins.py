"""A C++ kernel and its Python twin give the same trace, values, duration and findings."""

# ruff: noqa: E501  (a step is a line)

import linecache
import re
from functools import cache

import numpy as np
import pytest

import vtlib
from vtlib.emulator.findings import SEVERITIES
from vtlib.tools.sources import run_source

# Each line is a step in both languages: Python | C++.
SET_UP = """
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()         | GlobalTensor<half> xGm, zGm;
    x_gm.set_global_buffer(x)                                   | xGm.SetGlobalBuffer((__gm__ half*)x);
    z_gm.set_global_buffer(z)                                   | zGm.SetGlobalBuffer((__gm__ half*)z);
    core = asc.get_block_idx()                                  | uint32_t core = GetBlockIdx();
"""
LOCALS = """
    a_local = asc.LocalTensor(asc.half, VECIN, 0, 4096)         | LocalTensor<half> aLocal(TPosition::VECIN, 0, 4096);
    b_local = asc.LocalTensor(asc.half, VECIN, 8448, 4096)      | LocalTensor<half> bLocal(TPosition::VECIN, 8448, 4096);
"""
QUEUE = """
    pipe, in_queue = asc.TPipe(), asc.TQue(VECIN, 1)            | TPipe pipe; TQue<QuePosition::VECIN, 1> inQueue;
    pipe.init_buffer(in_queue, 1, 256)                          | pipe.InitBuffer(inQueue, 1, 256);
"""
LOAD = "asc.data_copy(a_local, x_gm, 4096)                      | DataCopy(aLocal, xGm, 4096);\n"
STORE = "asc.data_copy(z_gm[core * 4096 :], a_local, 4096)      | DataCopy(zGm[core * 4096], aLocal, 4096);\n"
WAIT = "asc.pipe_barrier(asc.PipeID.PIPE_ALL)                   | PipeBarrier<PIPE_ALL>();\n"
EXP = "asc.exp(a_local, a_local, 4096)                          | Exp(aLocal, aLocal, 4096);\n"


def loop(count, *steps):
    """One line in each language. `count` is a pair, or a number."""
    pairs = [it.strip().split("|") for it in steps]
    python, cpp = ("; ".join(it[side].strip(" ;") for it in pairs) for side in (0, 1))
    return f"for i in range({count}): {python} | for (int i = 0; i < {count}; i++) {{ {cpp}; }}\n"


TILE = "asc.data_copy(a_local, x_gm[i * {0} :], {0}) | DataCopy(aLocal, xGm[i * {0}], {0});"
# By the kind of finding: the steps, and what the C++ finding must say.
TWINS = {
    "ok": (LOCALS + LOAD + WAIT + EXP + WAIT + STORE, ""),
    "race": (LOCALS + LOAD + EXP + WAIT + STORE, "aLocal.*SetFlag<HardEvent::MTE2_V>"),
    "left-on": ("asc.set_atomic_add(asc.half) | SetAtomicAdd<half>();\n", "SetAtomicNone"),
    "capacity": (
        "big = asc.LocalTensor(asc.half, VECIN, 190016, 4096) | LocalTensor<half> big(TPosition::VECIN, 190016, 4096);\n"
        "asc.data_copy(big, x_gm, 4096) | DataCopy(big, xGm, 4096);",
        "big",
    ),
    "unsupported": (
        LOCALS + LOAD + WAIT + "asc.adds(a_local, a_local, 1, 128, 300, asc.UnaryRepeatParams())"
        " | Adds(aLocal, aLocal, half(1), 128, 300, UnaryRepeatParams());",
        "300",
    ),
    "queue-misuse": (
        QUEUE + loop(2, "piece = in_queue.alloc_tensor(asc.half) | auto piece = inQueue.AllocTensor<half>();"),
        "inQueue.*FreeTensor",
    ),
    "deadlock": (
        LOCALS + "asc.wait_flag(asc.HardEvent.MTE2_V, 1) | WaitFlag<HardEvent::MTE2_V>(EVENT_ID1);\n" + EXP,
        "MTE2_V",
    ),
    "flag-misuse": (LOCALS + "asc.set_flag(asc.HardEvent.V_MTE2) | SetFlag<HardEvent::V_MTE2>(EVENT_ID0);", "V_MTE2"),
    "out-of-bounds": (LOCALS + "asc.data_copy(a_local, x_gm[-16:], 64) | DataCopy(aLocal, xGm[-16], 64);", "xGm"),
    "misaligned": (LOCALS + "asc.data_copy(a_local[3:], x_gm, 64) | DataCopy(aLocal[3], xGm, 64);", "aLocal"),
    "truncated-copy": (LOCALS + "asc.data_copy(a_local, x_gm, 20) | DataCopy(aLocal, xGm, 20);", "aLocal.*DataCopyPad"),
    "core-overlap": (LOCALS + LOAD + WAIT + "asc.data_copy(z_gm, a_local, 64) | DataCopy(zGm, aLocal, 64);", "writes z .* aLocal.*GetBlockIdx"),
    "uninitialized": (
        LOCALS + LOAD + WAIT + "a_local.set_value(0, b_local.get_value(1)) | aLocal.SetValue(0, bLocal.GetValue(1));\n"
        + WAIT + STORE,
        "bLocal",
    ),
    "aliased": (
        LOCALS + "twin = asc.LocalTensor(asc.half, VECIN, 64, 64) | LocalTensor<half> twin(TPosition::VECIN, 64, 64);\n"
        + LOAD + WAIT + "asc.duplicate(twin, 1, 64) | Duplicate(twin, half(1), 64);\n" + WAIT + STORE,
        "twin",
    ),
    "lost-write": (LOCALS + LOAD + WAIT + "asc.duplicate(a_local, 1, 4096) | Duplicate(aLocal, half(1), 4096);\n" + WAIT + STORE, "aLocal"),
    "no-scheduler": (LOCALS + LOAD + "asc.sync_all() | SyncAll();\n" + STORE, "__mix__"),
    "precision": (
        LOCALS + LOAD + WAIT + "asc.rsqrt(a_local, a_local, 4096) | Rsqrt(aLocal, aLocal, 4096);\n" + WAIT + STORE,
        "Rsqrt",
    ),
    "output-gap": (
        LOCALS + LOAD + WAIT + "asc.data_copy(z_gm[core * 4096 :], a_local, 2048) | DataCopy(zGm[core * 4096], aLocal, 2048);",
        "z",
    ),
    "imbalance": (LOCALS + LOAD + WAIT + loop("1 + 400 * core", LOAD, WAIT) + WAIT + STORE, "core"),
    "no-overlap": (
        LOCALS + loop(
            64, TILE.format(4096), WAIT, EXP, EXP, WAIT,
            "asc.data_copy(z_gm[(core * 64 + i) * 4096 :], a_local, 4096) | DataCopy(zGm[(core * 64 + i) * 4096], aLocal, 4096);",
            WAIT,
        ),
        "",
    ),
    "small-copy": (
        LOCALS + loop(256, "asc.data_copy(a_local[i * 16 :], x_gm[i * 16 :], 16) | DataCopy(aLocal[i * 16], xGm[i * 16], 16);")
        + WAIT + STORE,
        "",
    ),
    "scalar-read": (
        LOCALS + LOAD + WAIT
        + loop(64, "asc.exp(a_local, a_local, 2048) | Exp(aLocal, aLocal, 2048);", "a_local.get_value(0) | aLocal.GetValue(0);")
        + WAIT + STORE,
        "Brcb",
    ),
    "short-calls": (
        LOCALS + LOAD + WAIT + loop(64, "asc.exp(a_local, a_local, 128) | Exp(aLocal, aLocal, 128);") + WAIT + STORE,
        "WholeReduceSum",
    ),
    "bank-conflict": (
        LOCALS + "c_local = asc.LocalTensor(asc.half, VECIN, 32768, 4096) | LocalTensor<half> cLocal(TPosition::VECIN, 32768, 4096);\n"
        + LOAD + "asc.data_copy(c_local, x_gm, 4096) | DataCopy(cLocal, xGm, 4096);\n" + WAIT
        + loop(200, "asc.add(b_local, a_local, c_local, 4096) | Add(bLocal, aLocal, cLocal, 4096);") + WAIT + STORE,
        "cLocal",
    ),
}  # fmt: skip


def sides(steps):
    pairs = [line.split("|") for line in (SET_UP + steps).splitlines() if line.strip()]
    return ([it[side].strip() for it in pairs] for side in (0, 1))


@cache
def cpp_kernel():
    """All the twins are one kernel, so that they are compiled once."""
    cases = [
        "\n".join([f"if (which == {n}) {{", *list(sides(it))[1], "}"])
        for n, (it, _) in enumerate(TWINS.values())
    ]
    head = "using namespace AscendC;\n__global__ __vector__ void twin(GM_ADDR x, GM_ADDR z, int which) {"
    return vtlib.ascendc("\n".join([head, *cases, "}"]), "twin")


def python_kernel(steps):
    head = "from vtlib import asc\nVECIN = asc.TPosition.VECIN\n@asc.jit(kernel_type=asc.KernelType.AIV_ONLY)\ndef twin(x, z, which):"
    return run_source("\n    ".join([head, *next(sides(steps))]) + "\n", "twin")["twin"]


def record(run):
    return [
        (it.op.name, it.pipe, [(part.memory.name, part.start, part.stop) for part in it.writes + it.reads])
        for trace in run.traces
        for it in trace.program
    ]


def test_every_kind_of_finding_has_a_twin():
    assert set(TWINS) == {"ok", *SEVERITIES} - {"padding", "matmul-misuse"}  # these need a host too


@pytest.mark.parametrize("kind", TWINS)
def test_twins_agree(kind):
    steps, says = TWINS[kind]
    x = np.random.default_rng(0).uniform(-2, 2, 64 * 4096).astype(np.float16)
    outputs = np.zeros((2, 2 * 4096 * (64 if kind == "no-overlap" else 1)), np.float16)
    python, cpp = (
        vtlib.emulate(it, x, z, list(TWINS).index(kind), cores=2)
        for it, z in zip((python_kernel(steps), cpp_kernel()), outputs, strict=True)
    )
    assert record(cpp) == record(python)
    assert cpp.duration_us == python.duration_us
    np.testing.assert_array_equal(*outputs)
    facts = [[(it.kind, it.count, it.cores, it.region) for it in run.findings] for run in (python, cpp)]
    assert facts[0] == facts[1]
    if kind == "ok":
        assert cpp.ok
        np.testing.assert_allclose(outputs[1][:4096], np.exp(x[:4096].astype(float)), rtol=1e-3)
        return
    theirs, finding = (next(it for it in run.findings if it.kind == kind) for run in (python, cpp))
    assert re.search(says, finding.message), finding
    assert not re.search(r"\b(?!layout_ub|conflict_free)[a-z]+_[a-z]+|asc\.|\bline \d", finding.message), (
        finding
    )
    same_step = dict(zip(*sides(steps), strict=True))
    lines = [[linecache.getline(*it.place).strip() for it in each.sources] for each in (theirs, finding)]
    assert [same_step[it] for it in lines[0]] == lines[1]
    assert finding.severity == "advice" or f"twin.cpp:{finding.sources[0].line}" in finding.message
