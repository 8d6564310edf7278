"""A row of the table of vector calls: what it computes, and how it is issued."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import repeat
from typing import Any

from vtlib.emulator import Access, Lanes, Operation, Steps, Work, complain, lay_out, on_this_chip, this_core
from vtlib.emulator.timing.vector_costs import Pace
from vtlib.emulator.vector.functions import Function, move, spread_each
from vtlib.hardware import ONLY_3510, REPEAT_BYTES, DType, PerChip, V
from vtlib.messages import Message

from ..vocabulary import CALLS, Call, Leaves, View, as_element, note_scalar
from .overlaps import check_overlap, check_strided_overlap

_HAS_COUNTED_SIZES = ONLY_3510  # 2201 lacks those dtypes altogether
_STRIDE_UNITS = Message("Check the strides: they count 32-byte blocks, from start to start.")


@dataclass(eq=False)
class Row:
    name: str
    forms: Sequence[Any]  # functions: each takes the row, and then the call's own parameters
    meaning: str
    function: Function
    dtypes: tuple[DType, ...]  # of its sources, on 2201
    more_on_3510: tuple[DType, ...] = ()
    pace: Pace = field(default_factory=Pace)
    spread: Function = spread_each
    converts: Sequence[tuple[DType, DType]] = ()  # from, to: where dst may have another dtype
    reads_dst: bool = False
    accumulates: bool = False  # dst may be src1 too, with a repeat stride of 0
    leaves_gaps: bool = False
    is_fill: bool = False
    leaves: Leaves = field(default_factory=dict)
    counted_sizes: tuple[int, ...] = (1, 8)  # of the elements that only its count form takes
    mode: PerChip[Any] | None = None  # for its function
    cpp: str = ""

    def __post_init__(self) -> None:
        self.op = Operation(
            self.name,
            self.function,
            move if self.function is move else self.spread,
            in_order=True,
            leaves_gaps=self.leaves_gaps,
            is_fill=self.is_fill,
            pace=self.pace,
        )
        self.stepwise_op = replace(self.op, stepwise=True)

    def entry(self) -> Callable[..., Any]:
        """The function that a kernel calls."""
        offered = PerChip[Sequence[DType]](self.dtypes, self.dtypes + self.more_on_3510)
        call = CALLS[self.name] = Call(
            self.name, [partial(form, self) for form in self.forms], self.cpp, offered, self.leaves
        )
        return call.named_entry(f"dst = {self.meaning}.")

    def issue(
        self,
        work: Work,
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
        scalar: object = None,
        op: Operation | None = None,
    ) -> None:
        """`scalar` is the number as it was given, which may have been read from unwritten bytes."""
        core = this_core()
        if work.steps or work.lanes.total is None:
            self._check_repeats(work, writes[-1], reads)
        if scalar is not None:  # it has the dtype of the last source, or else of the result
            work.scalar = as_element(scalar, (writes + reads)[-2 if self.reads_dst else -1].dtype)
        if self.mode:
            work.mode = self.mode.on(core.chip)
        note_scalar(core.issue(op or self.op, V, work, writes, reads), scalar)

    def issue_by_lane(self, work: Work, tensors: Sequence[View[Any]], scalar: object = None) -> None:
        """Each tensor has an element for each lane. The first is the result."""
        dst, *reads = map(operand, tensors, repeat(work.lanes), work.steps or repeat(None))
        if self.reads_dst:
            reads.append(dst)
            work.steps += work.steps[:1]
        op = None
        if work.steps:
            feeds = any(read.meets(dst) and read.pattern is not dst.pattern for read in reads)
            if len(dst.shape) > 1 and (feeds or dst.pattern.overlaps_itself):
                op = self.stepwise_op
        else:
            for read in reads:
                check_overlap(dst, read)
        self.issue(work, (dst,), tuple(reads), scalar, op)

    def _check_repeats(self, work: Work, dst: Access, reads: Sequence[Access]) -> None:
        size = REPEAT_BYTES // work.lanes.width
        if size in self.counted_sizes and on_this_chip(_HAS_COUNTED_SIZES):
            complain(
                "unsupported",
                "{call} ({here}) takes elements of {size} B only with a count, and not with a mask and repeats.",
                size=size,
            )
        if not work.steps:
            return
        dst_steps = work.steps[0]
        if dst_steps and not dst_steps.block and work.lanes.mask >> dst.dtype.block_length:
            complain(
                "unsupported",
                "{call} ({here}) has a block stride of 0 for {name}, so all the blocks of a repeat go to one place, "
                "and the result is undefined. Only a source may stand still; 1 is for blocks that touch.",
                name=dst.name,
            )
        for place, read in enumerate(reads, 1):
            if read.meets(dst):
                is_addend = self.accumulates and place == 2 and dst.dtype is not DType.INT16
                is_running_total = is_addend or (self.reads_dst and place == len(reads))
                stands_still = any(steps and not steps.repeat for steps in (dst_steps, work.steps[place]))
                check_strided_overlap(
                    dst, read, work.lanes.repeats, may_feed=is_running_total and stands_still
                )


def operand(tensor: View[Any], lanes: Lanes, steps: Steps | None = None) -> Access:
    return tensor.access(
        lay_out(lanes, tensor.dtype.size_bytes, steps), 0, 0, _STRIDE_UNITS if steps else None
    )
