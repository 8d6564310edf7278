"""A timed trace as Chrome trace events, which Perfetto opens: a process for each core, a thread for each pipe."""

from collections.abc import Iterator, Sequence
from typing import Any

from vtlib.hardware import Pipe

from .bars import Bars
from .findings import Finding
from .trace import CoreTrace


def trace_events(traces: Sequence[CoreTrace], findings: Sequence[Finding]) -> Iterator[dict[str, Any]]:
    blamed = {
        instruction: repr(finding) for finding in reversed(findings) for instruction in finding.instructions
    }
    for trace in traces:
        yield {"ph": "M", "name": "process_name", "pid": trace.index, "args": {"name": trace.label}}
        bars = Bars(trace)
        for pipe, work in zip(Pipe, trace.by_pipe, strict=True):
            track = {"pid": trace.index, "tid": int(pipe)}
            if work:
                yield {"ph": "M", "name": "thread_name", **track, "args": {"name": pipe.name}}
            for instruction in work:
                args = bars.facts(instruction)
                if instruction in blamed:
                    args["finding"] = blamed[instruction]
                times = {"ts": instruction.start_ns / 1000, "dur": instruction.busy_ns / 1000}
                yield {"ph": "X", "name": instruction.label, "cat": pipe.name, **track, **times, "args": args}
        for finding in findings:
            if trace.halted and finding.severity == "error" and trace.index in finding.cores:
                place = {"pid": trace.index, "tid": int(Pipe.S), "ts": trace.end_ns / 1000}
                yield {"ph": "i", "s": "p", "name": finding.kind, **place, "args": {"finding": repr(finding)}}
