"""A sum that stays in a register, as the intrinsic `vcadd` can leave it."""

from vtlib.emulator import Steps, Work

from ..vocabulary import T, Ub, call, register_view
from .lanes import masked
from .rows import operand
from .table import ROWS

_SUM = next(row for row in ROWS if row.name == "reduce_sum")


@call(is_declared=False)
def accumulate_sum(src: Ub[T], repeat_time: int, src_blk_stride: int, src_rep_stride: int) -> None:
    """The sum of all the repeats, under the mask that is set. `get_acc_val` reads it."""
    size = src.dtype.size_bytes
    register = register_view("ACC", size, src.dtype)
    lanes = masked(0, repeat_time, size, sets_mask=False)
    _SUM.issue(
        Work(lanes), (register.flat(1),), (operand(src, lanes, Steps(src_blk_stride, src_rep_stride)),)
    )
