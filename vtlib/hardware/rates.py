"""The constants of the timing model, each with where it comes from.

`python -m tests.calibration.refit` fits the fitted ones again, from the published runs in `data/`.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal


@dataclass(frozen=True)
class Constant:
    basis: Literal["sourced", "fitted", "assumed"]
    value: float
    source: str


sourced = partial(Constant, "sourced")
fitted = partial(Constant, "fitted")
assumed = partial(Constant, "assumed")


@dataclass(frozen=True)
class Rates:
    """What copies and vector work cost on one architecture. One GB/s is one byte a nanosecond."""

    launch_us: Constant  # on one core
    hbm_gb_s: Constant  # one cap, shared by the loads and stores of all cores
    l2_gb_s: Constant  # the same, for what L2 serves
    burst_bytes: Constant  # HBM time lost, in bytes, when an idle pipe starts to copy
    load_gb_s: Constant  # one core, GM to UB, where L2 has the data; from HBM, `miss_ns` binds
    store_gb_s: Constant  # one core, UB to GM
    latency_ns: Constant  # of a load that L2 serves
    hbm_latency_ns: Constant  # the more that it takes from HBM
    store_latency_ns: Constant
    line_load_ns: Constant  # a 512 B line serves one load at a time, whichever cores ask
    line_store_ns: Constant  # and one store
    copy_interval_ns: Constant  # the least time between two copies on one pipe
    vector_start_cycles: Constant
    read_write_cycles: Constant  # a repeat whose write meets a read in one bank
    get_cycles: Constant  # one get_value
    set_cycles: Constant  # one set_value
    result_cycles: Constant  # from the end of a vector call until the scalar unit can go on
    launch_all_us: Constant  # the more that it takes to start every core
    wave_us: Constant  # between two blocks on one core
    cold_us: Constant  # the more that it takes to reach data that no launch has just used
    kept_share: Constant  # of L2, what streaming data can fill
    write_cost: Constant  # HBM's time for a byte that it stores
    fill_bytes: Constant  # what L2 fetches at once
    split_bytes: Constant  # what a row loses by touching one 512 B line more than it needs
    miss_ns: Constant  # the least that a core takes for each line from HBM, however little of it it wants
    shared_gb_s: Constant  # one address in HBM, to all the cores that read it together
    queued_readers: Constant  # through L2, the most that queue so; the others fall behind, and find it there
    vector_chain_cycles: Constant  # the least time from the start of a call to that of one that depends on it
    reduce_cycles: Constant  # the more that a reduction takes to start
    statement_cycles: Constant = Constant("assumed", 2, "in plain C++: a statement, or a loop's test or step")
    cross_core_ns: Constant = Constant("assumed", 500, "a signal between cores, as about two trips to GM")

    def spilled(self, l2_fulls: float) -> float:
        """Of data that would fill L2 so many times, the part that is pushed out before the launch ends."""
        return 1 - self.kept_share.value / max(l2_fulls, self.kept_share.value)

    def lost(self, l2_fulls: float) -> float:
        """The same before it is used again, launch after launch: once L2 is full, that is all of it."""
        return min(1.0, self.spilled(l2_fulls) / self.spilled(1))


RATES_2201 = Rates(
    launch_us=fitted(1.35, "small warm kernels"),
    cold_us=assumed(0.65, "first launches suggest 0.5 to 1.3"),
    launch_all_us=assumed(0.7, "about as on 3510"),
    wave_us=assumed(0.92, "as on 3510"),
    hbm_gb_s=fitted(1500, "large Adds and copies"),
    l2_gb_s=fitted(5500, "reads that L2 serves"),
    burst_bytes=fitted(1900, "large Adds"),
    kept_share=fitted(0.65, "large Adds with the hint"),
    write_cost=fitted(1.27, "large Adds"),
    fill_bytes=assumed(512, "a whole line"),
    split_bytes=fitted(560, "misaligned rows"),
    miss_ns=fitted(6.2, "short rows"),
    shared_gb_s=fitted(556, "shared reads"),
    queued_readers=fitted(5.6, "short matmuls"),
    load_gb_s=fitted(122, "small warm kernels"),
    store_gb_s=sourced(118.9, "mskpp, resource910b.cpp: 110.7 GiB/s in large copies"),
    latency_ns=fitted(176, "a small copy for each row"),
    hbm_latency_ns=assumed(0, "no run tells it from the latency of L2"),
    store_latency_ns=fitted(90, "MTE3's time in Adds on one core"),
    line_load_ns=fitted(35, "a small copy for each row"),
    line_store_ns=fitted(50, "a small copy for each row"),
    copy_interval_ns=sourced(11, "asc-devkit, data_copy: back-to-back copies of 128 B"),
    vector_start_cycles=fitted(23.6, "vector times of Adds"),
    vector_chain_cycles=fitted(50, "row-wise kernels"),
    reduce_cycles=fitted(17, "reductions"),
    read_write_cycles=fitted(1.8, "bank placements"),
    get_cycles=fitted(14.2, "scalar loops"),
    set_cycles=fitted(5.6, "scalar loops"),
    result_cycles=fitted(5, "row-wise kernels"),
)
RATES_40_CORES = replace(RATES_2201, hbm_gb_s=fitted(1230, "large Adds on a 40-core A3 part"))

RATES_3510 = Rates(
    launch_us=fitted(1.27, "empty kernels"),
    cold_us=fitted(1.5, "a short softmax, on its only launch"),
    launch_all_us=fitted(0.85, "empty kernels"),
    wave_us=fitted(0.92, "empty kernels"),
    hbm_gb_s=fitted(1640, "large Adds and copies"),
    l2_gb_s=sourced(5000, "asc-devkit, matmul_high_performance"),
    burst_bytes=assumed(1900, "as on 2201"),
    kept_share=fitted(0.86, "large Adds with the hint"),
    write_cost=fitted(1.38, "large Adds"),
    fill_bytes=sourced(128, "asc-devkit: L2 is read in 128 B"),
    split_bytes=fitted(50, "misaligned rows"),
    miss_ns=assumed(3, "as on a Cube core"),
    shared_gb_s=fitted(1580, "shared reads"),
    queued_readers=fitted(6.1, "short matmuls"),
    load_gb_s=fitted(85, "reads that L2 serves"),
    store_gb_s=assumed(118.9, "as on 2201"),
    latency_ns=fitted(100, "small warm kernels"),
    hbm_latency_ns=fitted(195, "Adds on one core"),
    store_latency_ns=fitted(147, "small warm kernels"),
    line_load_ns=assumed(10, "the most that shared reads allow"),
    line_store_ns=assumed(50, "as on 2201"),
    copy_interval_ns=fitted(22.4, "copies of 128 B"),
    vector_start_cycles=fitted(32, "vector times of Adds"),
    vector_chain_cycles=fitted(46, "row-wise kernels"),
    reduce_cycles=sourced(13, "pto-isa, VfSim: 16 to 22 cycles of latency, against 6 or 7"),
    read_write_cycles=assumed(2, "as a read-read conflict"),
    get_cycles=fitted(12.2, "the scalar Add"),
    set_cycles=assumed(5.6, "as on 2201"),
    result_cycles=fitted(90, "row-wise kernels"),
)
