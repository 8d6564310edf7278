"""Modes that a kernel leaves on. They outlast it, and the next kernel on that core starts in them."""

from vtlib.messages import N_, Message

from ..findings import Evidence, Report, Severity
from ..registers import Registers
from ..trace import CoreTrace

_LEFT_ON = {  # by register
    "atomic": N_(
        "atomics, turned on at {source}, are still on when the kernel ends, and would change the next kernel's "
        "stores. Call {api[set_atomic_none]} after the last atomic store."
    ),
    "full_fractals": N_(
        "unit flags that were raised at {source} are still up when the kernel ends, and would hold the next "
        "kernel's {api[mmad]}. Store all of that result, with {api[unit_flag]} 3 for each part's last store."
    ),
    "busy_matmul": N_(
        "the Matmul that started at {source} still has the Cube core when the kernel ends. Call its {api[end]} "
        "after its last result."
    ),
    "counts": N_(
        "counter mode, turned on at {source}, is still on when the kernel ends, and would change the next "
        "kernel's masks. Call {api[set_mask_norm]} after the last call that needs it."
    ),
}
# The vendor requires an End only between two Matmuls.
_MILDER: dict[str, Severity] = {"busy_matmul": "warning"}


def check_leftovers(trace: CoreTrace, registers: Registers, report: Report) -> None:
    for register, code in _LEFT_ON.items():
        if getattr(registers, register):
            source = registers.set_at[register]
            evidence = Evidence(Message(code, source=source), severity=_MILDER.get(register))
            report.add("left-on", source.place, trace, evidence)
