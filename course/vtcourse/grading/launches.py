"""One launch of a learner's kernel: its data, what must come out, and the shapes worth trying."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib.hardware import DEFAULT_CHIP, ChipLike, DTypeLike, align_up, as_dtype


@dataclass(frozen=True)
class Output:
    """Stands among a launch's arguments for an array that the kernel must fill with `expected`.

    The array ends where `expected` does, so a store past it is found, unless it has `padding`: that many more
    elements, which may hold anything. It starts wrong everywhere.
    """

    expected: NDArray[Any]
    rtol: float = 0
    atol: float = 0
    padding: int = 0

    def fresh(self) -> NDArray[Any]:
        flat = np.concatenate([self.expected.ravel(), np.zeros(self.padding, self.expected.dtype)])
        wrong = ~flat if flat.dtype.kind in "iu" else np.full_like(flat, np.nan)
        return wrong if self.padding else wrong.reshape(self.expected.shape)

    def fault(self, array: NDArray[Any], name: str) -> str | None:
        with np.errstate(invalid="ignore"):
            expected = self.expected.ravel().astype(np.float64)
            actual = array.ravel()[: expected.size].astype(np.float64)
            wrong = np.flatnonzero(~np.isclose(actual, expected, self.rtol, self.atol, equal_nan=True))
        if not wrong.size:
            return None
        first, last = wrong[0], wrong[-1]
        rows = [
            f"Wrong values: {wrong.size} of {expected.size} elements of `{name}`, from {first} to {last}.",
            "  index     " + "".join(f"{index:>13}" for index in wrong[:4]),
            "  expected  " + "".join(f"{value:>13.7g}" for value in expected[wrong[:4]]),
            "  actual    " + "".join(f"{value:>13.7g}" for value in actual[wrong[:4]]),
        ]
        if array.ravel()[first].tobytes() == self.fresh().ravel()[first].tobytes():
            rows.append(f"Element {first} seems never to have been written.")
        return "\n".join(rows)


class Launch:
    """The kernel's arguments, in order. An array is an input, and must come back unchanged.

    Errors and warnings always fail a launch. So may the kinds of advice in `forbid`, an overlap of the pipes
    (0 to 1) below `min_overlap`, a modelled time above `budget_us`, an array that passes through fewer than
    `min_buffers` buffers, and with `flags_only` a barrier on all the pipes.
    """

    def __init__(
        self,
        *arguments: Any,
        cores: int = 1,
        chip: ChipLike = DEFAULT_CHIP,
        forbid: Sequence[str] = (),
        min_overlap: float = 0,
        budget_us: float | None = None,
        min_buffers: int = 1,
        flags_only: bool = False,
    ) -> None:
        self.arguments = arguments
        self.cores, self.chip = cores, chip
        self.forbid, self.min_overlap, self.budget_us = forbid, min_overlap, budget_us
        self.min_buffers, self.flags_only = min_buffers, flags_only

    def fresh_arguments(self) -> list[Any]:
        return [
            given.fresh()
            if isinstance(given, Output)
            else given.copy()
            if isinstance(given, np.ndarray)
            else given
            for given in self.arguments
        ]

    def faults(self, after: Sequence[Any], names: Sequence[str]) -> list[str]:
        """What is wrong with the arguments as the kernel has left them."""
        faults = []
        for position, (given, array) in enumerate(zip(self.arguments, after, strict=True)):
            name = names[position] if position < len(names) else f"argument {position + 1}"
            if isinstance(given, Output):
                faults.append(given.fault(array, name))
            elif isinstance(given, np.ndarray) and given.tobytes() != array.tobytes():
                faults.append(f"Your kernel changed its input `{name}`.")
        return [fault for fault in faults if fault]


def random_array(
    rng: np.random.Generator, shape: int | tuple[int, ...], dtype: DTypeLike, low: float = -8, high: float = 8
) -> NDArray[Any]:
    """Uniform data: constant inputs would hide a wrong offset or stride."""
    dtype = as_dtype(dtype)
    if dtype.is_float():
        return rng.uniform(low, high, shape).astype(dtype.numpy)
    least = max(int(low), np.iinfo(dtype.numpy).min)
    return rng.integers(least, int(high), shape, endpoint=True).astype(dtype.numpy)


def edge_cases(
    cores: int = 4,
    tile: int = 128,
    dtypes: Iterable[DTypeLike] = ("float16", "float32"),
    ragged: bool = False,
) -> list[dict[str, Any]]:
    """The shapes on which real kernels have gone wrong, each with `length`, `cores`, `tile` and `dtype`.

    Lengths are whole blocks unless `ragged`.
    """
    cases = []
    for dtype in map(as_dtype, dtypes):
        block, round_length = dtype.block_length, cores * tile
        lengths = {
            1,
            block - 1,  # less than a block
            block + 1,
            tile - block,  # less than a tile
            (cores - 1) * block,  # fewer blocks than cores
            round_length,  # one tile each, and no tail
            round_length - block,  # a former core's tail is a whole tile
            round_length + (cores - 1) * block,  # the largest remainder
            round_length + cores * block - 1,  # a tail in the second slot
            2 * round_length + cores * block + 3,  # a tail in the first slot, on its second use
            4 * round_length,  # each slot is used again
            5 * round_length + (2 * cores - 1) * block - 5,
        }
        if not ragged:
            lengths = {align_up(length, block) for length in lengths}
        cases += [
            {"length": n, "cores": cores, "tile": tile, "dtype": dtype} for n in sorted(lengths) if n > 0
        ]
    return cases
