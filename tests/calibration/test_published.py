"""The model against every published run. One file, so that one worker emulates each run once."""

from statistics import mean

import numpy as np
import pytest

import vtlib
from tests.calibration import report
from tests.calibration.refit import CHIPS, evidence, improved, residuals
from tests.calibration.runs import COST_TABLE, ORDER_ONLY, cases, held_back
from tests.snippets import advice
from vtlib.hardware.measured import published_runs

ADDS = {row["id"] for row in published_runs("add")}
FIRST_RUNS = ("Bank placements", "8192-cubed matmuls")


def test_the_runs_held_back_are_within_a_tenth_on_average():
    assert mean(abs(case.error()) for case in held_back().values()) < 0.1


@pytest.mark.parametrize("name", held_back())
def test_a_run_held_back_is_within_a_quarter_or_has_a_caveat(name):
    case = held_back()[name]
    assert abs(case.error()) < 0.25 or case.run.caveat


def test_no_run_is_both_fitted_and_held_back():
    assert not cases().keys() & held_back().keys()


@pytest.mark.parametrize("regime", ["A small copy for each row", "Softmax and LayerNorm, row by row"])
def test_row_wise_kernels_are_within_a_tenth(regime):
    assert max(abs(case.error()) for case in cases().values() if case.regime == regime) < 0.1


def test_the_readmes_errors():
    errors = [abs(it.error()) for it in report.timed_runs()]
    assert (len(errors), round(mean(errors), 2), round(max(errors), 2)) == (128, 0.04, 0.23)
    errors = [abs(case.error()) for case in held_back().values()]
    vouched = [abs(case.error()) for case in held_back().values() if not case.run.caveat]
    assert (len(errors), round(mean(errors), 2), round(max(vouched), 2)) == (48, 0.09, 0.12)


@pytest.mark.parametrize(
    "name", [name for name, it in cases().items() if it.regime in (*FIRST_RUNS, COST_TABLE) or name in ADDS]
)
def test_the_vendors_tuning_steps_and_cost_table(name):
    case = cases()[name]
    assert abs(case.error()) < (0.06 if case.regime == COST_TABLE else 0.04)
    assert not case.vector_us or abs(case.vector_error()) < 0.03


@pytest.mark.parametrize("row", published_runs("banks"), ids=lambda row: row["id"])
def test_bank_advice_goes_to_the_placements_that_were_slow(row):
    assert ("bank-conflict" in advice(cases()[row["id"]].run)) == (row["conflict"] != "none")


@pytest.mark.parametrize("name", ["add_16M_cold", "add_32M_cold", "add_16M_warm", "relu_b1", "relu_b4"])
def test_data_of_l2s_size_and_kernels_that_are_mostly_launch(name):
    assert abs(cases()[name].error()) < 0.05


@pytest.mark.parametrize(("name", "measured_us"), [("mul_b1", 2.243), ("mul_b64", 12.602)])
def test_a_second_input_costs_a_warm_kernel_only_its_bytes(name, measured_us):
    """By the source's profiles. Its report has these 1.4 times as long."""
    assert cases()[name].modelled_us() == pytest.approx(measured_us, rel=0.05)


def test_a_warm_cube_kernel_can_start_within_a_whole_measured_one():
    """BobbyWeng/cannbot-ascendc-vs-pypto has a matmul of 256 x 32 x 256 on one core in 3.54 us."""
    assert vtlib.chip("910B3").launch_ns(1, on_cube=True, is_cold=False) < 3540


def test_halving_beats_reducing_repeats_and_neither_time_is_vouched_for():
    by_repeats, by_halving = (cases()[name] for name in ORDER_ONLY)
    assert by_halving.modelled_us() < by_repeats.modelled_us()
    assert by_halving.run.caveat
    assert by_repeats.run.caveat


@pytest.mark.parametrize(
    "name",
    [
        "a2_add_c4_v2",
        "mul_b16",
        "rowdiv_b4",
        "gelu_1core",
        "empty_128",
        "half_grid",
        "relu_b1",
        "add_16M_cold",
        "softmax_2048",
        "reduce_sum_b4",
        "mul_cold_b64",
        "B_copy_f32_4k_k32_g56",
    ],
)
def test_a_published_run_has_no_caveat(name):
    assert cases()[name].run.caveat == ""


@pytest.mark.parametrize("name", CHIPS.values())
def test_fitting_again_gains_less_than_a_point(name):
    chip = vtlib.chip(name)
    now, then = (
        np.sqrt(np.mean([residuals(case, it)[0] ** 2 for case in evidence(chip)]))
        for it in (chip, improved(chip, damping=0.1))
    )
    assert now - then < 0.01


def test_the_model_page_has_todays_errors_and_constants():
    page = report.PAGE.read_text(encoding="utf-8")
    assert report.with_fresh_tables(page) == page, "run python -m tests.calibration.report"
    assert [name for name in vars(vtlib.chip().rates) if f"| `{name}` |" not in page] == []
    assert report.plot().startswith(b"\x89PNG")
