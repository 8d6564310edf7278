"""The choices that the vendor's Add benchmark makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

from vtlib import hardware
from vtlib.emulator.settings import MOST_BLOCKS
from vtlib.hardware import BLOCK_BYTES, DEFAULT_CHIP, ChipLike, whole_number
from vtlib.messages import tr

BENCHMARK_LENGTH = 8192 * 8192
HALF_BYTES = 2
BLOCK_LENGTH = BLOCK_BYTES // HALF_BYTES


@dataclass(frozen=True, kw_only=True)
class AddSettings:
    """One way to add two arrays of halves.

    `chained` reloads a buffer only once its tile is stored. `split` frees the inputs after the add and the
    output after the store, as queues do. `addresses` are those of x, y and z in UB, then those of the second
    buffers; without them the buffers lie back to back.
    """

    length: int = BENCHMARK_LENGTH
    cores: int = 48
    tile: int = 16384
    buffers: int = 1
    sync: Literal["chained", "split"] = "split"
    bypass_l2: bool = False
    scalar: bool = False
    addresses: tuple[int, ...] | None = None
    chip: ChipLike = DEFAULT_CHIP

    def __post_init__(self) -> None:
        for name in ("length", "tile"):
            vars(self)[name] = whole_number(
                name, getattr(self, name), multiple=BLOCK_LENGTH, why=tr("whole blocks of halves")
            )
        vars(self)["cores"] = whole_number("cores", self.cores, most=MOST_BLOCKS)
        vars(self)["buffers"] = whole_number("buffers", self.buffers, most=2)
        hardware.chip(self.chip)
        if self.sync not in ("chained", "split"):
            raise ValueError(tr("sync must be 'chained' or 'split', not {given!r}", given=self.sync))
        if self.addresses is not None:
            object.__setattr__(self, "addresses", tuple(self.addresses))
            if len(self.addresses) != 3 * self.buffers:
                raise ValueError(
                    tr(
                        "addresses must be x, y and z for each buffer, {n} in all, not {given}",
                        n=3 * self.buffers,
                        given=len(self.addresses),
                    )
                )

    @classmethod
    def from_published(cls, row: Mapping[str, str]) -> Self:
        """The settings of one row of `published_runs("add")`."""
        return cls(
            length=int(row["total_elements"]),
            cores=int(row["cores"]),
            tile=int(row["tile_elements"]),
            buffers=int(row["buffers"]),
            sync="chained" if row["sync"] == "chained" else "split",
            bypass_l2=row["load_l2"] == "bypass",
            scalar=row["kernel"] == "add_scalar",
            addresses=tuple(int(address, 16) for address in row["ub_addrs"].split()),
            chip=hardware.chip(f"dav-{row['arch']}").name,
        )

    @property
    def ub_addresses(self) -> tuple[int, ...]:
        return self.addresses or tuple(n * self.tile * HALF_BYTES for n in range(3 * self.buffers))
