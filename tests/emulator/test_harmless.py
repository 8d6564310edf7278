"""What looks wrong and runs right on a chip is no error. Each has its twin, which does harm."""

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms, barrier, floats, gm, launch, load, store, ub, zeros
from vtlib import asc

RESERVED = 188416


@pytest.mark.parametrize(
    ("pitch", "reads_back", "is_ok"), [(5, False, True), (6, False, False), (5, True, False)]
)
def test_garbage_that_a_later_store_covers(pitch, reads_back, is_ok):
    def body(z):
        row = ub(0, 8)
        asc.duplicate(row, 1, 5)
        store(z, row, 8)
        barrier()
        if reads_back:
            load(ub(32, 8), z, 8)
        store(z[pitch:], row, 5)

    run = launch(body, zeros(pitch + 5))
    assert alarms(run) == ["uninitialized"] * (not is_ok)
    assert pitch == 5 or "in 1 of its 8 elements" in run.errors[0].message


@pytest.mark.parametrize(("count", "is_ok"), [(5, True), (6, False)])
def test_garbage_may_pass_through_a_parameter_that_is_called_workspace(count, is_ok):
    @asc.jit
    def kernel(z, user_workspace):
        row, again = ub(0, 8), ub(32, 8)
        asc.duplicate(row, 1, 5)
        store(gm(user_workspace), row, 8)
        barrier()
        load(again, gm(user_workspace), 8)
        store(gm(z), again, count)

    run = vtlib.emulate(kernel, zeros(count), zeros(16), cores=1)
    assert [finding.kind for finding in run.findings] == ["uninitialized"] * (not is_ok)


@pytest.mark.parametrize(
    ("use", "is_ok"), [("unused", True), ("dead", True), ("further on", True), ("copied meanwhile", False)]
)
def test_select_s_scratch_does_harm_only_to_bytes_in_use(use, is_ok):
    def body(x, z):
        tenant, data, bits = ub(RESERVED, 128), ub(0, 64), ub(512, 32, asc.uint8)
        load(data, x, 64)
        if use == "dead":
            asc.abs(tenant, data, 64)
            asc.add(data, data, tenant, 64)
        if use == "further on":
            load(tenant[64:], x, 64)
        if use == "copied meanwhile":
            asc.data_copy(tenant, x, 64)
        asc.compare_scalar(bits, data, 0, asc.CMPMODE.LT, 64)
        asc.select(data, bits, data, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
        store(z, tenant[64:] if use == "further on" else data, 64)

    run = launch(body, floats(64), zeros(64))
    assert [error.kind for error in run.errors] == ["capacity"] * (not is_ok)
    assert any("reserves" in finding.message for finding in run.findings)


@pytest.mark.parametrize(("chip", "is_ok"), [("910B1", True), ("950PR", False)])
def test_a_comparison_into_words(chip, is_ok):
    def body(x, z):
        data, bits = ub(0, 64), ub(512, 16, asc.uint16)
        load(data, x, 64)
        asc.compare_scalar(bits, data, 0, asc.CMPMODE.LT, 64)
        store(z, bits, 4)

    x, z = floats(64), zeros(4, "uint16")
    run = launch(body, x, z, chip=chip)
    assert (run.ok, alarms(run)) == (is_ok, ["unsupported"])
    assert np.array_equal(np.unpackbits(z.view("uint8"), bitorder="little"), x < 0)


@pytest.mark.parametrize(("call", "expected"), [(asc.adv.sum, []), (asc.adv.mean, ["misaligned"])])
def test_a_sum_may_go_to_any_element(call, expected):
    def body(x, z):
        data, results = ub(0, 64), ub(512, 8)
        load(data, x, 64)
        for row in range(2):
            call(results[row:], data[32 * row :], asc.adv.SumParams(1, 32, 32), ub(1024, 256, asc.uint8))
        store(z, results, 2)

    assert alarms(launch(body, floats(64), zeros(2))) == expected
