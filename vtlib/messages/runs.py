"""What a run says of itself."""

from vtlib.messages.message import Words


class Caveat(Words):
    """What no published run supports."""

    RANKS = "ranks designs only: {reason}"
    CHIP = "no {chip} was measured"
    SHORT = "under {us} us"
    TOGETHER = "cores that wait for each other"
    ATOMIC = "atomic stores"
    WAVES = "work in waves"
    CALL = "no measured run is bound by {call}"
    SCALAR_GM = "scalar accesses to GM"
    COLD = "cold data that fits in L2"
    WARM = "no measured run is warm like this"
    SOME_CORES = "between one core and all"
    FEW_CORES = "no measured matmul is on a few cores"
    SMALL_COPIES = "copies under 8 KiB"
    MISALIGNED = "rows that straddle 512 B lines"
    DTYPE = "measured matmuls are 16-bit"
    SMALL_BLOCKS = "base blocks under 8 KiB"
