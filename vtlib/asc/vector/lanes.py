"""The two ways in which a call says which lanes work, and the mask register that both go through."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from vtlib.emulator import ALL_LANES, Lanes, Steps, complain, fault, on_this_chip, this_core
from vtlib.hardware import MOST_REPEATS, ONLY_2201, REPEAT_BYTES, DType

from ..enums import MaskMode
from ..params import BinaryRepeatParams, UnaryRepeatParams
from ..vocabulary import U32, U64, Group, InCpp, Mask, NothingToDo, Static, call, form_of, in_range

Count: TypeAlias = Annotated[int, InCpp("const int32_t&")]
_MORE_THAN_UB = 2**19  # elements: a wild count is out of bounds all the same, and need not be laid out
_SKIPS_EMPTY_CALLS = ONLY_2201
# 2201's calls put their own masks and counts in the register. 3510's work them out in software, but for bits.
CALLS_SHARE_THE_MASK = ONLY_2201


@dataclass(slots=True)
class Counted(Group):
    """So many elements, end to end."""

    count: Count
    is_set_mask: Static[bool] = True

    def lanes(self, element_bytes: int) -> Lanes:
        core = this_core()
        if on_this_chip(CALLS_SHARE_THE_MASK):
            if not self.is_set_mask:
                return _under(_held_mask(), 1, element_bytes)
            core.registers.mask = ALL_LANES
            core.registers.counts = False
        return first(self.count, element_bytes)

    def steps(self) -> Sequence[Steps]:
        return ()


@dataclass(slots=True)
class Repeats(Group):
    """Up to 255 repeats of 256 B, under a mask."""

    mask: Mask
    repeat_times: int
    repeat_params: Any
    is_set_mask: Static[bool] = True

    def lanes(self, element_bytes: int) -> Lanes:
        return masked(self.mask, self.repeat_times, element_bytes, self.is_set_mask)

    def steps(self) -> Sequence[Steps]:
        """Of the result, and then of each source."""
        return self.repeat_params.steps()  # type: ignore[no-any-return]


@dataclass(slots=True)
class UnaryRepeats(Repeats):
    repeat_params: UnaryRepeatParams


@dataclass(slots=True)
class BinaryRepeats(Repeats):
    repeat_params: BinaryRepeatParams


def check_count(count: int) -> None:
    if count < 0:
        fault(
            "unsupported",
            "{call} ({here}) has a count of {count}, and a count cannot be negative.",
            count=count,
        )


def first(count: int, element_bytes: int) -> Lanes:
    check_count(count)
    return _some(Lanes.first(count, REPEAT_BYTES // element_bytes))


def looped(count: int, element_bytes: int) -> Lanes:
    """Of a count that 2201 turns into whole repeats and a tail, each under a mask of lanes."""
    core = this_core()
    lanes = first(count, element_bytes)
    if on_this_chip(CALLS_SHARE_THE_MASK):
        if core.registers.counts:
            fault(
                "unsupported",
                "{call} ({here}) is called in counter mode. A {chip} makes it of calls with masks of lanes, which "
                "it would then take for counts. Call {api[set_mask_norm]} first.",
            )
        core.registers.mask = _bits(count % lanes.width or lanes.width, is_count=False)
    return lanes


def check_repeats(repeats: int, most: int = MOST_REPEATS) -> int:
    if repeats > most:
        fault(
            "unsupported",
            "{call} ({here}) has {value} repeats, and the chip takes 0 to 255. Loop over 255 at a time, or "
            "use the count form.",
            value=repeats,
        )
    return in_range(this_core().call, "repeat_times", range(most + 1), repeats)


def masked(
    mask: Mask, repeats: int, element_bytes: int, sets_mask: bool = True, most: int = MOST_REPEATS
) -> Lanes:
    registers = this_core().registers
    width = REPEAT_BYTES // element_bytes
    is_shared = on_this_chip(CALLS_SHARE_THE_MASK)
    bits = _bits(mask, registers.counts and not is_shared) if sets_mask else _held_mask()
    is_number = not isinstance(mask, list | tuple)
    if is_shared or not (is_number or registers.counts):
        registers.mask = bits
    if sets_mask and is_number:
        if registers.counts and bits != mask:
            fault(
                "unsupported",
                "{call} ({here}) is given the mask {mask} in counter mode. A {chip} turns that into so many bits, and "
                "takes those for a count of {count}. Set the count with {api[set_vector_mask]}, "
                "and call it with {api[is_set_mask=False]}.",
                mask=mask,
                count=bits % 2**32,
            )
        if not registers.counts and mask > width:
            complain(
                "unsupported",
                "{call} ({here}) has a mask of {lanes} lanes, and a repeat holds {width} of these elements (256 B). "
                "Use more repeats, or the count form.",
                lanes=mask,
                width=width,
            )
    return _under(bits, repeats if registers.counts else check_repeats(repeats, most), element_bytes)


def _held_mask() -> int:
    registers = this_core().registers
    if registers.mask is None:
        spoilt_at = registers.set_at.get("mask")
        complain(
            "uninitialized",
            "{call} ({here}) takes the mask that the core holds, and the call at {source} has left one of its own "
            "there. Call {api[set_vector_mask]} again after that."
            if spoilt_at
            else "{call} ({here}) takes the mask that the core holds, and this kernel has set none: it is whatever the "
            "kernel before left. Call {api[set_vector_mask]} or {api[init_soc_state]} first.",
            source=spoilt_at,
        )
        registers.mask = 1 if registers.counts else ALL_LANES
    return registers.mask


def _under(mask: int, repeats: int, element_bytes: int) -> Lanes:
    if this_core().registers.counts:
        return first(min(mask % 2**32, _MORE_THAN_UB), element_bytes)
    width = REPEAT_BYTES // element_bytes
    return _some(Lanes(width, repeats, mask % 2**width))


def _some(lanes: Lanes) -> Lanes:
    if lanes.repeats and lanes.mask:
        return lanes
    if not on_this_chip(_SKIPS_EMPTY_CALLS):
        complain(
            "unsupported",
            "{call} ({here}) has a count of 0, which a {chip} may not skip. Put it under an if.",
        )
    raise NothingToDo


def _bits(mask: Mask, is_count: bool) -> int:
    """From a number of lanes, or from words of bits with the low one first."""
    name = this_core().call
    if isinstance(mask, list | tuple):
        return sum(
            in_range(name, "mask", range(2**64), word) << 64 * place for place, word in enumerate(mask)
        )
    length = in_range(name, "mask", range(2**32), mask)
    return length if is_count else (1 << min(length, REPEAT_BYTES)) - 1


@call()
def set_vector_mask(
    length: U32, dtype: DType | None = None, mode: Static[MaskMode] = MaskMode.NORMAL
) -> None:
    """`(length, dtype, mode)` or `(mask_high, mask_low, dtype, mode)`, for calls with `is_set_mask=False`."""
    this_core().registers.mask = _bits(length, mode is MaskMode.COUNTER)


@form_of(set_vector_mask)
def _set_mask_bits(
    mask_high: U64, mask_low: U64, dtype: DType | None = None, mode: Static[MaskMode] = MaskMode.NORMAL
) -> None:
    this_core().registers.mask = mask_high << 64 | mask_low


@call(leaves={"counts": True})
def set_mask_count() -> None:
    """From here on, a mask is the number of elements in a whole call, and `repeat_times` is ignored."""


@call(leaves={"counts": False})
def set_mask_norm() -> None:
    """From here on, a mask is the lanes of each repeat."""


@call(leaves={"mask": ALL_LANES})
def reset_mask() -> None:
    """All lanes on."""
