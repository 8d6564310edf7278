"""The constants of the timing model, each with where it comes from.

`python -m tests.calibration.refit` fits the fitted ones again, from the published runs in `data/`.
"""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Constant:
    value: float
    basis: Literal["sourced", "fitted", "assumed"]
    source: str


# For the finer effects, where the rates of a user's own chip leave them out.
FREE = Constant(0, "assumed", "no such cost")
NO_LIMIT = Constant(float("inf"), "assumed", "no such limit")


@dataclass(frozen=True)
class Rates:
    """What copies and vector work cost on one architecture. One GB/s is one byte a nanosecond."""

    launch_us: Constant  # on one core, with no input
    hbm_gb_s: Constant  # one cap, shared by the loads and stores of all cores
    l2_gb_s: Constant  # the same, for what L2 serves
    burst_bytes: Constant  # HBM time lost, in bytes, when an idle pipe starts to copy
    load_gb_s: Constant  # one core, GM to UB
    store_gb_s: Constant  # one core, UB to GM
    latency_ns: Constant  # a load's round trip; a store goes one way and takes half
    copy_interval_ns: Constant  # the least time between two copies on one pipe
    vector_start_cycles: Constant
    read_write_cycles: Constant  # a repeat whose write meets a read in one bank
    scalar_cycles: Constant  # one get_value or set_value
    launch_all_us: Constant = FREE  # the more that it takes to start every core
    wave_us: Constant = FREE  # between two blocks on one core
    input_us: Constant = FREE  # the more that a launch takes for each of its first two inputs
    kept_share: Constant = Constant(0.9, "assumed", "most of it")  # of L2, what streaming data can fill
    write_cost: Constant = Constant(1, "assumed", "as a read")  # HBM's time for a byte that it stores
    fill_bytes: Constant = Constant(512, "assumed", "a whole line")  # what L2 fetches at once
    split_bytes: Constant = FREE  # what a row loses by touching one 512 B line more than it needs
    # the least that a core takes for each line from HBM, however little of it it wants
    miss_ns: Constant = FREE
    shared_gb_s: Constant = NO_LIMIT  # one address in HBM, to all the cores that read it together
    # through L2, the most that queue so; the others fall behind, and find it there
    queued_readers: Constant = Constant(1, "assumed", "no queue")
    # the least time from the start of a call to that of one that depends on it
    vector_chain_cycles: Constant = FREE
    reduce_cycles: Constant = FREE  # the more that a reduction takes to start
    statement_cycles: Constant = Constant(2, "assumed", "in plain C++: a statement, or a loop's test or step")
    cross_core_ns: Constant = Constant(500, "assumed", "a signal between cores, as about two trips to GM")

    def spilled(self, l2_fulls: float) -> float:
        """Of data that would fill L2 so many times, the part that is pushed out before the launch ends."""
        return 1 - self.kept_share.value / max(l2_fulls, self.kept_share.value)

    def lost(self, l2_fulls: float) -> float:
        """The same before it is used again, launch after launch: once L2 is full, that is all of it."""
        return min(1.0, self.spilled(l2_fulls) / self.spilled(1))


RATES_2201 = Rates(
    launch_us=Constant(0.7, "sourced", "cann-samples, npu_execution: scheduling, set-up and the report"),
    input_us=Constant(0.65, "fitted", "small warm kernels"),
    launch_all_us=Constant(0.7, "assumed", "as on 3510"),
    wave_us=Constant(0.92, "assumed", "as on 3510"),
    hbm_gb_s=Constant(1500, "fitted", "large Adds and copies"),
    l2_gb_s=Constant(5500, "fitted", "reads that L2 serves"),
    burst_bytes=Constant(1900, "fitted", "large Adds"),
    kept_share=Constant(0.65, "fitted", "large Adds with the hint"),
    write_cost=Constant(1.27, "fitted", "large Adds"),
    fill_bytes=Constant(512, "assumed", "a whole line"),
    split_bytes=Constant(560, "fitted", "misaligned rows"),
    miss_ns=Constant(6.2, "fitted", "short rows"),
    shared_gb_s=Constant(556, "fitted", "shared reads"),
    queued_readers=Constant(5.6, "fitted", "short matmuls"),
    load_gb_s=Constant(88, "fitted", "small warm kernels"),
    store_gb_s=Constant(118.9, "sourced", "mskpp, resource910b.cpp: 110.7 GiB/s in large copies"),
    latency_ns=Constant(176, "fitted", "Adds on one core"),
    copy_interval_ns=Constant(11, "sourced", "asc-devkit, data_copy: back-to-back copies of 128 B"),
    vector_start_cycles=Constant(23.6, "fitted", "vector times of Adds"),
    vector_chain_cycles=Constant(53, "fitted", "row-wise kernels"),
    reduce_cycles=Constant(21, "fitted", "reductions"),
    read_write_cycles=Constant(1.8, "fitted", "bank placements"),
    scalar_cycles=Constant(11.34, "fitted", "the scalar Add"),
)
RATES_40_CORES = replace(RATES_2201, hbm_gb_s=Constant(1230, "fitted", "large Adds on a 40-core A3 part"))

RATES_3510 = Rates(
    launch_us=Constant(1.38, "fitted", "empty kernels"),
    input_us=Constant(0.65, "assumed", "as on 2201"),
    launch_all_us=Constant(0.7, "fitted", "empty kernels"),
    wave_us=Constant(0.92, "fitted", "empty kernels"),
    hbm_gb_s=Constant(1640, "fitted", "large Adds and copies"),
    l2_gb_s=Constant(5000, "sourced", "asc-devkit, matmul_high_performance"),
    burst_bytes=Constant(1900, "assumed", "as on 2201"),
    kept_share=Constant(0.86, "fitted", "large Adds with the hint"),
    write_cost=Constant(1.38, "fitted", "large Adds"),
    fill_bytes=Constant(128, "sourced", "asc-devkit: L2 is read in 128 B"),
    split_bytes=Constant(50, "fitted", "misaligned rows"),
    miss_ns=Constant(3, "assumed", "as on a Cube core"),
    shared_gb_s=Constant(1580, "fitted", "shared reads"),
    queued_readers=Constant(6.1, "fitted", "short matmuls"),
    load_gb_s=Constant(85, "fitted", "reads that L2 serves"),
    store_gb_s=Constant(118.9, "assumed", "as on 2201"),
    latency_ns=Constant(295, "fitted", "Adds on one core"),
    copy_interval_ns=Constant(22.4, "fitted", "copies of 128 B"),
    vector_start_cycles=Constant(32, "fitted", "vector times of Adds"),
    vector_chain_cycles=Constant(53, "assumed", "as on 2201"),
    reduce_cycles=Constant(0, "assumed", "as any other call"),
    read_write_cycles=Constant(2, "assumed", "as a read-read conflict"),
    scalar_cycles=Constant(10, "fitted", "the scalar Add"),
)
