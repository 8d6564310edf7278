"""Fits the Cube's constants to `data/matmul.csv`: `python -m tests.calibration.refit_cube`.

Each is read from the rows in which it stands alone, so nothing is tuned against anything else.
"""

from statistics import mean

import numpy as np

import vtlib
from vtlib.hardware import cube
from vtlib.hardware.measured import published_runs


def refit(chip):
    tilings = vtlib.published_tilings()
    runs = [(tilings[row["id"]][0], row) for row in published_runs("matmul") if int(row["arch"]) == chip.arch]
    alone = [(tiling, row) for tiling, row in runs if tiling.cores == 1]
    pipelined = [(tiling, row) for tiling, row in runs if tiling.l1_buffers == 2]
    (crowded,) = ((tiling, row) for tiling, row in runs if tiling.cores > 1 and tiling.l1_buffers == 1)

    def step_ns(tiling, row, column):
        """A published time is an average over cores: this is its part for one base block."""
        return float(row[column]) * 1000 * tiling.cores / np.prod(tiling.tiles)

    def mmad_extra_cycles(tiling, row):
        ideal_ns = cube.mmad_ns(chip, tiling.base_m, tiling.base_n, tiling.base_k, tiling.dtype, calls=0)
        return (step_ns(tiling, row, "mac_us") - ideal_ns) / chip.cycle_ns

    def mte1_extra_cycles(tiling, row):
        sizes = tiling.buffer_bytes(tiling.base_m, tiling.base_n, tiling.base_k)
        ideal_ns = sum(cube.l0_load_ns(chip, memory, sizes[memory]) for memory in ("L0A", "L0B"))
        return (step_ns(tiling, row, "mte1_us") - ideal_ns) / chip.cycle_ns

    # With one core and one buffer, a step is a copy of short rows, a latency and a load_data, end to end.
    rows = [tiling.base_m + tiling.base_n for tiling, _ in alone]
    waits = [step_ns(*run, "duration_us") - step_ns(*run, "mte1_us") for run in alone]
    row_ns, latency_ns = np.polyfit(rows, waits, 1)

    # The same on all cores, where the copy takes longer.
    tiling, _ = crowded
    wait = step_ns(*crowded, "duration_us") - step_ns(*crowded, "mte1_us") - latency_ns
    crowding = wait / ((tiling.base_m + tiling.n / tiling.tiles[1]) * row_ns) - 1

    # The last tuning step has the longest rows.
    tiling, _ = pipelined[-1]
    step_bytes = tiling.buffer_bytes(tiling.base_m, tiling.base_n, tiling.base_k)["L1"]
    start_cycles = mean(mmad_extra_cycles(*run) for run in pipelined)
    return {
        "row_ns": row_ns,
        "l1_load_gb_s": step_bytes / step_ns(*pipelined[-1], "mte2_us") * (1 + crowding),
        "crowding": crowding,
        "l1_latency_ns": latency_ns,
        "l0_latency_cycles": mean(mte1_extra_cycles(*run) for run in alone),
        "mmad_start_cycles": start_cycles,
        "mmad_latency_cycles": mean(mmad_extra_cycles(*run) for run in alone) - start_cycles,
    }


if __name__ == "__main__":
    for chip in map(vtlib.chip, ("910B1", "950PR")):
        print(chip.name)
        for name, value in refit(chip).items():
            print(f"  {name:20} {value:8.3g}   in use: {getattr(chip.cube_rates, name).value:g}")
    for name, (tiling, measured_us) in vtlib.published_tilings().items():
        print(
            f"{name:10} {measured_us:12.1f} {tiling.duration_us:12.1f} {tiling.duration_us / measured_us - 1:+6.1%}"
        )
