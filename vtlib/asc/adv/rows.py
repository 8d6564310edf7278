"""What the calls that work on whole rows share."""

from functools import partial

import numpy as np

from vtlib.emulator import Access, fault

from ..vocabulary import AnyView
from .routines import issue

issue_by_row = partial(issue, spread=partial(np.any, axis=-1, keepdims=True))  # one element spoils its row


def matrix(tensor: AnyView, rows: int, columns: int, pitch: int) -> Access:
    if not (0 < columns <= pitch and rows > 0) or (rows > 1 and pitch % tensor.dtype.block_length):
        fault(
            "unsupported",
            "{call} ({here}) is given {rows} rows of {columns}, {pitch} apart. It needs some, each from the start of a "
            "32-byte block. Check its tiling, or its shape.",
            rows=rows,
            columns=columns,
            pitch=pitch,
        )
    return tensor.strided((rows, columns), (pitch * tensor.dtype.size_bytes,))


def column(tensor: AnyView, rows: int, alignment: int = 0) -> Access:
    """One element for each row, packed."""
    return tensor.strided((rows, 1), (tensor.dtype.size_bytes,), alignment)
