"""Cores together: which one this is, barriers and flags between them, and atomic stores."""

from dataclasses import dataclass

from vtlib.asc.buffers import require_writable
from vtlib.asc.calls import enter, expect, in_range, integer, state
from vtlib.asc.enums import PipeID
from vtlib.asc.tensors import GlobalTensor, LocalTensor
from vtlib.emulator.access import Access
from vtlib.emulator.core import Core
from vtlib.emulator.instruction import SIGNAL, Operation
from vtlib.emulator.launch import BLOCKS
from vtlib.emulator.moves import atomically
from vtlib.emulator.signals import AWAIT_SIGNAL, EVERY_CORE, SAME_KIND, SYNC_ALL, Channel
from vtlib.hardware import DType, DTypeLike, Pipe, as_dtype, ceil_div
from vtlib.hardware.pipes import CROSS_CORE_IDS, FIX, MTE1, M, S, V
from vtlib.messages.findings import NoScheduler, Unsupported
from vtlib.messages.message import Name

_ATOMIC_DTYPES = (DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.INT8, DType.INT16, DType.INT32)


def get_block_idx() -> int:
    """This core's number among those of its kind, from 0."""
    return enter("asc.get_block_idx").trace.block_idx


def get_block_num() -> int:
    """How many blocks were launched. Unless the launch is mixed, a block is one core."""
    return enter("asc.get_block_num").launch.settings.cores


def get_task_ratio() -> int:
    """How many cores of this kind a block has."""
    return _ratio(enter("asc.get_task_ratio"))


def get_sub_block_num() -> int:
    """How many cores of this kind a block has."""
    return _ratio(enter("asc.get_sub_block_num"))


def get_sub_block_idx() -> int:
    """Which of its block's vector cores this is."""
    core = enter("asc.get_sub_block_idx")
    return core.trace.block_idx % _ratio(core)


def _ratio(core: Core) -> int:
    return max(1, BLOCKS[core.launch.settings.kernel_type].count(core.trace.is_cube))


def ascend_is_aic() -> bool:
    """Whether this is a Cube core."""
    return _is_cube(enter("asc.ascend_is_aic"), "ascend_is_aic")


def ascend_is_aiv() -> bool:
    """Whether this is a vector core."""
    return not _is_cube(enter("asc.ascend_is_aiv"), "ascend_is_aiv")


def _is_cube(core: Core, call: str) -> bool:
    if core.trace.is_cube is None:
        core.fault(Unsupported.KIND_UNKNOWN(call=call))
    return core.trace.is_cube


def ceildiv(x: int, y: int) -> int:
    return ceil_div(integer("x", x, "ceildiv"), integer("y", y, "ceildiv"))


def sync_all(
    gm_workspace: GlobalTensor | bool | None = None,
    ub_workspace: LocalTensor | None = None,
    used_cores: int = 0,
    is_aiv_only: bool = True,
) -> None:
    """Wait until every core has got here and ended its work. The form with workspaces is one in software."""
    core = enter("asc.sync_all")
    if isinstance(gm_workspace, GlobalTensor):  # it keeps a block for each core in both
        first_cores = in_range(core, "sync_all", "used_cores", used_cores, len(core.launch.traces))
        for workspace in (gm_workspace, expect("ub_workspace", ub_workspace, LocalTensor)):
            workspace._flat(core, (first_cores or core.launch.settings.cores) * workspace.dtype.block_length)
        if core.trace.is_cube or core.trace.block_idx >= first_cores > 0:
            return
        channel = Channel(SAME_KIND, None, first_cores)
    else:
        _require_scheduler(core, "sync_all")
        channel = Channel(SAME_KIND if is_aiv_only and gm_workspace is not False else EVERY_CORE, None)
    core.barrier_all()
    core.issue(SIGNAL, S, channel)
    core.launch.wait(core, SYNC_ALL, [channel])


def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    """Signal, once `pipe` has ended its work so far.

    Mode 0 is to all cores of this kind, 1 to this block's vector cores, and 2 to its other kind of core.
    """
    core, call = enter("asc.cross_core_set_flag"), "cross_core_set_flag"
    _require_scheduler(core, call)
    channel = Channel(in_range(core, call, "mode_id", mode_id, 2), _flag_id(core, call, flag_id))
    foreign = {True: (V,), False: (M, MTE1, FIX), None: ()}[core.trace.is_cube]
    if expect("pipe", pipe, PipeID, f"{call}(flag_id, mode_id, pipe)").value in (None, S, *foreign):
        core.fault(Unsupported.SIGNAL_PIPE(call=Name(call), pipe=pipe.name))
    core.issue(SIGNAL, pipe.value, channel)


def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = PipeID.PIPE_S) -> None:
    """Issue nothing more until all the senders of a flag have set it, in whichever mode."""
    core = enter("asc.cross_core_wait_flag")
    id_ = _flag_id(core, "cross_core_wait_flag", flag_id)
    core.launch.wait(core, AWAIT_SIGNAL, [Channel(mode, id_) for mode in range(3)])


def _flag_id(core: Core, call: str, flag_id: int) -> int:
    return in_range(core, call, "flag_id", flag_id, CROSS_CORE_IDS - 1)


def _require_scheduler(core: Core, call: str) -> None:
    kernel_type = core.launch.settings.kernel_type
    if mend := {"AIV_ONLY": "MIX_AIV_1_0", "AIC_ONLY": "MIX_AIC_1_0"}.get(kernel_type):
        core.complain(NoScheduler.NOT_STARTED(call=Name(call), kernel_type=kernel_type, mend=mend))


@dataclass
class Atomics:
    how: str = ""
    dtype: DType | None = None  # None for that of each store


def set_atomic_add(dtype: DTypeLike | None = None) -> None:
    """From here on, a store adds to what GM holds."""
    _set_atomic(enter("asc.set_atomic_add"), "add", dtype)


def set_atomic_max(dtype: DTypeLike | None = None) -> None:
    """From here on, a store keeps the larger of its value and GM's."""
    _set_atomic(enter("asc.set_atomic_max"), "max", dtype)


def set_atomic_min(dtype: DTypeLike | None = None) -> None:
    """From here on, a store keeps the smaller of its value and GM's."""
    _set_atomic(enter("asc.set_atomic_min"), "min", dtype)


def set_atomic_type(dtype: DTypeLike) -> None:
    state(enter("asc.set_atomic_type"), Atomics).dtype = as_dtype(dtype)


def set_atomic_none() -> None:
    """From here on, stores are plain again."""
    _set_atomic(enter("asc.set_atomic_none"), "", None)


def _set_atomic(core: Core, how: str, dtype: DTypeLike | None) -> None:
    core.state[Atomics] = Atomics(how, None if dtype is None else as_dtype(dtype))


def issue_store(core: Core, op: Operation, pipe: Pipe, params: object, write: Access, read: Access) -> None:
    """A copy to GM, which is atomic while atomics are on."""
    require_writable(write)
    if (atomics := state(core, Atomics)).how:
        if write.dtype not in _ATOMIC_DTYPES:
            facts = {"dtype": write.dtype, "offered": ", ".join(_ATOMIC_DTYPES), "chip": core.chip.name}
            core.complain(Unsupported.NO_SUCH_DTYPE(call=Name(f"set_atomic_{atomics.how}"), **facts))
        elif atomics.dtype not in (None, write.dtype):
            core.complain(
                Unsupported.ATOMIC_DTYPE(call=Name(op.name), dtype=write.dtype, atomic=atomics.dtype)
            )
        op = atomically(op, atomics.how)
    core.issue(op, pipe, params, (write,), (read,))
