import csv
import io

import numpy as np
import pytest

from vtcourse.kernels.tuned import AddSettings, time_add
from vtlib.hardware import Pipe
from vtlib.kernels.fused_matmul import run_matmul_leaky_relu

ADD = AddSettings(length=2**18, cores=4, tile=4096, buffers=2)


def test_the_columns_are_the_runs_own_figures():
    run = time_add(ADD)
    profile = run.profile
    assert (profile["Task Duration"], profile["Block Num"]) == (run.duration_us, 4)
    assert profile["aiv_vec_time"] == run.busy_us["V"]
    assert profile["aiv_mte2_ratio"] == pytest.approx(run.busy_us["MTE2"] / profile["aiv_time"])
    assert profile["aiv_total_cycles"] == pytest.approx(profile["aiv_time"] * 4 * 1850, abs=1)
    assert not [name for name in profile if name.startswith("aic")]


def test_a_mixed_launch_averages_each_kind_of_core_apart():
    a, b = np.empty((512, 256), "half"), np.empty((256, 128), "half")
    run = run_matmul_leaky_relu(a, b, np.empty(128, "float32"), cores=1, values=False)[1]
    first_vector_core = run.timing.busy_ns[1]
    assert run.profile["aiv_vec_time"] == pytest.approx(first_vector_core[Pipe.V] / 1000)
    assert all(
        0 < run.profile[f"{name}_ratio"] < 1 for name in ("aic_mac", "aic_mte2", "aiv_vec", "aiv_mte3")
    )


def test_a_real_row_is_laid_beside_it():
    file = io.StringIO("Op Name,Task Duration(us),Block Dim,aiv_vec_ratio\r\nAdd,12.5\t,4,0.25\r\n")
    rows = [line.split() for line in time_add(ADD).profile.beside(next(csv.DictReader(file))).splitlines()]
    assert [row[-1] for row in rows if row[0] in ("Task", "Block", "aiv_vec_ratio")] == ["12.5", "4", "0.25"]
    with pytest.raises(ValueError, match="none of msprof's columns"):
        time_add(ADD).profile.beside({"time": 3})


def beside(text):
    return time_add(ADD).profile.beside(next(csv.DictReader(io.StringIO(text))))


@pytest.mark.parametrize(
    "headings",
    [
        "Task Duration（us）,aiv_time（us）",
        "\ufeffTask Duration(us), aiv_time (µs)",
        "task_duration(us)\t,Aiv Time(us)",
        '\ufeff"TASK DURATION(US)","AIV_TIME(US)"',
    ],
)
def test_headings_are_read_as_people_save_them(headings):
    assert beside(f"{headings}\n12.5,9\n") == beside("Task Duration(us),aiv_time(us)\n12.5,9\n")


def test_a_time_in_another_unit_keeps_it():
    assert "0.009 ms" in beside("aiv_time(ms)\n0.009\n")


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("Task Duration(us);aiv_time(us)\n12.5;9\n", "delimiter=';'"),
        ("Task Duration(us)\taiv_time(us)\n12.5\t9\n", r"delimiter='\\t'"),
        ("My Add\nTask Duration(us),aiv_time(us)\n12.5,9\n", "title above its headings"),
    ],
)
def test_a_file_that_was_misread_is_told_why(text, mend):
    with pytest.raises(ValueError, match=mend):
        beside(text)
