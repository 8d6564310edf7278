"""Opens an output and its golden file without reading them into memory.

Any bytes can be read as halves, so a file's name says what it is, and never its content.
"""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vtlib.hardware import DType, DTypeLike, as_dtype
from vtlib.messages import tr

from .files import require_file

Array: TypeAlias = NDArray[Any]
_NEVER_RAW = ".txt .csv .tsv .json .log .npz .pt .pth .pkl .h5 .zip .gz".split()  # noqa: SIM905


def open_pair(output: Path, golden: Path, dtype: DTypeLike | None = None) -> tuple[Array, Array]:
    """A raw file takes `dtype`; failing that, that of the other file if it is a `.npy`, or else float16."""
    arrays = {path: _open_npy(path) for path in (output, golden) if not _is_raw(path, dtype)}
    dtypes = {str(path): array.dtype.name for path, array in arrays.items()}
    if dtype is not None:
        dtypes["--dtype"] = as_dtype(dtype).numpy.name
    if len(set(dtypes.values())) > 1:
        listed = ", ".join(f"{who}: {name}" for who, name in dtypes.items())
        raise ValueError(tr("the dtypes differ: {dtypes}", dtypes=listed))
    element = np.dtype(next(iter(dtypes.values()), "float16"))
    ours, theirs = (arrays[path] if path in arrays else _open_raw(path, element) for path in (output, golden))
    if ours.size != theirs.size:
        raise ValueError(
            tr(
                "the sizes differ: {output} holds {ours} {dtype} elements and {golden} {theirs}",
                output=output,
                golden=golden,
                ours=ours.size,
                theirs=theirs.size,
                dtype=element,
            )
        )
    if ours.shape != theirs.shape and min(ours.ndim, theirs.ndim) > 1:
        raise ValueError(
            tr(
                "the shapes differ: {output} is {ours} and {golden} is {theirs}",
                output=output,
                golden=golden,
                ours=ours.shape,
                theirs=theirs.shape,
            )
        )
    return ours, theirs


def _is_raw(path: Path, dtype: DTypeLike | None) -> bool:
    """False for a `.npy` file. Any other is refused."""
    require_file(path)
    if not path.stat().st_size:
        raise ValueError(tr("{path} is empty", path=path))
    suffix = path.suffix.lower()
    if suffix in _NEVER_RAW or (dtype is None and suffix not in (".bin", ".npy")):
        raise ValueError(
            tr(
                "{path} is not named .bin or .npy. If it is raw data, name it .bin; "
                "if it is text or an archive, load the array and save it with np.save",
                path=path,
            )
        )
    return suffix != ".npy"


def _open_npy(path: Path) -> Array:
    try:
        array = np.lib.format.open_memmap(path, "r")  # this never unpickles
    except Exception as error:  # NumPy's parser raises many kinds
        raise ValueError(
            tr(
                "{path} is not a valid .npy file, or is cut short, or holds pickled objects: {why}",
                path=path,
                why=error,
            )
        ) from error
    if not array.size:
        raise ValueError(tr("{path} is empty", path=path))
    if (size_bytes := path.stat().st_size - array.offset) != array.nbytes:
        raise ValueError(
            tr(
                "{path} is damaged: shape {shape} needs {needed} bytes, and it has {size}",
                path=path,
                shape=array.shape,
                needed=array.nbytes,
                size=size_bytes,
            )
        )
    if array.dtype == "V2":  # how NumPy saves bfloat16
        return array.view(DType.BFLOAT16.numpy)
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        raise ValueError(
            tr(
                "{path} holds {dtype}, and only integers and floats of up to 64 bits are compared",
                path=path,
                dtype=array.dtype,
            )
        )
    return array


def _open_raw(path: Path, dtype: np.dtype[Any]) -> Array:
    if (size_bytes := path.stat().st_size) % dtype.itemsize:
        raise ValueError(
            tr(
                "{path} has {size} bytes, which is not a whole number of {dtype} elements ({each} bytes each)",
                path=path,
                size=size_bytes,
                dtype=dtype,
                each=dtype.itemsize,
            )
        )
    return np.memmap(path, dtype, "r")
