"""The pipes of a core, and the pairs of them that a flag can join."""

from enum import IntEnum
from itertools import permutations


class Pipe(IntEnum):
    """A unit with its own instruction queue. The value is its place in a vector clock."""

    S = 0  # scalar code; it issues every other pipe's instructions
    MTE2 = 1  # GM to UB or L1
    V = 2  # vector operations, and UB to UB
    MTE3 = 3  # UB to GM
    MTE1 = 4  # L1 to L0A and L0B
    M = 5  # the Cube
    FIX = 6  # L0C to GM

    def __str__(self) -> str:
        return self.name

    __repr__ = __str__


S, MTE2, V, MTE3, MTE1, M, FIX = Pipe
PIPE_COUNT = len(Pipe)

# From asc-devkit's kernel_event.h: HardEventAiv and HardEventAic.
VECTOR_FLAG_PAIRS = frozenset([*permutations((S, V, MTE2, MTE3), 2), (V, V)])
_BOTH_WAYS = [
    (M, MTE1),
    (M, MTE2),
    (M, FIX),
    (MTE1, MTE2),
    (MTE1, MTE3),
    (MTE1, FIX),
    (MTE2, MTE3),
    (MTE2, FIX),
]
CUBE_FLAG_PAIRS = frozenset(
    [pair for ends in (*_BOTH_WAYS, (S, MTE2), (S, MTE3)) for pair in permutations(ends, 2)]
    + [(FIX, MTE3), (FIX, S), (M, S), (FIX, FIX)]
)
EVENT_IDS = 8  # for each ordered pair of pipes
CROSS_CORE_IDS = 16
CROSS_CORE_COUNT = 15  # the most that the counter of one of those holds
