"""The Matmul object, and the host's search for its tiling."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms, gm, line_of
from vtlib import asc, host
from vtlib.hardware import as_dtype
from vtlib.hardware.pipes import FIX, MTE2, M

GM, VECIN, ND = asc.TPosition.GM, asc.TPosition.VECIN, asc.CubeFormat.ND
WORKSPACE = np.zeros(16 << 20, np.uint8)


def tiler(m, n, k, cores=2, dtype="float16", transposed=(False, False), chip="910B1"):
    api = host.MultiCoreMatmulTiling(chip)
    api.set_a_type(GM, ND, dtype, transposed[0])
    api.set_b_type(GM, ND, dtype, transposed[1])
    api.set_c_type(GM, ND, "float32")
    api.set_shape(m, n, k)
    api.set_org_shape(m, n, k)
    api.set_dim(cores)
    api.enable_bias(True)
    return api


def tiling_of(api):
    tiling = asc.adv.TCubeTiling()
    assert api.get_tiling(tiling) == 0
    return tiling


@asc.jit
def prepared(a, b, bias, c, workspace, tiling, transposed=(False, False), position=GM, has_tail=True):
    """The Matmul, ready for this core's share; and where that starts in C."""
    kinds = [
        asc.adv.MatmulType(*it)
        for it in ((GM, ND, a.dtype), (GM, ND, b.dtype), (position, ND, c.dtype), (GM, ND, bias.dtype))
    ]
    matmul = asc.adv.Matmul(*kinds, asc.adv.MatmulConfig(do_multi_data_load=True))
    asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)
    across, down = divmod(asc.get_block_idx(), tiling.m.ceildiv(tiling.single_core_m))
    top, left = down * tiling.single_core_m, across * tiling.single_core_n
    matmul.set_tensor_a(gm(a + top * (1 if transposed[0] else tiling.k_a)), transposed[0])
    matmul.set_tensor_b(gm(b + left * (tiling.k_b if transposed[1] else 1)), transposed[1])
    matmul.set_bias(gm(bias + left))
    if has_tail and left < tiling.n:
        matmul.set_tail(min(tiling.single_core_m, tiling.m - top), min(tiling.single_core_n, tiling.n - left))
    return matmul, gm(c + top * tiling.n + left)


def whole(a, b, bias, c, workspace, tiling, has_end=True, is_guarded=True, atomic=0, **options):
    matmul, c_gm = prepared(a, b, bias, c, workspace, tiling, **options)
    if asc.get_block_idx() < tiling.used_core_num or not is_guarded:
        matmul.iterate_all(c_gm, atomic)
    if has_end:
        matmul.end()


def multiply(
    body,
    tiling,
    dtype="float16",
    cube_only=False,
    blocks=None,
    chip="910B1",
    workspace=WORKSPACE,
    start=0,
    **options,
):
    """The run, and whether C is right. Small whole numbers make that exact."""
    rng = np.random.default_rng(0)
    m, n, k = tiling.m, tiling.n, tiling.k_a
    wide = "int32" if dtype == "int8" else "float32"
    a, b = (rng.integers(-3, 4, shape).astype(as_dtype(dtype).numpy) for shape in ((m, k), (k, n)))
    bias, c = rng.integers(-3, 4, n).astype(wide), np.full((m, n), start, wide)
    stored = [
        np.ascontiguousarray(it.T if flips else it)
        for it, flips in zip((a, b), options.get("transposed", (0, 0)), strict=True)
    ]
    kind = None if cube_only else asc.KernelType.MIX_AIC_1_2

    @asc.jit(matmul_cube_only=cube_only, kernel_type=kind)
    def kernel(a, b, bias, c, workspace, tiling):
        body(a, b, bias, c, workspace, tiling, **options)

    blocks = blocks or (tiling.used_core_num if cube_only else tiling.used_core_num.ceildiv(2))
    run = vtlib.emulate(kernel, *stored, bias, c, workspace, tiling, cores=blocks, chip=chip)
    return run, np.array_equal(c, a.astype(float) @ b.astype(float) + bias + start)


CASES = list(
    product(["float16", "bfloat16", "float32", "int8"], product([False, True], repeat=2), ["910B1", "950PR"])
)


@pytest.mark.parametrize(("dtype", "transposed", "chip"), CASES)
def test_any_shape_dtype_and_layout(dtype, transposed, chip):
    rng = np.random.default_rng(CASES.index((dtype, transposed, chip)))
    m, n, k, cores = (int(rng.integers(1, most)) for most in (300, 300, 400, 6))
    tiling = tiling_of(tiler(m, n, k, cores, dtype, transposed, chip))
    run, is_right = multiply(whole, tiling, dtype, cube_only=m % 2 == 0, chip=chip, transposed=transposed)
    assert (alarms(run), is_right) == ([], True)


def test_one_row():
    run, is_right = multiply(whole, tiling_of(tiler(1, 70, 50, 1)))
    assert (alarms(run), is_right) == ([], True)


def test_an_atomic_result_adds_to_c():
    run, is_right = multiply(whole, tiling_of(tiler(40, 40, 40)), start=5, atomic=1)
    assert (alarms(run), is_right) == ([], True)


@pytest.mark.parametrize(("atomic", "start", "kept"), [(2, 1e6, True), (3, 1e6, False), (3, -1e6, True)])
def test_an_atomic_result_keeps_the_larger_or_the_smaller(atomic, start, kept):
    run, _ = multiply(whole, tiling_of(tiler(40, 40, 40)), start=start, atomic=atomic)
    assert set((run.replay()["c"] == start).flat) == {kept}


def fixed(order=host.MatrixTraverse.FIRSTM):
    """Two shares of 64 x 96, each of six blocks."""
    api = tiler(128, 96, 64)
    api.set_single_shape(64, 96, 64)
    api.set_fix_split(32, 32, 32)
    api.set_traverse(order)
    return tiling_of(api)


def test_the_work_is_the_cube_core_s_at_the_learner_s_line_and_its_two_take_turns():
    def by_block(*arguments):
        matmul, c_gm = prepared(*arguments)
        for _ in matmul.iterate():
            matmul.get_tensor_c(c_gm)
        matmul.end()

    run, is_right = multiply(by_block, fixed())
    cube, *vectors = run.traces
    assert (alarms(run), is_right) == ([], True)
    assert len(cube.by_pipe[M]) == 24
    assert {it.source.line for it in cube.by_pipe[M]} == {line_of(by_block, "iterate")}
    assert [it.writes[0].start // (4 * 96) // 64 for it in cube.by_pipe[FIX]] == [0, 1] * 6
    assert [trace.by_pipe[M] for trace in vectors] == [[], []]
    assert np.array_equal(run.replay(seed=1)["c"], run.replay(seed=2)["c"])


@pytest.mark.parametrize("sync", [True, False])
@pytest.mark.parametrize("order", [host.MatrixTraverse.FIRSTM, host.MatrixTraverse.FIRSTN])
def test_blocks_come_to_ub_in_the_tiling_s_order(order, sync):
    @asc.jit
    def fused(a, b, bias, c, workspace, tiling):
        matmul, c_gm = prepared(a, b, bias, c, workspace, tiling, position=VECIN)
        matmul.set_workspace(workspace + asc.get_block_idx() * 64 * 96 * 4)
        queue = asc.TQue(asc.TPosition.VECOUT, 1)
        asc.get_tpipe_ptr().init_buffer(queue, 1, 4096)
        with matmul.iterate(sync=sync) as count:
            down, across = (
                (count % 2, count // 2) if order is host.MatrixTraverse.FIRSTM else divmod(count, 3)
            )
            block = queue.alloc_tensor(c.dtype)
            matmul.get_tensor_c(block, en_sequential_write=True, sync=sync)
            asc.muls(block, block, 1.0, 1024)
            queue.enque(block)
            block = queue.deque(c.dtype)
            asc.data_copy(c_gm[down * 32 * 96 + across * 32 :], block, asc.DataCopyParams(32, 4, 0, 8))
            queue.free_tensor(block)
            if not sync:  # no request follows the store, so nothing else keeps the next block off it
                asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        matmul.end()

    run, is_right = multiply(fused, fixed(order))
    assert (alarms(run), is_right) == ([], True)


def test_a_kernel_that_registers_a_matmul_is_launched_mixed():
    @asc.jit
    def kernel(x, workspace, tiling):
        prepared(x, x, workspace, workspace, workspace, tiling)

    run = vtlib.emulate(kernel, np.zeros(8, np.float16), WORKSPACE.view(np.float32), fixed(), cores=1)
    assert [trace.is_cube for trace in run.traces] == [True, False, False]


def test_what_l1_holds_is_not_loaded_again():
    def loads_of_a(depth):
        tiling = replace(fixed(), step_k_a=1, depth_a1=depth, db_l0a=1, iterate_order=1)
        run, is_right = multiply(whole, tiling, cube_only=True)
        assert is_right
        return sum(load.reads[0].name == "a" for load in run.traces[0].by_pipe[MTE2])

    assert (loads_of_a(2), loads_of_a(1)) == (4, 12)


def said(run, kind="matmul-misuse"):
    return " ".join(finding.message for finding in run.findings if finding.kind == kind)


@pytest.mark.parametrize("shape", [(100, 16, 32), (16, 100, 32)])
def test_the_last_share_without_its_tail(shape):
    run, _ = multiply(whole, tiling_of(tiler(*shape)), has_tail=False)
    assert "only 36 of its 100 are left" in said(run)
    assert "set_tail" in said(run)
    assert "data_copy_pad" not in repr(run)


def test_a_tail_for_the_rows_does_not_excuse_the_columns():
    def rows_only(*arguments):
        matmul, c_gm = prepared(*arguments, has_tail=False)
        matmul.set_tail(16)
        matmul.iterate_all(c_gm)
        matmul.end()

    assert "only 36 of its 100 are left" in said(multiply(rows_only, tiling_of(tiler(16, 100, 32)))[0])


def test_too_few_blocks_for_the_tiling():
    run, is_right = multiply(whole, tiling_of(tiler(256, 256, 64, 4)), blocks=1)
    assert not is_right
    assert "for 4 cores, and the launch has 2" in said(run)


def test_more_blocks_need_a_guard():
    assert multiply(whole, fixed(), blocks=2)[0].ok
    assert "This core has no share" in said(multiply(whole, fixed(), blocks=2, is_guarded=False)[0])


@pytest.mark.parametrize("by_block", [False, True])
def test_two_vector_cores_that_ask_for_one_c_are_told_so_and_the_mend_works(by_block):
    def body(a, b, bias, c, workspace, tiling, is_mended):
        matmul = asc.adv.Matmul(*(asc.adv.MatmulType(GM, ND, each.dtype) for each in (a, b, c)))
        asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)
        matmul.set_tensor_a(gm(a))
        matmul.set_tensor_b(gm(b))
        matmul.set_bias(gm(bias))
        if is_mended and asc.get_sub_block_idx() != 0:
            return
        if by_block:
            for _ in matmul.iterate():
                matmul.get_tensor_c(gm(c))
        else:
            matmul.iterate_all(gm(c))
        matmul.end()

    api = tiler(64, 96, 64, cores=1)
    api.set_fix_split(32, 32, 32)
    (race,) = multiply(body, tiling_of(api), is_mended=False)[0].errors
    assert "two vector cores of a block have asked the Matmul for the same C" in race.message
    assert "only where get_sub_block_idx() is 0" in race.message
    assert "pipe_barrier" not in race.message
    run, is_right = multiply(body, tiling_of(api), is_mended=True)
    assert (alarms(run), is_right) == ([], True)


def test_two_vector_cores_may_take_turns_at_one_c():
    def body(a, b, bias, c, workspace, tiling):
        matmul = asc.adv.Matmul(*(asc.adv.MatmulType(GM, ND, each.dtype) for each in (a, b, c)))
        asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)
        matmul.set_tensor_a(gm(a))
        matmul.set_tensor_b(gm(b))
        matmul.set_bias(gm(bias))
        for turn in range(2):
            if asc.get_sub_block_idx() == turn:
                matmul.iterate_all(gm(c))
            asc.sync_all()
        matmul.end()

    run, is_right = multiply(body, tiling_of(tiler(64, 96, 64, cores=1)))
    assert (run.ok, is_right) == (True, True)


def test_no_system_workspace_matters_only_to_a_mixed_launch():
    small = np.zeros(64, np.uint8)
    assert "no system workspace" in said(multiply(whole, fixed(), workspace=small)[0])
    assert multiply(whole, fixed(), workspace=small, cube_only=True)[0].ok


def test_a_missing_end():
    run, _ = multiply(whole, fixed(), has_end=False)
    assert [(it.kind, it.severity) for it in run.findings if "Matmul" in it.message] == [
        ("left-on", "warning")
    ]


def test_a_tiling_that_was_never_filled():
    empty = replace(fixed(), base_k=0)
    assert "base_k is 0" in said(multiply(whole, empty)[0])


def test_a_tiling_too_large_for_l0c():
    assert "capacity" in alarms(multiply(whole, replace(fixed(), base_m=256, base_n=256), cube_only=True)[0])


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (lambda matmul, c: matmul.get_tensor_c(c), "has no block to fetch"),
        (lambda matmul, c: matmul.wait_iterate_all(), "waits for ever"),
        (lambda matmul, c: bool(matmul.iterate(sync=False)), "set_workspace"),
    ],
)
def test_calls_out_of_order(step, words):
    assert words in said(multiply(lambda *arguments: step(*prepared(*arguments)), fixed())[0])


@pytest.mark.parametrize(
    "step",
    [
        lambda matmul, c: matmul.iterate_batch(c),
        lambda matmul, c: matmul.set_quant_scalar(1),
        lambda matmul, c: bool(matmul.iterate(en_partial_sum=True)),
        lambda matmul, c: matmul.iterate_all(c, en_sequential_write=True),
        lambda matmul, c: asc.CubeFormat.NZ,
    ],
)
def test_what_is_left_out_is_refused_by_name(step):
    with pytest.raises(asc.NotEmulatedError):
        multiply(lambda *arguments: step(*prepared(*arguments)), fixed())


@pytest.mark.parametrize("seed", range(40))
def test_the_search_fits_the_chip_and_keeps_what_was_fixed(seed):
    rng = np.random.default_rng(seed)
    m, n, k = (int(2 ** rng.uniform(0, 13)) for _ in "mnk")
    cores, dtype = int(rng.integers(1, 49)), str(rng.choice(["float16", "float32", "int8"]))
    base_m = int(rng.choice([-1, 64, 128]))
    api = tiler(m, n, k, cores, dtype)
    api.set_fix_split(base_m, -1, -1)
    t, chip, size = tiling_of(api), vtlib.chip(), as_dtype(dtype).size_bytes
    assert t.m.ceildiv(t.single_core_m) * t.n.ceildiv(t.single_core_n) == t.used_core_num <= cores
    assert base_m in (-1, t.base_m)
    assert t.base_m * t.base_n * 4 * t.db_l0c <= chip.l0c_bytes
    assert max(t.base_m * t.db_l0a, t.base_n * t.db_l0b) * t.base_k * size <= chip.l0a_bytes
    assert (t.base_m * t.depth_a1 + t.base_n * t.depth_b1) * t.base_k * size + t.base_n * 4 <= chip.l1_bytes


def test_the_search_gives_minus_one_where_nothing_fits():
    api = tiler(1024, 1024, 1024)
    api.set_fix_split(256, 256, -1)
    assert api.get_tiling(asc.adv.TCubeTiling()) == -1


@pytest.mark.parametrize(("side", "cores", "has_tail"), [(512, 16, False), (2048, 24, True)])
def test_the_search_takes_a_tail_only_where_that_saves_much(side, cores, has_tail):
    tiling = tiling_of(tiler(side, side, side, 24))
    assert tiling.used_core_num == cores
    assert bool(side % tiling.single_core_m or side % tiling.single_core_n) == has_tail


def test_two_requests_for_one_c_that_do_not_wait_are_told_so_and_the_mend_works():
    def body(a, b, bias, c, workspace, tiling, is_mended):
        matmul = asc.adv.Matmul(*(asc.adv.MatmulType(GM, ND, each.dtype) for each in (a, b, c)))
        asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)
        for _ in range(0 if asc.get_sub_block_idx() else 2):
            matmul.set_tensor_a(gm(a))
            matmul.set_tensor_b(gm(b))
            matmul.set_bias(gm(bias))
            matmul.iterate_all(gm(c), sync=False, wait_iterate_all=is_mended)
            if is_mended:
                matmul.wait_iterate_all()
        matmul.end()

    tiling = tiling_of(tiler(64, 96, 64, cores=1))
    (race,) = multiply(body, tiling, is_mended=False)[0].errors
    assert "call wait_iterate_all before the second" in race.message
    run, is_right = multiply(body, tiling, is_mended=True)
    assert (alarms(run), is_right) == ([], True)
