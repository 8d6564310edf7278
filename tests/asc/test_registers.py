"""What each call leaves in the core's registers, and what it takes from them, on both chips."""

import numpy as np
import pytest

from tests.asc.test_lanes import on_chip
from tests.snippets import alarms, floats, launch, ub, zeros
from vtlib import asc

ONES = np.ones(128, "float32")
UNARY = asc.UnaryRepeatParams()
BINARY = asc.BinaryRepeatParams()
LT = asc.CMPMODE.LT
BY_TENSOR = asc.SelMode.VSEL_TENSOR_TENSOR_MODE


def spare(dtype=asc.float32):
    return ub(8192, 256, dtype)


def offsets():
    tensor = ub(16384, 128, asc.uint32)
    asc.duplicate(tensor, 0, 128)
    return tensor


def lanes_after(step, chip):
    """How many lanes a call takes from the register, where 5 were set before `step`; and the alarms."""

    def body(z, x):
        places = offsets()
        asc.set_vector_mask(5)
        step(x, places)
        asc.adds(z, x, 0, 0, 1, UNARY, is_set_mask=False)

    z, run = on_chip(body, zeros(64), ONES, chip=chip)
    return int(z.sum()), alarms(run)


UNKNOWN = (64, ["uninitialized"])
STEPS = {  # the step, and what is found after it on 2201 and on 3510
    "a count": (lambda x, _: asc.abs(spare(), x, 8), (64, []), (5, [])),
    "a number": (lambda x, _: asc.abs(spare(), x, 9, 1, UNARY), (9, []), (5, [])),
    "bits": (lambda x, _: asc.abs(spare(), x, [7, 0], 1, UNARY), (3, []), (3, [])),
    "brcb": (lambda x, _: asc.brcb(spare(), x, 1, asc.BrcbRepeatParams()), (64, []), (5, [])),
    "compare a count": (lambda x, _: asc.compare(spare(asc.uint8), x, x, LT, 64), (5, []), (5, [])),
    "compare repeats": (lambda x, _: asc.compare(spare(asc.uint8), x, x, LT, 9, 1, BINARY), (5, []), (5, [])),
    "gather": (lambda x, places: asc.gather(spare(), x, places, 0, 70), (6, []), (5, [])),
    "reduce_sum": (lambda x, _: asc.reduce_sum(spare(), x, spare()[8:], 70), (64, []), (5, [])),
    "reduce_sum of repeats": (
        lambda x, _: asc.reduce_sum(spare(), x, spare()[8:], 64, 2, 8),
        UNKNOWN,
        (5, []),
    ),
    "reduce_max": (lambda x, _: asc.reduce_max(spare(), x, spare()[8:], 70), UNKNOWN, (5, [])),
    "create_vec_index": (lambda x, _: asc.create_vec_index(spare(), 0, 70), UNKNOWN, (5, [])),
    "gather_mask": (
        lambda x, _: asc.gather_mask(spare(), x, 1, False, 0, asc.GatherMaskParams()),
        UNKNOWN,
        UNKNOWN,
    ),
}


@pytest.mark.parametrize(("step", "on_2201", "on_3510"), STEPS.values(), ids=STEPS)
def test_the_mask_that_a_call_leaves(step, on_2201, on_3510):
    assert lanes_after(step, "910B1") == on_2201
    assert lanes_after(step, "950PR") == on_3510


@pytest.mark.parametrize("name", ["reduce_sum of repeats", "reduce_max", "create_vec_index", "gather_mask"])
def test_a_mask_that_is_set_again_is_known(name):
    def step(x, places):
        STEPS[name][0](x, places)
        asc.set_vector_mask(11)

    assert lanes_after(step, "910B1") == (11, [])


@pytest.mark.parametrize("name", ["gather", "reduce_max", "create_vec_index"])
@pytest.mark.parametrize(("chip", "kinds"), [("910B1", ["unsupported"]), ("950PR", [])])
def test_a_count_that_is_made_of_repeats_in_counter_mode(name, chip, kinds):
    def body(z, x):
        places = offsets()
        asc.set_mask_count()
        STEPS[name][0](x, places)
        asc.set_mask_norm()

    assert alarms(on_chip(body, zeros(64), ONES, chip=chip)[1]) == kinds


@pytest.mark.parametrize(
    ("name", "chip", "kinds"),
    [
        ("a count", "910B1", []),
        ("a count", "950PR", ["left-on"]),
        ("gather_mask", "910B1", []),
        ("compare a count", "910B1", ["left-on"]),
    ],
)
def test_which_calls_end_counter_mode(name, chip, kinds):
    def body(z, x):
        asc.set_mask_count()
        STEPS[name][0](x, None)

    assert alarms(on_chip(body, zeros(64), ONES, chip=chip)[1]) == kinds


@pytest.mark.parametrize(("chip", "lanes"), [("910B1", 70), ("950PR", 3)])
def test_a_count_with_the_mask_set_outside(chip, lanes):
    def body(z, x):
        asc.set_mask_count()
        asc.set_vector_mask(70, mode=asc.MaskMode.COUNTER)
        asc.reduce_sum(z, x, spare(), 3, is_set_mask=False)
        asc.set_mask_norm()

    z, run = on_chip(body, zeros(8), ONES, chip=chip)
    assert (z[0], alarms(run)) == (lanes, [])


def test_compare_ignores_even_a_mask_of_0_on_2201():
    bits, run = on_chip(
        lambda bits, x: asc.compare_scalar(bits, x, 2, LT, 0, 2, UNARY), zeros(32, "uint8"), ONES
    )
    assert (bits.tolist(), alarms(run)) == ([255] * 16 + [0] * 16, [])


def test_select_always_sets_its_mask_on_2201():
    def body(z, x, bits):
        asc.set_vector_mask(5)
        asc.select(z, bits, x, x, BY_TENSOR, 9, 1, BINARY, is_set_mask=False)

    assert on_chip(body, zeros(64), ONES, zeros(32, "uint8"))[0].sum() == 9


@pytest.mark.parametrize(
    ("chip", "mode", "chosen", "kinds"),
    [
        ("910B1", BY_TENSOR, None, ["uninitialized"]),
        ("910B1", asc.SelMode.VSEL_CMPMASK_SPR, 2, []),
        ("950PR", BY_TENSOR, 1, []),
    ],
)
def test_select_goes_through_the_comparison_register(chip, mode, chosen, kinds):
    def body(z, one, two, bits):
        asc.compare(one, two, LT, 64, BINARY)
        asc.get_cmp_mask(ub(16384, 32, asc.uint8))
        asc.select(spare(), bits, one, two, mode, 64)
        asc.reset_mask()
        asc.select(z, one, two, 1, BINARY, asc.SelMode.VSEL_CMPMASK_SPR)

    z, run = on_chip(body, zeros(64), ONES, 2 * ONES, zeros(32, "uint8"), chip=chip)
    assert alarms(run) == kinds
    assert chosen is None or set(z) == {chosen}


@pytest.mark.parametrize(
    ("chip", "before", "scale", "kinds"),
    [
        ("910B1", lambda: asc.set_deq_scale(0.25), 0.25, []),
        ("910B1", asc.init_soc_state, 1, ["uninitialized"]),
        ("950PR", asc.init_soc_state, 1, []),
        ("950PR", lambda: None, 1, ["uninitialized"]),
    ],
)
def test_int32_to_half_takes_the_scale(chip, before, scale, kinds):
    def body(z, x):
        before()
        asc.cast(z, x, asc.RoundMode.CAST_NONE, 64)

    x = np.arange(-32, 32, dtype="int32") * 1001
    z, run = on_chip(body, zeros(64, "half"), x, chip=chip)
    assert np.array_equal(z, (x * scale).astype("half"))
    assert alarms(run) == kinds


def test_resetting_a_tpipe_resets_the_cores_state():
    def body():
        pipe = asc.TPipe()
        asc.set_mask_count()
        asc.set_atomic_add(asc.float32)
        pipe.reset()

    assert not alarms(launch(body))


def test_the_registers_that_reductions_leave():
    found = []

    def body(z, x):
        asc.reduce_sum(z, x, spare(), 4)
        asc.whole_reduce_min(z[8:], x, 64, 3, 1, 1, 8)
        asc.adds(z, z, 1, 16)
        found.extend([asc.get_acc_val(), asc.get_reduce_max_min_count(), asc.get_reduce_max_min_count(True)])

    x = floats(192).round()
    x[150] = -9
    assert not alarms(on_chip(body, zeros(16), x)[1])
    assert found == [x[:4].sum(), -9, 150]
    assert alarms(launch(asc.get_acc_val)) == ["uninitialized"]
