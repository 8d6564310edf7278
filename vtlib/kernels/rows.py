"""What the row kernels share: their tiling, this core's rows, and the host's side of a launch."""

from vtlib import RowPlan, asc, hardware, tile_rows
from vtlib.hardware import ChipLike, align_up, as_dtype, whole_number
from vtlib.kernels.host import Array, require_array
from vtlib.messages import N_, tr
from vtlib.tiling.cube.problem import INT32_MAX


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


@asc.jit
def load_rows(
    queue: asc.TQue, src: asc.GlobalTensor, rows: int, columns: int, width: int, pitch: int, filler: float
) -> asc.LocalTensor:
    """Rows that are `width` apart in GM and `pitch` apart in UB, each filled out to a whole block."""
    size = src.dtype.sizeof()
    filled = asc.ceildiv(columns * size, 32) * 32 // size
    tile = queue.alloc_tensor(src.dtype)
    window = asc.DataCopyExtParams(
        rows, columns * size, (width - columns) * size, (pitch - filled) * size // 32, 0
    )
    asc.data_copy_pad(
        tile, src, window, asc.DataCopyPadExtParams(src.dtype, True, 0, filled - columns, filler)
    )
    queue.enque(tile)
    return queue.deque(src.dtype)


@asc.jit
def store_rows(
    dst: asc.GlobalTensor, queue: asc.TQue, rows: int, columns: int, width: int, pitch: int
) -> None:
    """The tile that waits in the queue, without its padding."""
    size = dst.dtype.sizeof()
    tile = queue.deque(dst.dtype)
    window = asc.DataCopyExtParams(
        rows, columns * size, (pitch - columns) * size // 32, (width - columns) * size, 0
    )
    asc.data_copy_pad(dst, tile, window)
    queue.free_tensor(tile)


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
    rows = x.size // x.shape[-1]
    largest = largest // align * align
    pitch = align_up(x.shape[-1], align)
    if (
        isinstance(tile, int) and tile % align and x.shape[-1] <= tile < largest
    ):  # rounding down would lose a row
        words = N_(
            "tile must be a multiple of {align}, not {tile}, and is best whole rows of {pitch}; "
            "the nearest such tile is {nearest}"
        )
        raise ValueError(
            tr(
                words,
                align=align,
                tile=tile,
                pitch=pitch,
                nearest=min(round(tile / pitch), largest // pitch) * pitch,
            )
        )
    why = tr("whole padded rows, with every buffer in UB")
    tile = whole_number("tile", largest if tile is None else tile, most=largest, multiple=align, why=why)
    cores = min(rows, hardware.chip(chip).vector_cores) if cores is None else cores
    return tile_rows(rows, x.shape[-1], cores, tile, as_dtype(x.dtype), align)
