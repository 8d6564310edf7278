"""What the row kernels share: their tiling, this core's rows, and the host's side of a launch."""

from vtlib import RowPlan, asc, hardware, tile_rows
from vtlib.hardware import INT32_MAX, ChipLike, align_up, whole_number
from vtlib.kernels.host import Array, require_array
from vtlib.messages import tr


class RowTiling(asc.Struct):
    """A `RowPlan`, as a kernel reads it."""

    width = asc.Field(asc.int32)
    pitch = asc.Field(asc.int32)
    tile_rows = asc.Field(asc.int32)
    former_num = asc.Field(asc.int32)
    tail_rows = asc.Field(asc.int32)


@asc.jit
def first_row(core: int, tiling: RowTiling) -> int:
    """A core's rows end where the next core's begin."""
    return core * tiling.tail_rows + (core if core < tiling.former_num else tiling.former_num)


def as_tiling(plan: RowPlan) -> RowTiling:
    return RowTiling(**{name: getattr(plan, name) for name in RowTiling.struct_fields})


def plan_for(
    x: Array, cores: int | None, tile: int | None, largest: int, align: int, chip: ChipLike
) -> RowPlan:
    """Rows run along the last axis. By default the tile is the largest, and no core is idle."""
    if not require_array("x", x).ndim or not 0 < x.size <= INT32_MAX:
        raise ValueError(
            tr(
                "x must have an axis, and from 1 to {n} elements, not shape {shape}",
                n=INT32_MAX,
                shape=x.shape,
            )
        )
    width = x.shape[-1]
    rows = x.size // width
    pitch = align_up(width, align)
    largest -= largest % align
    if isinstance(tile, int) and tile % align and width <= tile < largest:  # rounding down would lose a row
        nearest = min(round(tile / pitch), largest // pitch) * pitch
        raise ValueError(
            tr(
                "tile must be a multiple of {align}, not {tile}, and is best whole rows of {pitch}; "
                "the nearest such tile is {nearest}",
                align=align,
                tile=tile,
                pitch=pitch,
                nearest=nearest,
            )
        )
    why = tr("whole padded rows, with every buffer in UB")
    tile = whole_number("tile", largest if tile is None else tile, most=largest, multiple=align, why=why)
    cores = min(rows, hardware.chip(chip).vector_cores) if cores is None else cores
    return tile_rows(rows, width, cores, tile, x.dtype, align)
