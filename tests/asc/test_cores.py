"""Cores together: atomics, barriers, flags between cores, and launches with both kinds of core."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

import vtlib
from tests.snippets import E, alarms, barrier, floats, gm, launch, load, store, sync, ub, zeros
from vtlib import asc
from vtlib.kernels.cube_moves import to_gm, to_l0a, to_l0b, to_l1

MTE3, FIX = asc.PipeID.PIPE_MTE3, asc.PipeID.PIPE_FIX


@pytest.mark.parametrize("how", ["add", "max", "min"])
def test_atomics_do_not_race_with_each_other(how):
    def body(x, z):
        load(local := ub(0, 8), x[8 * asc.get_block_idx() :], 8)
        getattr(asc, f"set_atomic_{how}")(asc.float32)
        asc.data_copy(z, local, 8)
        asc.data_copy(z, local, 8)
        asc.set_atomic_none()

    x, z = floats(32).round(), zeros(8)
    run = launch(body, x, z, cores=4)
    rows = np.vstack([zeros(8), x.reshape(4, 8), x.reshape(4, 8)])
    assert np.array_equal(z, {"add": np.sum, "max": np.max, "min": np.min}[how](rows, axis=0))
    assert np.array_equal(run.replay(1)[1], z)
    assert not alarms(run)


@pytest.mark.parametrize("rival", ["store", "load", "max"])
@pytest.mark.parametrize("rival_first", [True, False])
@pytest.mark.parametrize("synced", [True, False])
def test_an_atomic_races_with_anything_else(rival, rival_first, synced):
    def other(z, local):
        if rival == "max":
            asc.set_atomic_max(asc.float32)
        asc.data_copy(*((ub(32, 8), z) if rival == "load" else (z, local)), 8)

    def add(z, local):
        asc.set_atomic_add(asc.float32)
        asc.data_copy(z, local, 8)

    def body(x, z):
        load(local := ub(0, 8), x, 8)
        for turn, step in enumerate((other, add) if rival_first else (add, other)):
            if (asc.get_block_idx() == 1) == (step is other):
                step(z, local)
            if synced and not turn:
                asc.sync_all()
        asc.set_atomic_none()

    assert alarms(launch(body, floats(8), zeros(8), cores=3)) == ["core-overlap"] * (not synced)


def test_atomics_must_have_the_stored_dtype():
    def body(z):
        load(local := ub(0, 8), z, 8)
        asc.set_atomic_add(asc.half)
        asc.data_copy(z, local, 8)
        asc.set_atomic_none()

    assert alarms(launch(body, zeros(8))) == ["unsupported"]


def pass_round(meet, cores=4, **options):
    """Each core publishes its part, meets the others, and takes its neighbour's."""

    def body(x, shared, z):
        me, local = asc.get_block_idx(), ub(0, 8)
        load(local, x[8 * me :], 8)
        for step in range(me):  # so that the later cores are slower
            load(ub(96 + 32 * step, 8), x, 8)
        asc.data_copy(shared[8 * me :], local, 8)
        meet(me)
        load(theirs := ub(64, 8), shared[8 * ((me + 1) % cores) :], 8)
        store(z[8 * me :], theirs, 8)

    x, z = floats(8 * cores), zeros(8 * cores)
    run = launch(body, x, zeros(8 * cores), z, cores=cores, **options)
    return run, np.array_equal(z, np.roll(x, -8)) and all(
        np.array_equal(run.replay(it)[2], z) for it in range(4)
    )


def by_flag(pipe):
    return lambda me: (asc.cross_core_set_flag(3, 0, pipe), asc.cross_core_wait_flag(3, 0, pipe))


@pytest.mark.parametrize("meet", [lambda me: asc.sync_all(), by_flag(MTE3)])
def test_a_barrier_orders_the_cores_and_holds_the_early_ones(meet):
    run, is_right = pass_round(meet)
    assert (alarms(run), is_right) == ([], True)
    published = max(trace.by_pipe[3][0].end_ns for trace in run.traces)
    assert all(trace.by_pipe[1][-1].start_ns > published for trace in run.traces)


@pytest.mark.parametrize(
    ("meet", "cores", "kind", "words"),
    [
        (lambda me: None, 4, "core-overlap", "sync_all"),
        (by_flag(asc.PipeID.PIPE_MTE2), 4, "core-overlap", "earlier one's pipe"),
        (lambda me: me == 2 or asc.sync_all(), 4, "deadlock", "core 2, which never gets there"),
        (lambda me: asc.sync_all(), 49, "deadlock", "49 blocks were launched on 48 cores"),
        (lambda me: asc.sync_all(is_aiv_only=False), 4, "deadlock", "only one kind"),
        (lambda me: asc.cross_core_wait_flag(1, 0, MTE3), 4, "deadlock", "No core sets flag 1"),
        (lambda me: (asc.sync_all(), asc.cross_core_set_flag(1, 0, MTE3)), 4, "flag-misuse", "never waited"),
        (lambda me: asc.cross_core_set_flag(16, 0, MTE3), 4, "unsupported", "0 to 15"),
        (lambda me: asc.cross_core_set_flag(1, 0, FIX), 4, "unsupported", "PIPE_FIX"),
    ],
)
def test_meetings_that_fail(meet, cores, kind, words):
    run, _ = pass_round(meet, cores)
    assert (run.findings[0].kind, words in run.findings[0].message) == (kind, True)
    assert math.isinf(run.duration_us) == run.halted == (kind in ("deadlock", "unsupported"))


def test_an_exception_on_one_core_ends_those_that_wait():
    with pytest.raises(ZeroDivisionError):
        pass_round(lambda me: asc.sync_all() if me < 3 else 1 / 0)
    assert pass_round(lambda me: asc.sync_all())[1]


def mixed(skipped=None, tiles=1):
    """relu(a x b + bias): the Cube core multiplies, and each vector core takes half of the rows."""

    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
    def kernel(a, b, bias, c):
        a_gm, b_gm, bias_gm, c_gm, at = gm(a), gm(b), gm(bias), gm(c), asc.TPosition
        l1, half_of_c = asc.LocalMemAllocator(asc.Hardware.L1), ub(0, 128)
        a1, b1, bias1 = (
            l1.alloc(at.A1, asc.half, 256),
            l1.alloc(at.B1, asc.half, 256),
            l1.alloc(at.C1, asc.half, 32),
        )
        a2, b2 = asc.LocalTensor(asc.half, at.A2, 0, 256), asc.LocalTensor(asc.half, at.B2, 0, 256)
        bias2, c2 = asc.LocalTensor(asc.float32, at.C2, 0, 16), asc.LocalTensor(asc.float32, at.CO1, 0, 256)
        if asc.ascend_is_aic():
            to_l1(a1, a_gm[256 * asc.get_block_idx() :], 16, 16, 16)
            to_l1(b1, b_gm, 16, 16, 16)
            asc.data_copy(bias1, bias_gm, 16)
            sync(E.MTE2_MTE1)
            to_l0a(a2, a1, 16, 0, 16, 2201)
            to_l0b(b2, b1, 16, 0, 16, 16, 0, 2201)
            asc.data_copy(bias2, bias1, 16)
            sync(E.MTE1_M)
            asc.mmad(c2, a2, b2, bias2, asc.MmadParams(16, 16, 16, cmatrix_init_val=False))
            sync(E.M_FIX)
            to_gm(c_gm[256 * asc.get_block_idx() :], c2, 16, 16, 16)
            for _ in range(tiles * (skipped != "set")):
                asc.cross_core_set_flag(0, 2, FIX)
        else:
            for _ in range(tiles * (skipped != "wait")):
                asc.cross_core_wait_flag(0, 2, FIX)
            assert (asc.get_sub_block_idx(), asc.get_task_ratio()) == (asc.get_block_idx() % 2, 2)
            load(half_of_c, c_gm[128 * asc.get_block_idx() :], 128)
            asc.relu(half_of_c, half_of_c, 128)
            store(c_gm[128 * asc.get_block_idx() :], half_of_c, 128)

    a, b, bias, c = (
        floats(512, "half").round(),
        floats(256, "half", 1).round(),
        floats(16, "half").round(),
        zeros(512),
    )
    run = vtlib.emulate(kernel, a, b, bias, c, cores=2)
    expected = np.maximum(a.reshape(32, 16).astype("float32") @ b.reshape(16, 16) + bias, 0).ravel()
    return run, np.array_equal(c, expected) and np.array_equal(run.replay(2)["c"], expected)


def test_cube_and_vector_cores_in_one_launch():
    run, is_right = mixed()
    assert (alarms(run), is_right, run.cores) == ([], True, 2)
    assert [it.label for it in run.traces[3:]] == ["Cube core 1", "vector core 2", "vector core 3"]
    assert run.traces[1].by_pipe[1][0].start_ns > run.traces[0].end_ns


def test_mixed_mutants():
    assert alarms(mixed("set")[0]) == ["deadlock"]
    assert {"flag-misuse", "core-overlap"} == set(alarms(mixed("wait")[0]))
    assert not alarms(mixed(tiles=15)[0])
    assert [(it.kind, it.severity) for it in mixed(tiles=16)[0].findings[:1]] == [("flag-misuse", "warning")]


def random_programs(rng, cores):
    """Loads and stores of two blocks of GM, with barriers and flags; now and then a core lacks one."""
    programs = [[] for _ in range(cores)]
    for _ in range(rng.integers(2, 6)):
        programs[rng.integers(cores)].append((("MTE2", "MTE3")[rng.integers(2)], int(rng.integers(2))))
        kind, flag = rng.choice(["none", "sync_all", "flag", "flag"]), int(rng.integers(2))
        for program in programs:
            meeting = {"none": [], "sync_all": [("drain", 0), ("set", ("S", "all")), ("wait", "all")]}.get(
                kind, [("set", (("MTE2", "MTE3")[rng.integers(2)], flag)), ("wait", flag)]
            )
            program += meeting if rng.random() > 0.03 else []
    return programs


def cross_core_oracle(programs):
    """A graph of what happens before what. Each step is two nodes, its issue and its end."""
    steps = [(core, *step) for core, program in enumerate(programs) for step in program]
    before = np.zeros((2 * len(steps),) * 2, bool)
    sets, waits = defaultdict(list), defaultdict(list)
    for i, (core, kind, detail) in enumerate(steps):
        before[2 * i, 2 * i + 1] = True
        if kind in ("set", "wait"):
            (sets[core, detail[1]] if kind == "set" else waits[core, detail]).append(i)
        for j, (other, earlier, _) in enumerate(steps[:i]):
            if other == core:
                before[2 * j + (earlier in ("wait", "drain")), 2 * i] = True
                before[2 * j + 1, 2 * i + 1] |= kind == "drain" or (kind == "set" and earlier == detail[0])
    for (_, flag), mine in waits.items():
        for core in range(len(programs)):
            if len(sets[core, flag]) < len(mine):
                return "deadlock"
            for set_, wait in zip(sets[core, flag], mine, strict=False):
                before[2 * set_ + 1, 2 * wait + 1] = True
    for via in range(len(before)):
        before |= np.outer(before[:, via], before[via])
    if before.diagonal().any():
        return "deadlock"
    copies = [(i, *step) for i, step in enumerate(steps) if step[1] in ("MTE2", "MTE3")]
    for (i, _, first, at), (j, _, second, other_at) in combinations(copies, 2):
        if (
            at == other_at
            and "MTE3" in (first, second)
            and not (before[2 * i + 1, 2 * j] or before[2 * j + 1, 2 * i])
        ):
            return "unordered"
    return None


def test_the_checks_agree_with_the_oracle():
    def body(data):
        asc.duplicate(source := ub(0, 8), asc.get_block_idx(), 8)
        barrier()
        for index, (kind, detail) in enumerate(programs[asc.get_block_idx()]):
            if kind in ("MTE2", "MTE3"):
                pair = (
                    (ub(32 + 32 * index, 8), data[8 * detail :])
                    if kind == "MTE2"
                    else (data[8 * detail :], source)
                )
                asc.data_copy(*pair, 8)
            elif kind == "drain":
                asc.sync_all()
            elif kind == "set" and detail[1] != "all":
                asc.cross_core_set_flag(detail[1], 0, asc.PipeID[f"PIPE_{detail[0]}"])
            elif kind == "wait" and detail != "all":
                asc.cross_core_wait_flag(detail)

    verdicts = []
    for seed in range(400):
        programs, data = random_programs(np.random.default_rng(seed), 3), floats(16)
        run = launch(body, data, cores=3)
        found = set(alarms(run))
        verdicts.append("deadlock" if "deadlock" in found else "unordered" if found else None)
        assert verdicts[-1] == cross_core_oracle(programs), (seed, run)
        assert verdicts[-1] or np.array_equal(run.replay(seed)[0], data)
    assert min(verdicts.count(it) for it in ("deadlock", "unordered", None)) >= 20
