import pytest

from vtcourse.explorer import Explorer, slider, switch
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
