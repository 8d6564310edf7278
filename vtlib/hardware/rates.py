"""The constants of the timing model, each with where it comes from.

`python -m tests.calibration.refit` fits the fitted ones again, from the published runs in `data/`.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Constant:
    value: float
    basis: Literal["sourced", "fitted", "assumed"]
    source: str


@dataclass(frozen=True)
class Rates:
    """What copies and vector work cost on one architecture. One GB/s is one byte a nanosecond."""

    launch_us: Constant
    hbm_gb_s: Constant  # one cap, shared by the loads and stores of all cores
    l2_gb_s: Constant  # the same, for bytes that were touched before
    burst_bytes: Constant  # HBM time lost, in bytes, when an idle pipe starts to copy
    bypass_store_share: Constant  # of stored bytes, the part that reaches HBM when loads leave L2 alone
    load_gb_s: Constant  # one core, GM to UB
    store_gb_s: Constant  # one core, UB to GM
    latency_ns: Constant  # a load's round trip; a store goes one way and takes half
    copy_interval_ns: Constant  # the least time between two copies on one pipe
    vector_start_cycles: Constant
    read_write_cycles: Constant  # a repeat whose write meets a read in one bank
    scalar_cycles: Constant  # one get_value or set_value
    cross_core_ns: Constant = Constant(500, "assumed", "a signal between cores, as about two trips to GM")


_LAUNCH = Constant(2.0, "assumed", "no published run is short enough to pin it")
_L2 = Constant(5000, "sourced", "asc-devkit, matmul_high_performance")

RATES_2201 = Rates(
    launch_us=_LAUNCH,
    hbm_gb_s=Constant(1580, "fitted", "add.csv, all cores"),
    l2_gb_s=_L2,
    burst_bytes=Constant(2375, "fitted", "add.csv, all cores"),
    bypass_store_share=Constant(0.15, "fitted", "add.csv, the bypass rows"),
    load_gb_s=Constant(82.7, "sourced", "mskpp, resource910b.cpp: 77 GiB/s in large copies"),
    store_gb_s=Constant(118.9, "sourced", "mskpp, resource910b.cpp: 110.7 GiB/s in large copies"),
    latency_ns=Constant(176, "fitted", "add.csv, one core"),
    copy_interval_ns=Constant(11, "sourced", "asc-devkit, data_copy: back-to-back copies of 128 B"),
    vector_start_cycles=Constant(23.6, "fitted", "add.csv, vector times; banks.csv"),
    read_write_cycles=Constant(1.8, "fitted", "banks.csv"),
    scalar_cycles=Constant(11.34, "fitted", "add.csv, the scalar row"),
)

RATES_3510 = Rates(
    launch_us=_LAUNCH,
    hbm_gb_s=Constant(1673, "fitted", "add.csv, all cores"),
    l2_gb_s=_L2,
    burst_bytes=Constant(2375, "assumed", "as on 2201"),
    bypass_store_share=Constant(0.224, "fitted", "add.csv, the bypass row"),
    load_gb_s=Constant(82.7, "assumed", "as on 2201"),
    store_gb_s=Constant(118.9, "assumed", "as on 2201"),
    latency_ns=Constant(288, "fitted", "add.csv, one core"),
    copy_interval_ns=Constant(11, "assumed", "as on 2201"),
    vector_start_cycles=Constant(32, "fitted", "add.csv, vector times"),
    read_write_cycles=Constant(2, "assumed", "as a read-read conflict"),
    scalar_cycles=Constant(10, "fitted", "add.csv, the scalar row"),
)
