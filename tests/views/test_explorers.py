"""Every explorer, with every control moved through its range. nbval never moves one."""

import random
import re
import traceback
from xml.etree import ElementTree

import pytest

from tests.views.sweep import EXPLORERS, misplaced_text, positions

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
ONE_AS_MANY = re.compile(
    r"(?<![\w.,])1 (of them have|(elements|bytes|blocks|cores|floats|rows|tiles|pieces|lanes|flags|times)\b)"
)


@pytest.fixture(scope="module", params=EXPLORERS)
def made(request):
    """One explorer serves all four tests, which then share the runs that it keeps."""
    made = EXPLORERS[request.param]()
    yield made
    made.close()


@pytest.fixture
def explorer(made):
    first = made.settings
    yield made
    if made.settings != first:
        made.set(**first)


def look(explorer):
    """What is shown, having checked that it is a readable picture or a deliberate refusal."""
    drawn = explorer.timeline in explorer.children and explorer.timeline.shown | {"edition": 0}
    picture = explorer.image in explorer.children and bytes(explorer.image.value)
    assert drawn or ElementTree.fromstring(picture).tag == "{http://www.w3.org/2000/svg}svg"
    assert explorer.summary
    assert not ONE_AS_MANY.search(explorer.summary)
    if explorer.refusal:
        origin = traceback.extract_tb(explorer.refusal.__traceback__)[-1]
        deliberate = origin.line.startswith("raise") and isinstance(explorer.refusal, ValueError)
        assert deliberate, f"an accident at {explorer.settings}: {explorer.refusal!r} in {origin}"
    assert not misplaced_text(explorer.canvas), explorer.settings
    return hash(picture), hash(repr(drawn)), explorer.summary


def test_every_control_changes_what_is_shown(explorer):
    assert explorer.refusal is None
    first = explorer.settings
    for name, control in explorer.controls.items():
        seen = set()
        for value in positions(control):
            control.value = value
            seen.add(look(explorer))
        control.value = first[name]
        assert len(seen) > 1, f"{name} changes nothing"


def test_any_number_that_a_box_takes_is_drawn_or_explained(explorer):
    first = explorer.settings
    for name, control in explorer.controls.items():
        if limits := getattr(control, "limits", None):
            between = [it + 1 for it in control.positions[1:2] if it + 1 <= limits[1]]
            for value in sorted({*limits, *between} - set(control.positions[:1]) - {control.positions[-1]}):
                control.box.value = str(value)
                assert control.value == value
                look(explorer)
            control.value = first[name]


def test_every_preset_sets_its_controls_and_shows_a_case_of_its_own(explorer):
    assert explorer.presets
    seen = set()
    for name, settings in explorer.presets.items():
        explorer.press(name)
        assert explorer.settings == settings, f"{name} is out of its controls' range"
        seen.add(look(explorer))
    assert len(seen) == len(explorer.presets)


def test_controls_moved_together_leave_no_trace_on_later_frames(explorer):
    first, before = explorer.settings, look(explorer)
    ranges = {name: positions(control) for name, control in explorer.controls.items()}
    chance = random.Random(0)
    for pick in (lambda values: values[0], lambda values: values[-1], *[chance.choice] * 4):
        explorer.set(**{name: pick(values) for name, values in ranges.items()})
        look(explorer)
    explorer.set(**first)
    assert look(explorer) == before
