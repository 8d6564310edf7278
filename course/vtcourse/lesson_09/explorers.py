"""Explorers of an operator's speed."""

from dataclasses import replace
from functools import partial
from typing import Any

from vtcourse.explorer import CannotDraw, Explorer, Presets, chip_choice, choice, slider, steps, switch
from vtcourse.kernels.estimate import add_in_full, estimate_add
from vtcourse.kernels.settings import HALF_BYTES
from vtcourse.kernels.tuned import AddSettings, time_add
from vtcourse.lesson_09.figures import Rung, draw_ladder, draw_waves
from vtlib import hardware
from vtlib.hardware import CHIPS
from vtlib.hardware.measured import published_runs
from vtlib.messages import N_, sentences, tr
from vtlib.tiling.ub import layout_ub
from vtlib.views.canvas import Canvas

_STEPS = (
    N_("scalar loop"),
    N_("vector unit"),
    N_("all cores"),
    N_("larger tile"),
    N_("two buffers"),
    N_("bypass L2"),
    N_("spread banks"),
)


def add_tuning() -> Explorer:
    """The vendor's Add benchmark: each published step, and any setting of your own."""
    published = []  # each step's controls, its settings and its rung
    for row in published_runs("add"):
        step, it = int(row["id"].split("_")[2].removeprefix("c")), AddSettings.from_published(row)
        knobs = {name: value for name, value in vars(it).items() if name not in ("length", "addresses")}
        rung = Rung(f"{step}  {tr(_STEPS[step])}", estimate_add(it).duration_us, float(row["duration_us"]))
        published.append((knobs | {"spread": _STEPS[step] == "spread banks"}, it, rung))

    def view(canvas: Canvas, in_full: bool = False, **knobs: Any) -> str:
        known = [(it, rung.measured_us) for theirs, it, rung in published if theirs == knobs]
        settings, measured_us = known[0] if known else (_add_settings(**knobs), None)
        if in_full and settings.scalar:
            words = N_(
                "The scalar loop has {n:,} instructions, too many to run in full. Its figure is scaled up."
            )
            raise CannotDraw(tr(words, n=3 * settings.length))
        times = add_in_full(settings) if in_full else estimate_add(settings)
        rungs = [rung for _, it, rung in published if it.chip == settings.chip]
        busy_us = {name: times.busy_us[name] for name in ("S", "MTE2", "V", "MTE3")} | {"HBM": times.hbm_us}
        draw_ladder(
            canvas,
            tr("Adding 8192 × 8192 halves on a {chip}", chip=settings.chip),
            [*rungs, Rung(tr("your setting"), times.duration_us, measured_us)],
            {name: us / times.duration_us for name, us in busy_us.items()},
        )
        model = tr("Model: {us:,.0f} µs, {method}.", us=times.duration_us, method=tr(times.method))
        if measured_us is None:
            return sentences([model, tr("No measurement of this setting is published.")])
        error = abs(times.duration_us / measured_us - 1)
        words = N_("Measured: {us:,.0f} µs. The model differs by {error:.1%}.")
        return sentences([model, tr(words, us=measured_us, error=error)])

    controls = {
        "cores": slider(tr("cores"), 1, 1, 64, up_to=1024),
        "tile": steps(tr("tile"), 4096, (2048, 4096, 8192, 16_256, 16_384, 21_760), limits=(256, 49_152)),
        "buffers": slider(tr("buffers"), 1, 1, 2),
        "sync": choice(
            tr("reload a buffer"), "split", {tr("after its store"): "chained", tr("after its add"): "split"}
        ),
        "bypass_l2": switch(tr("loads bypass L2"), False),
        "spread": switch(tr("spread over banks"), False),
        "scalar": switch(tr("scalar loop"), False),
        "chip": chip_choice(),
    }
    presets = {
        tr("Step {step}", step=rung.name[0]): knobs for knobs, it, rung in published if it.chip == "910B1"
    }
    return Explorer(view, controls, presets, {tr("Run in full"): partial(view, in_full=True)})


def _add_settings(spread: bool, **knobs: Any) -> AddSettings:
    it = AddSettings(**knobs)
    sizes = dict.fromkeys("xyz", it.tile * HALF_BYTES)
    layout = layout_ub(sizes, it.buffers, it.chip)
    if not layout.fits:
        raise ValueError(
            tr(
                "its buffers take {size:,} B, and UB has {ub:,}",
                size=layout.end_bytes,
                ub=layout.chip.ub_bytes,
            )
        )
    if not spread:
        return it
    try:
        starts = layout_ub(sizes, it.buffers, it.chip, conflict_free=True).addresses
    except ValueError:
        raise ValueError(
            tr("spreading the buffers needs gaps, and this tile leaves UB no room for them")
        ) from None
    return replace(it, addresses=tuple(starts[name][slot] for slot in range(it.buffers) for name in sizes))


def waves() -> Explorer:
    """The same Add cut into more or fewer blocks than the chip has cores."""
    work = AddSettings(length=40 * 45 * 640, buffers=1, tile=30_720, bypass_l2=True)
    even_us = {
        name: time_add(replace(work, cores=hardware.chip(name).vector_cores, chip=name)).duration_us
        for name in CHIPS
    }

    def view(canvas: Canvas, blocks: int, chip: str) -> str:
        return draw_waves(canvas, time_add(replace(work, cores=blocks, chip=chip)), even_us[chip])

    controls = {
        "blocks": steps(tr("blocks"), 45, range(4, 129), limits=(1, 256)),
        "chip": choice(tr("chip"), "910B3", list(CHIPS)),
    }
    presets: Presets = {tr("{n} blocks", n=n): {"blocks": n} for n in (40, 41, 45, 80)}
    return Explorer(view, controls, presets | {tr("45 on a 910B1"): {"chip": "910B1"}})
