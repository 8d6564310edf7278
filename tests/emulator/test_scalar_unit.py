"""The scalar unit's cache, and how far the compiler's automatic sync reaches. Each fault has a sound twin."""

import pytest

from tests.snippets import E, alarms, barrier, floats, launch, line_of, store, sync, ub, zeros
from vtlib import asc

P = asc.TPosition


def clean(tensor):
    asc.data_cache_clean_and_invalid(asc.CacheLine.SINGLE_CACHE_LINE, asc.DcciDst.CACHELINE_OUT, tensor)


def flush(tensor):
    clean(tensor)
    asc.data_sync_barrier(asc.MemDsbT.ALL)


def filled():
    local = ub(0, 16)
    asc.duplicate(local, 1, 16)
    barrier()
    return local


@pytest.mark.parametrize(
    ("between", "says"),
    [
        (lambda x: None, "only in the scalar unit's cache"),
        (lambda x: sync(E.S_MTE2), "only in the scalar unit's cache"),
        (lambda x: barrier(), "only in the scalar unit's cache"),
        (lambda x: ub(1024, 8).set_value(0, 1), "only in the scalar unit's cache"),
        (lambda x: (flush(x[16:]), barrier()), "only in the scalar unit's cache"),
        (lambda x: (clean(x), sync(E.S_MTE2)), "The cleaning has to end first"),
        (lambda x: (clean(x), barrier()), None),
        (flush, "behind a flag from S"),
        (lambda x: (flush(x), sync(E.S_MTE2)), None),
        (lambda x: (flush(x), barrier()), None),
    ],
)
def test_a_load_sees_a_scalar_store_only_once_its_line_is_written_back(between, says):
    def body(x):
        x.set_value(0, 5)
        between(x)
        asc.data_copy(ub(0, 8), x, 8)

    run = launch(body, floats(32))
    assert alarms(run) == ["race"] * bool(says)
    assert not says or says in run.findings[0].message


@pytest.mark.parametrize("scalar_first", [True, False])
@pytest.mark.parametrize(("index", "kinds"), [(8, ["race"]), (16, [])])
def test_a_scalar_store_and_a_copy_must_not_share_a_line(index, kinds, scalar_first):
    def body(z):
        local = filled()
        steps = [lambda: z.set_value(index, 5), lambda: asc.data_copy(z, local, 8)]
        for step in steps[:: 1 if scalar_first else -1]:
            step()

    assert alarms(launch(body, zeros(32))) == kinds


@pytest.mark.parametrize("scalar_core", [0, 1])
@pytest.mark.parametrize(("index", "kinds"), [(8, ["core-overlap"]), (16, [])])
def test_nor_may_they_on_two_cores(index, kinds, scalar_core):
    def body(z):
        if asc.get_block_idx() == scalar_core:
            z.set_value(index, 5)
        else:
            asc.data_copy(z, filled(), 8)

    assert alarms(launch(body, zeros(32), cores=2)) == kinds


@pytest.mark.parametrize(("mend", "kinds"), [(lambda z: None, ["race"]), (flush, [])])
def test_a_cached_line_goes_stale_when_a_copy_writes_it(mend, kinds):
    def body(z):
        z.get_value(0)
        store(z, filled(), 8)
        barrier()
        mend(z)
        z.get_value(1)

    assert alarms(launch(body, zeros(16))) == kinds


def test_the_kernels_end_writes_the_cache_back():
    z = zeros(1)
    assert not launch(lambda gm: gm.set_value(0, 5), z).findings
    assert z[0] == 5


@pytest.mark.parametrize(("wait", "kinds"), [(lambda: None, ["race"]), (lambda: sync(E.FIX_S), [])])
def test_a_cube_core_has_no_automatic_sync(wait, kinds):
    def body(c):
        asc.fixpipe(c, asc.LocalTensor(asc.float32, P.CO1, 0, 256), asc.FixpipeParamsV220(16, 16, 16, 16))
        wait()
        c.get_value(0)

    assert [it for it in alarms(launch(body, zeros(256))) if it != "uninitialized"] == kinds


@pytest.mark.parametrize(
    ("then", "mend", "says"),
    [
        (lambda local: local.get_value(0), lambda: sync(E.V_S), "Set V_S"),
        (lambda local: asc.abs(local, local, 8), lambda: asc.pipe_barrier(asc.PipeID.PIPE_V), "PIPE_V"),
    ],
)
def test_without_automatic_sync_the_kernel_does_it_by_hand(then, mend, says):
    def run(between, auto_sync):
        def body():
            local = ub(0, 8)
            asc.duplicate(local, 1, 8)
            between()
            then(local)

        return launch(body, auto_sync=auto_sync)

    (finding,) = run(lambda: None, False).findings
    assert (finding.kind, says in finding.message) == ("race", True)
    assert not run(mend, False).findings
    assert not run(lambda: None, True).findings


@pytest.mark.parametrize("dtype", [asc.half, asc.bfloat16])
@pytest.mark.parametrize("work", [lambda x: x + 1, lambda x: 2 * x, lambda x: x / x, lambda x: x - 0.5])
def test_the_scalar_unit_computes_with_halves_only_after_a_cast(work, dtype):
    def body(widen):
        local = ub(0, 16, dtype)
        asc.duplicate(local, 2, 16)
        work(widen(local.get_value(0)))

    assert alarms(launch(lambda: body(lambda it: it))) == ["unsupported"]
    assert not launch(lambda: body(lambda it: it.cast(asc.float32))).findings


def test_a_950_computes_with_halves_and_rounds_each_step():
    def body(z):
        local = ub(0, 16, asc.half)
        asc.duplicate(local, 2048, 16)
        large = local.get_value(0)
        z.set_value(0, large + 1 - large)
        z.set_value(1, large.cast(asc.float32) + 1 - large)

    z = zeros(2)
    assert launch(body, z, chip="950PR").ok
    assert z.tolist() == [0, 1]


@pytest.mark.parametrize("dtype", [asc.float32, asc.int32])
@pytest.mark.parametrize(("count", "kinds"), [(5, []), (8, ["uninitialized"])])
def test_garbage_that_only_steers_is_found_though_the_result_is_right(dtype, count, kinds):
    def body(z):
        row = ub(0, 8, dtype)
        asc.duplicate(row, 3, 5)
        z.set_value(0, max(row.get_value(i) for i in range(count)))

    z = zeros(1, dtype)
    run = launch(body, z)
    assert (alarms(run), z[0]) == (kinds, 3)
    for error in run.errors:
        assert "gives garbage" in error.message
        assert (error.count, error.lines) == (3, (line_of(body, "get_value"),))


def test_garbage_that_a_scalar_carries_within_the_chip_does_no_harm():
    def body(z):
        row, copy = ub(0, 8), ub(32, 8)
        asc.duplicate(row, 3, 5)
        for i in range(8):
            copy.set_value(i, row.get_value(i) * 2)
        store(z, copy, 5)

    assert launch(body, zeros(5)).findings == ()
