"""The mask register, which a vector call sets for itself unless it is told not to."""

from dataclasses import dataclass
from typing import Any

from vtlib.asc.calls import enter, in_range, state
from vtlib.asc.cores import Atomics
from vtlib.asc.enums import MaskMode
from vtlib.emulator.core import Core
from vtlib.hardware import DType

_WORD = 2**64 - 1


@dataclass
class Mask:
    """A bit for each lane; or, in count mode, the elements of a whole call."""

    value: int = 2**128 - 1
    counts: bool = False

    def put(self, core: Core, call: str, mask: Any, counts: bool) -> None:
        """From a number of lanes, or from words of bits with the low one first."""
        if isinstance(mask, list | tuple):
            self.value = sum(
                in_range(core, call, "mask", word, _WORD) << 64 * i for i, word in enumerate(mask)
            )
        else:
            length = in_range(core, call, "mask", mask, 2**32 - 1)
            self.value = length if counts else (1 << min(length, 2**16)) - 1


def set_vector_mask(
    *values: Any, dtype: DType | None = None, mode: MaskMode | None = None, **named: int
) -> None:
    """`(length, dtype, mode)` or `(mask_high, mask_low, dtype, mode)`, for calls with `is_set_mask=False`."""
    core = enter("asc.set_vector_mask")
    mode = next((it for it in values if isinstance(it, MaskMode)), mode)
    numbers = [it for it in values if not isinstance(it, DType | MaskMode)]
    numbers += [named[key] for key in ("length", "mask_high", "mask_low") if key in named]
    mask = numbers[0] if len(numbers) == 1 else numbers[::-1]
    state(core, Mask).put(core, "set_vector_mask", mask, mode is MaskMode.COUNTER)


def set_mask_count() -> None:
    """From here on, a mask is the number of elements in a whole call, and `repeat_times` is ignored."""
    state(enter("asc.set_mask_count"), Mask).counts = True


def set_mask_norm() -> None:
    """From here on, a mask is the lanes of each repeat."""
    state(enter("asc.set_mask_norm"), Mask).counts = False


def reset_mask() -> None:
    """All lanes on."""
    state(enter("asc.reset_mask"), Mask).value = Mask.value


def init_soc_state() -> None:
    """Reset the mask, its mode and the atomics. Here every core starts so."""
    enter("asc.init_soc_state").state |= {Mask: Mask(), Atomics: Atomics()}
