"""Writes the tables of errors, the table of constants and the plot of `course/reference/model.md`.

python -m tests.calibration.report
"""

import re
from statistics import mean

import vtlib
from tests.calibration.refit import ALONE, left_out
from tests.calibration.runs import COST_TABLE, ORDER_ONLY, cases, held_back
from tests.docs.pages import ROOT
from vtlib.views import style
from vtlib.views.canvas import Canvas
from vtlib.views.panel import Axis

PAGE = ROOT / "course" / "reference" / "model.md"
PLOT = ROOT / "course" / "images" / "model.png"


def timed_runs():
    return [it for it in cases().values() if it.name not in ORDER_ONLY and it.regime != COST_TABLE]


def _mean_and_worst(errors):
    return f"{mean(map(abs, errors)):.0%} | {max(map(abs, errors)):.0%}" if errors else "- | -"


def error_table():
    lines = [
        "| Regime | Runs | Mean | Worst | Left out: mean | Left out: worst |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    regimes, all_unseen = dict.fromkeys(it.regime for it in timed_runs()), []
    for regime in regimes:
        seen = [it.error() for it in timed_runs() if it.regime == regime]
        all_unseen += (unseen := [] if regime in ALONE else left_out(regime))
        lines.append(f"| {regime} | {len(seen)} | {_mean_and_worst(seen)} | {_mean_and_worst(unseen)} |")
    seen = [it.error() for it in timed_runs()]
    return "\n".join(
        [*lines, f"| **All** | {len(seen)} | {_mean_and_worst(seen)} | {_mean_and_worst(all_unseen)} |"]
    )


def held_back_table():
    runs = held_back().values()
    groups = {case.regime: [it for it in runs if it.regime == case.regime] for case in runs}
    groups["**Those with no caveat**"] = [case for case in runs if not case.run.caveat]
    groups["**All**"] = runs
    lines = ["| Held back | Runs | Mean | From | To | With a caveat |", "|---|--:|--:|--:|--:|--:|"]
    for name, group in groups.items():
        errors = [case.error() for case in group]
        spread = f"{mean(map(abs, errors)):.0%} | {min(errors):+.0%} | {max(errors):+.0%}"
        lines.append(f"| {name} | {len(group)} | {spread} | {sum(bool(case.run.caveat) for case in group)} |")
    return "\n".join(lines)


def with_fresh_tables(page):
    """A constant's row keeps its meaning, and gets today's values."""

    def constant(row):
        both = (getattr(vtlib.chip(name).rates, row[1]) for name in ("910B1", "950PR"))
        return f"| `{row[1]}` | {row[2]} | " + " | ".join(f"{it.value:g} | {it.basis}" for it in both) + " |"

    page = re.sub(r"^\| `(\w+)` \| ([^|]+) \|.*$", constant, page, flags=re.MULTILINE)
    page = re.sub(r"^\| Held back .*(\n\|.*)*", lambda _: held_back_table(), page, flags=re.MULTILINE)
    return re.sub(r"^\| Regime .*(\n\|.*)*", lambda _: error_table(), page, flags=re.MULTILINE)


def plot():
    canvas = Canvas()
    canvas.start(440)
    x, y = (
        Axis(1, 2e6, f"{name}, µs", (1, 100, 10**4, 10**6), log=True, grid=True)
        for name in ("measured", "modelled")
    )
    both = canvas.panel(36, 364, x, y, left=96, right=430, title="Each published run")
    shares = {share: f"{share:+.0%}" for share in (-0.5, -0.25, -0.1, 0, 0.1, 0.25, 0.5, 0.75)}
    errors = canvas.panel(
        36, 364, x, Axis(-0.5, 0.8, ticks=shares, grid=True), left=500, title="The model's error"
    )
    both.line([1, 2e6], [1, 2e6], style.RULE, width_px=1)
    unseen = held_back().values()
    groups = (
        ("fitted", style.BLUE, "dot", timed_runs()),
        ("held back", style.ORANGE, "diamond", [case for case in unseen if not case.run.caveat]),
        ("held back, with a caveat", style.MUTED, "diamond", [case for case in unseen if case.run.caveat]),
    )
    for _, colour, marker, runs in groups:
        measured = [case.measured_us for case in runs]
        both.dots(measured, [case.modelled_us() for case in runs], colour, size_px=7, marker=marker)
        errors.dots(measured, [case.error() for case in runs], colour, size_px=7, marker=marker)
    canvas.legend(424, {name: f"{colour} dot" for name, colour, _, _ in groups})
    return canvas.png()


if __name__ == "__main__":
    PAGE.write_text(with_fresh_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
    PLOT.write_bytes(plot())
