"""What the memories hold part of the way through a run."""

from collections.abc import Sequence

import numpy as np

from vtlib.emulator.run import Run
from vtlib.emulator.trace import Contents, Instruction, Views


def contents_after(run: Run, instructions: Sequence[Instruction]) -> Contents:
    """GM and UB of a one-core run, had it done just these, in this order."""
    contents = run.gm.copy_at_launch()
    with np.errstate(all="ignore"):
        for instruction in instructions:
            instruction.execute(Views(contents))
    return contents
