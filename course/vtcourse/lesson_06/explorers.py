"""Explorers of the pipeline on paper, and of double buffering on a whole chip."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Literal

from vtcourse.explorer import Explorer, Presets, choice, slider, steps
from vtcourse.kernels.estimate import Estimate, add_in_full, estimate_add
from vtcourse.kernels.tuned import AddSettings
from vtcourse.lesson_06.figures import draw_gain
from vtlib.hardware.measured import published_runs
from vtlib.messages import N_, tr
from vtlib.tiling.pipeline import ideal_pipeline
from vtlib.views.canvas import Canvas
from vtlib.views.figures.pipeline import draw_pipeline

_SYNCS = {N_("reload it after the store"): "chained", N_("reload it after the add"): "split"}


def pipeline() -> Explorer:
    """The pipeline on paper, by stage costs, tiles and buffers."""

    def view(canvas: Canvas, tiles: int, buffers: int, load: int, compute: int, store: int) -> str:
        return draw_pipeline(ideal_pipeline(tiles, load, compute, store, buffers), canvas)

    controls = {
        "load": slider(tr("cost of a load"), 1, 1, 12, up_to=10_000),
        "tiles": slider(tr("tiles"), 4, 1, 64, up_to=100_000),
        "compute": slider(tr("cost of a compute"), 1, 1, 12, up_to=10_000),
        "buffers": slider(tr("buffers each"), 2, 1, 4, up_to=64),
        "store": slider(tr("cost of a store"), 1, 1, 12, up_to=10_000),
    }
    presets = {
        tr("Four tiles"): {},
        tr("Five tiles"): {"tiles": 5},
        tr("Many tiles"): {"tiles": 64},
        tr("One tile"): {"tiles": 1},
        tr("One buffer"): {"buffers": 1},
        tr("A slow load"): {"tiles": 8, "load": 10},
    }
    return Explorer(view, controls, presets)


def double_buffering() -> Explorer:
    """The vendor's Add benchmark with one buffer and with two, by cores and tile, against the HBM cap."""
    published_us = {
        AddSettings.from_published(row): float(row["duration_us"]) for row in published_runs("add")
    }
    estimate = lru_cache(maxsize=2)(estimate_add)  # a menu changes only one of the two versions

    def view(
        canvas: Canvas,
        cores: int,
        tile: int,
        one: Literal["chained", "split"],
        two: Literal["chained", "split"],
        time: Callable[[AddSettings], Estimate] = estimate,
    ) -> str:
        single = AddSettings(cores=cores, tile=tile, sync=one)
        settings = {tr("One buffer"): single, tr("Two buffers"): replace(single, buffers=2, sync=two)}
        versions = {name: time(it) for name, it in settings.items()}
        known = {
            name: published_us.get(replace(it, addresses=it.ub_addresses)) for name, it in settings.items()
        }
        measured_us = {name: us for name, us in known.items() if us and all(known.values())}
        draw_gain(canvas, versions, measured_us)
        before, after = versions.values()
        support = tr("No published pair of runs has these settings, so this only ranks designs.")
        if measured_us:
            one_us, two_us = measured_us.values()
            support = tr("The vendor measured {gain:.2f}×.", gain=one_us / two_us)
        return tr(
            "Two buffers are {gain:.2f}× as fast as one (modelled, {method}). "
            "With one buffer, HBM is busy {share:.0%} of the time.\n{support}",
            gain=before.duration_us / after.duration_us,
            method=tr(after.method),
            share=before.hbm_us / before.duration_us,
            support=support,
        )

    syncs = {tr(words): sync for words, sync in _SYNCS.items()}
    controls = {
        "cores": slider(tr("cores"), 1, 1, 48),
        "one": choice(tr("with one buffer"), "chained", syncs),
        "tile": steps(tr("tile"), 9728, range(4096, 16_385, 512), limits=(256, 16_384)),
        "two": choice(tr("with two"), "split", syncs),
    }
    presets: Presets = {
        tr("One core"): {},
        tr("A fairer baseline"): {"one": "split"},
        tr("16 cores"): {"cores": 16},
        tr("The vendor's run"): {"cores": 48, "tile": 16_384, "two": "chained"},
    }
    return Explorer(view, controls, presets, actions={tr("Run in full"): partial(view, time=add_in_full)})
