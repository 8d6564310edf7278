"""Lesson 20: tuning."""

from typing import Any

import numpy as np

import vtlib
from vtcourse.grading import Design, Edit, Function, Predict, Wrong
from vtcourse.grading.words import against_budget
from vtlib.kernels.softmax import run_softmax
from vtlib.messages import Message

BUDGET_US = 6.6
SETTINGS = {"cores", "tile", "buffers"}


def two_even_tiles() -> dict[str, int]:
    return {"cores": 40, "tile": 6 * 1536, "buffers": 1}


def lines_touched(rows: int, row_bytes: int, pitch_bytes: int) -> int:
    starts = [row * pitch_bytes for row in range(rows)]
    return sum((start + row_bytes - 1) // 512 - start // 512 + 1 for start in starts)


def timed(setting: dict[str, Any]) -> vtlib.Run:
    return run_softmax(np.empty((440, 1500), np.float16), chip="910B3", values=False, **setting)[1]


def judge_setting(setting: Any) -> Message | None:
    if setting is None:
        return Message(
            "A sweep's best is None when every one of its settings failed. Print the sweep to see why, "
            "and try other values."
        )
    if not isinstance(setting, dict) or not setting.keys() <= SETTINGS:
        return Message(
            "This takes a dict of cores, tile and buffers, such as a sweep's best, not {given}.",
            given=list(setting) if isinstance(setting, dict) else type(setting).__name__,
        )
    try:
        run = timed(setting)
    except (TypeError, ValueError) as refusal:
        return Message("That setting cannot run: {why}.", why=refusal)
    if run.duration_us <= BUDGET_US:
        return None
    tiles, waves = (
        len(run.traces[0].by_pipe[vtlib.hardware.Pipe.MTE3]),
        -(-run.cores // run.chip.vector_cores),
    )
    return Message(
        "Over the budget: the model gives {run.duration_us:.2f} us against {budget_us}. "
        "Tiles on the busiest core: {tiles}. Waves: {waves}.",
        run=run,
        budget_us=BUDGET_US,
        tiles=tiles,
        waves=waves,
    )


EXERCISES = [
    Design(
        name="softmax-setting",
        solution=two_even_tiles,
        judge=judge_setting,
        picture=timed,
        praise=lambda setting: against_budget(time_us=timed(setting).duration_us, budget_us=BUDGET_US),
        wrong=[
            Wrong({"cores": 48, "tile": 9216, "buffers": 1}, says="Waves: 2"),
            Wrong({"cores": 40, "tile": 15_360, "buffers": 1}, says="Tiles on the busiest core: 2"),
            Wrong({"cores": 40, "tile": 3072, "buffers": 2}, says="Tiles on the busiest core: 6"),
            Wrong({"cores": 40, "tile": 9000}, says="cannot run"),
            Wrong({"cores": 40, "tile": 1500}, says="the nearest such tile is 1536"),
            Wrong(None, says="every one of its settings failed"),
            Wrong({"blocks": 40}, says="a dict of cores, tile and buffers"),
        ],
        hints=[
            "How many vector cores has a 910B3, and so how many rows has each core?",
            "A row is padded to 1536 elements, so only multiples of that make a different tile.",
            "Sweep tile=range(1536, 16_000, 1536), and hand in its best.",
        ],
        explanation="""
            Each of 40 cores has 11 rows, and UB holds 10, so there are two tiles at least. More would only start
            more calls. The first load and the last store overlap with nothing, and the second load must be hidden
            behind the first tile's work. So 6 and 5 rows beat 10 and 1: the largest tile is not the best.
        """,
    ),
    Function(
        name="lines-touched",
        solution=lines_touched,
        cases=[
            (rows, row_bytes, pitch_bytes)
            for rows in (1, 2, 17, 64)
            for row_bytes, pitch_bytes in (
                (2, 2),
                (32, 96),
                (512, 512),
                (512, 544),
                (600, 1024),
                (2048, 2558),
            )
        ],
        wrong=[
            Wrong(
                Edit("row_bytes - 1", "row_bytes"),
                says="row_bytes=32, pitch_bytes=96",
                misconception="A row that ends on a line's last byte does not touch the next line.",
            ),
            Wrong(
                Edit("row * pitch_bytes", "0"),
                says="pitch_bytes=544",
                misconception="Only the first row is sure to start on a line.",
            ),
        ],
        hints=[
            "Row r starts at byte r * pitch_bytes. Byte b lies in line b // 512.",
            "A row touches every line from that of its first byte to that of its last.",
        ],
        explanation="""
            A row costs the lines that it touches, and that depends on where it starts. With a pitch of whole
            lines, every row starts as well as the first.
        """,
    ),
    Predict(
        name="read-a-profile",
        solution=("calls", "overlap", "cores"),
        wrong=[
            Wrong(
                ("calls", "cores", "overlap"),
                misconception="Add up each kernel's ratios. Where they come to about 1, one pipe works at a time.",
            ),
            Wrong(
                ("overlap", "calls", "cores"),
                misconception="No overlap can shorten a pipe that is already busy nearly all the time.",
            ),
        ],
        hints=[
            "Look at Block Num first, then for a ratio near 1, then at the sum of the ratios.",
            "One kernel uses a sixth of the chip. In one, V never rests. In one, the pipes take turns.",
        ],
        explanation="""
            A keeps V busy nearly all the time, with a row in each tile, so it needs fewer and longer calls. B has
            no busy pipe, and its ratios add up to 1: they take turns. C keeps MTE2 busy, but on only 8 cores.
        """,
    ),
]
