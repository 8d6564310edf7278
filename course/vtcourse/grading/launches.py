"""One launch of a learner's kernel: its data, what must come out, and the shapes worth trying."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from vtcourse.grading.words import Line, Row
from vtlib.hardware import DEFAULT_CHIP, ChipLike, DTypeLike, align_up, as_dtype
from vtlib.messages import Message


@dataclass(frozen=True)
class Output:
    """Stands among a launch's arguments for an array that the kernel must fill with `expected`.

    The array ends where `expected` does, so a store past it is found, unless it has `padding`: that many more
    elements, which may hold anything. It starts wrong everywhere, or, for a kernel that adds to it, `zeroed`.
    """

    expected: NDArray[Any]
    rtol: float = 0
    atol: float | NDArray[Any] = 0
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
        start = np.zeros_like(flat) if self.zeroed else _wrong(flat)
        return start if self.padding else start.reshape(self.expected.shape)

    def fault(self, array: NDArray[Any], name: str, inputs: Mapping[str, NDArray[Any]]) -> list[Line]:
        with np.errstate(invalid="ignore"):
            expected = self.expected.ravel().astype(np.float64)
            actual = array.ravel()[: expected.size].astype(np.float64)
            close = np.isclose(actual, expected, self.rtol, np.ravel(self.atol), equal_nan=True)
        wrong = np.flatnonzero(~close)
        if not wrong.size:
            return []
        first, last = self._place(wrong[0]), self._place(wrong[-1])
        lines: list[Line] = [
            Message(
                "Wrong values: {wrong} of {size} elements of `{name}`, from {first} to {last}.",
                wrong=wrong.size,
                size=expected.size,
                name=name,
                first=first,
                last=last,
            ),
            Row(Message("index"), "".join(f"{self._place(index):>13}" for index in wrong[:4])),
            *(
                Row(label, _cells(given.ravel()[wrong[:4]]))
                for label, given in inputs.items()
                if given.shape == array.shape
            ),
            Row(Message("expected"), _cells(expected[wrong[:4]])),
            Row(Message("actual"), _cells(actual[wrong[:4]])),
            *(_start_of(given, label) for label, given in inputs.items() if given.shape != array.shape),
        ]
        if array.ravel()[wrong[0]].tobytes() == self.fresh().ravel()[wrong[0]].tobytes():
            lines.append(Message("Element {first} seems never to have been written.", first=first))
        return lines

    def _place(self, index: np.intp) -> str:
        if self.expected.ndim < 2:
            return str(index)
        return str([int(it) for it in np.unravel_index(index, self.expected.shape)])


@dataclass(frozen=True)
class Workspace:
    """Stands among a launch's arguments for an array that is the kernel's own. It starts as garbage, or `zeroed`."""

    shape: int | tuple[int, ...]
    dtype: DTypeLike
    zeroed: bool = False

    def fresh(self) -> NDArray[Any]:
        zeros = np.zeros(self.shape, as_dtype(self.dtype).numpy)
        return zeros if self.zeroed else _wrong(zeros, mark=1)


def _cells(values: NDArray[Any]) -> str:
    return "".join(f"{float(value):>13.7g}" for value in values)


def _start_of(array: NDArray[Any], name: str) -> Message:
    """Of an input whose elements do not line up with the output's."""
    values = ", ".join(f"{float(value):.4g}" for value in array.ravel()[:6]) + ", ..." * (array.size > 6)
    return Message(
        "The input `{name}` has the shape {shape}: {values}", name=name, shape=array.shape, values=values
    )


def _wrong(array: NDArray[Any], mark: int = 2) -> NDArray[Any]:
    """Floats become a NaN with `mark` in its bits, which is told from a NaN that the kernel has stored."""
    if array.dtype.kind in "iu":
        return ~array
    return (~np.full(array.shape, mark, f"u{array.itemsize}")).view(array.dtype)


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
