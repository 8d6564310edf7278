"""An output that starts as garbage, and what is wrong with it after a launch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from vtlib.emulator import Array
from vtlib.messages import Message, ljust

_SHOWN = 4


@dataclass(frozen=True)
class Row:
    """A row of a small table. It is never wrapped."""

    label: Message | str
    cells: str

    def __str__(self) -> str:
        return f"  {ljust(str(self.label), 10)}{self.cells}"


@dataclass(frozen=True)
class Expected:
    """Every element must be within `atol + rtol * abs(expected)`."""

    expected: Array
    rtol: float = 0
    atol: float | Array = 0

    def fresh(self) -> Array:
        return garbage_like(self.expected)

    def wrong(self, array: Array) -> Array:
        """The flat indices. A NaN is right where one is expected, unless it is the one that was there."""
        expected = self.expected.ravel()
        actual = array.ravel()[: expected.size]
        is_right = actual == expected
        if np.any(self.rtol) or np.any(self.atol) or actual.dtype.kind not in "iub":
            wide = np.promote_types(actual.dtype, np.float32)
            with np.errstate(invalid="ignore"):
                is_right = np.isclose(
                    actual.astype(wide), expected.astype(wide), self.rtol, np.ravel(self.atol), True
                )
        return np.flatnonzero(~is_right | _same_bits(actual, garbage_like(expected)))

    def fault(self, array: Array, name: str, inputs: Mapping[str, Array]) -> list[Message | Row]:
        wrong = self.wrong(array)
        if not wrong.size:
            return []
        shown = wrong[:_SHOWN]
        first = self._place(wrong[0])
        alike = {label: given for label, given in inputs.items() if given.shape == array.shape}
        lines: list[Message | Row] = [
            Message(
                "Wrong values: {wrong} of {size} elements of `{name}`, from {first} to {last}.",
                wrong=wrong.size,
                size=self.expected.size,
                name=name,
                first=first,
                last=self._place(wrong[-1]),
            ),
            Row(Message("index"), "".join(f"{self._place(index):>13}" for index in shown)),
            *(Row(label, _cells(given, shown)) for label, given in alike.items()),
            Row(Message("expected"), _cells(self.expected, shown)),
            Row(Message("actual"), _cells(array, shown)),
            *(_start_of(given, label) for label, given in inputs.items() if label not in alike),
        ]
        if _same_bits(array.ravel()[shown], self.fresh().ravel()[shown])[0]:
            lines.append(Message("Element {first} seems never to have been written.", first=first))
        return lines

    def _place(self, index: np.intp) -> str:
        if self.expected.ndim < 2:
            return str(index)
        return str([int(along) for along in np.unravel_index(index, self.expected.shape)])


def garbage_like(array: Array, mark: int = 2) -> Array:
    """Wrong everywhere. Floats become a NaN with `mark` in its bits, which is told from a NaN that was computed."""
    if array.dtype.kind in "iub":
        return np.asarray(~array)
    return np.asarray(~np.full(array.shape, mark, f"u{array.itemsize}")).view(array.dtype)


def _same_bits(first: Array, second: Array) -> Array:
    bits = f"u{first.itemsize}"
    return np.asarray(first.view(bits) == second.view(bits))


def _cells(array: Array, indices: Array) -> str:
    return "".join(f"{value:>13.7g}" for value in _numbers(array.ravel()[indices]))


def _start_of(array: Array, name: str) -> Message:
    """Of an input whose elements do not line up with the output's."""
    values = ", ".join(f"{value:.4g}" for value in _numbers(array.ravel()[:6])) + ", ..." * (array.size > 6)
    return Message(
        "The input `{name}` has the shape {shape}: {values}", name=name, shape=array.shape, values=values
    )


def _numbers(array: Array) -> Array:
    return array if array.dtype.kind == "c" else array.astype(float)
