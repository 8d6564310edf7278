import dataclasses

import ml_dtypes
import numpy as np
import pytest

import vtlib
from vtlib import asc
from vtlib.hardware import as_dtype, banks, whole_number
from vtlib.hardware.measured import published_runs


@pytest.mark.parametrize("spelling", ["half", "fp16", "FLOAT16", np.float16, np.dtype("f2"), asc.half])
def test_spellings_of_half(spelling):
    assert as_dtype(spelling) is asc.float16
    assert as_dtype(spelling).sizeof() == 2


def test_float_is_32_bits_and_bfloat16_is_known():
    assert as_dtype("float") is asc.float32
    assert as_dtype(ml_dtypes.bfloat16) is as_dtype("bf16") is asc.bfloat16


@pytest.mark.parametrize("spelling", ["float64", np.complex64, float, None, 16, np.dtype(">f2")])
def test_unknown_dtype(spelling):
    with pytest.raises(ValueError, match="dtype must be one of float16"):
        as_dtype(spelling)


def test_chips():
    assert {vtlib.chip(name) for name in ("Ascend910B1", "910b1", "dav-2201", vtlib.chip())} == {
        vtlib.chip("910B1")
    }
    assert vtlib.chip("dav-3510").name == "950PR"
    with pytest.raises(dataclasses.FrozenInstanceError):
        vtlib.chip().ub_bytes = 1
    with pytest.raises(ValueError, match=r"chip must be one of 910B1.*'H100'"):
        vtlib.chip("H100")


@pytest.mark.parametrize(
    ("value", "rules", "message"),
    [
        (0, {}, "at least 1, not 0; the nearest legal value is 1"),
        (2.7, {}, "a whole number .*nearest legal value is 3"),
        (100, {"multiple": 16}, "a multiple of 16, not 100; the nearest legal value is 96"),
        (-5, {"multiple": 16}, "nearest legal value is 16"),
        (70, {"most": 63, "multiple": 16}, "at most 63, not 70; the nearest legal value is 48"),
        (True, {}, "a whole number, not True"),
        ("8", {}, "a whole number, not '8'"),
        (float("nan"), {}, "a whole number, not nan"),
    ],
)
def test_whole_number_names_the_rule(value, rules, message):
    with pytest.raises(ValueError, match=f"size must be .*{message}"):
        whole_number("size", value, **rules)


@pytest.mark.parametrize("row", published_runs("banks"), ids=lambda row: row["id"])
def test_bank_rule_matches_the_published_conflicts(row):
    dst, *sources = (int(row[key], 0) for key in ("dst", "src0", "src1"))
    assert banks.conflicts(vtlib.chip(), dst, sources, 64) == {row["conflict"].replace("_", "-"): 64}


def test_a_conflict_ends_where_an_operand_leaves_its_tier():
    assert banks.conflicts(vtlib.chip(), 0xC100, [0], 128) == {"read-write": 63, "none": 65}
