"""What the course's own exercises say, beyond passed or failed."""

import re
import time

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

import vtlib
from vtcourse import catalog
from vtcourse.grading import Edit, Launch, Output, Workspace, Wrong
from vtcourse.grading.verbs import grade
from vtcourse.grading.words import written
from vtcourse.slips import advice_for_cell
from vtlib.messages import catalogues
from vtlib.tools.sources import run_source


def on_starter(name, old="", new=""):
    lesson, exercise = catalog.find(name)
    starter = catalog.starter(lesson, name)
    source = starter.cell.rpartition("vtlib.check")[0]
    assert old in source
    answer = run_source(source.replace(old, new), name, {"asc": vtlib.asc})[starter.answer_names[0]]
    return grade(exercise, answer, starter)


def on_solution(name, old="", new=""):
    exercise = catalog.find(name)[1]
    return grade(exercise, exercise.wrong_answer(Wrong(Edit(old, new))))


def test_a_starter_to_mend_shows_its_finding_its_lines_and_its_run():
    verdict = on_starter(
        "missing-flag", "    x_gm.set_global_buffer(x)", "    x_gm.set_global_buffer(x)  # 输入"
    )
    assert verdict.status == "not attempted"
    assert "race" in verdict.message
    assert re.search(r"\d \| asc.data_copy\(local, x_gm", verdict.message)
    assert not verdict.run.ok
    assert on_starter("first-kernel").run is None


GAP = "...  # z_local = x_local * x_local"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("mul(z_local, x_local, x_local, tile)", "Did you mean asc.mul?"),
        ("asc.mul(z_locl, x_local, x_local, tile)", "Did you mean z_local?"),
        ("asc.pipe_barrier(PIPE_ALL)", "Did you mean asc.PipeID.PIPE_ALL?"),
        ("math.ceil(tile)", "Put `import math` at the top of the cell."),
        ("asc.multiply(z_local, x_local, x_local, tile)", "Your answer raised NotEmulatedError: "),
    ],
)
def test_an_unknown_name_comes_with_what_to_do(line, advice):
    assert advice in on_starter("first-kernel", GAP, line).message


def test_a_half_written_answer_is_told_its_gaps():
    assert "Lines 23, 24, 25 still have a `...`" in on_starter("k-loop", "depth = ...", "depth = 16").message
    assert "`...`" not in on_starter("first-kernel", GAP, "tile[..., 0]").message


def test_an_exercises_name_with_no_quotes_is_explained():
    assert "goes in quotes" in str(advice_for_cell("vtlib.hint(first-check)", NameError(name="first")))


def test_a_comma_in_a_number_and_a_true_division_are_explained():
    assert "comma makes a tuple" in grade(catalog.find("first-check")[1], (32, 0)).message
    assert "divide with //" in grade(catalog.find("align-up")[1], lambda value, multiple: value / 1).message


def test_indentation_is_an_edit():
    assert (
        on_starter("missing-flag", "        asc.data_copy(local", "            asc.data_copy(local").status
        == "failed"
    )


def test_a_budgets_verdict_gives_the_time_and_the_timed_run():
    verdict = on_solution("hangs-on-two-tiles")
    assert verdict.passed
    assert f"{verdict.run.duration_us:.2f} us, and the budget is 9.5 us" in verdict.message
    assert "the budget is" in on_solution("matmul-budget").message


@pytest.mark.parametrize(
    ("result", "shown"),
    [
        ("None", "None"),
        ("0, share, 16", "(0, 16, 16)"),
        ("1, share / 1, 16", "(1, 16.0, 16)"),
        ("1, 16", "(1, 16)"),
    ],
)
def test_a_tilings_mistake_is_shown_as_its_own(result, shown):
    message = on_solution(
        "sigmoid", "return cores, share, min(share, largest_tile)", f"return {result}"
    ).message
    assert f"returned {shown}." in message
    assert "Launching the kernel with that raised" in message
    assert "at line" not in message


def test_dealing_block_by_block_is_right():
    def deal(length, cores, block):
        shares = [0] * cores
        for _ in range(0, length, block):
            shares[shares.index(min(shares))] += block
        return [(sum(shares[:core]), share) for core, share in enumerate(shares)]

    assert grade(catalog.find("split-cores")[1], deal).passed


def test_a_sum_may_be_taken_in_any_order_but_must_be_whole():
    terms = np.random.default_rng(0).uniform(0, 8, (3, 2000)).astype(np.float32)
    total = Output.sum_of(terms, axis=1, zeroed=True)
    assert not total.fresh().any()
    for order in (terms, terms[:, ::-1], np.sort(terms)):
        assert not total.fault(order.cumsum(axis=1)[:, -1], "z", {})
    assert total.fault(terms[:, 1:].sum(axis=1), "z", {})


def test_several_outputs_rows_and_a_workspace():
    rows = np.ones((2, 3), np.float32)
    launch = Launch(rows, Output(rows), Output(2 * rows), Workspace(8, "float32"))
    x, y, z, scratch = arrays = launch.fresh_arguments()
    assert np.isnan(scratch).all()
    y[:], z[:], scratch[:] = x, 2, 5
    assert not launch.faults(arrays, "xyzw")
    z[1, 2] = 0
    assert "`z`, from [1, 2]" in written(launch.faults(arrays, "xyzw"))


def test_all_that_texts_lists_is_translated_where_it_is_shown(monkeypatch):
    exercise = catalog.find("mend-deadlock")[1]
    catalogue = {text: f"第{n}条。" for n, text in enumerate(exercise.texts())}
    monkeypatch.setattr(catalogues, "_chosen", "zh")
    monkeypatch.setattr(catalogues, "_catalogue", lambda code: catalogue)
    shown = [
        vtlib.solution(exercise.name),
        *(vtlib.hint(exercise.name, n + 1) for n in range(len(exercise.hints))),
    ]
    shown += [grade(exercise, exercise.wrong_answer(wrong)).message for wrong in exercise.wrong]
    assert [text for text, it in catalogue.items() if it not in "".join(shown)] == []


ENDLESS = """
import gc, pathlib, threading, vtlib
@vtlib.asc.jit
def endless(x, z, tiles, tile):
    global worker
    worker = threading.current_thread()
    pathlib.Path("started").touch()
    while True:
        print("again")
vtlib.check("missing-flag", endless)
"""


def test_interrupting_a_check_in_jupyter_stops_the_answer(tmp_path):
    manager, client = start_new_kernel(cwd=tmp_path)
    try:
        client.execute(ENDLESS, stop_on_error=False)
        deadline = time.monotonic() + 60
        while not (tmp_path / "started").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        manager.interrupt_kernel()
        while (reply := client.get_shell_msg(timeout=60))["msg_type"] != "execute_reply":
            pass
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        place, sentence = reply["content"]["traceback"]
        assert place.endswith(("while True:", 'print("again")', ".touch()"))
        assert "you stopped it at this line" in sentence
        state = {"state": "worker in threading.enumerate(), gc.isenabled()"}
        reply = client.execute_interactive("", user_expressions=state, timeout=60)
        assert reply["content"]["user_expressions"]["state"]["data"]["text/plain"] == "(False, True)"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_syntax_error_has_no_frames_of_ipythons_and_a_full_width_mark_is_explained(tmp_path):
    manager, client = start_new_kernel(cwd=tmp_path)

    def shown(code):
        reply = client.execute_interactive(code, stop_on_error=False, timeout=60, output_hook=lambda _: None)
        return re.sub(
            r"In\[\d+\]", "", re.sub(r"\x1b\[[\d;]*m", "", "\n".join(reply["content"].get("traceback", [])))
        )

    try:
        mistakes = ("f(1 2)", "if x:\ny", "return 1", "eval('1 2')")
        without = [shown(code) for code in mistakes]
        shown("import vtlib")
        assert [shown(code) for code in mistakes] == without
        assert "Switch your input method" in shown("print(1，2)")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def wrong_version(name, edit):
    exercise = catalog.find(name)[1]
    return " ".join(grade(exercise, exercise.wrong_answer(Wrong(edit))).message.split())


def test_wrong_values_are_shown_under_their_inputs():
    said = wrong_version("short-rows-bias", Edit("asc.add(", "asc.sub("))
    x, expected, actual, bias = (
        float(re.search(rf"{row} (-?[\d.]+)", said)[1])
        for row in (" x", "expected", "actual", r"`bias` has the shape \(3,\):")
    )
    assert (expected, actual) == pytest.approx((x + bias, x - bias), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        (
            "sinh-operator",
            Edit(
                "SinhOf(up, up, count);\n            Cast(yLocal, up, RoundMode::CAST_RINT, count);",
                "Exp(yLocal, xLocal, count); Reciprocal(xLocal, yLocal, count); Muls(yLocal, yLocal, T(0.5), count);"
                "Axpy(yLocal, xLocal, T(-0.5), count);",
            ),
            "Half is too coarse",
        ),
        (
            "two-pass-sum",
            Edit("core * 8, part, 1, 8)", "core * 8, part, 1, 2)", Edit("core == 0", "core == cores - 1")),
            "Store all 8 floats",
        ),
    ],
)
def test_a_mistake_is_known_by_its_sign_however_it_is_written(name, edit, cause):
    assert cause in wrong_version(name, edit)
