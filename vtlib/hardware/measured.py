"""Durations that Huawei and others measured on real chips, and published. Each row names its source."""

import csv
from importlib.resources import files
from typing import Literal


def published_runs(
    table: Literal["add", "banks", "matmul", "other-runs", "held-back"],
) -> list[dict[str, str]]:
    """The rows of one table in `data/`. Times are microseconds, and an empty cell is unknown."""
    text = files("vtlib.hardware").joinpath("data", f"{table}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
