"""The Cube's constants, each with where it comes from. HBM, L2, stores and the launch are in `rates.py`.

`python -m tests.calibration.refit` fits the fitted ones again, from the published runs in `data/`.
"""

from dataclasses import dataclass

from .rates import Constant, fitted, sourced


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
    set_up_us: Constant  # the more that a Cube kernel takes to start cold
    miss_ns: Constant  # these two are as in `Rates`, for a Cube core
    shared_gb_s: Constant


_PEAK_RATES = "asc-devkit, the table of the Cube instructions' peak rates"

CUBE_RATES_2201 = CubeRates(
    row_ns=fitted(1.83, "matmul.csv, one core"),
    l1_load_gb_s=fitted(172, "matmul.csv, all cores"),
    crowding=fitted(0.208, "matmul.csv, all cores"),
    l1_latency_ns=fitted(50.6, "matmul.csv, one core"),
    l0a_bytes_per_cycle=sourced(256, _PEAK_RATES),
    l0b_bytes_per_cycle=sourced(128, _PEAK_RATES),
    l0_latency_cycles=fitted(47, "matmul.csv, MTE1 times on one core"),
    mmad_start_cycles=fitted(35.8, "matmul.csv, Cube times with two L1 buffers"),
    mmad_latency_cycles=fitted(26.2, "matmul.csv, Cube times on one core"),
    float_cycles=sourced(2, _PEAK_RATES),
    set_up_us=fitted(4, "short matmuls"),
    miss_ns=fitted(4.4, "short rows"),
    shared_gb_s=fitted(556, "shared reads"),
)

CUBE_RATES_3510 = CubeRates(
    row_ns=fitted(0.929, "matmul.csv, one core"),
    l1_load_gb_s=fitted(154, "matmul.csv, all cores"),
    crowding=fitted(0.108, "matmul.csv, all cores"),
    l1_latency_ns=fitted(349, "matmul.csv, one core"),
    l0a_bytes_per_cycle=sourced(256, _PEAK_RATES),
    l0b_bytes_per_cycle=sourced(256, _PEAK_RATES),
    l0_latency_cycles=fitted(27.1, "matmul.csv, MTE1 times on one core"),
    mmad_start_cycles=fitted(2.03, "matmul.csv, Cube times with two L1 buffers"),
    mmad_latency_cycles=fitted(90.2, "matmul.csv, Cube times on one core"),
    float_cycles=sourced(8, _PEAK_RATES),
    set_up_us=fitted(2.5, "short matmuls"),
    miss_ns=fitted(3, "short rows"),
    shared_gb_s=fitted(731, "shared reads"),
)
