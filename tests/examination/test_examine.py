"""`examine` on a Python kernel, its options and its refusals; and `vtlib test`."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import vtlib
from tests.examination.planted import HOST, KERNEL
from tests.snippets import gm, load, store, ub
from vtlib import asc, views

TILE = 8192


@asc.jit
def scale(x, z, length, factor, stride):
    tile = ub(0, TILE, x.dtype)
    for start in range(0, length, stride):
        count = min(TILE, length - start)
        load(tile, gm(x)[start:], count)
        asc.muls(tile, tile, factor, count)
        store(gm(z)[start:], tile, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def launch(x, z, factor=2.0, stride=TILE):
    return vtlib.emulate(scale, x, z, x.size, factor, stride, cores=1)


def doubled(x):
    return 2 * x


def test_a_python_kernel_passes_on_the_usual_edges_and_on_other_ranks():
    report = vtlib.examine(launch, doubled)
    assert report.ok, report
    shapes = {it.case.shape(0) for it in report.outcomes}
    assert {(1,), (17,), (129,), (2**16 + 17,), (3, 40)} <= shapes


def test_a_failure_shrinks_to_the_first_size_that_fails():
    report = vtlib.examine(launch, doubled, attributes={"stride": TILE + 1})
    assert report.failure.inputs[0].shape == (TILE + 1,)
    assert report.failure.run.ok
    assert f"Element {TILE} seems never to have been written" in repr(report)
    assert "passed" in repr(views.show(report))


def test_one_wrong_element_in_many_fails_and_is_traced_to_its_tile():
    def reference(x):
        return np.where(np.arange(x.size).reshape(x.shape) == 20_000, 100, 2 * x).astype(x.dtype)

    text = repr(vtlib.examine(launch, reference, shapes=[30_000]))
    assert "1 of 30000 elements of `z`" in text
    assert "tile 2)" in text.replace("\n", " ")


def test_attributes_reach_the_reference_and_tolerances_hold():
    def examined(factor, **options):
        return vtlib.examine(
            launch,
            lambda x, factor: x * 2 + 0 * factor,
            attributes={"factor": factor},
            shapes=[99],
            dtypes=["float32"],
            **options,
        )

    assert examined(2.001).ok
    assert not examined(2.003).ok
    assert examined(2.003, rtol=0.01).ok


def test_a_reference_that_overflows_in_half_is_taken_in_float64():
    assert vtlib.examine(launch, lambda x: x * 30_000 / 15_000, shapes=[99], dtypes=["float16"]).ok


def test_a_nan_that_was_never_written_is_not_the_nan_that_was_expected():
    def idle(x, z):
        return launch(x, np.empty_like(z))

    assert not vtlib.examine(idle, lambda x: x * np.nan, shapes=[8]).ok


def test_sizes_values_and_a_maker_of_inputs():
    seen = []

    def reference(x):
        seen.append(x)
        return 2 * x

    assert vtlib.examine(launch, reference, sizes={"n": range(16, 1000, 16)}, values=(1, 2)).ok
    assert {x.size % 16 for x in seen} == {0}
    assert 1 < min(x.min() for x in seen) < max(x.max() for x in seen) <= 2
    seen.clear()
    assert vtlib.examine(
        launch, reference, inputs=lambda rng, dtype, side: np.ones((side, 2), dtype), sizes={"side": [3, 5]}
    ).ok
    assert {x.shape for x in seen} == {(3, 2), (5, 2)}


def test_a_launch_that_raises_fails_and_one_that_gives_none_declines():
    assert "ZeroDivisionError" in repr(
        vtlib.examine(lambda x, z: 1 // (x.size > 1) and launch(x, z), doubled, cases=8).failure
    )
    report = vtlib.examine(lambda x, z: launch(x, z) if x.size % 16 == 0 else None, doubled, cases=24)
    assert report.ok
    assert "declined" in report.summary


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_an_executor_changes_nothing(pool):
    options = {"attributes": {"stride": TILE + 1}, "dtypes": ["float16"]}
    with pool(2) as executor:
        assert repr(vtlib.examine(launch, doubled, executor=executor, **options)) == repr(
            vtlib.examine(launch, doubled, **options)
        )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: vtlib.examine(scale, doubled), "a function that launches a kernel"),
        (lambda: vtlib.examine(launch, doubled, "(n)=>(n)"), "a signature is like"),
        (lambda: vtlib.examine(launch, lambda x: (x, x)), "has the outputs z"),
        (lambda: vtlib.examine(launch, lambda x: x[:0]), "Pass a signature"),
        (lambda: vtlib.examine(launch, doubled, values=(12, -12)), "values takes"),
        (lambda: vtlib.examine(launch, doubled, values={"w": (0, 1)}), "some of x"),
        (lambda: vtlib.examine(launch, doubled, sizes={"m": [1]}), "sizes has m"),
        (lambda: vtlib.examine(launch, doubled, "(m,n)->(m,n)", shapes=[5]), "a size for each of m, n"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


@pytest.fixture
def project(tmp_path):
    for name, text in {"op_host/shift.cpp": HOST, "op_kernel/shift.cpp": KERNEL}.items():
        (tmp_path / "Shift" / name).parent.mkdir(parents=True)
        (tmp_path / "Shift" / name).write_text(text)

    def write(*lines):
        head = ['signature = "(m,n),(n)->(m,n)"', "cases = 12", 'dtypes = ["float16"]']
        (tmp_path / "ref.py").write_text("\n".join([*head, *lines]))

    return write


def test_the_command_s_status_and_its_line(project, vtlib_command, refusal):
    project("reference = lambda x, row: x + row")
    assert vtlib_command("test", "Shift", "ref.py").status == 0
    project("reference = lambda x, row: x + row", 'attributes = {"fault": 2}')
    status, out, _ = vtlib_command("test", "Shift", "ref.py")
    line = out.splitlines()[-1].split()
    assert (status, line[-2:]) == (1, ["--shape", "5x1"])
    assert vtlib_command(*line[1:]).out.startswith("shift: not ok (1 failed)")
    project("reference = lambda x, row: x + rwo")
    assert "ref.py:4: name 'rwo' is not defined" in refusal("test", "Shift", "ref.py")
    project()
    assert "no function called reference" in refusal("test", "Shift", "ref.py")


def test_an_operator_goes_to_a_process_pool(project, tmp_path):
    with ProcessPoolExecutor(1) as executor:
        operator = vtlib.ascendc(tmp_path / "Shift")
        assert vtlib.examine(
            operator, np.add, "(m,n),(n)->(m,n)", shapes=[(2, 9)], dtypes=["float16"], executor=executor
        ).ok


def test_a_reference_that_needs_rows_is_told_of_the_signature():
    with pytest.raises(np.exceptions.AxisError, match="give a signature"):
        vtlib.examine(launch, lambda x: x.sum(axis=1))


@asc.jit
def double_by_blocks(x, z, length, wraps_at):
    tile = ub(0, 32, x.dtype)
    start = 0
    while start < length:
        count = min(32, length - start)
        load(tile, gm(x)[start:], count)
        asc.muls(tile, tile, 2.0, count)
        store(gm(z)[start:], tile, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        start = (start + 32) % wraps_at


def by_blocks(x, z, wraps_at):
    return vtlib.emulate(double_by_blocks, x, z, x.size, wraps_at, cores=1)


def test_an_endless_loop_that_only_a_case_past_the_limit_reaches_is_a_failure():
    def examined(wraps_at):
        sizes = {"n": [*range(1000, 9000, 1000), 20_000, 500_000, 1_000_000]}
        options = {"attributes": {"wraps_at": wraps_at}, "sizes": sizes, "dtypes": ["float32"]}
        return vtlib.examine(by_blocks, doubled, **options)

    endless = examined(2**16)
    assert not endless.ok
    assert "touched nothing new in GM" in repr(endless.failure)
    only_long = examined(2**30)
    assert only_long.ok
    assert "ok as far as it ran" in only_long.summary
    assert "too long to run" in only_long.summary
    assert "shapes=[(1000000,)]" in only_long.again
    assert only_long.again in repr(only_long)


@asc.jit
def double_one_by_one(x, z, length, index_bits, extra):
    x_gm, z_gm = gm(x), gm(z)
    tile = ub(0, 8, x.dtype)
    for start in range(0, length, 8):
        count = min(8, length - start)
        load(tile, x_gm[start % 2**index_bits :], count + extra * (length > 10**6))
        asc.muls(tile, tile, 2.0, count)
        store(z_gm[start:], tile, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def slowly(x, z, index_bits=32, extra=0):
    return vtlib.emulate(double_one_by_one, x, z, x.size, index_bits, extra, cores=1)


def test_a_long_case_that_shows_something_new_is_run_to_its_end():
    options = {"sizes": {"n": [*range(1000, 9000, 1000), 90_000]}, "dtypes": ["float32"]}
    report = vtlib.examine(slowly, doubled, attributes={"index_bits": 16}, **options)
    assert "from 65536 to 89999" in repr(report.failure)


def test_an_error_in_a_case_that_is_stopped_is_a_failure():
    options = {"sizes": {"n": [*range(1000, 9000, 1000), 2_000_000]}, "dtypes": ["float32"]}
    assert "out-of-bounds" in repr(vtlib.examine(slowly, doubled, attributes={"extra": 1}, **options).failure)


def test_an_input_that_is_overwritten_is_a_failure():
    def careless(x, z):
        launch(x, z)
        return launch(z, x)

    assert "The input `x` is overwritten" in repr(vtlib.examine(careless, doubled, shapes=[8]).failure)


def test_a_shape_that_is_given_is_never_too_long():
    options = {"attributes": {"wraps_at": 2**30}, "dtypes": ["float32"]}
    report = vtlib.examine(by_blocks, doubled, shapes=[400_000], **options)
    assert report.ok
    assert report.outcomes[0].instructions > 60_000


def test_the_widest_dtype_gets_the_largest_size_and_each_gets_the_chief_edges():
    lengths = {"float16": set(), "float32": set()}
    for outcome in vtlib.examine(launch, doubled).outcomes:
        lengths[outcome.case.dtype].add(outcome.case.elements)
    assert 2**22 in lengths["float32"] - lengths["float16"]
    assert {1, 16, 17, 129, 2049, 2**16 + 17, 8 * (2 * 2048 + 16) + 3} <= lengths["float16"]
