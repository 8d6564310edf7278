"""The state of a core that one call leaves for the next. What nothing has set yet is None."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from vtlib.hardware import DType, Pipe

from .trace import Source

ALL_LANES = 2**128 - 1


@dataclass(slots=True)
class Registers:
    mask: int | None = None  # a bit for each lane; or, while `counts`, the elements of a whole call
    counts: bool = False
    atomic: str = ""  # how a store combines with what GM holds
    atomic_dtype: DType | None = None  # None for that of each store
    padding: Any = None
    deq_scale: float | None = None
    full_fractals: set[int] = field(default_factory=set)  # those of L0C whose unit flag is up
    kept: int = 0  # by the last gather_mask
    merged: tuple[int, ...] = (0, 0, 0, 0)  # what the last merge took from each queue
    comparison: Any = None  # a view of the bits that a compare with no dst leaves
    tpipe: Any = None
    matmul_link: Any = None  # how its Matmuls reach the Cube core
    busy_matmul: Any = None  # the one that has started, and not ended
    event_ids: defaultdict[tuple[Pipe, Pipe], dict[int, str]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    set_at: dict[str, Source] = field(default_factory=dict)  # by register
