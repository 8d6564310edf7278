from dataclasses import replace

import pytest

from vtcourse.grading import Edit, KernelExercise, Launch, Output, Wrong, edge_cases, random_array
from vtcourse.grading.verbs import grade
from vtlib import asc
from vtlib.hardware import align_up, ceil_div


@asc.jit
def double(x: asc.GlobalAddress, z: asc.GlobalAddress, length: int, share: int, tile: int):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, tile)
    first = asc.get_block_idx() * share
    end = min(first + share, length)
    for start in range(first, end, tile):
        count = min(tile, end - start)
        asc.data_copy(local, x_gm[start:], count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)  # loaded
        asc.add(local, local, local, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[start:], local, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def launch(rng, length, cores, tile, dtype, **demands):
    x = random_array(rng, length, dtype)
    share = align_up(ceil_div(length, cores), dtype.block_length)
    return Launch(x, Output(x + x), length, share, tile, cores=cores, **demands)


ADD = "asc.add(local, local, local, count)"
STORE = "asc.data_copy(z_gm[start:], local, count)"
NO_BARRIER = Edit("asc.pipe_barrier(asc.PipeID.PIPE_ALL)  # loaded", "")
EXERCISE = KernelExercise(
    name="double",
    solution=double,
    launch=launch,
    cases=edge_cases(cores=4, tile=64),
    wrong=[Wrong(NO_BARRIER, "race", "The load takes time.")],
    hints=[],
    explanation="",
    seconds=1,
    instruction_limit=5000,
)


def verdict_on(edit, exercise=EXERCISE):
    return grade(exercise, exercise.wrong_answer(Wrong(edit)))


def test_another_right_answer_passes():
    assert verdict_on(Edit(ADD, "asc.muls(local, local, 2, count)")).passed
    assert verdict_on(Edit("asc.get_block_idx()", "(3 - asc.get_block_idx())")).passed


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (NO_BARRIER, "does not excuse a finding.\nA likely cause: The load takes time."),
        (
            Edit(ADD, "asc.mul(local, local, local, count)"),
            "length=8, cores=4, tile=64, dtype=float32\nWrong values",
        ),
        (Edit("min(tile, end - start)", "tile"), "out-of-bounds"),
        (Edit("first, end, tile", "first, end - tile + 1, tile"), "never to have been written"),
        (Edit(STORE, f"{STORE}; asc.data_copy(x_gm[start:], local, count)"), "changed its input `x`"),
        (
            Edit("idx() * share", "idx() * length", Edit("first + share", "first + length")),
            "One core stores 100%",
        ),
        (Edit("idx() * share", "idx() * 0", Edit("first + share", "length")), "core-overlap"),
        (Edit(ADD, "[local.set_value(i, 2 * local.get_value(i)) for i in range(count)]"), "unsupported"),
        (
            Edit(ADD, "[local.set_value(i, 2 * float(local.get_value(i))) for i in range(count)]"),
            "done in Python",
        ),
        (Edit(ADD, "while True: " + ADD), "did not finish in 5,000 instructions"),
        (Edit(ADD, "while True: pass"), "did not finish in time"),
        (Edit(ADD, "raise SystemExit"), "tried to exit"),
        (Edit(ADD, "asc.add(local, local, count)"), "raised TypeError"),
        (Edit("@asc.jit", ""), "@asc.jit above it"),
    ],
)
def test_wrong_answers_fail_for_their_reason(edit, says):
    verdict = verdict_on(edit)
    assert verdict.status == "failed"
    assert says in verdict.message
    assert grade(EXERCISE, double).passed


def test_writing_the_array_from_python_does_not_pass(monkeypatch):
    arrays = []
    fresh = Launch.fresh_arguments
    monkeypatch.setattr(Launch, "fresh_arguments", lambda self: arrays.append(fresh(self)) or arrays[-1])

    @asc.jit
    def on_the_host(x, z, length, share, tile):
        arrays[-1][1][:] = 2 * arrays[-1][0]

    assert "computed on the host" in grade(EXERCISE, on_the_host).message


@pytest.mark.parametrize(
    ("demand", "says"),
    [
        ({"min_overlap": 0.5}, "overlap too little"),
        ({"budget_us": 0.5}, "time budget"),
        ({"forbid": ["no-overlap"]}, "no-overlap"),
    ],
)
def test_speed_counts_only_where_it_is_asked(demand, says):
    case = {"length": 65536, "cores": 1, "tile": 2048, "dtype": asc.half}
    assert grade(replace(EXERCISE, cases=[case]), double).passed
    verdict = grade(replace(EXERCISE, cases=[case | demand]), double)
    assert says in verdict.message
    assert verdict.picture.cores == 1


@pytest.mark.parametrize(
    ("demand", "says"), [({"min_buffers": 2}, "Too few buffers"), ({"flags_only": True}, "Use flags alone")]
)
def test_a_right_kernel_fails_if_it_is_not_the_design_asked_for(demand, says):
    exercise = replace(EXERCISE, launch=lambda rng, **case: launch(rng, **case, **demand))
    assert says in grade(exercise, double).message
