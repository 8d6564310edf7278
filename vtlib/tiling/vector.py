"""Splits a vector among cores and tiles, in the stages and the four scenarios of the vendor's sample."""

from dataclasses import dataclass
from functools import cached_property

from vtlib.hardware import UINT32_MAX, DType, DTypeLike, align_up, as_dtype, whole_number
from vtlib.messages import N_, tr, trn

from .structs import Struct, every_core

STRUCTS = (
    "MainTileOnlyTiling",
    "MainTileWithTailBlockTiling",
    "MainTileWithTailCoreTiling",
    "TailBlockAndTailCoreTiling",
)
SAMPLE_LENGTHS = (256_000, 260_096, 256_064, 258_112)  # the sample's, by scenario


@dataclass(frozen=True)
class Span:
    """One core's elements: `tile_num` main tiles, then a tail tile unless `last_tile_length` is 0."""

    offset: int
    length: int
    tile_num: int
    last_tile_length: int


@dataclass(frozen=True)
class Step:
    """One stage of the decision, and the elements that are still to be given out after it."""

    name: str
    text: str
    remaining_length: int

    def __repr__(self) -> str:
        return tr("{stage}: {text}", stage=tr(self.name), text=self.text)


@dataclass(frozen=True)
class VectorPlan(Struct):
    """Who computes what. The first `former_num` cores take one block more than the others."""

    length: int
    cores: int
    tile: int
    dtype: DType
    scenario: int
    former_num: int
    tail_length: int  # a tail core's share; every core's, when there is no former core
    steps: tuple[Step, ...]

    @property
    def aligned_length(self) -> int:
        return align_up(self.length, self.dtype.block_length)

    @property
    def former_length(self) -> int:
        return self.tail_length + self.dtype.block_length

    @property
    def struct(self) -> str:
        return STRUCTS[self.scenario]

    @property
    def fields(self) -> dict[str, int]:
        """The struct's uint32 fields, in its order."""
        tiles, last = divmod(self.tail_length, self.tile)
        if not self.former_num:
            shared = {"blockLength": self.tail_length, "tileNum": tiles}
            return shared | ({"lastTileLength": last} if self.scenario == 1 else {})
        former_tiles, former_last = divmod(self.former_length, self.tile)
        return {
            "formerNum": self.former_num,
            "formerLength": self.former_length,
            "formerTileNum": former_tiles,
            "formerLastTileLength": former_last,
            "tailLength": self.tail_length,
            "tailTileNum": tiles,
        } | ({"tailLastTileLength": last} if self.scenario == 3 else {})

    def span(self, core: int) -> Span:
        core = whole_number("core", core, least=0, most=self.cores - 1)
        offset = core * self.tail_length + min(core, self.former_num) * self.dtype.block_length
        length = self.former_length if core < self.former_num else self.tail_length
        return Span(offset, length, *divmod(length, self.tile))

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        """One for each core, idle ones included."""
        return tuple(map(self.span, every_core(self.cores)))

    def locate(self, index: int) -> tuple[int, int, bool]:
        """An element's core, its tile on that core, and whether that is the tail tile."""
        index = whole_number("index", index, least=0, most=self.aligned_length - 1)
        core = index // self.former_length
        if core >= self.former_num:
            core = (index - self.former_num * self.dtype.block_length) // self.tail_length
        span = self.span(core)
        tile = (index - span.offset) // self.tile
        return core, tile, tile == span.tile_num

    def __repr__(self) -> str:
        head = trn(
            "scenario {plan.scenario}: {plan.length} {plan.dtype} on {n} core, main tile {plan.tile}",
            "scenario {plan.scenario}: {plan.length} {plan.dtype} on {n} cores, main tile {plan.tile}",
            self.cores,
            plan=self,
        )
        return "\n".join([head, self.struct, *self.field_lines])


def tile_vector(length: int, cores: int = 8, tile: int = 3200, dtype: DTypeLike = "float16") -> VectorPlan:
    """Plan `length` elements on `cores` cores, with main tiles of `tile` elements."""
    dtype = as_dtype(dtype)
    block = dtype.block_length
    cores = whole_number("cores", cores, most=UINT32_MAX)
    tile = whole_number(
        "tile",
        tile,
        most=UINT32_MAX,
        multiple=block,
        why=tr("a 32-byte block holds {n} {dtype}", n=block, dtype=dtype),
    )
    length = whole_number("length", length)
    longest = cores * (UINT32_MAX // block * block)
    whole_number("length", length, most=longest, why=tr("a core's length must fit a uint32 field"))

    aligned = align_up(length, block)
    tiles, after_tiles = divmod(aligned, cores * tile)
    tail_blocks, former_num = divmod(after_tiles // block, cores)
    last = tail_blocks * block
    scenario = (2 if former_num else 0) + (1 if last else 0)

    text = trn(
        "{length} becomes {aligned}, or {n} block of {block}",
        "{length} becomes {aligned}, or {n} blocks of {block}",
        aligned // block,
        length=length,
        aligned=aligned,
        block=block,
    )
    steps = [Step(N_("align"), text, aligned)]
    text = tr("each core takes {n} x {tile}, leaving {left}", n=tiles, tile=tile, left=after_tiles)
    steps.append(Step(N_("main tiles"), text, after_tiles))
    if after_tiles:
        left = former_num * block
        text = trn(
            "each core takes {n} block ({last}), leaving {left}",
            "each core takes {n} blocks ({last}), leaving {left}",
            tail_blocks,
            last=last,
            left=left,
        )
        steps.append(Step(N_("tail tile"), text, left))
    if former_num:
        text = trn(
            "one block more for {n} former core, none for the other {others}",
            "one block more for {n} former cores, none for the other {others}",
            former_num,
            others=cores - former_num,
        )
        steps.append(Step(N_("former cores"), text, 0))
        if last + block == tile:
            text = tr("a former core's tail has grown to {tile}: it is a main tile now", tile=tile)
            steps.append(Step(N_("promote"), text, 0))
    return VectorPlan(length, cores, tile, dtype, scenario, former_num, tiles * tile + last, tuple(steps))
