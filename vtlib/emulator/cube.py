"""The Cube core's operations. Fractal layouts are reshapes and transposes of strided views."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vtlib.hardware import FRACTAL_ROWS
from vtlib.messages import N_

from .moves import LOAD, SET_VALUE, copy
from .trace import Array, Operation, mark

_HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
# NumPy moves each of these several times faster as one element than as many.
_BLOCK = np.dtype("V32")
_L0C_ROW = np.dtype("V64")
_UNWRITTEN = 0x01010101  # the marks of one accumulator


class Product(NamedTuple):
    """One mmad. Its views are C as (n blocks, rows, 16), A as (m fractals, 16, k fractals, c0), B likewise."""

    m: int
    n: int
    k: int
    starts_from_zero: bool


def _nd_to_nz(params: None, dst: Array, src: Array) -> None:
    """From (matrices, rows, columns) to (matrices, column blocks, rows, c0); each row is zero-filled."""
    matrices, blocks, rows, c0 = dst.shape
    if spare := blocks * c0 - src.shape[2]:
        src = np.concatenate([src, np.zeros((matrices, rows, spare), src.dtype)], axis=2)
    dst.view(_BLOCK)[..., 0] = src.view(_BLOCK).swapaxes(1, 2)


def _load_fractals(transposed: bool, dst: Array, src: Array) -> None:
    """Both views are (fractals down, 16, fractals across, c0): a matrix, whatever its order in memory."""
    if transposed and src.shape[2:] + src.shape[:2] == dst.shape:
        src = src.transpose(2, 3, 0, 1)
    elif transposed or src.shape != dst.shape:
        matrix = src.reshape(src.shape[0] * FRACTAL_ROWS, -1)
        shape = (dst.shape[0] * FRACTAL_ROWS, dst.shape[2] * dst.shape[3])
        matrix = (matrix.T if transposed else matrix)[: shape[0], : shape[1]]
        src = _padded(matrix, *shape).reshape(dst.shape)  # a fractal of int8 or float is not square
    dst[...] = src


def _transpose_squares(params: None, dst: Array, src: Array) -> None:
    """Both views are (squares, fractals down, 16, fractals across, c0)."""
    side = src.shape[1] * FRACTAL_ROWS
    dst[...] = src.reshape(-1, side, side).swapaxes(1, 2).reshape(dst.shape)


def _matrix(fractals: Array, rows: int, columns: int) -> Array:
    return fractals.reshape(fractals.shape[0] * fractals.shape[1], -1)[:rows, :columns]


def _as_l0c(matrix: Array, c: Array) -> Array:
    blocks, rows, _ = c.shape
    return _padded(matrix, rows, blocks * FRACTAL_ROWS).view(_L0C_ROW).T.copy().view(c.dtype).reshape(c.shape)


def _padded(matrix: Array, rows: int, columns: int) -> Array:
    if matrix.shape == (rows, columns):
        return matrix
    padded = np.zeros((rows, columns), matrix.dtype)
    padded[: matrix.shape[0], : matrix.shape[1]] = matrix
    return padded


def _widened(fractals: Array) -> Array:
    if fractals.dtype == np.float16:
        return _HALVES.take(fractals.view(np.uint16), mode="wrap")  # twice as fast as NumPy's cast
    return fractals.astype(np.float64 if fractals.dtype == np.int8 else np.float32, order="C")  # both exact


def _mmad(size: Product, c: Array, a: Array, b: Array, *start: Array) -> None:
    """`start` is C as it was, or else a row of bias."""
    product = _matrix(_widened(a), size.m, size.k) @ _matrix(_widened(b), size.n, size.k).T
    if start and size.starts_from_zero:
        product += start[0]
    product = _as_l0c(product.astype(c.dtype, copy=False), c)
    if size.starts_from_zero:
        c[...] = product
    else:
        c += product


def _spread_mmad(size: Product, c: Array, a: Array, b: Array, *start: Array) -> None:
    """An unwritten element spoils its row or its column of C. So does the padding, which mmad leaves alone."""
    if size.starts_from_zero:
        c[...] = 0
    rows = np.ones(c.shape[1], bool)
    columns = np.ones(c.shape[0] * FRACTAL_ROWS, bool)
    for lines, marks, count in ((rows, a, size.m), (columns, b, size.n)):
        lines[:count] = _matrix(marks, count, size.k).any(axis=1) if marks.max() else False
    if start and size.starts_from_zero:
        columns[: size.n] |= start[0] != 0
    blocks, lanes = np.divmod(np.flatnonzero(columns), FRACTAL_ROWS)
    c[:, rows] = c[blocks, :, lanes] = _UNWRITTEN


def _rows_of(c: Array, columns: int) -> Array:
    return c.swapaxes(0, 1).reshape(c.shape[1], -1)[:, :columns]


def _fixpipe(relu: bool, dst: Array, c: Array) -> None:
    rows = _rows_of(c, dst.shape[1])
    dst[...] = np.maximum(rows, 0) if relu else rows


ND_TO_NZ = replace(LOAD, apply=_nd_to_nz, spread=_nd_to_nz)
LOAD_DATA = Operation("load_data", _load_fractals, _load_fractals, N_("{call} into {dst}"))
LOAD_TRANSPOSED = replace(LOAD_DATA, apply=_transpose_squares, spread=_transpose_squares)
LOAD_BIAS = replace(LOAD_DATA, name="copy", apply=copy, spread=lambda params, dst, src: mark(dst, src != 0))
FILL = replace(SET_VALUE, name="init_const_value", in_order=False)
FIXPIPE = Operation("fixpipe", _fixpipe, lambda relu, dst, c: mark(dst, _rows_of(c, dst.shape[1]) != 0))
# By whether it is large enough to end before the next starts, and whether it leaves padding in L0C.
MMAD = {
    (large, ragged): Operation("mmad", _mmad, _spread_mmad, in_order=large, leaves_gaps=ragged)
    for large in (False, True)
    for ragged in (False, True)
}
