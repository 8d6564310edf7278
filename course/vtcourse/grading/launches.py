"""One launch of a learner's kernel: its data, what must come out, and the shapes worth trying."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from vtcourse.grading.words import Line
from vtlib.examination.outputs import Expected, garbage_like
from vtlib.examination.planning import edge_lengths
from vtlib.hardware import DEFAULT_CHIP, ChipLike, DTypeLike, align_up, as_dtype
from vtlib.messages import Message


@dataclass(frozen=True)
class Output(Expected):
    """Stands among a launch's arguments for an array that the kernel must fill with `expected`.

    The array ends where `expected` does, so a store past it is found, unless it has `padding`: that many more
    elements, which may hold anything. It starts wrong everywhere, or, for a kernel that adds to it, `zeroed`.
    """

    padding: int = 0
    zeroed: bool = False

    @classmethod
    def sum_of(
        cls, terms: NDArray[Any], axis: int | None = None, padding: int = 0, zeroed: bool = False
    ) -> Self:
        """The sum of float `terms`, in whatever order the kernel takes them.

        Each addition rounds a partial sum, and the roundings add up as a random walk.
        """
        exact = terms.astype(np.float64)
        total = np.atleast_1d(exact.sum(axis))
        partial_sum = np.abs(total) + np.sqrt(np.square(exact).sum(axis))
        epsilon = float(ml_dtypes.finfo(terms.dtype).eps)  # type: ignore[no-untyped-call]
        atol = 2 * epsilon * np.sqrt(terms.size / total.size) * partial_sum
        return cls(total.astype(terms.dtype), atol=atol, padding=padding, zeroed=zeroed)

    def fresh(self) -> NDArray[Any]:
        flat = np.concatenate([self.expected.ravel(), np.zeros(self.padding, self.expected.dtype)])
        start = np.zeros_like(flat) if self.zeroed else garbage_like(flat)
        return start if self.padding else start.reshape(self.expected.shape)


@dataclass(frozen=True)
class Workspace:
    """Stands among a launch's arguments for an array that is the kernel's own. It starts as garbage, or `zeroed`."""

    shape: int | tuple[int, ...]
    dtype: DTypeLike
    zeroed: bool = False

    def fresh(self) -> NDArray[Any]:
        zeros = np.zeros(self.shape, as_dtype(self.dtype).numpy)
        return zeros if self.zeroed else garbage_like(zeros, mark=1)


class Launch:
    """The kernel's arguments, in order. An array is an input, and must come back unchanged.

    Errors and warnings always fail a launch. So may the kinds of advice in `forbid`, an overlap of the pipes
    (0 to 1) below `min_overlap`, a modelled time above `budget_us`, an array that passes through fewer than
    `min_buffers` buffers, more than `most_vector_calls` on the first core, with `flags_only` a barrier on all the
    pipes, and with `vectors_only` a scalar read.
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
        most_vector_calls: int | None = None,
        vectors_only: bool = False,
    ) -> None:
        self.arguments = arguments
        self.cores, self.chip = cores, chip
        self.forbid, self.min_overlap, self.budget_us = forbid, min_overlap, budget_us
        self.min_buffers, self.flags_only = min_buffers, flags_only
        self.most_vector_calls, self.vectors_only = most_vector_calls, vectors_only

    @property
    def largest_bytes(self) -> int:
        arrays = (it.expected if isinstance(it, Output) else it for it in self.arguments)
        return max(it.nbytes for it in arrays if isinstance(it, np.ndarray))

    @property
    def combines(self) -> bool:
        """Whether the cores' results are put together, in a workspace or by adding to an output."""
        return any(
            isinstance(it, Workspace) or (isinstance(it, Output) and it.zeroed) for it in self.arguments
        )

    def fresh_arguments(self) -> list[Any]:
        return [
            given.fresh()
            if isinstance(given, Output | Workspace)
            else given.copy()
            if isinstance(given, np.ndarray)
            else given
            for given in self.arguments
        ]

    def faults(self, after: Sequence[Any], names: Sequence[str]) -> list[Line]:
        """What is wrong with the arguments as the kernel has left them."""
        faults: list[Line] = []
        names = [*names, *(f"#{position + 1}" for position in range(len(names), len(after)))]
        inputs = {
            name: given
            for name, given in zip(names, self.arguments, strict=False)
            if isinstance(given, np.ndarray)
        }
        for name, given, array in zip(names, self.arguments, after, strict=False):
            if isinstance(given, Output):
                faults += given.fault(array, name, inputs)
            elif isinstance(given, np.ndarray) and given.tobytes() != array.tobytes():
                faults.append(Message("Your kernel changed its input `{name}`.", name=name))
        return faults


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
        block = dtype.block_length
        lengths = set(edge_lengths(block, tile, cores))
        if not ragged:
            lengths = {align_up(length, block) for length in lengths}
        cases += [
            {"length": n, "cores": cores, "tile": tile, "dtype": dtype} for n in sorted(lengths) if n > 0
        ]
    return cases
