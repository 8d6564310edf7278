"""Deals the rows of a [rows, width] tensor to cores and UB tiles."""

from dataclasses import dataclass
from functools import cached_property

from vtlib.hardware import (
    MOST_REPEATS,
    UINT32_MAX,
    DType,
    DTypeLike,
    align_up,
    as_dtype,
    ceil_div,
    whole_number,
)
from vtlib.messages import tr

from .structs import Struct, every_core


@dataclass(frozen=True)
class RowSpan:
    """One core's rows: `tile_num` main tiles, then a tail tile unless `last_tile_rows` is 0."""

    first_row: int
    rows: int
    tile_num: int
    last_tile_rows: int


@dataclass(frozen=True)
class RowPlan(Struct):
    """Who computes which rows. No row is shared, and the first `former_num` cores take one row more."""

    rows: int
    width: int
    cores: int
    tile: int
    dtype: DType
    pitch: int  # from one row to the next in UB; of a row that does not fit, the length of a piece
    tile_rows: int

    struct = "RowTiling"

    @property
    def former_num(self) -> int:
        return self.rows % self.cores

    @property
    def tail_rows(self) -> int:
        """A tail core's share; every core's, when there is no former core."""
        return self.rows // self.cores

    @property
    def pieces(self) -> int:
        """How many tiles one row takes."""
        return ceil_div(self.width, self.pitch)

    @property
    def fields(self) -> dict[str, int]:
        """The struct's uint32 fields, in its order."""
        return {
            "width": self.width,
            "pitch": self.pitch,
            "tileRows": self.tile_rows,
            "formerNum": self.former_num,
            "tailRows": self.tail_rows,
        }

    def span(self, core: int) -> RowSpan:
        core = whole_number("core", core, least=0, most=self.cores - 1)
        first_row = core * self.tail_rows + min(core, self.former_num)
        rows = self.tail_rows + 1 if core < self.former_num else self.tail_rows
        return RowSpan(first_row, rows, *divmod(rows, self.tile_rows))

    @cached_property
    def spans(self) -> tuple[RowSpan, ...]:
        """One for each core, idle ones included."""
        return tuple(map(self.span, every_core(self.cores)))

    def __repr__(self) -> str:
        head = tr("{plan.rows} x {plan.width} {plan.dtype}, cores {plan.cores}, tile {plan.tile}", plan=self)
        if self.pieces > 1:
            head += tr(": a row takes {n} pieces", n=self.pieces)
        return "\n".join([head, self.struct, *self.field_lines])


def tile_rows(
    rows: int,
    width: int,
    cores: int = 8,
    tile: int = 8192,
    dtype: DTypeLike = "float16",
    align: int | None = None,
) -> RowPlan:
    """Plan `rows` rows of `width` elements on `cores` cores, with tiles of at most `tile` elements.

    In UB each row is padded to a multiple of `align` elements, by default one block. A tile has no more
    rows than one vector call has repeats. A row that is longer than a tile is cut into pieces.
    """
    dtype = as_dtype(dtype)
    block = dtype.block_length
    why = tr("a 32-byte block holds {n} {dtype}", n=block, dtype=dtype)
    align = whole_number("align", block if align is None else align, most=UINT32_MAX, multiple=block, why=why)
    why = why if align == block else tr("rows are padded to {n} elements", n=align)
    tile = whole_number("tile", tile, most=UINT32_MAX, multiple=align, why=why)
    rows = whole_number("rows", rows, most=UINT32_MAX)
    width = whole_number("width", width, most=UINT32_MAX)
    cores = whole_number("cores", cores, most=UINT32_MAX)
    pitch = min(align_up(width, align), tile)
    fitting = min(tile // pitch, MOST_REPEATS, ceil_div(rows, cores))
    return RowPlan(rows, width, cores, tile, dtype, pitch, fitting)
