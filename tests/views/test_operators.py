import re

import pytest

from vtlib import asc
from vtlib.views import explore


def modelled_us(explorer):
    return float(re.search(r"Model: ([\d,]+)", explorer.summary)[1].replace(",", ""))


@pytest.mark.parametrize(
    ("preset", "finding"),
    [
        ("Exact count", "truncated-copy"),
        ("Rounded up", "out-of-bounds"),
        ("data_copy_pad", "no error"),
        ("A lucky length", "no error"),
    ],
)
def test_each_copy_of_a_ragged_tile_gets_its_finding(preset, finding):
    explorer = explore.ragged_tile()
    explorer.press(preset)
    assert explorer.summary.endswith(f"finds: {finding}.")


@pytest.mark.parametrize(
    ("preset", "results"),
    [
        ("Sinh at 11.5", "half: inf; formula in float: 4.934e+04"),
        ("LogSigmoid at -12", "half: -inf; formula in float: -12;"),
        ("LogSigmoid at -100", "float: -inf; rewritten, in float: -100."),
    ],
)
def test_precision_shows_what_the_lesson_says(preset, results):
    explorer = explore.precision()
    explorer.press(preset)
    assert results in explorer.summary


def test_tuning_says_which_figure_is_scaled_measured_or_run_in_full():
    explorer = explore.add_tuning()
    explorer.press("Step 6")
    assert "scaled up from a short run. Measured: 185 µs" in explorer.summary
    scaled_us = modelled_us(explorer)
    explorer.press("Run in full")
    assert "run in full" in explorer.summary
    assert modelled_us(explorer) == pytest.approx(scaled_us, rel=0.02)
    explorer.set(cores=47)
    assert "No measurement" in explorer.summary
    explorer.press("Step 0")
    explorer.press("Run in full")
    assert "too many to run in full" in explorer.summary


def test_evidence_keeps_the_diagnosis_for_the_last_clue():
    @asc.jit
    def stuck(x, y, z, length, tile):
        asc.wait_flag(asc.HardEvent.MTE2_V)

    explorer = explore.evidence(stuck)
    assert explorer.summary == "The kernel hangs."
    explorer.press("The timeline")
    assert "deadlock" not in explorer.summary
    explorer.press("The findings")
    assert explorer.summary.startswith("deadlock")
