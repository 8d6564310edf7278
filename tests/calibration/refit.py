"""Fits the fitted constants to the published runs, and says how well a regime is predicted without its own runs.

python -m tests.calibration.refit           # fits them again, and prints the new values
python -m tests.calibration.refit --runs    # each run beside the model, emulated in full
"""

import math
import sys
from dataclasses import replace
from functools import cache

import numpy as np

import vtlib
from tests.calibration import refit_cube
from tests.calibration.runs import ORDER_ONLY, OWN_HBM, cases
from vtlib.hardware import Pipe

CHIPS = {2201: "910B1", 3510: "950PR"}
STEP = 0.05  # in a constant's logarithm
FIRM = 3  # the weight of the vendor's Adds and bank placements, which are described in full
# What a constant would be if no run bore on it: the effect is absent, or has the vendor's nominal figure.
UNINFORMED = {
    "launch_us": 2,
    "launch_all_us": 0,
    "wave_us": 0,
    "l2_gb_s": 5000,
    "burst_bytes": 0,
    "kept_share": 0.99,
    "write_cost": 1,
    "split_bytes": 0,
    "miss_ns": 0,
    "shared_gb_s": math.inf,
    "queued_readers": 1,
    "load_gb_s": 82.7,
    "copy_interval_ns": 11,
    "vector_chain_cycles": 0,
    "reduce_cycles": 0,
    "read_write_cycles": 2,
    "set_up_us": 0,
    "line_load_ns": 0,
    "line_store_ns": 0,
    "result_cycles": 0,
    "cold_us": 0,
}
ALONE = ("Scalar loops", "8192-cubed matmuls")  # they have constants that nothing else can stand in for


def fitted(chip):
    """By table and name; but for the Cube's that `refit_cube` reads from runs in which they stand alone."""
    apart = refit_cube.refit(chip)
    return {
        (table, name): it.value
        for table in ("rates", "cube_rates")
        for name, it in vars(getattr(chip, table)).items()
        if it.basis == "fitted" and name not in apart
    }


def with_values(chip, values):
    for (table, name), value in values.items():
        rates = getattr(chip, table)
        changed = replace(rates, **{name: replace(getattr(rates, name), value=float(value))})
        chip = replace(chip, **{table: changed})
    return chip


def evidence(chip):
    return [it for it in cases().values() if it.chip.arch == chip.arch and it.name not in ORDER_ONLY]


def _weight(case):
    return FIRM if case.regime in ("Large Adds", "Bank placements") else 1


def residuals(case, chip):
    """The logarithm of model over measurement: of its time, and of its vector pipe's if that is known."""
    run = case.timed(chip)
    return _weight(case) * np.log1p([case.error(run), case.vector_error(run) if case.vector_us else 0])


def _bears_on(table, name, case):
    if isinstance(case.run, vtlib.CubeTiling):
        return False
    trace = case.run.traces[0]
    if name.endswith("_cycles"):
        return bool(trace.by_pipe[Pipe.S if name in ("get_cycles", "set_cycles") else Pipe.V])
    if name.startswith("line_"):
        return case.regime == "A small copy for each row"
    return table == "rates" or trace.is_cube


@cache
def linearised(chip):
    """The residuals, and how each moves with the logarithm of each constant."""
    runs, values = evidence(chip), fitted(chip)
    now = np.array([residuals(case, chip) for case in runs])
    slopes = np.zeros((*now.shape, len(values)))
    for column, (key, value) in enumerate(values.items()):
        moved = with_values(chip, {key: value * math.exp(STEP)})
        for row, case in enumerate(runs):
            if _bears_on(*key, case):
                slopes[row, :, column] = (residuals(case, moved) - now[row]) / STEP
    return now, slopes


def improved(chip, without=None, damping=0.03):
    """One step of least squares. A constant on which only the regime left out bears loses its value."""
    values, kept = fitted(chip), [case.regime != without for case in evidence(chip)]
    now, slopes = linearised(chip)
    bearing = (slopes**2).sum(1) / np.array([_weight(case) for case in evidence(chip)])[:, None] ** 2
    is_lost = bearing[kept].sum(0) < bearing.sum(0) / 9
    now, slopes = now[kept].ravel(), slopes[kept].reshape(-1, len(values))
    lost = {
        key: UNINFORMED[key[1]]
        for key, it in zip(values, is_lost, strict=True)
        if it and key[1] in UNINFORMED
    }
    step = np.linalg.solve(slopes.T @ slopes + damping**2 * np.eye(len(values)), -slopes.T @ now)
    factors = np.exp(step.clip(-0.5, 0.5))
    return with_values(chip, dict(zip(values, factors * list(values.values()), strict=True)) | lost)


def left_out(regime):
    """The errors of a regime's runs, by constants that were fitted without them."""
    runs = [it for it in cases().values() if it.regime == regime and it.name not in ORDER_ONLY]
    chips = {arch: improved(vtlib.chip(CHIPS[arch]), regime) for arch in {it.chip.arch for it in runs}}
    return [it.error(it.timed(chips[it.chip.arch], regime != OWN_HBM)) for it in runs]


def main():
    if "--runs" in sys.argv:
        for name in cases():
            it = cases.__wrapped__(in_full=True)[name]  # one trace at a time
            print(f"{name:32}{it.measured_us:12.2f}{it.modelled_us():12.2f}{it.error():+8.1%}", flush=True)
        return
    for chip in map(vtlib.chip, CHIPS.values()):
        better = chip
        for _ in range(3):
            better = improved(better, damping=0.1)
        print(chip.name)
        apart = {("cube_rates", name): value for name, value in refit_cube.refit(chip).items()}
        for (table, name), value in (fitted(better) | apart).items():
            print(f"  {table}.{name:24}{value:10.4g}   in use: {getattr(getattr(chip, table), name).value:g}")
    # These runs are bound by HBM, so their times go as its rate.
    ratios = [1 + case.error() for case in cases().values() if case.regime == OWN_HBM]
    in_use = vtlib.chip("910B3").rates.hbm_gb_s.value
    print(f"910B3\n  rates.{'hbm_gb_s':24}{in_use * np.mean(ratios):10.4g}   in use: {in_use:g}")


if __name__ == "__main__":
    main()
