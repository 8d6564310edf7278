import pytest

from vtlib import ideal_pipeline


@pytest.mark.parametrize(
    ("tiles", "load", "durations"),
    [(4, 1, [12, 9, 6]), (5, 1, [15, 11, 7]), (4, 2, [16, 13, 10]), (1000, 1, [3000, 2001, 1002])],
)
def test_serial_one_buffer_and_two(tiles, load, durations):
    designs = [{"serial": True}, {"buffers": 1}, {"buffers": 2}]
    assert [ideal_pipeline(tiles, load, **design).duration for design in designs] == durations


def test_five_balanced_tiles_give_the_quoted_gain():
    assert repr(ideal_pipeline(5)) == "5 tiles at 1 : 1 : 1, 2 buffers: 7 against 15 in series, 2.14x"


@pytest.mark.parametrize("bad", [{"tiles": 0}, {"buffers": 1.5}, {"load": -1}, {"store": float("nan")}])
def test_bad_input(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        ideal_pipeline(**{"tiles": 4} | bad)
