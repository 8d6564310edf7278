"""What a launch inherits is unknown, and what a call leaves in the core's registers is the next one's."""

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms, floats, launch, load, store, ub, zeros
from vtlib import asc

F, UNARY = asc.float32, asc.UnaryRepeatParams()


@pytest.mark.parametrize(
    ("before", "kinds"),
    [
        (lambda: None, ["uninitialized"]),
        (asc.set_mask_norm, ["uninitialized"]),
        (asc.init_soc_state, []),
        (asc.TPipe, []),
        (asc.reset_mask, []),
        (lambda: asc.set_vector_mask(64), []),
        (lambda: asc.duplicate(ub(512, 8), 0, 8), []),
    ],
)
def test_a_mask_that_nothing_set(before, kinds):
    def body(x):
        load(local := ub(0, 64), x, 64)
        before()
        asc.abs(local, local, 0, 1, UNARY, is_set_mask=False)

    assert alarms(launch(body, floats(64))) == kinds


@pytest.mark.parametrize(
    ("on", "off"),
    [
        (lambda: asc.set_atomic_add(F), asc.set_atomic_none),
        (lambda: asc.set_atomic_max(F), asc.init_soc_state),
        (asc.set_mask_count, asc.set_mask_norm),
    ],
)
def test_a_mode_that_is_left_on(on, off):
    assert alarms(launch(on)) == ["left-on"]
    assert not alarms(launch(lambda: (on(), off())))


def test_brcb_turns_all_lanes_on():
    def body(x):
        load(local := ub(0, 64), x, 64)
        asc.set_vector_mask(5)
        asc.brcb(ub(512, 64), local, 1, asc.BrcbRepeatParams())
        asc.muls(local, local, 2, 0, 1, UNARY, is_set_mask=False)
        store(x, local, 64)

    x = np.ones(64, "float32")
    assert not alarms(launch(body, x))
    assert (x == 2).all()


@pytest.mark.parametrize(
    ("chip", "sets_mask", "kinds"),
    [("910B1", True, ["unsupported"]), ("910B1", False, []), ("950PR", True, [])],
)
def test_a_number_as_the_mask_in_counter_mode(chip, sets_mask, kinds):
    def body(x):
        load(local := ub(0, 64), x, 64)
        asc.set_mask_count()
        asc.set_vector_mask(5, F, asc.MaskMode.COUNTER)
        asc.muls(local, local, 2, 5, 1, UNARY, is_set_mask=sets_mask)
        asc.set_mask_norm()
        store(x, local, 64)

    x = np.ones(64, "float32")
    run = launch(body, x, chip=chip)
    assert alarms(run) == kinds
    assert "a count of 31" in run.findings[0].message if kinds else x.sum() == 69


def padded(*pads):
    def body(x, z):
        asc.set_pad_value(9.0)
        for index, pad in enumerate(pads):
            rows = asc.DataCopyParams if isinstance(pad, asc.DataCopyPadParams) else asc.DataCopyExtParams
            asc.data_copy_pad(local := ub(32 * index, 8), x, rows(1, 20), pad)
        store(z, local, 8)

    z = zeros(8)
    assert not alarms(launch(body, floats(5), z))
    return z[-1]


def test_a_padded_copy_overwrites_the_pad_register():
    own, held = (asc.DataCopyPadExtParams(F, is_pad, 0, 3, 4.0) for is_pad in (True, False))
    assert (padded(held), padded(own, held)) == (9, 4)


def test_the_short_params_pad_with_a_bit_pattern():
    assert padded(asc.DataCopyPadParams(True, 0, 3, 0x3FC00000)) == 1.5
    assert 0 < padded(asc.DataCopyPadParams(True, 0, 3, 1)) < 1e-44


def with_workspace(body, monkeypatch, cores=1, padding_bytes=0, length=8):
    """As an operator is launched: nothing has written its workspace, and the runtime has padded its tensors."""
    launch_core = vtlib.asc.kernel.launch

    def launch_operator(name, front, memory, *rest):
        workspace = memory.declarations["b"]
        workspace.is_unwritten = workspace.is_workspace = True
        for array in memory.declarations.values():
            array.is_from_runtime = True
            array.padding_bytes = padding_bytes
        return launch_core(name, front, memory, *rest)

    monkeypatch.setattr(vtlib.asc.kernel, "launch", launch_operator)
    return launch(body, floats(length), zeros(64), zeros(length), cores=cores)


@pytest.mark.parametrize("is_cleared", [False, True])
def test_atomics_into_a_workspace(is_cleared, monkeypatch):
    def body(x, workspace, z):
        if is_cleared and not asc.get_block_idx():
            asc.duplicate(blank := ub(32, 8), 0, 8)
            store(workspace, blank, 8)
        asc.sync_all()
        load(local := ub(0, 8), x, 8)
        asc.set_atomic_add(F)
        store(workspace, local, 8)
        asc.set_atomic_none()
        asc.sync_all()
        if asc.get_block_idx() == 3:
            load(local, workspace, 8)
            store(z, local, 8)

    assert alarms(with_workspace(body, monkeypatch, cores=4)) == ["uninitialized"] * (not is_cleared)


@pytest.mark.parametrize(("used", "kinds"), [(5, []), (6, ["uninitialized"])])
def test_garbage_may_pass_through_a_workspace_but_not_out_of_it(used, kinds, monkeypatch):
    def body(x, workspace, z):
        local = ub(0, 8)
        if not asc.get_block_idx():
            asc.duplicate(local, 1, 5)
            store(workspace, local, 8)
        asc.sync_all()
        if asc.get_block_idx():
            load(local, workspace, 8)
            store(z, local, used)

    assert alarms(with_workspace(body, monkeypatch, cores=2)) == kinds


@pytest.mark.parametrize(
    ("count", "is_summed", "kinds"),
    [(8, False, []), (8, True, ["uninitialized"]), (24, False, ["out-of-bounds"] * 2)],
)
def test_the_runtimes_padding_is_advice_and_unwritten(count, is_summed, kinds, monkeypatch):
    def body(x, workspace, z):
        load(local := ub(0, 24), x, count)
        if is_summed:
            asc.reduce_sum(local, local, local, count)
        store(z, local, count)

    run = with_workspace(body, monkeypatch, padding_bytes=44, length=5)
    assert alarms(run) == kinds
    assert (
        count == 24
        or "view into a larger one" in next(it for it in run.findings if it.kind == "padding").message
    )


@pytest.mark.parametrize(("counts", "kinds"), [(0, []), (3, ["uninitialized"])])
def test_the_barrier_in_software_needs_zeros(counts, kinds):
    run = launch(lambda x: asc.sync_all(x, ub(0, 16, asc.int32)), np.full(16, counts, "int32"), cores=2)
    assert alarms(run) == kinds


def test_the_barrier_in_software_needs_a_written_workspace_and_spoils_its_scratch(monkeypatch):
    def barrier_in(x, workspace, z):
        asc.sync_all(workspace.reinterpret_cast(asc.int32), ub(0, 8, asc.int32))

    def keeps(scratch_at):
        def body(counts, z):
            asc.duplicate(local := ub(0, 16, asc.int32), 1, 16)
            asc.sync_all(counts, local[scratch_at:])
            store(z, local, 8)

        return alarms(launch(body, zeros(8, "int32"), zeros(8, "int32")))

    assert (keeps(0), keeps(8)) == (["uninitialized"], [])
    assert alarms(with_workspace(barrier_in, monkeypatch)) == ["uninitialized"]


@pytest.mark.parametrize(("flag_id", "kinds"), [(14, ["flag-misuse"]), (10, [])])
def test_the_barrier_in_hardware_takes_a_cross_core_id(flag_id, kinds):
    def body():
        asc.cross_core_set_flag(flag_id, 0, asc.PipeID.PIPE_MTE3)
        asc.sync_all()
        asc.cross_core_wait_flag(flag_id)

    assert alarms(launch(body, cores=2)) == kinds


@pytest.mark.parametrize("blocks", [48, 49])
def test_a_block_that_can_never_start_does_not_run(blocks):
    def body(z):
        asc.duplicate(local := ub(0, 8), 1, 8)
        store(z[8 * asc.get_block_idx() :], local, 8)
        asc.sync_all()

    run = launch(body, z := zeros(8 * blocks), cores=blocks)
    assert alarms(run) == ["deadlock"] * (blocks > 48)
    assert z.sum() == 8 * 48


@pytest.mark.parametrize(
    ("chip", "held", "kinds"),
    [("910B1", "V", []), ("950PR", "V", ["core-overlap"]), ("950PR", "MTE2", []), ("950PR", "S", [])],
)
def test_on_3510_a_cross_core_wait_holds_only_its_pipe(chip, held, kinds):
    def body(x, z):
        ours, theirs = 8 * asc.get_block_idx(), 8 - 8 * asc.get_block_idx()
        asc.duplicate(local := ub(0, 8), ours + 1, 8)
        store(x[ours:], local, 8)
        asc.cross_core_set_flag(0, 0, asc.PipeID.PIPE_MTE3)
        asc.cross_core_wait_flag(0, 0, asc.PipeID[f"PIPE_{held}"])
        load(other := ub(32, 8), x[theirs:], 8)
        store(z[ours:], other, 8)

    run = launch(body, zeros(16), z := zeros(16), cores=2, chip=chip)
    assert alarms(run) == kinds
    assert kinds or (z[0], z[8], run.replay(1)[1][0]) == (9, 1, 9)


def test_a_wait_on_one_pipe_lets_another_signal():
    def body():
        asc.cross_core_wait_flag(0, 0, asc.PipeID.PIPE_MTE2)
        asc.cross_core_set_flag(0, 0, asc.PipeID.PIPE_MTE3)

    assert not alarms(launch(body, cores=2, chip="950PR"))
    assert alarms(launch(body, cores=2)) == ["deadlock"]


@pytest.mark.parametrize(
    ("chip", "second_id", "kinds"),
    [("950PR", 19, set()), ("950PR", 3, {"deadlock"}), ("910B1", 19, {"unsupported"})],
)
def test_mode_4_joins_the_cube_core_with_one_vector_core(chip, second_id, kinds):
    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
    def kernel():
        if asc.ascend_is_aic():
            asc.cross_core_set_flag(3, 4, asc.PipeID.PIPE_FIX)
            asc.cross_core_set_flag(second_id, 4, asc.PipeID.PIPE_FIX)
        else:
            asc.cross_core_wait_flag(3, 4, asc.PipeID.PIPE_MTE2)

    assert set(alarms(vtlib.emulate(kernel, cores=2, chip=chip))) == kinds


@pytest.mark.parametrize(("chip", "kinds"), [("950PR", []), ("910B1", ["unsupported"])])
def test_what_only_3510_has(chip, kinds):
    def rows_again(x, z):
        asc.data_copy_pad(
            local := ub(0, 16), x, asc.DataCopyExtParams(2, 32, -32), asc.DataCopyPadExtParams(F)
        )
        store(z, local, 16)

    def wide_rows(x):
        asc.data_copy(
            asc.LocalTensor(asc.half, asc.TPosition.A1, 0, 256),
            x,
            asc.Nd2NzParams(1, 2, 16, 0, 70_000, 16, 1, 0),
        )

    x, z = floats(8), zeros(16)
    assert alarms(launch(rows_again, x, z, chip=chip)) == kinds
    assert kinds or z.tolist() == [*x, *x]
    assert alarms(launch(wide_rows, zeros(70_016, "half"), chip=chip)) == kinds
    assert alarms(launch(lambda: asc.copy(ub(0, 8), ub(32, 8), 8), chip=chip)) == kinds
