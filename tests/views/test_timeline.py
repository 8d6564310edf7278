"""What the live timeline is sent. tests/browser has what it does with it."""

import json
from collections import defaultdict

import numpy as np
import pytest

import vtlib
from tests.views.page import bars, elements, live, story
from tests.views.test_run_figure import broken, sample, texts, with_flags
from vtcourse.lesson_07.kernels import add_with_queues
from vtcourse.lesson_22.explorers import iterations
from vtlib import asc
from vtlib.kernels import activations
from vtlib.views import show
from vtlib.views.timeline import widget
from vtlib.views.timeline.frame import arrows_between, boxes_in


def test_the_widget_and_the_saved_trace_have_the_same_bars(tmp_path):
    run = with_flags(1, 1, 1, 1)
    run.save_trace(tmp_path / "trace.json")
    events = [
        it for it in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if it["ph"] == "X"
    ]
    boxes = bars(live(run))
    assert len(boxes) == 16
    drawn = sorted((float(box["data-us"]), int(box["data-name"][-1])) for box in boxes)
    saved = sorted((event["ts"] + event["dur"] / 2, event["args"]["tile"]) for event in events)
    assert np.array(drawn) == pytest.approx(np.array(saved), rel=1e-12)


def test_what_is_sent_does_not_grow_with_the_run():
    sizes = []
    for run in (sample(1000), sample(4000)):
        timeline = live(run)
        whole = timeline.answer("frame", 0, run.duration_us, 500)
        sizes.append([len(json.dumps(it)) for it in (timeline.shown, whole)])
    assert sizes[1] == pytest.approx(sizes[0], rel=0.1)


def test_a_block_that_passes_through_the_systems_workspace_is_called_workspace():
    stores = [box for box in boxes_in(iterations().canvas.scene, 2000) if box.row.name.endswith("FIX")]
    assert stores[0].names == ["workspace 0", "workspace0", "0"]


def test_the_steps_of_one_tile_are_told_apart():
    _, run = activations.run_activation(activations.sigmoid, np.zeros(4096, np.float16), cores=1)
    names = [box.names for box in boxes_in(live(run).scene, 500) if box.row.y == 1]
    assert len(names) > 4
    assert not any(name.isdigit() for each in names for name in each)


def test_a_buffer_is_loaded_then_waits_then_is_read_then_is_free():
    x = np.empty(4 * 3200, np.float16)
    run = vtlib.emulate(add_with_queues, x, x, x.copy(), 4, 3200, 2, 1, 0, 1, cores=1, values=False)
    timeline, trace = live(run), run.traces[0]
    times = np.linspace(trace.start_ns - 1, trace.end_ns, 400) / 1000
    first = [elements(timeline.answer("memory", 0, us), "vt-buffer")[0] for us in times]
    states = list(dict.fromkeys(tuple(state.text.split(" · ")) for _, state in first))
    cycle = ["MTE2 writes", "waits for V", "V reads", "free"]
    assert states == [("no data yet", "free"), *((f"x, tile {tile}", it) for tile in (0, 2) for it in cycle)]


@pytest.mark.parametrize("fault", ["capacity", "queue-misuse", "out-of-bounds", "deadlock", "core-overlap"])
def test_each_kind_of_finding_can_be_chosen_from_far_away(fault):
    run = vtlib.emulate(broken, np.zeros(2048, np.float16), fault, cores=3)
    timeline = live(run, core=2)
    for number, finding in enumerate(run.findings, 1):
        timeline.answer("frame", 500, 501, 500)
        timeline.answer("finding", number)
        shown = json.loads(json.dumps(timeline.shown, allow_nan=False))
        marks = [mark for mark in timeline.scene.marks if mark.number == number]
        assert marks or not finding.instructions
        assert all(shown["frame"]["from"] <= mark.start_us <= shown["frame"]["to"] for mark in marks)
        marked = [words.text for (words,) in elements(shown["memory"], "vt-bytes")]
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
    boxes = list(boxes_in(timeline.scene, 500))
    names = {row.y: row.name for row in timeline.scene.rows.values()}
    crossing = {(names[from_y], names[to_y]) for _, from_y, _, to_y in arrows_between(timeline.scene, boxes)}
    assert ("Cube core 0  MTE2", "vector core 0  S") in crossing
    assert next(box for box in boxes if box.names[0].startswith("cross_core_wait_flag")).names[1:] == ["wait"]
    wait = next(bar for bar in bars(timeline) if bar["data-name"].startswith("cross_core_wait_flag"))
    assert "(Cube core 0)" in story(timeline, wait)[-1]


def test_a_wait_for_a_core_that_never_signals_is_marked_on_the_cores_that_hang():
    run = vtlib.emulate(handover, np.zeros(1024, np.float16), False, cores=1)
    stuck = {mark.row.core.trace.label for mark in live(run, core=range(3)).scene.marks if mark.number == 1}
    assert stuck == {"vector core 0", "vector core 1"}


def test_what_a_reader_chooses_does_not_change_the_picture_for_the_next_cell():
    picture = show(sample(2, 2), core=0)
    widget.LiveTimeline(picture.scene).answer("cores", [1])
    assert [core.trace.index for core in picture.scene.cores] == [0]


def test_a_name_stays_text_in_every_pane():
    name = '<b a="1">&\x07'
    shown = live({name: sample(1), "other": sample(1)}).shown
    for markup in (shown["toolbar"], shown["memory"], shown["frame"]["plot"]):
        assert "&lt;b" in markup
        assert "<b a" not in markup


def test_a_pipe_of_many_slivers_looks_as_busy_as_it_is():
    run = sample(190)
    timeline = live(run, window_us=(0, run.duration_us))
    ink = defaultdict(float)
    for box in elements(timeline.shown["frame"]["plot"], "vt-slice"):
        ink[float(box.get("data-row"))] += float(box.get("width")) * float(box.get("height"))
    assert not bars(timeline)
    assert ink[1] / ink[0] == pytest.approx(run.busy_us["V"] / run.busy_us["MTE2"], rel=0.05)
