"""Wrapping text and reading numbers, which every command shares."""

import pytest

from vtlib.messages import fill, width
from vtlib.messages.numbers import parse_number


def test_english_breaks_only_at_spaces_and_keeps_a_line_number_with_its_word():
    assert fill("see a/b.py at line 12\n\n  x!=y", 6) == "see\na/b.py\nat\nline 12\n\n  x!=y"


@pytest.mark.parametrize("columns", range(8, 30))
def test_chinese_fits_and_no_line_starts_with_a_closing_mark(monkeypatch, columns):
    monkeypatch.setenv("VTLIB_LANG", "zh")
    text = "第 10 行的加法（块 0）可能读到旧的字节，请加上标志。"
    lines = fill(text, columns).splitlines()
    assert max(map(width, lines)) <= columns
    assert not any(line[0] in "，。）" for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("text", ["100000", " 100,000 ", "100_000", "1e5", "+100000", "100000.0"])
def test_a_number_as_people_type_it(text):
    assert repr(parse_number(text)) == "100000"


@pytest.mark.parametrize("text", ["7,83", "", "nan", "inf", "1e999999999", "9" * 5000, "1 2"], ids=range(7))
def test_what_is_no_size_is_refused_at_once(refusal, text):
    assert "cores must be" in refusal("plan", "64", "--cores", text)
