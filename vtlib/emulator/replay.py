"""Runs a launch again, in a random order among those that its flags allow."""

import random
from collections.abc import Iterator, Sequence
from itertools import takewhile

from .trace import FLAGGED, Clock, CoreTrace, Instruction

_IN_FLIGHT = 3  # instructions that one pipe may have under way, and so end in any order


def shuffled_launch(traces: Sequence[CoreTrace], rng: random.Random) -> Iterator[Instruction]:
    """Cores meet only in GM, so after each access to it any of them may go next."""
    ended = {trace.index: [0] * len(trace.by_pipe) for trace in traces}
    cores = [_steps(trace, rng, ended) for trace in rng.sample(traces, len(traces))]
    while cores:
        steps = rng.choice(cores) if len(cores) > 1 else cores[0]
        for instruction in steps:
            if instruction:
                yield instruction
            if instruction is None or instruction.gm_access:
                break
        else:
            cores.remove(steps)


def shuffled(trace: CoreTrace, rng: random.Random) -> Iterator[Instruction]:
    """The working instructions of a core that waits for no other."""
    return filter(None, _steps(trace, rng, {trace.index: [0] * len(trace.by_pipe)}))


def _steps(trace: CoreTrace, rng: random.Random, all_ended: dict[int, Clock]) -> Iterator[Instruction | None]:
    """None while it waits. Each pipe gets a speed of its own, so that some run far ahead."""
    speeds = [10 ** rng.uniform(0, 3) for _ in trace.by_pipe]
    ended = all_ended[trace.index]  # for each pipe: all its instructions up to here have ended
    ended_early: set[Instruction] = set()

    def is_past(clock: Clock, core: int) -> bool:
        return all(needed <= done for needed, done in zip(clock, all_ended[core], strict=False))

    def may_start(work: Instruction) -> bool:
        clock = work.clock
        if not (trace.auto_sync or trace.learnt):  # scalar accesses count only behind a flag
            clock = [clock[FLAGGED], *clock[1:]]
        return is_past(clock, work.core) and all(is_past(signal.clock, signal.core) for signal in work.after)

    def ready() -> Iterator[Instruction]:
        for work, first in zip(trace.by_pipe, ended, strict=True):
            under_way = (each for each in work[first : first + _IN_FLIGHT] if each not in ended_early)
            for instruction in takewhile(may_start, under_way):
                yield instruction
                if trace.is_in_order(instruction):
                    break

    while ended != [len(work) for work in trace.by_pipe]:
        if not (choices := list(ready())):
            yield None
            continue
        (instruction,) = rng.choices(choices, [speeds[choice.pipe] for choice in choices])
        yield instruction
        ended_early.add(instruction)
        work = trace.by_pipe[instruction.pipe]
        while ended[instruction.pipe] < len(work) and work[ended[instruction.pipe]] in ended_early:
            ended_early.remove(work[ended[instruction.pipe]])
            ended[instruction.pipe] += 1
