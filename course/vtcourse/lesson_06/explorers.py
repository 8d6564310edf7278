"""Explorers of the pipeline on paper, and of double buffering on a whole chip."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from vtcourse.explorer import Explorer, choice, slider
from vtcourse.kernels.estimate import Estimate, add_in_full, estimate_add
from vtcourse.kernels.tuned import AddSettings
from vtcourse.lesson_06.figures import draw_gain
from vtlib.hardware.measured import published_runs
from vtlib.tiling.pipeline import ideal_pipeline
from vtlib.views.canvas import Canvas
from vtlib.views.figures.pipeline import draw_pipeline

_SYNCS = {"reload it after the store": "chained", "reload it after the add": "split"}


def pipeline() -> Explorer:
    """The pipeline on paper, by stage costs, tiles and buffers."""

    def view(canvas: Canvas, tiles: int, buffers: int, load: int, compute: int, store: int) -> str:
        return draw_pipeline(ideal_pipeline(tiles, load, compute, store, buffers), canvas)

    controls = {
        "load": slider("cost of a load", 1, 1, 12),
        "tiles": slider("tiles", 4, 1, 64),
        "compute": slider("cost of a compute", 1, 1, 12),
        "buffers": slider("buffers each", 2, 1, 4),
        "store": slider("cost of a store", 1, 1, 12),
    }
    presets = {
        "Four tiles": {},
        "Five tiles": {"tiles": 5},
        "Many tiles": {"tiles": 64},
        "One tile": {"tiles": 1},
        "One buffer": {"buffers": 1},
        "A slow load": {"tiles": 8, "load": 10},
    }
    return Explorer(view, controls, presets)


def double_buffering() -> Explorer:
    """The vendor's Add benchmark with one buffer and with two, by cores and tile, against the HBM cap."""
    published_us = {
        AddSettings.from_published(row): float(row["duration_us"]) for row in published_runs("add")
    }

    def view(
        canvas: Canvas,
        cores: int,
        tile: int,
        one: Literal["chained", "split"],
        two: Literal["chained", "split"],
        time: Callable[[AddSettings], Estimate] = estimate_add,
    ) -> str:
        single = AddSettings(cores=cores, tile=tile, sync=one)
        settings = {"One buffer": single, "Two buffers": replace(single, buffers=2, sync=two)}
        versions = {name: time(it) for name, it in settings.items()}
        known = {
            name: published_us.get(replace(it, addresses=it.ub_addresses)) for name, it in settings.items()
        }
        measured_us = {name: us for name, us in known.items() if us and all(known.values())}
        draw_gain(canvas, versions, measured_us)
        before, after = versions.values()
        if measured_us:
            support = f"The vendor measured {measured_us['One buffer'] / measured_us['Two buffers']:.2f}×."
        else:
            support = "No published pair of runs has these settings, so this only ranks designs."
        return (
            f"Two buffers are {before.duration_us / after.duration_us:.2f}× as fast as one "
            f"(modelled, {after.method}).\n"
            f"With one buffer, HBM is busy {before.hbm_us / before.duration_us:.0%} of the time.\n{support}"
        )

    controls = {
        "cores": slider("cores", 1, 1, 48),
        "one": choice("with one buffer", "chained", _SYNCS),
        "tile": slider("tile", 9728, 4096, 16_384, 512),
        "two": choice("with two", "split", _SYNCS),
    }
    presets: dict[str, dict[str, object]] = {
        "One core": {},
        "A fairer baseline": {"one": "split"},
        "16 cores": {"cores": 16},
        "The vendor's run": {"cores": 48, "tile": 16_384, "two": "chained"},
    }
    return Explorer(view, controls, presets, actions={"Run in full": partial(view, time=add_in_full)})
