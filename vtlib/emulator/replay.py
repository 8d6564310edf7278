"""Runs a trace again, in a random order among those that its flags allow."""

import random
from collections.abc import Iterator

from vtlib.emulator.trace import CoreTrace, Instruction

_IN_FLIGHT = 3  # instructions that one pipe may have under way, and so end in any order


def shuffled(trace: CoreTrace, rng: random.Random) -> Iterator[Instruction]:
    """The core's working instructions. Each pipe gets a speed of its own, so that some run far ahead."""
    speeds = [10 ** rng.uniform(0, 3) for _ in trace.by_pipe]
    ended = [0] * len(speeds)  # for each pipe: all its instructions up to here have ended
    ended_early: set[Instruction] = set()

    def ready() -> Iterator[Instruction]:
        for work, first in zip(trace.by_pipe, ended, strict=True):
            for it in work[first : first + _IN_FLIGHT]:
                if it not in ended_early:
                    if any(needed > done for needed, done in zip(it.clock, ended, strict=True)):
                        break
                    yield it
                    if it.op.in_order:
                        break

    while choices := list(ready()):
        (it,) = rng.choices(choices, [speeds[choice.pipe] for choice in choices])
        yield it
        ended_early.add(it)
        work = trace.by_pipe[it.pipe]
        while ended[it.pipe] < len(work) and work[ended[it.pipe]] in ended_early:
            ended_early.remove(work[ended[it.pipe]])
            ended[it.pipe] += 1
