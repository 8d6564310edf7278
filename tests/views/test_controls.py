import pytest

from vtcourse.explorer import Explorer, slider, steps, switch
from vtlib import asc
from vtlib.views import explore


@pytest.fixture
def frames():
    return []


@pytest.fixture
def explorer(frames):
    def view(canvas, n, loud):
        if n == 7:
            raise ValueError("n must not be <7>")
        frames.append((n, loud))
        canvas.start(100)
        canvas.text(20, 20, f"{n} {loud}")
        return f"n is {n}"

    def in_full(canvas, n, loud):
        return view(canvas, n * 100, loud)

    controls = {"n": slider("n", 1, 0, 9), "loud": switch("loud", False)}
    return Explorer(view, controls, {"Both": {"n": 5, "loud": True}, "Two": {"n": 2}}, {"Full": in_full})


def click(explorer, name):
    next(button for button in explorer.children[0].children if button.description == name).click()


def test_a_preset_draws_once_and_resets_what_it_does_not_name(explorer, frames):
    click(explorer, "Both")
    click(explorer, "Two")
    assert frames == [(1, False), (5, True), (2, False)]


def test_an_action_draws_its_own_view_until_a_control_moves(explorer):
    click(explorer, "Full")
    assert explorer.summary == "n is 100"
    explorer.controls["n"].value = 3
    assert explorer.summary == "n is 3"


def test_an_illegal_setting_replaces_the_picture_with_a_sentence(explorer):
    before = bytes(explorer.image.value)
    explorer.controls["n"].value = 7
    assert explorer.summary == "This setting is not legal: n must not be <7>."
    assert "&lt;7&gt;" in explorer.children[-1].value
    assert bytes(explorer.image.value) != before
    explorer.controls["n"].value = 1
    assert bytes(explorer.image.value) == before


def test_one_bundle_holds_the_widget_the_picture_and_stable_text(explorer):
    data, _ = explorer._repr_mimebundle_()
    assert set(data) == {"application/vnd.jupyter.widget-view+json", "image/png", "text/plain"}
    assert data["text/plain"] == "n is 1"


def test_a_bad_first_setting_is_an_error():
    with pytest.raises(ValueError, match=r"length must be .*1"):
        explore.scenarios(0)


@pytest.mark.parametrize(
    ("typed", "value"),
    [("256001", 256_001), (" 100,000 ", 100_000), ("100_000", 100_000), ("100 000", 100_000), ("1e5", 100_000),
     ("0x100", 256), ("１２８", 128), ("1，000", 1000), ("7.0", 7), ("1000000", 10**6)],
)  # fmt: skip
def test_a_number_is_taken_as_people_type_it(typed, value):
    explorer = explore.scenarios()
    explorer.controls["length"].box.value = typed
    assert explorer.settings["length"] == value
    assert explorer.controls["length"].box.value == str(value)


@pytest.mark.parametrize("typed", ["", "abc", "1,5", "0,500", "2.5", "0", "-16", "nan", "inf", "1e99", "<b>"])
def test_anything_else_is_explained_and_changes_nothing(typed):
    explorer = explore.scenarios(128)
    explorer.controls["length"].box.value = typed
    assert explorer.controls["length"].box.value == "128"
    assert "length must be a whole number from 1 to" in explorer.children[-1].value
    assert "It stays at 128." in explorer.children[-1].value
    assert "<b>" not in explorer.children[-1].value


def test_a_complaint_goes_when_the_box_is_edited_again():
    explorer = explore.scenarios(128)
    box = explorer.controls["length"].box
    box.value = "abc"
    box._handle_custom_msg("typing", [])
    assert "It stays" not in explorer.children[-1].value


def test_the_handle_moves_on_from_a_typed_number_and_takes_names():
    control = steps("size", 4, (1, 4, 16, 64))
    control.box.value = "15"
    assert (control.value, control.handle.value) == (15, 2)
    control.handle.value = 3
    assert control.box.value == "64"
    named = steps("round", 0, {"first": 0, "last": 99})
    named.box.value = "last"
    named.box.value = "7"
    assert (named.value, named.complaint) == (
        99,
        "round must be one of first, last, not 7. It stays at last.",
    )


def test_any_setting_can_be_passed():
    assert [explore.cube_search(100, 3000, 777).settings[side] for side in "mnk"] == [100, 3000, 777]
    assert explore.cube_search("repaired").settings["search"] == "repaired"
    assert "too many" not in explore.ub_map(21_840, dtype="float16", tensors=2, buffers=2).summary
    for settings, words in (({"dtype": "double"}, "dtype must be one of"), ({"tiel": 32}, "one of tile, ")):
        with pytest.raises(ValueError, match=words):
            explore.ub_map(**settings)


def test_the_caption_follows_the_stage():
    explorer = explore.scenarios(258_113)
    captions = []
    for stage in (1, 2, 3, 4):
        explorer.set(stage=stage)
        captions.append(explorer.summary)
    assert "a length of 258113 is rounded up to 258128" in captions[0]
    assert "10 × 3200, and 2128 elements are left" in captions[1]
    assert "10 × 3200 and a tail of 256, and 80 elements" in captions[2]
    assert captions[3].startswith("Scenario 3.")


@pytest.mark.parametrize(("step_k", "wall"), [(32, "L0C"), (128, "L0A"), (256, "L0B")])
def test_a_repaired_search_is_drawn_at_its_step_k_with_the_wall_that_stopped_it(step_k, wall):
    explorer = explore.cube_search(search="repaired", step_k=step_k)
    texts = [stamp.text for stamp in explorer.canvas.finished().stamps]
    assert f"Tiles that fit, at step_k = {step_k}" in texts
    assert any(text.startswith(wall) for text in texts)
    assert f"{wall} stops" in explorer.summary


def test_only_an_illegal_setting_is_blamed_on_the_setting():
    @asc.jit
    def mistyped(x, y, z, length, tile):
        int("tile")

    @asc.jit
    def endless(x, y, z, length, tile):
        while True:
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)

    def interrupted(canvas, n):
        raise KeyboardInterrupt

    assert 'int("tile")\nValueError' in explore.evidence(mistyped).summary
    assert explore.evidence(endless).summary.startswith("The kernel was stopped after 200,000 instructions")
    explorer = Explorer(
        lambda canvas, n: str(int("n")), {"n": slider("n", 1, 0, 9)}, {}, {"Slow": interrupted}
    )
    assert explorer.summary.startswith("This could not be drawn. ValueError")
    explorer.press("Slow")
    assert "Interrupted." in explorer.children[-1].value


def test_a_stop_during_an_explorers_first_picture_stops_its_cell():
    @asc.jit
    def stopped(x, y, z, length, tile):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explore.evidence(stopped)
