"""The Cube's constants, each with where it comes from. HBM, L2, stores and the launch are in `rates.py`.

`python -m tests.calibration.refit` fits the fitted ones again, from the published runs in `data/`.
"""

from dataclasses import dataclass

from vtlib.hardware.rates import FREE, NO_LIMIT, Constant


@dataclass(frozen=True)
class CubeRates:
    """What the path from GM through L1 and L0 to the Cube costs on one architecture."""

    row_ns: Constant  # the least that one row of a copy into L1 costs
    l1_load_gb_s: Constant  # one core, GM to L1, in long rows
    crowding: Constant  # how much longer that copy takes when every core reads the same matrices
    l1_latency_ns: Constant
    l0a_bytes_per_cycle: Constant
    l0b_bytes_per_cycle: Constant
    l0_latency_cycles: Constant
    mmad_start_cycles: Constant  # lost by each mmad, even back to back
    mmad_latency_cycles: Constant
    float_cycles: Constant  # for one pair of float fractals; the other types take one cycle
    set_up_us: Constant = FREE  # what a Cube kernel takes to start, beyond the launch
    miss_ns: Constant = FREE  # these two are as in `Rates`, for a Cube core
    shared_gb_s: Constant = NO_LIMIT


_PEAK_RATES = "asc-devkit, the table of the Cube instructions' peak rates"

CUBE_RATES_2201 = CubeRates(
    row_ns=Constant(1.83, "fitted", "matmul.csv, one core"),
    l1_load_gb_s=Constant(172, "fitted", "matmul.csv, all cores"),
    crowding=Constant(0.208, "fitted", "matmul.csv, all cores"),
    l1_latency_ns=Constant(50.6, "fitted", "matmul.csv, one core"),
    l0a_bytes_per_cycle=Constant(256, "sourced", _PEAK_RATES),
    l0b_bytes_per_cycle=Constant(128, "sourced", _PEAK_RATES),
    l0_latency_cycles=Constant(47, "fitted", "matmul.csv, MTE1 times on one core"),
    mmad_start_cycles=Constant(35.8, "fitted", "matmul.csv, Cube times with two L1 buffers"),
    mmad_latency_cycles=Constant(26.2, "fitted", "matmul.csv, Cube times on one core"),
    float_cycles=Constant(2, "sourced", _PEAK_RATES),
    set_up_us=Constant(4, "fitted", "short matmuls"),
    miss_ns=Constant(4.4, "fitted", "short rows"),
    shared_gb_s=Constant(556, "fitted", "shared reads"),
)

CUBE_RATES_3510 = CubeRates(
    row_ns=Constant(0.929, "fitted", "matmul.csv, one core"),
    l1_load_gb_s=Constant(154, "fitted", "matmul.csv, all cores"),
    crowding=Constant(0.108, "fitted", "matmul.csv, all cores"),
    l1_latency_ns=Constant(349, "fitted", "matmul.csv, one core"),
    l0a_bytes_per_cycle=Constant(256, "sourced", _PEAK_RATES),
    l0b_bytes_per_cycle=Constant(256, "sourced", _PEAK_RATES),
    l0_latency_cycles=Constant(27.1, "fitted", "matmul.csv, MTE1 times on one core"),
    mmad_start_cycles=Constant(2.03, "fitted", "matmul.csv, Cube times with two L1 buffers"),
    mmad_latency_cycles=Constant(90.2, "fitted", "matmul.csv, Cube times on one core"),
    float_cycles=Constant(8, "sourced", _PEAK_RATES),
    set_up_us=Constant(2.7, "fitted", "short matmuls"),
    miss_ns=Constant(3, "fitted", "short rows"),
    shared_gb_s=Constant(731, "fitted", "shared reads"),
)
