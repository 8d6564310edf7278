import numpy as np
import pytest

import vtlib
from tests.snippets import (
    E,
    advice,
    alarms,
    barrier,
    floats,
    gm,
    launch,
    line_of,
    load,
    store,
    sync,
    ub,
    zeros,
)
from vtlib import asc


@asc.jit
def racy_add(x, y, z):
    offset = asc.get_block_idx() * 32000
    x_gm, y_gm, z_gm = gm(x + offset), gm(y + offset), gm(z + offset)
    x_local, y_local, z_local = (ub(addr, 3200, asc.half) for addr in (0, 6400, 12800))
    for start in range(0, 32000, 3200):
        asc.data_copy(x_local, x_gm[start:], 3200)
        asc.data_copy(y_local, y_gm[start:], 3200)
        sync(E.MTE2_V)
        asc.add(z_local, x_local, y_local, 3200)
        sync(E.V_MTE3)
        asc.data_copy(z_gm[start:], z_local, 3200)
        sync(E.MTE3_V)


@pytest.mark.parametrize("values", [True, False])
def test_a_race_is_said_once_with_its_lines_names_and_mend(values):
    run = vtlib.emulate(racy_add, *(zeros(256000, "half") for _ in range(3)), values=values)
    (finding,) = run.findings
    load_line, add_line = line_of(racy_add, "data_copy(x_local"), line_of(racy_add, "asc.add")
    assert (finding.kind, finding.severity, finding.lines) == ("race", "error", (add_line, load_line))
    assert finding.message == (
        f"the load into x_local (line {load_line}, tile 1) can overwrite UB bytes 0-6399 while the add "
        f"(line {add_line}, tile 0) still reads them. Set V_MTE2 after line {add_line} and wait for it before "
        f"line {load_line}. The first pass has nothing to wait for, so also set it once before the loop, and "
        "wait for it once after. 72 times, on 8 cores."
    )


def test_races_that_the_first_mend_would_also_end_are_not_said():
    def body(x):
        local = ub(0, 8)
        asc.data_copy(local, x, 8)
        asc.abs(local, local, 8)
        sync(E.V_MTE3)
        asc.data_copy(x, local, 8)  # in place, so in GM it races with the load too

    (finding,) = launch(body, floats(8)).findings
    assert "Set MTE2_V" in finding.message


def test_a_helper_gives_its_own_line_and_the_kernels_name_for_the_tensor():
    @asc.jit
    def copy_in(dst, src):
        asc.data_copy(dst, src, 12)

    @asc.jit
    def kernel(x):
        pong = ub(0, 16)
        copy_in(pong, gm(x))

    (finding,) = vtlib.emulate(kernel, zeros(16), cores=1).findings
    assert finding.lines == (line_of(copy_in, "data_copy"), line_of(kernel, "copy_in("))
    assert f"pong (line {finding.lines[0]} of copy_in from line {finding.lines[1]})" in finding.message
    assert [it.op.name for it in finding.instructions] == ["load"]


def test_names_need_no_source_file():
    scope = {"asc": asc}
    exec(
        "def f():\n    mine = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 2, 8)\n    asc.abs(mine, mine, 8)",
        scope,
    )
    (finding,) = vtlib.emulate(asc.jit(scope["f"])).findings
    assert finding.message.startswith("mine is used at line 3")


def test_halves_of_one_tensor_do_not_race_and_overlapping_tensors_do():
    def body(x, addr):
        first, second = ub(0, 16), ub(addr, 8)
        asc.data_copy(first, x, 8)
        asc.duplicate(second, 0, 8)

    assert not alarms(launch(lambda x: body(x, 32), floats(8)))
    assert "race" in alarms(launch(lambda x: body(x, 0), floats(8)))


@pytest.mark.parametrize(("gap", "expected"), [(1, []), (0, ["race"])])
def test_strided_stores_race_only_where_their_rows_meet(gap, expected):
    def body(z):
        local = ub(0, 32)
        asc.duplicate(local, 1, 32)
        barrier()
        for start in (0, 8):
            asc.data_copy(z[start:], local, asc.DataCopyParams(4, 1, 0, gap))

    run = launch(body, zeros(64))
    assert alarms(run) == expected
    assert all("pipe_barrier(PIPE_MTE3)" in it.message for it in run.findings if it.kind == "race")


def test_a_circle_of_waits_names_everyone():
    def body():
        asc.wait_flag(E.V_MTE2)
        asc.set_flag(E.MTE2_V)
        asc.wait_flag(E.MTE2_V)
        asc.set_flag(E.V_MTE2)

    run = launch(body)
    (finding,) = run.findings
    assert finding.kind == "deadlock"
    assert len(finding.lines) == 4
    for words in ("MTE2 waits", "V waits", "circle"):
        assert words in finding.message
    assert "did not finish" in repr(run)


def test_a_wait_may_be_issued_before_its_set():
    def body(x, z):
        local = ub(0, 8)
        asc.wait_flag(E.MTE2_MTE3)
        asc.data_copy(z, local, 8)
        asc.data_copy(local, x, 8)
        asc.set_flag(E.MTE2_MTE3)

    x, z = floats(8), zeros(8)
    assert not launch(body, x, z).findings
    assert np.array_equal(x, z)


def test_get_value_of_bytes_whose_writer_is_stalled():
    def body():
        local = ub(0, 8)
        asc.wait_flag(E.MTE2_V)
        asc.duplicate(local, 1, 8)
        local.get_value(0)
        asc.set_flag(E.MTE2_V)

    assert alarms(launch(body)) == ["deadlock"]


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        (lambda: asc.set_flag(E.V_MTE2), "still up"),
        (lambda: sync(E.V_MTE2, 8), "ids run from 0 to 7"),
        (lambda: sync(E.V_MTE2, -1), "ids run from 0 to 7"),
        (lambda: sync(E.MTE1_V), "a vector core has flags between"),
        (lambda: sync(E.MTE2_MTE1), "a vector core has flags between"),
        (lambda: sync(E.MTE2_MTE2), "does not exist"),
    ],
)
def test_flag_misuse(calls, words):
    (finding,) = launch(lambda: (ub(0, 8), calls())).findings
    assert finding.kind == "flag-misuse"
    assert words in finding.message


@pytest.mark.parametrize("values", [True, False])
@pytest.mark.parametrize(("stored", "expected"), [(8, []), (9, ["uninitialized"])])
def test_unwritten_lanes_matter_only_in_gm(stored, expected, values):
    def body(x, z):
        source, narrow, wide = ub(0, 16), ub(64, 16, asc.half), ub(128, 16)
        load(source, x, 8)
        asc.exp(source, source, 16)
        asc.cast(narrow, source, asc.RoundMode.CAST_RINT, 16)
        asc.cast(wide, narrow, asc.RoundMode.CAST_NONE, 16)
        store(z, wide, stored)

    run = launch(body, floats(8), zeros(stored), values=values)
    assert alarms(run) == expected
    for finding in run.findings:
        assert finding.lines[0] == line_of(body, "asc.exp")
        assert "source (UB bytes 32-63)" in finding.message


@pytest.mark.parametrize(("count", "expected"), [(8, []), (9, ["uninitialized"])])
@pytest.mark.parametrize("exit_", ["set_value", "muls"])
def test_unwritten_bytes_are_followed_through_a_reduction_and_a_scalar(count, expected, exit_):
    def body(x, z):
        source, total, scratch = ub(0, 16), ub(64, 8), ub(96, 8)
        load(source, x, 8)
        asc.reduce_sum(total, source, scratch, count)
        scale = np.float32(2) / (1 - total.get_value(0))
        if exit_ == "set_value":
            z.set_value(0, scale)
        else:
            asc.muls(source, source, scale, 1)
            store(z, source, 1)

    assert alarms(launch(body, floats(8), zeros(1))) == expected


def test_scalar_access_needs_no_flags_and_excuses_no_other_race():
    def body(x, z, stores_racily):
        first, second = ub(0, 8), ub(32, 8)
        asc.data_copy(first, x, 8)
        asc.data_copy(second, x, 8)
        first.set_value(1, first.get_value(0) + 1)
        asc.data_copy(z, second if stores_racily else first, 8)

    x, z = floats(8), zeros(8)
    run = launch(lambda x, z: body(x, z, False), x, z)
    assert not run.findings
    assert z[1] == x[0] + 1
    assert all(np.array_equal(run.replay(seed)[1], z) for seed in range(8))
    assert alarms(launch(lambda x, z: body(x, z, True), x, z)) == ["race"]


@pytest.mark.parametrize(("stride", "expected"), [(1, ["core-overlap"]), (16, [])])
def test_scalar_stores_of_two_cores_in_one_cache_line(stride, expected):
    run = launch(lambda z: z.set_value(asc.get_block_idx() * stride, 1), zeros(64), cores=4)
    assert alarms(run) == expected


def test_one_core_reads_what_another_writes_through_two_views_of_one_array():
    def body(x, z):
        local, offset = ub(0, 8), asc.get_block_idx() * 8
        load(local, x[offset:], 8)
        store(z[offset:], local, 8)

    data = floats(24)
    assert not alarms(launch(body, data, data, cores=2))
    assert alarms(launch(body, data[:16], data[8:], cores=2)) == ["core-overlap"]


@pytest.mark.parametrize(("addr", "expected"), [(16 * 4, []), (32, ["aliased"])])
def test_aliased(addr, expected):
    def body(x, z):
        left, right = ub(0, 16), ub(addr, 16)
        load(left, x, 16)
        load(right, x, 16)
        store(z, left, 16)

    run = launch(body, floats(16), zeros(16))
    assert alarms(run) == expected
    assert run.ok
    assert all("left and right share UB bytes 32-63" in it.message for it in run.findings)


def test_reuse_in_turn_and_a_reinterpreted_view_are_not_aliases():
    def body(x, z):
        first = ub(0, 8)
        load(first, x, 8)
        asc.adds(first.reinterpret_cast(asc.int32), first.reinterpret_cast(asc.int32), 0, 8)
        asc.abs(first, first, 8)
        second = ub(0, 8)
        asc.abs(second, second, 8)
        store(z, second, 8)

    assert not launch(body, floats(8), zeros(8)).findings


@pytest.mark.parametrize(
    ("first", "overwritten", "expected"),
    [
        ("load", [(0, 16)], True),
        ("load", [(0, 8), (8, 8)], True),
        ("load", [(0, 8)], False),
        ("fill", [(0, 16)], False),
    ],
)
def test_lost_write(first, overwritten, expected):
    def body(x):
        local = ub(0, 16)
        load(local, x, 16) if first == "load" else asc.duplicate(local, 0, 16)
        for start, count in overwritten:
            asc.duplicate(local[start:], 1, count)

    assert alarms(launch(body, floats(16))) == ["lost-write"] * expected


def test_output_gap_is_advice_with_the_elements():
    def body(z):
        local = ub(0, 8)
        asc.duplicate(local, 1, 8)
        store(z[8:], local, 8)

    run = launch(body, zeros(20))
    assert run.ok
    assert advice(run) == ["output-gap"]
    assert "12 of the 20 elements of a are never written: 0-7, 16-19" in run.findings[0].message


@pytest.mark.parametrize("offset", [-4, 4, 10**12])
def test_an_overrun_never_touches_the_hosts_neighbouring_bytes(offset):
    def body(z):
        local = ub(0, 16)
        asc.data_copy(local, z[offset:], 8)
        barrier()
        asc.data_copy(z[offset:], local, asc.DataCopyParams(2, 1, 0, 0))
        z.set_value(8, 5)

    host = np.full(40, 7, "float32")
    run = launch(body, host[16:24])
    assert alarms(run).count("out-of-bounds") == 3
    assert (np.delete(host, range(16, 24)) == 7).all()


def test_past_a_declared_size_and_past_a_buffer():
    @asc.jit
    def kernel(x):
        x_gm, small = gm(x, 8), ub(0, 8)
        asc.data_copy(small, x_gm, 16)

    messages = [finding.message for finding in vtlib.emulate(kernel, zeros(64), cores=1).findings]
    assert "which holds 8 float32" in messages[0]
    assert "set_global_buffer declared 8" in messages[1]


@pytest.mark.parametrize(
    ("end", "chip", "expected"),
    [
        (188160, "910B1", []),
        (196608, "910B1", ["advice"]),
        (196640, "910B1", ["error"]),
        (196640, "950PR", []),
    ],
)
def test_capacity(end, chip, expected):
    run = launch(lambda: asc.duplicate(ub(end - 32, 8), 0, 8), chip=chip)
    assert [(it.kind, it.severity) for it in run.findings] == [
        ("capacity", severity) for severity in expected
    ]


def test_a_view_goes_by_its_own_name_and_a_temporary_by_its_buffers():
    def body(z):
        whole = ub(0, 24)
        second = whole[8:]
        asc.abs(whole[16:], second, 8)
        store(z, whole[16:], 8)

    (finding,) = launch(body, zeros(8)).findings
    assert "store of whole" in finding.message
    assert "comes from second" in finding.message


def test_garbage_is_blamed_on_its_own_bytes():
    def body(z):
        source, result = ub(0, 8), ub(32, 16)
        asc.abs(result[8:], source, 8)
        store(z, result, 8)

    assert "comes from result" in launch(body, zeros(8)).findings[0].message


def test_rows_of_one_tile_share_its_number():
    def body(x):
        tile = ub(0, 32)
        for start in (0, 32):
            for row in range(0, 32, 8):
                asc.data_copy(tile[row:], x[start + row :], 8)
            sync(E.MTE2_V)
            asc.abs(tile, tile, 32)

    assert [tile for _, tile in launch(body, floats(64)).traces[0].numbered()] == [0] * 5 + [1] * 5


def test_a_ragged_load_is_lost_though_its_filler_stays():
    def body(x):
        tile = ub(0, 16)
        load(tile, x, 13)
        asc.duplicate(tile, 0, 13)

    assert alarms(launch(body, floats(13))) == ["lost-write"]


def test_a_deadlock_points_to_a_set_with_another_id():
    (finding,) = launch(lambda: (asc.set_flag(E.MTE2_V, 3), asc.wait_flag(E.MTE2_V, 1))).findings
    assert "MTE2 does set id 3" in finding.message


def test_without_values_a_finding_about_addresses_from_data_owns_its_doubt():
    def body(places, z):
        z.set_value(places.get_value(asc.get_block_idx()), 1)

    arrays = np.array([0, 16], "int32"), zeros(32)
    assert not alarms(launch(body, *arrays, cores=2))
    assert "get_value gives 0" in launch(body, *arrays, cores=2, values=False).findings[0].message
