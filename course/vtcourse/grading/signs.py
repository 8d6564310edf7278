"""Marks that a mistake leaves on a run, however the kernel is written."""

from vtlib.emulator.run import Run
from vtlib.hardware import Pipe


def takes_exp_in_half(run: Run) -> bool:
    calls = (call for trace in run.traces for call in trace.by_pipe[Pipe.V])
    return any(call.op.name == "exp" and call.writes[-1].dtype.size_bytes == 2 for call in calls)


def loads_unstored_workspace(run: Run) -> bool:
    """Whether some core loads more of `workspace` than all of them stored."""
    copies = [
        (call.pipe, call.gm_access.size_bytes)
        for trace in run.traces
        for call in trace.program
        if call.gm_access and call.gm_access.buffer.declaration.name == "workspace"
    ]
    stored_bytes = sum(size for pipe, size in copies if pipe is Pipe.MTE3)
    return any(size > stored_bytes > 0 for pipe, size in copies if pipe is Pipe.MTE2)
