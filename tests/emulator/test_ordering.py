"""Random instruction streams against a slow, obvious oracle: a graph of what happens before what."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.snippets import ALL, E, alarms, floats, launch, sync, ub, zeros
from vtlib import asc

PIPES = ("MTE2", "V", "MTE3")
BLOCKS = 6  # of UB and of GM; one block is 8 floats

BY_HAND = (*PIPES, "S")  # with no automatic sync, the scalar unit is one more pipe

ranges = st.tuples(st.integers(0, BLOCKS - 2), st.integers(0, BLOCKS - 2), st.integers(1, 2))


@st.composite
def streams(draw, pipes):
    """Work and barriers, with pairs of flags put in anywhere: a wait may come before its set."""
    flags = st.tuples(st.permutations(pipes), st.integers(0, 1)).map(lambda it: (*it[0][:2], it[1]))
    work = st.tuples(st.sampled_from(pipes), ranges).filter(
        lambda it: it[0] != "V" or it[1][0] == it[1][1] or abs(it[1][0] - it[1][1]) >= it[1][2]
    )
    barriers = st.tuples(st.just("barrier"), st.sampled_from((*PIPES, "ALL")))
    stream = draw(st.lists(work | work | work | barriers, min_size=2, max_size=9))
    for flag in draw(st.lists(flags, max_size=8)):
        first = draw(st.integers(0, len(stream)))
        second = min(first + draw(st.integers(0, 2)), len(stream)) + 1
        calls = ("wait", "set") if draw(st.integers(0, 5)) == 5 else ("set", "wait")
        stream.insert(first, (calls[0], flag))
        stream.insert(second, (calls[1], flag))
    return stream


def emulate(stream, auto_sync=True):
    def body(data):
        local = ub(0, BLOCKS * 8)
        asc.duplicate(local, 1, BLOCKS * 8)
        asc.pipe_barrier(ALL)
        for kind, detail in stream:
            if kind in BY_HAND:
                dst, src, count = (8 * number for number in detail)
            if kind == "MTE2":
                asc.data_copy(local[dst:], data[src:], count)
            elif kind == "V":
                asc.adds(local[dst:], local[src:], 1, count)
            elif kind == "MTE3":
                asc.data_copy(data[dst:], local[src:], count)
            elif kind == "S" and count == 8:
                local.set_value(dst, 7)
            elif kind == "S":
                local.get_value(src)
            elif kind == "barrier":
                asc.pipe_barrier(asc.PipeID[f"PIPE_{detail}"])
            else:
                getattr(asc, f"{kind}_flag")(E[f"{detail[0]}_{detail[1]}"], detail[2])
        asc.pipe_barrier(ALL)
        asc.data_copy(data[BLOCKS * 8 :], local, BLOCKS * 8)

    data = floats(2 * BLOCKS * 8)
    return launch(body, data, auto_sync=auto_sync), data


def oracle(stream, auto_sync):
    """ "deadlock", "race" or None. Each instruction is two nodes, its start and its end."""
    pipes = [
        kind if kind in BY_HAND else detail if kind == "barrier" else detail[kind == "wait"]
        for kind, detail in stream
    ]
    before = np.zeros((2 * len(stream), 2 * len(stream)), bool)
    calls, in_order = defaultdict(list), ("V",) if auto_sync else ("S",)
    for i, instruction in enumerate(stream):
        before[2 * i, 2 * i + 1] = True
        calls[instruction].append(i)
    for i, j in combinations(range(len(stream)), 2):
        if "ALL" in (pipes[i], pipes[j]):
            before[2 * i + 1, 2 * j] = True
        elif pipes[i] == "S" and stream[i][0] == "wait":
            before[2 * i + 1, 2 * j] = True  # while it waits, it issues nothing
        elif pipes[i] == pipes[j]:
            before[2 * i, 2 * j] = True  # a pipe starts its instructions in order
            if stream[i][0] in ("wait", "barrier") or stream[i][0] == stream[j][0] in in_order:
                before[2 * i + 1, 2 * j] = True
            if stream[j][0] in ("set", "barrier"):
                before[2 * i + 1, 2 * j + 1] = True
    for (kind, flag), sets in list(calls.items()):
        if kind == "set":
            for set_, wait in zip(sets, calls["wait", flag], strict=True):
                before[2 * set_ + 1, 2 * wait + 1] = True
    for via in range(len(before)):
        before |= np.outer(before[:, via], before[via])
    if before.diagonal().any():
        return "deadlock"

    def touched(index):
        kind, (dst, src, count) = stream[index]
        if kind == "S":
            return ({("UB", dst)},) * 2 if count == 1 else (set(), {("UB", src)})
        writes = {("GM" if kind == "MTE3" else "UB", dst + block) for block in range(count)}
        return writes, writes | {("GM" if kind == "MTE2" else "UB", src + block) for block in range(count)}

    for i, j in combinations([index for index, (kind, _) in enumerate(stream) if kind in BY_HAND], 2):
        (i_writes, i_all), (j_writes, j_all) = touched(i), touched(j)
        if (i_writes & j_all or j_writes & i_all) and not (
            before[2 * i + 1, 2 * j] or before[2 * j + 1, 2 * i]
        ):
            return "race"
    return None


@pytest.mark.parametrize("auto_sync", [True, False])
def test_the_checks_agree_with_the_oracle(auto_sync):
    verdicts = []

    @settings(derandomize=True, max_examples=600, deadline=None, database=None)
    @given(streams(PIPES if auto_sync else BY_HAND))
    def agree(stream):
        run, data = emulate(stream, auto_sync)
        verdict = next((kind for kind in ("deadlock", "race") if kind in alarms(run)), None)
        assert verdict == oracle(stream, auto_sync)
        verdicts.append(verdict)
        if verdict is None:
            for seed in range(4):
                assert run.replay(seed)[0].tobytes() == data.tobytes()

    agree()
    assert min(verdicts.count(verdict) for verdict in ("deadlock", "race", None)) >= 20


@pytest.mark.parametrize(
    "stream",
    [
        [("MTE2", (0, 0, 1)), ("V", (2, 0, 1))],
        [("MTE2", (0, 0, 1)), ("MTE2", (0, 1, 1))],
        [("MTE3", (0, 0, 1)), ("MTE2", (2, 0, 1))],
    ],
)
def test_some_replay_shows_a_race_and_none_touches_the_callers_arrays(stream):
    run, data = emulate(stream)
    as_run = data.copy()
    assert "race" in alarms(run)
    assert any(not np.array_equal(run.replay(seed)["a"], as_run) for seed in range(20))
    assert np.array_equal(run.replay(3)[0], run.replay(3)[0])
    assert np.array_equal(data, as_run)


@pytest.mark.parametrize("slip", ["no flag", "another address", "a longer read"])
def test_a_core_that_differs_from_the_sound_ones_before_it_in_one_thing_is_checked(slip):
    def body(x):
        def slips(kind):
            return asc.get_block_idx() == 2 and slip == kind

        local, result = ub(0, 128), ub(1024, 128)
        asc.data_copy(local, x, 64)
        if not slips("no flag"):
            sync(E.MTE2_V)
        asc.data_copy(local[64:], x, 64)
        asc.abs(result, local[64 * slips("another address") :], 64 + 64 * slips("a longer read"))

    (race,) = launch(body, zeros(64), cores=4).findings
    assert (race.kind, race.cores) == ("race", (2,))
