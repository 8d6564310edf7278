"""What the live timeline is sent. tests/browser has what it does with it."""

import json

import numpy as np
import pytest

import vtlib
from tests.views.test_run_figure import broken, sample, texts, with_flags
from vtcourse.lesson_07.kernels import add_with_queues
from vtlib import asc
from vtlib.kernels import activations
from vtlib.views import show
from vtlib.views.timeline import widget
from vtlib.views.timeline.widget import LiveTimeline


def live(*runs, **options):
    return LiveTimeline(show(*runs, **options).scene)


def test_the_widget_and_the_saved_trace_have_the_same_bars(tmp_path):
    run = with_flags(1, 1, 1, 1)
    run.save_trace(tmp_path / "trace.json")
    events = [
        it for it in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if it["ph"] == "X"
    ]
    boxes = live(run).shown["frame"]["boxes"]
    assert len(boxes) == 16
    assert sorted((it["start"], int(it["names"][0][-1])) for it in boxes) == sorted(
        (it["ts"], it["args"]["tile"]) for it in events
    )


def test_what_is_sent_does_not_grow_with_the_run():
    sizes = []
    for run in (sample(1000), sample(4000)):
        timeline = live(run)
        whole = timeline.answer("frame", from_us=0, to_us=run.duration_us)
        sizes.append([len(json.dumps(it)) for it in (timeline.shown, whole)])
    assert sizes[1] == pytest.approx(sizes[0], rel=0.1)


def test_the_steps_of_one_tile_are_told_apart():
    _, run = activations.run_activation(activations.sigmoid, np.zeros(4096, np.float16), cores=1)
    names = [it["names"] for it in live(run).shown["frame"]["boxes"] if it["row"] == 1]
    assert len(names) > 4
    assert not any(name.isdigit() for each in names for name in each)


def test_a_buffer_is_loaded_then_waits_then_is_read_then_is_free():
    x = np.empty(4 * 3200, np.float16)
    run = vtlib.emulate(add_with_queues, x, x, x.copy(), 4, 3200, 2, 1, 0, 1, cores=1, values=False)
    timeline, trace = live(run), run.traces[0]
    times = np.linspace(trace.start_ns - 1, trace.end_ns, 400) / 1000
    first = [timeline.answer("memory", row=0, at_us=us, finding=0)["strips"][0]["boxes"][0] for us in times]
    states = list(dict.fromkeys((it["holds"], it["doing"]) for it in first))
    cycle = ["MTE2 writes", "waits for V", "V reads", "free"]
    assert states == [("no data yet", "free"), *((f"x, tile {tile}", it) for tile in (0, 2) for it in cycle)]


@pytest.mark.parametrize("fault", ["capacity", "queue-misuse", "out-of-bounds", "deadlock", "core-overlap"])
def test_each_kind_of_finding_can_be_chosen_from_far_away(fault):
    run = vtlib.emulate(broken, np.zeros(2048, np.float16), fault, cores=3)
    timeline = live(run, core=2)
    for number, finding in enumerate(run.findings, 1):
        timeline.answer("finding", number=number, from_us=500, to_us=501)
        shown = json.loads(json.dumps(timeline.shown, allow_nan=False))
        marks = [it for it in shown["marks"] if it["number"] == number]
        assert marks or not finding.instructions
        assert all(shown["window"][0] <= it["start_us"] <= shown["window"][1] for it in marks)
        marked = [mark["text"] for strip in shown["memory"]["strips"] for mark in strip["marks"]]
        assert marked == [str(finding.region)] * bool(finding.region)


def test_runs_are_shown_together_by_position_or_by_name():
    one, two = with_flags(1, 1, 1, 1), sample(2, 2)
    assert {"add_with_flags (1)", "add_with_flags (2)"} <= set(show(one, one).scene.runs)
    assert list(show({"a": one, "b": two}, core=1).scene.runs) == ["a", "b"]
    assert {"a", "b"} <= set(texts(vtlib.views.picture.Runs(a=one, b=two)))
    with pytest.raises(TypeError, match="only runs"):
        show(one, vtlib.tile_vector(16))


def test_old_timelines_let_go_of_their_runs(monkeypatch):
    monkeypatch.setattr(widget, "_MOST_KEPT_INSTRUCTIONS", 100)
    old, new = live(sample(8)), live(sample(8))
    assert (hasattr(old, "scene"), hasattr(new, "scene")) == (False, True)


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
def handover(x, signalled):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    if asc.ascend_is_aic():
        asc.data_copy(asc.LocalTensor(x.dtype, asc.TPosition.A1, 0, 1024), x_gm, 1024)
        if signalled:
            asc.cross_core_set_flag(1, 2, asc.PipeID.PIPE_MTE2)
    else:
        asc.cross_core_wait_flag(1)
        asc.data_copy(asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 1024), x_gm, 1024)


def test_a_wait_for_another_core_has_a_bar_an_arrow_and_a_story():
    run = vtlib.emulate(handover, np.zeros(1024, np.float16), True, cores=1)
    assert {"Cube core 0  MTE1", "vector core 1  V"} <= set(texts(run, core=range(3)))
    timeline = live(run, core=range(3))
    rows, frame = timeline.shown["rows"], timeline.shown["frame"]
    crossing = {(rows[it.from_row]["name"], rows[it.to_row]["name"]) for it in frame["arrows"]}
    assert ("Cube core 0  MTE2", "vector core 0  S") in crossing
    wait = next(it for it in frame["boxes"] if it["names"][0].startswith("cross_core_wait_flag"))
    assert wait["names"][1:] == ["wait"]
    assert "(Cube core 0)" in timeline.answer("story", row=wait["row"], key=wait["key"])["story"][-1]


def test_a_wait_for_a_core_that_never_signals_is_marked_on_the_cores_that_hang():
    run = vtlib.emulate(handover, np.zeros(1024, np.float16), False, cores=1)
    shown = live(run, core=range(3)).shown
    stuck = {
        shown["cores"][shown["rows"][it["row"]]["core"]]["label"]
        for it in shown["marks"]
        if it["number"] == 1
    }
    assert stuck == {"vector core 0", "vector core 1"}
