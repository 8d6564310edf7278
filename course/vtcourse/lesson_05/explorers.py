"""The explorer of flags."""

import re

import numpy as np

from vtcourse.explorer import Explorer, slider, switch
from vtcourse.kernels.switches import add_with_flags
from vtcourse.lesson_05.figures import draw_replay
from vtlib.asc.kernel import emulate
from vtlib.views.canvas import Canvas

_FLAGS = ("MTE2_V", "V_MTE3", "V_MTE2", "MTE3_V")
_TILE = 3200


def flags() -> Explorer:
    """The sample's four flags, each with a switch, and a replay of what is left."""
    tiles = 4
    x, y, z = np.random.default_rng(0).uniform(-8, 8, (3, tiles * _TILE)).astype(np.float16)
    safe = emulate(add_with_flags, x, y, z, tiles, _TILE, 1, 1, 1, 1, cores=1)
    span_us = 1.02 * (safe.traces[0].end_ns - safe.traces[0].start_ns) / 1000

    def view(canvas: Canvas, seed: int, **on: bool) -> str:
        run = emulate(add_with_flags, x, y, z, tiles, _TILE, *(on[flag] for flag in _FLAGS), cores=1)
        wrong = draw_replay(canvas, run, seed, span_us)
        races = [it for it in run.findings if it.kind == "race"]
        stories = [f"{n}. {_without_lines(it.message.partition('. ')[0])}." for n, it in enumerate(races, 1)]
        found = f"{len(races) or 'No'} race{'s' * (len(races) > 1)}."
        return "\n".join([f"{found} In replay {seed}, {wrong} of {z.size} elements are wrong.", *stories])

    controls = {flag: switch(flag, True) for flag in _FLAGS} | {"seed": slider("replay", 0, 0, 20)}
    off = {"All four": (), **{f"No {flag}": (flag,) for flag in _FLAGS}, "None": _FLAGS}
    presets = {name: dict.fromkeys(flags, False) for name, flags in off.items()}
    return Explorer(view, controls, presets)


def _without_lines(message: str) -> str:
    """An explorer's kernel is not on the page, so its line numbers would mean nothing."""
    return re.sub(r" \(allocated at line \d+\)| at line \d+|line \d+, ", "", message)
