"""Memories, and the buffers that a kernel declares in them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vtlib.hardware import BLOCK_BYTES, FRACTAL_BYTES, Chip, DType, Pipe
from vtlib.messages import tr

from .source import Source

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]

GARBAGE = 0xFF  # what unwritten bytes hold: NaN in every float type, so that they show


@dataclass(eq=False, slots=True)
class Memory:
    """One of a core's memories, or a stretch of GM that holds one array (or several that overlap)."""

    name: str  # GM, UB, L1, L0A, L0B, L0C, the bias table BT, or the register CMPMASK or ACC
    size_bytes: int
    alignment_bytes: int = 1
    on_chip: bool = True
    on_cube: bool = False
    has_marks: bool = True  # its unwritten bytes are followed


def on_chip_memories(chip: Chip) -> dict[str, Memory]:
    memories = (
        Memory("UB", chip.ub_bytes, BLOCK_BYTES),
        Memory("CMPMASK", BLOCK_BYTES),
        Memory("ACC", BLOCK_BYTES),
        Memory("L1", chip.l1_bytes, BLOCK_BYTES, on_cube=True),
        Memory("L0A", chip.l0a_bytes, FRACTAL_BYTES, on_cube=True),
        Memory("L0B", chip.l0b_bytes, FRACTAL_BYTES, on_cube=True),
        Memory("L0C", chip.l0c_bytes, 2 * BLOCK_BYTES, on_cube=True),
        Memory("BT", chip.bias_bytes, 2 * BLOCK_BYTES, on_cube=True),
    )
    return {memory.name: memory for memory in memories}


class Contents(dict[Memory, Bytes]):
    """The bytes of each memory. An on-chip memory is made, full of garbage, when it is first touched."""

    def __missing__(self, memory: Memory) -> Bytes:
        data = self[memory] = np.full(memory.size_bytes, GARBAGE, np.uint8)
        return data


@dataclass(eq=False, slots=True)
class Declaration:
    """Bytes set aside once: an array in GM, a hand-placed tensor, or one buffer of a queue or a TBuf."""

    memory: Memory
    start: int
    stop: int
    name: str = ""
    dtype: DType | None = None
    owner: str = ""  # the queue or TBuf that it belongs to
    pipes: tuple[Pipe, Pipe] | None = None  # the two that its queue's flags join
    position: object = None  # as the language names it
    is_retired: bool = False  # its allocator has taken it back
    writable: bool = True
    source: Source | None = None
    is_unwritten: bool = False  # an array that nothing has filled before the launch
    is_workspace: bool = False  # an array that is no result, so that garbage may pass through it
    is_from_runtime: bool = False  # an operator's own tensor, or what a whole program has allocated
    padding_bytes: int = 0  # what the runtime has allocated past an array's end

    @property
    def size_bytes(self) -> int:
        return self.stop - self.start

    @property
    def length(self) -> int:
        """In elements, or in bytes while it has no dtype."""
        return self.size_bytes // (self.dtype.size_bytes if self.dtype else 1)

    @property
    def label(self) -> str:
        return self.owner or self.name or tr("a tensor")


@dataclass(eq=False, slots=True)
class Buffer:
    """What a tensor and all its views may touch of a declaration, under the learner's name for it."""

    declaration: Declaration
    memory: Memory
    start: int
    stop: int
    origin: Hashable  # the call that made it
    made_by: object  # its core; None once it is lent to others
    name: str = ""  # found at its first use
    bypass_l2: bool = False
    keeps_bytes: bool = False  # it is a queue's only buffer, so it holds what its last tensor left
    freed_at: Source | None = None
    tag: int = 0  # the learner's own
