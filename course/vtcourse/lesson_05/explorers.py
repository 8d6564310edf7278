"""The explorer of flags."""

import numpy as np

from vtcourse.explorer import Explorer, slider, switch
from vtcourse.kernels.switches import add_with_flags
from vtcourse.lesson_05.figures import REPLAY_PX, draw_replay
from vtlib.asc.kernel import emulate
from vtlib.emulator.findings import Finding
from vtlib.messages import sentences, tr, trn
from vtlib.views.canvas import Canvas
from vtlib.views.figures.run import draw_run

_FLAGS = ("MTE2_V", "V_MTE3", "V_MTE2", "MTE3_V")
_TILES, _TILE = 4, 3200


def flags() -> Explorer:
    """The sample's four flags, each with a switch, and a replay of what is left."""
    x, y, z = np.random.default_rng(0).uniform(-8, 8, (3, _TILES * _TILE)).astype(np.float16)
    safe = emulate(add_with_flags, x, y, z, _TILES, _TILE, 1, 1, 1, 1, cores=1).traces[0]
    window_us = safe.start_ns / 1000, (safe.start_ns + 1.02 * safe.working_ns) / 1000

    def view(canvas: Canvas, seed: int, **on: bool) -> str:
        run = emulate(add_with_flags, x, y, z, _TILES, _TILE, *(on[flag] for flag in _FLAGS), cores=1)
        draw_run(run, canvas, 0, window_us, memory=False, advice=False, below_px=REPLAY_PX)
        wrong = draw_replay(canvas, run, seed)
        races = {number: it for number, it in enumerate(run.findings, 1) if it.kind == "race"}
        found = trn("{n} race.", "{n} races.", len(races)) if races else tr("No race.")
        result = tr(
            "In replay {seed}, {wrong} of {size} elements are wrong.", seed=seed, wrong=wrong, size=z.size
        )
        return sentences([found, result, *(_story(number, it) for number, it in races.items())])

    controls = {flag: switch(flag, True) for flag in _FLAGS}
    controls["seed"] = slider(tr("replay"), 0, 0, 20, up_to=10**9)
    off = {tr("All four"): (), **{tr("No {flag}", flag=it): (it,) for it in _FLAGS}, tr("None"): _FLAGS}
    presets = {name: dict.fromkeys(flags, False) for name, flags in off.items()}
    return Explorer(view, controls, presets)


def _story(number: int, race: Finding) -> str:
    one, other, *_ = (it.label for it in race.instructions)
    return tr("#{number}: the {one} against the {other}.", number=number, one=one, other=other)
