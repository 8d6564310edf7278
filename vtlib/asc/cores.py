"""Cores together: which one this is, and the barriers and flags between them."""

from typing import Annotated, TypeAlias

import numpy as np

from vtlib.emulator import SIGNAL, SPOIL, complain, fault, on_this_chip, this_core
from vtlib.emulator.signals import AWAIT_SIGNAL, EVERY_CORE, ONE_VECTOR, SAME_KIND, SYNC_ALL, Channel
from vtlib.hardware import FIX, MTE1, ONLY_3510, M, PerChip, Pipe, S, V
from vtlib.hardware.pipes import CROSS_CORE_IDS
from vtlib.messages import Name

from .enums import PipeID
from .vocabulary import U16, Gm, Static, Ub, Whole, call, form_of, in_range

_Mode: TypeAlias = Annotated[Static[int], PerChip(Whole("uint8_t", 2), Whole("uint8_t", ONE_VECTOR))]
_WAITS_ON_ONE_PIPE = ONLY_3510
_WITH_SCHEDULER = {"AIV_ONLY": "MIX_AIV_1_0", "AIC_ONLY": "MIX_AIC_1_0"}


@call(is_declared=False)
def get_block_idx() -> int:
    """This core's number among those of its kind, from 0."""
    return this_core().trace.block_idx


@call(is_declared=False)
def get_block_num() -> int:
    """How many blocks were launched. Unless the launch is mixed, a block is one core."""
    return this_core().context.settings.cores


@call(is_declared=False)
def get_sub_block_num() -> int:
    """How many cores of this kind a block has."""
    return this_core().trace.alike_in_block


@call(is_declared=False)
def get_sub_block_idx() -> int:
    """Which of its block's vector cores this is."""
    trace = this_core().trace
    return trace.block_idx % trace.alike_in_block


@call(cpp="ASCEND_IS_AIC", is_declared=False)
def ascend_is_aic() -> bool:
    """Whether this is a Cube core."""
    return _is_cube()


@call(cpp="ASCEND_IS_AIV", is_declared=False)
def ascend_is_aiv() -> bool:
    """Whether this is a vector core."""
    return not _is_cube()


def _is_cube() -> bool:
    is_cube = this_core().trace.is_cube
    if is_cube is None:
        fault(
            "unsupported",
            "{call} ({here}) asks which kind of core this is, and the kernel has no type. "
            "Write @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2).",
        )
    return is_cube


@call()
def sync_all(is_aiv_only: Static[bool] = True) -> None:
    """Wait until every core has got here and ended its work. The form with workspaces is one in software."""
    _require_scheduler()
    _meet(
        Channel(SAME_KIND, None, used_ids=(14,))
        if is_aiv_only
        else Channel(EVERY_CORE, None, used_ids=(11, 12, 13))
    )


@form_of(sync_all)
def _sync_in_software(
    gm_workspace: Gm[np.int32],
    ub_workspace: Ub[np.int32],
    used_cores: int = 0,
    is_aiv_only: Static[bool] = True,
) -> None:
    """Each core counts its barriers in a block of its own in GM, and reads all the counts into UB."""
    core = this_core()
    in_range(core.call, "used_cores", range(len(core.context.traces) + 1), used_cores)
    cores = used_cores or core.context.settings.cores * (1 if is_aiv_only else core.trace.alike_in_block)
    counts = gm_workspace.flat(cores * gm_workspace.dtype.block_length)
    scratch = ub_workspace.flat(cores * ub_workspace.dtype.block_length)
    if core.trace.is_cube or core.trace.block_idx >= used_cores > 0:
        return
    core.barrier_all()
    is_unwritten = core.unwritten.holds_garbage(counts)
    if is_unwritten or (core.context.settings.values and np.any(core.peek(counts))):
        complain(
            "uninitialized",
            "{call} ({here}) counts the cores that have come in {name}, which does not hold zeros. Have the host clear "
            "it, or use the form with no workspace.",
            name=counts.name,
        )
    core.issue(SPOIL, S, None, (scratch,))
    _meet(Channel(SAME_KIND, None, used_cores))


def _meet(channel: Channel) -> None:
    core = this_core()
    core.barrier_all()
    core.issue(SIGNAL, S, channel)
    core.issue(SYNC_ALL, S, [channel])


@call()
def cross_core_set_flag(flag_id: U16, mode_id: _Mode, pipe: Static[PipeID]) -> None:
    """Signal, once `pipe` has ended its work so far.

    Mode 0 is to all cores of this kind, 1 to this block's vector cores, and 2 to its other kind of core.
    On 3510, mode 4 is between the Cube core and one vector core: to it, the second one's ids are 16 higher.
    """
    _require_scheduler()
    barred = () if mode_id == ONE_VECTOR else (S,)
    this_core().issue(SIGNAL, _own_pipe(pipe, *barred), _channel(mode_id, flag_id))


@call()
def cross_core_wait_flag(flag_id: U16, mode_id: _Mode = 0, pipe: Static[PipeID] = PipeID.PIPE_S) -> None:
    """Issue nothing more until all the senders of a flag have set it. On 3510, it holds only `pipe`."""
    core = this_core()
    modes = [mode_id] if mode_id == ONE_VECTOR else range(3)  # those three share their counters
    held = _own_pipe(pipe) if on_this_chip(_WAITS_ON_ONE_PIPE) else S
    core.issue(AWAIT_SIGNAL, held, [_channel(mode, flag_id) for mode in modes])


def _channel(mode: int, flag_id: int) -> Channel:
    core = this_core()
    trace = core.trace
    if mode != ONE_VECTOR:
        in_range(core.call, "mode_id", range(3), mode)
        return Channel(mode, in_range(core.call, "flag_id", range(CROSS_CORE_IDS), flag_id))
    in_range(core.call, "flag_id", range(CROSS_CORE_IDS * (2 if trace.is_cube else 1)), flag_id)
    return Channel(mode, flag_id + CROSS_CORE_IDS * (trace.block_idx % trace.alike_in_block))


def _own_pipe(pipe: PipeID, *barred: Pipe) -> Pipe:
    foreign = {True: (V,), False: (M, MTE1, FIX), None: ()}[this_core().trace.is_cube]
    if pipe.value is None or pipe.value in (*barred, *foreign):
        fault(
            "unsupported",
            "{call} ({here}) cannot be on {pipe}. Name the pipe of this core whose work the others wait for, "
            "such as PIPE_MTE3 or PIPE_FIX.",
            pipe=pipe.name,
        )
    return Pipe(pipe.value)


def _require_scheduler() -> None:
    kernel_type = this_core().context.settings.kernel_type
    if kernel_type in _WITH_SCHEDULER:
        complain(
            "no-scheduler",
            "{call} ({here}) needs the scheduler between cores, which an {kernel_type} launch does not start. "
            "Use {mend}.",
            kernel_type=kernel_type,
            mend=Name(f"kernel_type=asc.KernelType.{_WITH_SCHEDULER[kernel_type]}"),
        )
