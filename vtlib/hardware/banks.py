"""UB's banks, and the conflicts that a vector operation's addresses cause in them."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Literal, TypeAlias

from .chips import ONLY_3510, Chip, PerChip
from .sizes import BLOCK_BYTES, REPEAT_BYTES, ceil_div

Conflict: TypeAlias = Literal["none", "read-read", "read-write"]

ROW_BYTES = 512  # addresses this far apart share a bank group
TIER_BYTES = 64 * 1024  # on 2201, each such stretch of UB has its own 16 banks
_HAS_TIERS = PerChip(True, False)
GROUPS = PerChip(16, 8)
_TWO_READS_MEET_A_WRITE = ONLY_3510  # a repeat covers all 8 groups


def bank_group(chip: Chip, address: int) -> int:
    return address // BLOCK_BYTES % GROUPS.on(chip)


def bank(chip: Chip, address: int) -> int:
    return address // BLOCK_BYTES % 16 + 16 * _tier(chip, address)


def _tier(chip: Chip, address: int) -> int:
    return address // TIER_BYTES if _HAS_TIERS.on(chip) else 0


def conflict(chip: Chip, dst: int, sources: Sequence[int]) -> Conflict:
    """The conflict in a repeat that reads 256 B at each source address, and whose result goes to `dst`.

    The write lags by one repeat, so these reads meet the write of the 256 B before `dst`.
    """
    if len(set(sources)) > 1:
        if any(_meet(*pair) for pair in combinations(set(sources), 2)):
            return "read-read"
        if _TWO_READS_MEET_A_WRITE.on(chip):
            return "read-write"
    lagging = dst - REPEAT_BYTES
    in_its_tier = (source for source in sources if _tier(chip, source) == _tier(chip, dst))
    return "read-write" if any(_meet(lagging, source) for source in in_its_tier) else "none"


def conflicts(chip: Chip, dst: int, sources: Sequence[int], repeats: int) -> Counter[Conflict]:
    """How many repeats of one operation on contiguous operands have each kind of conflict."""
    # The pattern changes only where an operand enters another tier.
    cuts = {0, repeats}
    for address in (dst, *sources):
        for edge in range(TIER_BYTES, address + repeats * REPEAT_BYTES, TIER_BYTES):
            cuts.add(max(0, ceil_div(edge - address, REPEAT_BYTES)))
    counts: Counter[Conflict] = Counter()
    for first, stop in pairwise(sorted(cuts)):
        step = (first + stop) // 2 * REPEAT_BYTES
        counts[conflict(chip, dst + step, [source + step for source in sources])] += stop - first
    return counts


def unavoidable(chip: Chip, sources: int) -> Conflict:
    """The conflict that is left at the best placement of an operation with this many distinct sources."""
    return "read-write" if _TWO_READS_MEET_A_WRITE.on(chip) and sources > 1 else "none"


def repeat_cycles(chip: Chip, kind: Conflict) -> float:
    """The least time in which UB can serve one repeat."""
    return {"none": 1.0, "read-read": 2.0, "read-write": chip.rates.read_write_cycles.value}[kind]


def _meet(first: int, second: int) -> bool:
    """A repeat covers 8 of a row's 16 columns, so two miss each other only if they are half a row apart."""
    return (first // BLOCK_BYTES - second // BLOCK_BYTES) % 16 != 8


def strided_cycles(dst: Sequence[int], sources: Sequence[int]) -> int:
    """The cycles for one repeat whose blocks lie at any addresses: a bank group serves one at a time."""
    sides = ({address // BLOCK_BYTES for address in addresses} for addresses in (dst, sources))
    return max(max(Counter(block % 16 for block in blocks).values(), default=1) for blocks in sides)
