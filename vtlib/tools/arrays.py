"""Opens an output and its golden file, raw or `.npy`, without reading them into memory."""

import codecs
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from vtlib.hardware import DType, DTypeLike, as_dtype
from vtlib.messages import N_, tr
from vtlib.messages.tools import Arrays, Files
from vtlib.tools.files import require_file

_HEAD_BYTES = 4096
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".log")
_PACKED = {
    b"PK\x03\x04": N_("an archive, such as .npz, .pt or .zip"),
    b"\x1f\x8b\x08": N_("a gzip file"),
    b"\x89HDF": N_("an HDF5 file"),
    b"\x80\x04\x95": N_("a pickle"),
    b"\x80\x05\x95": N_("a pickle"),
}


@dataclass(frozen=True)
class ArrayFile:
    path: Path
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    start_bytes: int = 0
    column_major: bool = False

    @property
    def length(self) -> int:
        return math.prod(self.shape)

    def read(self, start: int, length: int) -> NDArray[Any]:
        """Elements in row-major order and this machine's byte order, however they are stored."""
        order: Literal["F", "C"] = "F" if self.column_major else "C"
        mapped = np.memmap(self.path, self.dtype, "r", self.start_bytes, self.shape, order)
        flat = mapped.flat if self.column_major else mapped.reshape(-1)
        return np.asarray(flat[start : start + length], self.dtype.newbyteorder("="))


def open_pair(output: Path, golden: Path, dtype: DTypeLike | None = None) -> tuple[ArrayFile, ArrayFile]:
    """A raw file takes `dtype`; failing that, that of the other file if it is a `.npy`, or else float16."""
    typed = [
        _npy(path, said_raw=dtype is not None and path.suffix.lower() == ".bin") for path in (output, golden)
    ]
    known = {str(file.path): file.dtype.newbyteorder("=") for file in typed if file}
    if dtype is not None:
        known["--dtype"] = as_dtype(dtype).numpy
    if len({each.name for each in known.values()}) > 1:
        raise ValueError(
            Arrays.DTYPES_DIFFER(dtypes=", ".join(f"{who}: {what}" for who, what in known.items()))
        )
    element = next(iter(known.values()), DType.FLOAT16.numpy)
    ours, theirs = (file or _raw(path, element) for file, path in zip(typed, (output, golden), strict=True))
    paths = {"output": output, "golden": golden}
    if ours.length != theirs.length:
        raise ValueError(Arrays.SIZES_DIFFER(**paths, ours=ours.length, theirs=theirs.length, dtype=element))
    if ours.shape != theirs.shape and min(len(ours.shape), len(theirs.shape)) > 1:
        raise ValueError(Arrays.SHAPES_DIFFER(**paths, ours=ours.shape, theirs=theirs.shape))
    return ours, theirs


def _npy(path: Path, said_raw: bool) -> ArrayFile | None:
    """None for a raw file. Nothing is ever unpickled."""
    require_file(path)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise ValueError(Files.EMPTY(path=path))
    if not head.startswith(np.lib.format.MAGIC_PREFIX):
        if not said_raw:
            _refuse_other_formats(path, head)
        if path.suffix.lower() != ".npy":
            return None
    try:
        mapped = np.lib.format.open_memmap(path, "r")
    except Exception as error:  # NumPy's parser raises many kinds
        code = Arrays.PICKLED if b"'|O'" in head else Arrays.BAD_NPY
        raise ValueError(code(path=path, why=error)) from error
    if not mapped.size:
        raise ValueError(Files.EMPTY(path=path))
    if (size_bytes := path.stat().st_size - mapped.offset) != mapped.nbytes:
        raise ValueError(
            Arrays.TOO_LONG(path=path, shape=mapped.shape, needed=mapped.nbytes, size=size_bytes)
        )
    dtype = mapped.dtype
    if dtype == np.dtype("V2"):  # how NumPy saves bfloat16
        dtype = DType.BFLOAT16.numpy
    elif dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise ValueError(Arrays.BAD_DTYPE(path=path, dtype=dtype))
    return ArrayFile(path, dtype, mapped.shape, mapped.offset, not mapped.flags.c_contiguous)


def _refuse_other_formats(path: Path, head: bytes) -> None:
    """Any bytes can be read as halves, and two such files might even pass."""
    for start, kind in _PACKED.items():
        if head.startswith(start):
            raise ValueError(Arrays.PACKED(path=path, kind=tr(kind)))
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    is_plain = text.isascii() and "".join(text.split()).isprintable()
    # Raw data that repeats one value may be printable too, but it has few different bytes.
    has_rows = len(set(text)) > 2 and any(map(str.isdigit, text)) and not set(text).isdisjoint(" ,\n")
    if path.suffix.lower() in _TEXT_SUFFIXES or (is_plain and has_rows):
        raise ValueError(Arrays.TEXT(path=path))


def _raw(path: Path, dtype: np.dtype[Any]) -> ArrayFile:
    if (size_bytes := path.stat().st_size) % dtype.itemsize:
        raise ValueError(Arrays.RAGGED(path=path, size=size_bytes, dtype=dtype, each=dtype.itemsize))
    return ArrayFile(path, dtype, (size_bytes // dtype.itemsize,))
