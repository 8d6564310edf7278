"""What the high-level calls share: scratch that they overwrite, and a time that is assumed from their basic calls."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from vtlib.emulator import ALL_LANES, BARRIER, Access, Array, Declaration, Halt, complain, fault, this_core
from vtlib.emulator.routine import Computation, routine_op
from vtlib.hardware import (
    BLOCK_BYTES,
    ONLY_2201,
    REPEAT_BYTES,
    DType,
    DTypeLike,
    PerChip,
    V,
    as_dtype,
    ceil_div,
)
from vtlib.messages import N_, tr

from ..tensors import LocalTensor
from ..vector.overlaps import check_overlap, require_apart
from ..vector.table import FLOATS, ROWS
from ..vocabulary import CALLS, AnyView, Call, InCpp, Static, Ub, call, new_buffer

Scratch: TypeAlias = Annotated[Ub[np.uint8], InCpp(follows="the tensors")]
Switch: TypeAlias = Static[bool]
ROUTINES: dict[str, "Routine"] = {}
_PACES = {row.name: row.pace for row in ROWS}
_MESSAGE_BYTES = 128  # at the end of UB on 2201, for requests to the Cube core
_IN_SCRATCH = N_(
    "{call} ({here}) uses {dst} as its scratch, and {name} shares {region} with it. Keep them apart."
)


class ScratchBytes(NamedTuple):
    most: int  # with which a call takes all of its elements at once
    least: int  # with which it takes them in the most passes


@dataclass(eq=False)
class Routine:
    name: str
    forms: list[Callable[..., None]]  # each makes its accesses, and calls `issue`
    function: Callable[..., Any]  # on float64; it gives an array, or one for each result
    steps: str  # the basic calls that it takes for each element. `mul*8` is eight like `mul`
    scratch: tuple[float, float] = (0, 0)  # in sizes of its source, for half and for float
    least_scratch: Callable[[int, int], int] | None = None  # from a row's length and an element's size
    dtypes: Sequence[DType] = FLOATS
    works_in_place: bool = False
    is_shipped_in_place: bool = False  # its page forbids that, and the vendor's own operators do it
    cpp: str = ""

    def __post_init__(self) -> None:
        ROUTINES[self.name] = self

    def entry(self) -> Callable[..., Any]:
        dtypes = PerChip(self.dtypes, self.dtypes)
        described = Call(self.name, self.forms, self.cpp, dtypes, leaves={"mask": ALL_LANES, "counts": False})
        CALLS[f"adv.{self.name}"] = described
        return described.named_entry(
            "A high-level call. Without `temp_buffer`, its scratch is the UB that the TPipe has left."
        )

    def scratch_bytes(self, shape: Sequence[int], element_bytes: int) -> ScratchBytes:
        factor = self.scratch[element_bytes > 2]
        least = (
            self.least_scratch(shape[-1], element_bytes) if self.least_scratch else int(factor * REPEAT_BYTES)
        )
        return ScratchBytes(max(least, math.ceil(factor * math.prod(shape) * element_bytes)), least)

    def check_overlap(self, result: Access, source: Access) -> None:
        if self.works_in_place:
            return check_overlap(result, source)
        gets_by = self.is_shipped_in_place and result.start == source.start
        require_apart(result, source, "warning" if gets_by else None)

    def cycles(self, operand: Access, passes: int) -> float:
        """A call that needs more scratch for half than for float works in float, between two casts."""
        chip = this_core().chip
        size = operand.dtype.size_bytes
        widens = size == 2 and self.scratch[0] > self.scratch[1]
        repeats = ceil_div(operand.size_bytes * (1 + widens), REPEAT_BYTES)
        cycles = 0.0
        for step in [*self.steps.split(), *["cast*2"] * widens]:
            name, _, times = step.partition("*")
            pace = _PACES[name].by_chip.on(chip)[widens or size > 2]
            each_pass = chip.rates.vector_start_cycles.value + pace * repeats / passes
            cycles += int(times or 1) * passes * max(each_pass, chip.rates.vector_chain_cycles.value)
        return cycles


def issue(
    results: Sequence[Access],
    sources: Sequence[Access],
    scratch: AnyView | None,
    *numbers: object,
    spread: Callable[[Array], Any] = np.asarray,
) -> None:
    """The instruction of the call that is running.

    The last result is the main one. `spread` says where in it an unwritten element of a source shows.
    """
    core = this_core()
    routine = ROUTINES[core.call]
    largest = max((*sources, results[-1]), key=lambda operand: operand.size_bytes)
    need = routine.scratch_bytes(largest.shape, largest.dtype.size_bytes)
    uses_scratch = need.most and ONLY_2201.on(core.chip)  # 3510 keeps its steps in registers
    spoilt = _spoilt(scratch, need, not routine.least_scratch) if uses_scratch else ()
    for source in sources:
        routine.check_overlap(results[-1], source)
    passes = 1
    for work in spoilt:
        passes = ceil_div(need.most, work.size_bytes)
        for operand in *results, *sources:
            require_apart(work, operand, code=_IN_SCRATCH)
    writes = (*spoilt, *results)
    cycles = routine.cycles(largest, passes)
    computation = Computation(routine.function, numbers, range(len(spoilt), len(writes)), spread, cycles)
    core.issue(routine_op(routine.name, is_fill=not sources), V, computation, writes, tuple(sources))
    if not core.trace.orders_v:
        core.issue(BARRIER, V, V)


def scratch_bytes(function: Callable[..., Any], shape: int | Sequence[int], dtype: DTypeLike) -> ScratchBytes:
    """The `most` and the `least` scratch for a call on a source of that shape, as the vendor's host functions give."""
    return ROUTINES[function.__name__].scratch_bytes(
        np.atleast_1d(shape).tolist(), as_dtype(dtype).size_bytes
    )


@call(is_declared=False)
def pop_stack_buffer(dtype: DType) -> LocalTensor:
    """The UB that the TPipe has left, which a high-level call takes if it is given no scratch."""
    return ub_that_is_left(dtype)


def ub_that_is_left(dtype: DType = DType.UINT8) -> LocalTensor:
    """From the end of the TPipe's buffers to the toolkit's own part."""
    core = this_core()
    if not core.registers.tpipe:
        fault(
            "capacity",
            "{call} ({here}) takes its scratch from the UB that the TPipe has left, and there is no TPipe. "
            "Give it a tensor for its scratch.",
        )
    start = core.registers.tpipe.used_bytes["UB"]
    stop = max(start, PerChip(core.chip.ub_bytes - _MESSAGE_BYTES, core.chip.ub_usable_bytes).on(core.chip))
    home = Declaration(
        core.context.memories["UB"], start, stop, tr("the UB that is left"), source=core.source
    )
    buffer = new_buffer(home, start, stop)
    buffer.name = home.name
    return LocalTensor.of(buffer, dtype, start, home.name)


def _spoilt(scratch: AnyView | None, need: ScratchBytes, works_by_blocks: bool) -> tuple[Access, ...]:
    """The documented least is a repeat for each pass. An element-wise call still gets by with a block."""
    scratch = ub_that_is_left() if scratch is None else scratch
    room = scratch.buffer.stop - scratch.start
    if room < need.least:
        runs = works_by_blocks and room >= need.least * BLOCK_BYTES // REPEAT_BYTES
        complain(
            "capacity",
            "{call} ({here}) needs {least} B of scratch at least, and {name} has {room} B. With {most} B it takes "
            "one pass. Make room for it, with a smaller tile if need be.",
            name=scratch.name,
            room=room,
            severity="warning" if runs else None,
            **need._asdict(),
        )
        if not runs:
            raise Halt
    return (scratch.flat(min(room, need.most)),) if room else ()
