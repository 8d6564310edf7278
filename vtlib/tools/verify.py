"""Compares a kernel's output with its golden file, a chunk at a time, and says where they differ."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vtlib.hardware import DType, DTypeLike, as_dtype
from vtlib.tiling.vector import VectorPlan

VENDOR_RTOL, VENDOR_ATOL, VENDOR_SHARE = 1e-4, 1e-5, 1e-4
_CHUNK_LENGTH = 1 << 20
_WINDOW_LENGTH = 1 << 24
_PLACES_SHOWN = 16


@dataclass(frozen=True)
class ArrayFile:
    """A raw little-endian file, or a `.npy` file, of which only the header has been read."""

    path: Path
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    start_bytes: int = 0
    column_major: bool = False

    @property
    def length(self) -> int:
        return math.prod(self.shape)

    def read(self, start: int, length: int) -> NDArray[Any]:
        """Elements in row-major order, however they are stored."""
        if self.column_major:
            values = self._gather(start, length)
        else:
            values = np.fromfile(
                self.path, self.dtype, length, offset=self.start_bytes + start * self.dtype.itemsize
            )
        return values if self.dtype.isnative else values.astype(self.dtype.newbyteorder("="))

    def _gather(self, start: int, length: int) -> NDArray[Any]:
        """They lie all over the file, so it is mapped one window at a time."""
        indices = np.unravel_index(np.arange(start, start + length), self.shape)
        places = np.ravel_multi_index(indices, self.shape, order="F")
        windows, values = places // _WINDOW_LENGTH, np.empty(length, self.dtype)
        for window in np.flatnonzero(np.bincount(windows)):
            whole = np.memmap(self.path, self.dtype, "r", self.start_bytes, self.length)
            inside = windows == window
            values[inside] = whole[places[inside]]
        return values


@dataclass(frozen=True)
class Comparison:
    length: int
    dtype: str
    differing: int
    allowed: int
    vendor: bool
    listed: tuple[tuple[int, float, float], ...]  # index, expected, actual
    places: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return self.differing <= self.allowed

    def __repr__(self) -> str:
        lines = [f"{'index':>12}{'expected':>18}{'actual':>18}{'relative error':>18}"] if self.listed else []
        for index, expected, actual in self.listed:
            error = abs(actual - expected) / abs(expected) if expected else math.inf if actual else 0
            lines.append(f"{index:>12}{expected:>18.10g}{actual:>18.10g}{error:>18.3g}")
        if self.differing > len(self.listed) > 0:
            lines.append(f"{'...':>12} and {self.differing - len(self.listed)} more")
        rule = f"the vendor's rule allows {self.allowed}" if self.vendor else "compared exactly"
        lines += [f"{self.differing} of {self.length} {self.dtype} elements differ ({rule})", *self.places]
        return "\n".join([*lines, "test pass!" if self.passed else "test failed"])


def open_pair(output: Path, golden: Path, dtype: DTypeLike | None = None) -> tuple[ArrayFile, ArrayFile]:
    """A raw file takes `dtype`; failing that, that of the other file if it is a `.npy`, or else float16."""
    headers = [_npy_header(path) for path in (output, golden)]
    known = {str(header.path): header.dtype.newbyteorder("=") for header in headers if header}
    if dtype is not None:
        known["the dtype given"] = as_dtype(dtype).numpy
    if len({each.name for each in known.values()}) > 1:
        raise ValueError(f"the dtypes differ: {', '.join(f'{who} is {what}' for who, what in known.items())}")
    element = next(iter(known.values()), DType.FLOAT16.numpy)
    ours, theirs = (
        header or _raw(path, element) for header, path in zip(headers, (output, golden), strict=True)
    )
    if ours.length != theirs.length:
        raise ValueError(
            f"the sizes differ: {output} holds {ours.length} {element} elements and {golden} {theirs.length}"
        )
    if ours.shape != theirs.shape and min(len(ours.shape), len(theirs.shape)) > 1:
        raise ValueError(f"the shapes differ: {output} is {ours.shape} and {golden} is {theirs.shape}")
    return ours, theirs


def compare(
    output: ArrayFile,
    golden: ArrayFile,
    plan: VectorPlan | None = None,
    vendor: bool = False,
    show: int = 100,
) -> Comparison:
    """Bit for bit, but that any NaN equals any other; or by the rule of the vendor's sample."""
    differing = 0
    listed: list[tuple[int, float, float]] = []
    places = _Places(plan) if plan else None
    for start in range(0, output.length, _CHUNK_LENGTH):
        actual, expected = (
            file.read(start, min(_CHUNK_LENGTH, output.length - start)) for file in (output, golden)
        )
        wrong = _differences(actual, expected, vendor)
        differing += wrong.size
        listed += [
            (start + int(i), expected[i].item(), actual[i].item()) for i in wrong[: show - len(listed)]
        ]
        if places:
            places.add(start + wrong)
    allowed = int(output.length * VENDOR_SHARE) if vendor else 0
    where = places.describe(differing) if places and differing else ()
    return Comparison(output.length, output.dtype.name, differing, allowed, vendor, tuple(listed), where)


def _differences(actual: NDArray[Any], expected: NDArray[Any], vendor: bool) -> NDArray[np.intp]:
    bits = f"u{actual.itemsize}"
    suspects = np.flatnonzero(actual.view(bits) != expected.view(bits))
    with np.errstate(all="ignore"):
        ours, theirs = actual[suspects].astype(np.float64), expected[suspects].astype(np.float64)
        if vendor:
            excused = np.isclose(ours, theirs, VENDOR_RTOL, VENDOR_ATOL, equal_nan=True)
        else:
            excused = np.isnan(ours) & np.isnan(theirs)
    return suspects[~excused]


class _Places:
    """Counts differences by core, those in its main tiles apart from those in its tail tile."""

    def __init__(self, plan: VectorPlan) -> None:
        self._plan = plan
        self._counts: dict[tuple[int, bool], int] = defaultdict(int)
        self._tiles: dict[tuple[int, bool], tuple[int, int]] = {}  # the first and the last

    def add(self, indices: NDArray[np.intp]) -> None:
        while indices.size:
            core, first, is_tail = self._plan.locate(int(indices[0]))
            span = self._plan.span(core)
            end = span.offset + span.length - (0 if is_tail else span.last_tile_length)
            inside, indices = np.split(indices, [int(np.searchsorted(indices, end))])
            self._counts[core, is_tail] += inside.size
            first = self._tiles.get((core, is_tail), (first,))[0]
            self._tiles[core, is_tail] = first, self._plan.locate(int(inside[-1]))[1]

    def describe(self, total: int) -> tuple[str, ...]:
        if len(self._counts) == 1:
            return (
                f"{'it is' if total == 1 else f'all {total} are'} in {self._name(*next(iter(self._counts)))}",
            )
        lines = [f"  {count} in {self._name(*place)}" for place, count in self._counts.items()]
        if len(lines) > _PLACES_SHOWN:
            lines[_PLACES_SHOWN:] = [f"  and more in {len(lines) - _PLACES_SHOWN} other places"]
        cores = {core for core, _ in self._counts}
        on = f"on {len(cores)} cores" if len(cores) > 1 else f"on core {min(cores)}"
        in_tails = "in tail tiles, " if all(is_tail for _, is_tail in self._counts) else ""
        return (f"all {total} are {in_tails}{on}:", *lines)

    def _name(self, core: int, is_tail: bool) -> str:
        first, last = self._tiles[core, is_tail]
        main = f"main tile {first}" if first == last else f"main tiles {first} to {last}"
        return f"core {core}'s {'tail tile' if is_tail else main}"


def _npy_header(path: Path) -> ArrayFile | None:
    """None for a raw file. Only the header is parsed, so nothing is ever unpickled."""
    if not path.is_file():
        raise ValueError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    size_bytes = path.stat().st_size
    if not size_bytes:
        raise ValueError(f"{path} is empty")
    with path.open("rb") as file:
        if path.suffix.lower() != ".npy" and file.read(6) != np.lib.format.MAGIC_PREFIX:
            return None
        file.seek(0)
        try:
            old = np.lib.format.read_magic(file) == (1, 0)
            read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            shape, column_major, dtype = read(file)
        except Exception as error:  # NumPy's parser raises many kinds
            raise ValueError(f"{path} is not a valid .npy file: {error}") from error
        start_bytes = file.tell()
    if dtype.hasobject:
        raise ValueError(
            f"{path} holds pickled Python objects, which are never loaded; save an array of numbers"
        )
    if dtype == np.dtype("V2"):  # how NumPy saves bfloat16
        dtype = DType.BFLOAT16.numpy
    elif dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise ValueError(f"{path} holds {dtype}, and only integers and floats of up to 64 bits are compared")
    header = ArrayFile(path, dtype, shape, start_bytes, column_major)
    if header.length <= 0:
        raise ValueError(f"{path} is empty: its shape is {shape}")
    if size_bytes - start_bytes != header.length * dtype.itemsize:
        raise ValueError(
            f"{path} is cut short or damaged: shape {shape} needs {header.length * dtype.itemsize} bytes, "
            f"and it has {size_bytes - start_bytes}"
        )
    return header


def _raw(path: Path, dtype: np.dtype[Any]) -> ArrayFile:
    size_bytes = path.stat().st_size
    if size_bytes % dtype.itemsize:
        raise ValueError(
            f"{path} has {size_bytes} bytes, which is not a whole number of {dtype} elements "
            f"({dtype.itemsize} bytes each)"
        )
    return ArrayFile(path, dtype, (size_bytes // dtype.itemsize,))
