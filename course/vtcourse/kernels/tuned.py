"""z = x + y with every choice of the vendor's Add benchmark left open, from one scalar loop to all cores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from vtlib import asc, hardware
from vtlib.asc.kernel import MOST_BLOCKS, emulate
from vtlib.emulator.launch import INSTRUCTION_LIMIT
from vtlib.emulator.run import Run
from vtlib.hardware import BLOCK_BYTES, DEFAULT_CHIP, ChipLike, whole_number
from vtlib.kernels.by_plan import require_inputs

BENCHMARK_LENGTH = 8192 * 8192
HALF_BYTES = 2
BLOCK_LENGTH = BLOCK_BYTES // HALF_BYTES


@asc.jit
def add_tile(
    x_gm: asc.GlobalTensor,
    y_gm: asc.GlobalTensor,
    z_gm: asc.GlobalTensor,
    x_local: asc.LocalTensor,
    y_local: asc.LocalTensor,
    z_local: asc.LocalTensor,
    count: int,
    slot: int,
    uses_so_far: int,
    uses_to_come: int,
    chained: asc.ConstExpr[int],
    scalar: asc.ConstExpr[int],
) -> None:
    """One tile, through one set of buffers. `slot` is the id of their flags."""
    if uses_so_far > 0:
        if chained:
            asc.wait_flag(asc.HardEvent.MTE3_MTE2, slot)
        else:
            asc.wait_flag(asc.HardEvent.V_MTE2, slot)
            asc.wait_flag(asc.HardEvent.MTE3_V, slot)
    asc.data_copy(x_local, x_gm, count)
    asc.data_copy(y_local, y_gm, count)
    asc.set_flag(asc.HardEvent.MTE2_V, slot)

    asc.wait_flag(asc.HardEvent.MTE2_V, slot)
    if scalar:  # the compiler adds the scalar unit's flags
        for j in range(count):
            z_local.set_value(j, x_local.get_value(j) + y_local.get_value(j))
    else:
        asc.add(z_local, x_local, y_local, count)
    asc.set_flag(asc.HardEvent.V_MTE3, slot)

    asc.wait_flag(asc.HardEvent.V_MTE3, slot)
    asc.data_copy(z_gm, z_local, count)
    if uses_to_come > 0:
        if chained:
            asc.set_flag(asc.HardEvent.MTE3_MTE2, slot)
        else:
            asc.set_flag(asc.HardEvent.V_MTE2, slot)  # it is set on V, so it does not wait for the store
            asc.set_flag(asc.HardEvent.MTE3_V, slot)


@asc.jit
def tuned_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    length: int,
    tile: asc.ConstExpr[int],
    buffers: asc.ConstExpr[int],
    chained: asc.ConstExpr[int],
    bypass_l2: asc.ConstExpr[int],
    scalar: asc.ConstExpr[int],
    x_ping_at: int,
    y_ping_at: int,
    z_ping_at: int,
    x_pong_at: int,
    y_pong_at: int,
    z_pong_at: int,
) -> None:
    """The cores share whole blocks as evenly as they can. The last six arguments are UB addresses."""
    core, cores = asc.get_block_idx(), asc.get_block_num()
    block = 32 // x.dtype.sizeof()
    each, extra = length // block // cores, length // block % cores
    offset = (core * each + (core if core < extra else extra)) * block
    share = (each + 1 if core < extra else each) * block

    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, share)
    y_gm.set_global_buffer(y + offset, share)
    z_gm.set_global_buffer(z + offset, share)
    if bypass_l2:
        x_gm.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
        y_gm.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)

    x_ping = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, x_ping_at, tile)
    y_ping = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, y_ping_at, tile)
    z_ping = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, z_ping_at, tile)
    x_pong, y_pong, z_pong = x_ping, y_ping, z_ping
    if buffers == 2:
        x_pong = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, x_pong_at, tile)
        y_pong = asc.LocalTensor(y.dtype, asc.TPosition.VECIN, y_pong_at, tile)
        z_pong = asc.LocalTensor(z.dtype, asc.TPosition.VECOUT, z_pong_at, tile)

    tiles = asc.ceildiv(share, tile)
    for i in range(tiles):
        slot, start = i % buffers, i * tile
        left = share - start
        count = tile if tile < left else left
        x_i, y_i, z_i = x_gm[start:], y_gm[start:], z_gm[start:]
        so_far, to_come = i // buffers, (tiles - 1 - i) // buffers
        if slot == 0:
            add_tile(x_i, y_i, z_i, x_ping, y_ping, z_ping, count, 0, so_far, to_come, chained, scalar)
        else:
            add_tile(x_i, y_i, z_i, x_pong, y_pong, z_pong, count, 1, so_far, to_come, chained, scalar)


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
            whole_number(name, getattr(self, name), multiple=BLOCK_LENGTH, why="whole blocks of halves")
        whole_number("cores", self.cores, most=MOST_BLOCKS)
        whole_number("buffers", self.buffers, most=2)
        hardware.chip(self.chip)
        if self.sync not in ("chained", "split"):
            raise ValueError(f"sync must be 'chained' or 'split', not {self.sync!r}")
        if self.addresses is not None:
            object.__setattr__(self, "addresses", tuple(self.addresses))
            if len(self.addresses) != 3 * self.buffers:
                raise ValueError(
                    f"addresses must be x, y and z for each buffer, {3 * self.buffers} in all, "
                    f"not {len(self.addresses)}"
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


def time_add(settings: AddSettings, instruction_limit: int = INSTRUCTION_LIMIT) -> Run:
    """The whole run, with its timing and its checks but no data."""
    x, y, z = (np.empty(settings.length, np.float16) for _ in range(3))
    return _launch(x, y, z, settings, False, instruction_limit)


def run_add(x: NDArray[Any], y: NDArray[Any], settings: AddSettings) -> tuple[NDArray[Any], Run]:
    """x + y, and the run that made it."""
    require_inputs(x, y, settings.length, asc.half, "the settings'")
    z = np.zeros_like(x)
    return z, _launch(x, y, z, settings, True, INSTRUCTION_LIMIT)


def _launch(
    x: NDArray[Any], y: NDArray[Any], z: NDArray[Any], it: AddSettings, values: bool, limit: int
) -> Run:
    choices = (it.length, it.tile, it.buffers, int(it.sync == "chained"), int(it.bypass_l2), int(it.scalar))
    addresses = (it.ub_addresses * 2)[:6]
    return emulate(
        tuned_add,
        x,
        y,
        z,
        *choices,
        *addresses,
        cores=it.cores,
        chip=it.chip,
        values=values,
        instruction_limit=limit,
    )
