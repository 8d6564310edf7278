"""Explorers of pipes, flags, double buffering and queues."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from vtcourse.explorer import Explorer, choice, slider, switch
from vtcourse.figures.machine import draw_machine
from vtcourse.figures.sync import draw_buffers, draw_gain, draw_replay
from vtcourse.kernels.estimate import Estimate, add_in_full, estimate_add
from vtcourse.kernels.switches import add_with_flags, add_with_queues
from vtcourse.kernels.tuned import AddSettings
from vtlib.asc.kernel import emulate
from vtlib.emulator.trace import SET_FLAG
from vtlib.hardware.measured import published_runs
from vtlib.tiling.pipeline import ideal_pipeline
from vtlib.views.canvas import Canvas
from vtlib.views.figures.pipeline import draw_pipeline

_FLAGS = ("MTE2_V", "V_MTE3", "V_MTE2", "MTE3_V")
_TILE = 3200
_SYNCS = {"reload it after the store": "chained", "reload it after the add": "split"}


def machine() -> Explorer:
    """One Add, an instruction at a time, with the numbers in GM and UB."""
    x, y = np.random.default_rng(1).integers(1, 10, (2, 32)).astype(np.float32)
    run = emulate(add_with_flags, 10 * x, y, np.full_like(x, np.nan), 4, 8, 1, 1, 1, 1, cores=1)

    def view(canvas: Canvas, step: int) -> str:
        return draw_machine(canvas, run, step)

    moments = {"Start": 0, "Load x": 1, "Load y": 2, "Add": 3, "Store": 4, "Next tile": 5, "End": 16}
    return Explorer(
        view, {"step": slider("step", 1, 0, 16)}, {name: {"step": n} for name, n in moments.items()}
    )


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


def queues() -> Explorer:
    """What queues make of their buffers and depth: addresses, flags, and the ways to go wrong."""
    tiles = 6
    x, y, z = np.empty((3, tiles * _TILE), np.float16)
    slowest = emulate(add_with_queues, x, y, z, tiles, _TILE, 1, 1, 0, 1, cores=1, values=False).traces[0]

    def view(canvas: Canvas, buffers: int, depth: int, ahead: int, free: bool) -> str:
        run = emulate(
            add_with_queues, x, y, z, tiles, _TILE, buffers, depth, ahead, free, cores=1, values=False
        )
        draw_buffers(canvas, run, 1.02 * (slowest.end_ns - slowest.start_ns) / 1000)
        setting = f"{buffers} buffer{'s' * (buffers > 1)}, depth {depth}"
        if not run.ok:
            return f"{setting}. {run.findings[0].kind}: {_without_lines(run.findings[0].message)}"
        trace = run.traces[0]
        used = len({it.params for it in trace.program if it.op is SET_FLAG})
        return (
            f"{setting}: the queues take {trace.declarations[-1].stop} B of UB and use {used} flags. "
            f"The pipes work for {(trace.end_ns - trace.start_ns) / 1000:.2f} µs (modelled; ranks designs only)."
        )

    controls = {
        "buffers": slider("buffers each", 1, 1, 3),
        "ahead": slider("tiles ahead", 0, 0, 2),
        "depth": slider("depth", 1, 1, 3),
        "free": switch("free x_local", True),
    }
    presets: dict[str, dict[str, object]] = {
        "One buffer": {},
        "Depth 2": {"depth": 2},
        "Two buffers": {"buffers": 2},
        "Ahead, depth 1": {"buffers": 2, "ahead": 1},
        "Ahead, depth 2": {"buffers": 2, "ahead": 1, "depth": 2},
        "A forgotten free": {"buffers": 2, "free": False},
    }
    return Explorer(view, controls, presets)


def _without_lines(message: str) -> str:
    """An explorer's kernel is not on the page, so its line numbers would mean nothing."""
    return re.sub(r" \(allocated at line \d+\)| at line \d+|line \d+, ", "", message)
