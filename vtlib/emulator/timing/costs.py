"""What an instruction costs on a pipe that is otherwise idle, whatever other cores take of HBM and L2."""

from vtlib.hardware import FIX, MTE2, MTE3, Chip, M, S, cube

from ..cube import FILL, ND_TO_NZ
from ..moves import COMPUTE, SPOIL
from ..trace import Instruction


def cost_ns(work: Instruction, chip: Chip, cores: int) -> tuple[float, float]:
    """For how long it holds its pipe, and how much later it ends. The vector unit's are in `vector_costs`."""
    rates = chip.rates
    if work.after:
        return 0.0, rates.cross_core_ns.value
    if work.op is SPOIL:
        return 0.0, 0.0
    if work.op is COMPUTE:
        return work.params * rates.statement_cycles.value * chip.cycle_ns, 0.0
    if work.pipe is S:
        return (rates.set_cycles if work.writes else rates.get_cycles).value * chip.cycle_ns, 0.0

    dst = work.writes[0]
    if work.op is FILL:
        return cube.l0_load_ns(chip, dst.memory.name, dst.size_bytes), 0.0
    src = work.reads[0]
    if work.op is ND_TO_NZ:
        matrices, rows, columns = src.shape
        load_ns = cube.l1_load_ns(chip, matrices * rows, columns * src.dtype.size_bytes, cores)
        return float(load_ns), cube.l1_latency_ns(chip)
    if work.pipe is MTE2:
        load_ns = src.pattern.traffic_bytes / rates.load_gb_s.value
        return max(load_ns, rates.copy_interval_ns.value), rates.latency_ns.value
    if work.pipe is MTE3:
        store_ns = dst.pattern.traffic_bytes / rates.store_gb_s.value
        return max(store_ns, rates.copy_interval_ns.value), rates.store_latency_ns.value
    if work.pipe is FIX:
        return cube.fixpipe_ns(chip, 1, dst.size_bytes), cube.fixpipe_latency_ns(chip)
    if work.pipe is M:
        size = work.params
        return cube.mmad_ns(chip, size.m, size.n, size.k, src.dtype), cube.mmad_latency_ns(chip)
    return cube.l0_load_ns(chip, dst.memory.name, dst.size_bytes), cube.l0_latency_ns(chip)
