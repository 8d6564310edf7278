"""An operator with one planted fault for each attribute value. `examine` is given no shapes."""

import numpy as np
import pytest

import vtlib
from tests.examination.planted import FAULTS, HOST, KERNEL

ONE_ROW = {"dtypes": ["float32"], "cases": 36}  # the half of the default cases that are in float


@pytest.fixture(scope="module")
def operator():
    return vtlib.ascendc(KERNEL, "shift").tiled_by(vtlib.ascendc(HOST, "plan"))


def reference(x, shift):
    return x + shift


def examined(operator, fault, **options):
    return vtlib.examine(operator, reference, "(m,n),(n)->(m,n)", attributes={"fault": fault}, **options)


def test_the_twin_with_no_fault_passes_and_names_the_key_that_nothing_reaches(operator):
    report = examined(operator, 0, cases=24)
    assert report.ok, report
    assert report.failure is None
    assert report.unreached_keys == (7,)
    assert {it.case.dtype for it in report.outcomes} == {"float16", "float32"}
    assert {it.tiling.key for it in report.outcomes if it.tiling} == {1, 2}


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_found_and_shrunk(operator, name):
    number, says, smallest = FAULTS[name]
    report = examined(operator, number, **ONE_ROW)
    assert not report.ok
    assert says in " ".join(repr(report).split()), report
    assert report.failure.inputs[0].shape == smallest, report


def test_the_line_in_the_report_runs_the_failure_again(operator):
    report = examined(operator, FAULTS["a tail is rounded down"][0], **ONE_ROW)
    again = eval(report.again, {"vtlib": vtlib, "op": operator, "reference": reference})
    assert len(again.outcomes) == 1
    assert np.array_equal(again.failure.inputs[0], report.failure.inputs[0])
    assert repr(again.failure) == repr(report.failure)


def test_a_report_in_which_nothing_ran_is_not_ok(operator):
    report = examined(operator, 0, shapes=[(70_000, 1)])
    assert (report.ok, report.failure) == (False, None)
    assert "no case ran" in repr(report)
    assert "declined: (m=70000" in repr(report)
