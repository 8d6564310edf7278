"""What each lesson's prose says of its explorer, at the first setting and at the presets."""

import ast
import re
import runpy
import sys
from functools import cache, partial

import nbformat
import pytest

import vtlib
from vtcourse import catalog
from vtcourse.lesson_23.projects import sinh_folder
from vtlib.views import explore
from vtlib.views.timeline.frame import boxes_in


@cache
def caption(name, preset=None, **settings):
    explorer = getattr(explore, name)(**settings)
    if preset:
        explorer.press(preset)
    return explorer.summary


def number(before, name, preset=None, **settings):
    """The number that follows these words in the caption."""
    return float(re.search(before + r" ?([\d.]*\d)", caption(name, preset, **settings))[1])


@pytest.mark.parametrize(
    ("name", "preset", "words"),
    [
        ("machine", "Next tile", "on top of the tile before"),
        ("datablocks", "15 halves", "moves 0"),
        ("scenarios", "One block", "Cores 1 to 7: idle"),
        ("scenarios", "Promoted tail", "Scenario 3. Core 0: 1 × 3200."),
        ("banks", "y far away", "read-read"),
        ("banks", "z beside x", "no bank conflict"),
        ("banks", "z moved by 32 B", "read-write"),
        ("pipeline", "Five tiles", "2.14×"),
        ("cube_memories", "The vendor's tile", "L0B 100%, L0C 100%"),
        ("cube_memories", "The same in float", "Illegal"),
        ("fractals", "16 x 40", "padded to 16 x 48"),
        ("cube_search", "Skinny", "as M is covered"),
        ("cube_search", "Ragged", "the next is 112"),
        ("cube_search", "Deeper, on a 950PR", "illegal, L0A"),
        ("evidence", "The findings", "no error"),
        ("row_plan", "A row that does not fit", "pieces"),
        ("sum_over_cores", "49 blocks", "deadlock"),
        ("library_sigmoid", "All of UB", "capacity"),
        ("scratch_room", "All of UB", "too little"),
        ("narrow_offsets", None, "Every offset fits"),
        ("narrow_offsets", "Real data", "core-overlap"),
    ],
)
def test_a_caption_bears_out_the_prose(name, preset, words):
    assert words in caption(name, preset)


def test_07_buffers_buy_the_overlap_and_depth_buys_nothing():
    one, deep, two, ahead = (
        number("work for", "queues", preset) for preset in (None, "Depth 2", "Two buffers", "Ahead, depth 2")
    )
    assert one == deep > two == ahead


def test_11_a_side_is_stopped_by_the_matrix_or_by_a_cores_share():
    assert "M stops step_m" in repr(vtlib.repaired_cube(80, 4096, 4096, cores=1).steps[-1])
    assert "a core's share stops step_n" in caption("cube_search", m=16, n=4096, k=4096, search="repaired")


def test_12_only_the_second_buffer_in_l0c_gains_nothing():
    presets = list(explore.matmul_pipes().presets)
    times = [number("takes", "matmul_pipes", preset) for preset in presets]
    idle = [
        preset
        for preset, before, after in zip(presets[1:], times, times[1:], strict=False)
        if after >= before
    ]
    assert idle == ["+ two in L0C"]
    short, long = (number("µs: MTE2", "matmul_pipes", preset) for preset in presets[1:3])
    assert long < short * 2 / 3


def test_13_only_cases_3_and_7_have_a_tile_over_256():
    large = [
        exercise.name
        for lesson, exercise in catalog.exercises()
        if lesson == 13 and any(case["tile"] > 256 for case in exercise.cases)
    ]
    assert large == ["aborts-on-narrow-rows", "wrong-when-long"]


def test_15_and_16_draw_nothing_in_ub_that_is_larger_than_ub():
    assert "UB has 196,608" in caption("lanes", repeats=255, repeat_stride=255)
    assert "UB has 196,608" in caption("row_plan", tile=65_536, dtype="float32")
    assert "UB has" not in caption("row_plan", tile=49_152, dtype="float32")


def test_a_legend_names_every_repeat_and_every_wave():
    def texts(explorer):
        return {stamp.text for stamp in explorer.canvas.finished().stamps}

    assert set("01234567") <= texts(explore.lanes(repeats=8))
    assert {"0, 8…", "1, 9…", "7"} <= texts(explore.lanes(repeats=10))
    assert "wave 7" in texts(explore.waves(256))


def test_17_the_activation_adds_only_the_last_tile_unless_k_is_short():
    added = {number("adds", "cube_and_vectors", preset) for preset in (None, "One tile", "Six tiles")}
    assert added == {number(r"\(modelled\):", "cube_and_vectors")}
    assert (
        max(added)
        < number("adds", "cube_and_vectors", k=256)
        < number("adds", "cube_and_vectors", "A short K")
    )


def test_17_the_49th_block_never_starts():
    explorer = explore.sum_over_cores(cores=49)
    scene = explorer.timeline.scene
    rows = [row for row in scene.rows.values() if row.name.startswith("core 48")]
    assert not [box for box in boxes_in(scene, 500) if box.row in rows]
    assert [mark.words for mark in scene.marks if mark.row in rows] == ["it never starts"]


def test_20_cold_half_the_cores_are_enough_and_warm_they_are_not():
    def us(l2, cores):
        return number("gives", "warm_and_cold", l2=l2, cores=cores)

    assert us("cold", 24) < us("cold", 48)
    assert us("warm", 24) > us("warm", 48)


def test_21_a_library_call_saves_no_time_and_the_tile_has_a_floor_and_then_a_wall():
    assert number("busy", "library_sigmoid") == pytest.approx(1, abs=0.15)
    roomy, few, many = (
        number("It takes", "scratch_room", preset) for preset in (None, "A few passes", "Nearly all of UB")
    )
    assert max(roomy, few) < 1.3 < 2 < many
    assert number("each tile:", "scratch_room", "Nearly all of UB") >= 24


@pytest.mark.parametrize("preset", ["Ragged", "Skinny", "Square"])
def test_22_get_tiling_is_nearer_to_the_best_than_to_greedy(preset):
    explorer = explore.three_tilings()
    explorer.press(preset)
    texts = [stamp.text for stamp in explorer.canvas.finished().stamps]
    greedy, chosen, best = (float(text.partition("×")[0]) for text in texts if "the best time" in text)
    assert chosen - best < greedy - chosen


def test_22_get_tiling_leaves_cores_idle_and_small_blocks_leave_the_cube_waiting():
    assert number("used_core_num is", "three_tilings", "Skinny") < 24
    assert number("multiplies for", "iterations", "Small blocks") < number("multiplies for", "iterations")


def test_23_only_one_length_loses_elements():
    lost = [number("no core takes:", "tiling_edges", preset) for preset in ("3071", "3072", "3073")]
    assert lost == [0, 3072 - 64, 0]


def test_23_its_folder_keeps_edits_and_passes_its_own_test(tmp_path):
    reference = sinh_folder(tmp_path) / "reference.py"
    reference.write_text("from numpy import sinh as reference\nvalues = (-11.7, 11.7)\n")
    assert "import sinh" in (sinh_folder(tmp_path) / "reference.py").read_text()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        patch.setattr(vtlib, "examine", partial(vtlib.examine, shapes=[17]))
        runpy.run_path(str(tmp_path / "test_sinh.py"))["test_sinh"]()
    del sys.modules["reference"]


def test_a_solution_makes_no_call_that_the_lessons_have_not_shown():
    shown, unshown = "", {}
    for lesson, path in catalog.lessons().items():
        shown += "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
        for exercise in (exercise for own, exercise in catalog.exercises() if own == lesson):
            source = exercise.source()
            if source.startswith("%%"):
                continue
            calls = {
                ast.unparse(node.func) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)
            }
            names = {call.removeprefix("asc.") for call in calls if call.startswith("asc.")}
            unshown |= {
                name: exercise.name for name in names if not re.search(rf"(asc\.|`|too ){name}\b", shown)
            }
    assert not unshown
