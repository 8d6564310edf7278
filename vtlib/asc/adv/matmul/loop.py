"""The Cube core's work for a Matmul, through rings of buffers: GM to L1, L1 to L0, the mmads, and each fixpipe."""

from collections import Counter, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from vtlib.emulator import BARRIER, LOAD, Flag, cube, this_core
from vtlib.hardware import BLOCK_BYTES, FIX, FRACTAL_ROWS, MTE1, MTE2, DType, M, Pipe, align_up, ceil_div

from ... import events
from ...atomics import issue_store
from ...cube import accumulator_of, multiply
from ...cube_loads import copy_nd_to_nz
from ...fractals import fractals, in_l0c, left_matrix, right_matrix
from ...params import MmadParams, Nd2NzParams
from ...vocabulary import AnyView, View, declare, new_buffer
from .product import Block, Operand, Product, Request


class Buffers(NamedTuple):
    """What a ring is to have."""

    memory: str
    writer: Pipe
    reader: Pipe
    number: int
    length: int
    dtype: DType


@dataclass(eq=False)
class _Slot:
    tensor: AnyView
    holds: Hashable = None
    free: Flag | None = None  # set once its reader has moved on


class Ring:
    """Buffers that are used in turn. What one still holds is not loaded again."""

    def __init__(self, name: str, buffers: Buffers, used_bytes: Counter[str]) -> None:
        """They lie after the `used_bytes` of their memory, and add to those."""
        self._buffers = buffers
        self._slots: deque[_Slot] = deque()
        self._current: _Slot | None = None
        memory = this_core().context.memories[buffers.memory]
        size_bytes = align_up(buffers.length * buffers.dtype.size_bytes, memory.alignment_bytes)
        for _ in range(buffers.number):
            home = declare(memory, used_bytes[memory.name], size_bytes)
            used_bytes[memory.name] = home.stop
            home.dtype = buffers.dtype
            home.owner = f"Matmul {name}"
            buffer = new_buffer(home, home.start, home.stop)
            buffer.name = home.owner
            self._slots.append(_Slot(View.of(buffer, buffers.dtype, home.start, home.owner)))

    def get(self, what: Hashable, fill: Callable[[AnyView], None]) -> AnyView:
        """A buffer that holds `what`, ready for its reader."""
        if self._current and self._current.holds == what:
            return self._current.tensor
        self._leave()
        slot = self._current = next((slot for slot in self._slots if slot.holds == what), self._slots[0])
        if slot.free:
            events.wait(slot.free)
            slot.free = None
        if slot.holds != what:
            slot.holds = what
            self._slots.rotate(-1)
            fill(slot.tensor)
            events.order(self._buffers.writer, self._buffers.reader, "Matmul")
        return slot.tensor

    def retire(self) -> None:
        self._leave()
        for slot in self._slots:
            slot.tensor.buffer.declaration.is_retired = True
            if slot.free:
                events.wait(slot.free)

    def _leave(self) -> None:
        if self._current:
            self._current.free = events.set_free(
                self._buffers.reader, self._buffers.writer, "Matmul", is_pooled=False
            )


class Cube:
    """One core's buffers. All Matmuls share them, so they are laid out again when a tiling needs others."""

    def __init__(self) -> None:
        self._layout: dict[str, Buffers] = {}
        self._rings: dict[str, Ring] = {}
        this_core().on_finish.append(self._retire)

    def ask(self, request: Request) -> None:
        """Multiply out each block, and store it in GM."""
        core = this_core()
        core.source = request.source
        core.call = "Matmul"
        self._lay_out(_buffers_for(request.product))
        registers = core.registers
        own_atomic = registers.atomic
        registers.atomic = request.atomic or own_atomic
        for block, dst in request.places.items():
            result = self._rings["CO1"].get(object(), partial(self._accumulate, request.product, block))
            write = dst.strided((block.rows, block.columns), (request.pitch * dst.dtype.size_bytes,))
            read = in_l0c(result, block.rows, block.columns, align_up(block.rows, FRACTAL_ROWS))
            issue_store(cube.FIXPIPE, FIX, False, write, read)
        registers.atomic = own_atomic

    def wait(self) -> None:
        """Where the kernel's code runs on the Cube core itself, there is no answer to wait for."""

    def _accumulate(self, product: Product, block: Block, result: AnyView) -> None:
        core = this_core()
        k = product.tiling.single_core_k
        base_k = product.tiling.base_k
        rows = max(block.rows, 2)  # with one row, mmad would read A in another layout
        for start in range(0, k, base_k):
            is_fresh = not start and product.bias is None
            params = MmadParams(rows, block.columns, min(base_k, k - start), cmatrix_init_val=is_fresh)
            a = self._in_l0(product, product.a, block.top, block.rows, start, params)
            b = self._in_l0(product, product.b, block.left, block.columns, start, params)
            bias = None if start or product.bias is None else self._in_table(product.bias, block)
            multiply(result, a, b, bias, params)
            if not core.trace.program[-1].op.in_order:  # it is too short to end before the next starts
                core.issue(BARRIER, M, M)

    def _in_l0(
        self, product: Product, operand: Operand, line: int, lines: int, k: int, params: MmadParams
    ) -> AnyView:
        """So many lines of A or B from `line` on, and one step of K from `k` on. They come through a slab of L1."""
        slab_k = operand.blocks_per_load * product.tiling.base_k
        first = k - k % slab_k
        depth = min(slab_k, product.tiling.single_core_k - first)
        rows, columns = (depth, lines) if operand.has_k_down else (lines, depth)
        height = align_up(rows, FRACTAL_ROWS)
        c0 = operand.tensor.dtype.block_length

        def load_slab(slab: AnyView) -> None:
            layout = Nd2NzParams(1, rows, columns, 0, operand.pitch, height, 1, 0)
            copy_nd_to_nz(slab, operand.part(line, first), layout)

        def load_step(dst: AnyView) -> None:
            slab = self._rings[f"{operand.side}1"].get((operand, line, first), load_slab)
            down, across = (params.k, lines) if operand.has_k_down else (lines, params.k)
            skipped_blocks = k - first if operand.has_k_down else (k - first) // c0 * height
            part = slab.skip(skipped_blocks * BLOCK_BYTES)
            read = fractals(
                part, ceil_div(down, FRACTAL_ROWS), ceil_div(across, c0), 1, height // FRACTAL_ROWS
            )
            write = left_matrix(dst, params) if operand.side == "A" else right_matrix(dst, params)
            this_core().issue(cube.LOAD_DATA, MTE1, operand.has_k_down, (write,), (read,))

        return self._rings[f"{operand.side}2"].get((operand, line, k), load_step)

    def _in_table(self, bias: AnyView, block: Block) -> AnyView:
        count = block.columns
        source = bias.skip(block.left * bias.dtype.size_bytes)

        def load(row: AnyView) -> None:
            this_core().issue(LOAD, MTE2, None, (row.flat(count),), (source.flat(count),))

        def widen(table: AnyView) -> None:
            row = self._rings["C1"].get(object(), load)
            this_core().issue(cube.LOAD_BIAS, MTE1, None, (table.flat(count),), (row.flat(count),))

        return self._rings["C2"].get((bias, block.left, count), widen)

    def _lay_out(self, layout: dict[str, Buffers]) -> None:
        if layout != self._layout:
            self._retire()
            tpipe = this_core().registers.tpipe
            used_bytes = Counter(L1=tpipe.used_bytes["L1"] if tpipe else 0)
            self._rings = {name: Ring(name, buffers, used_bytes) for name, buffers in layout.items()}
            self._layout = layout

    def _retire(self) -> None:
        for ring in reversed(self._rings.values()):
            ring.retire()


def _buffers_for(product: Product) -> dict[str, Buffers]:
    """By position."""
    tiling = product.tiling
    dtype = product.a.tensor.dtype
    layout = {}
    for operand in product.a, product.b:
        lines = align_up(operand.base_lines, dtype.block_length if operand.has_k_down else 1)
        slabs = max(operand.blocks_in_l1 // operand.blocks_per_load, 1)
        slab_length = lines * tiling.base_k * operand.blocks_per_load
        layout[f"{operand.side}1"] = Buffers("L1", MTE2, MTE1, slabs, slab_length, dtype)
        l0 = this_core().context.memories[f"L0{operand.side}"]
        length = operand.base_lines * tiling.base_k
        fitting = min(operand.l0_buffers, l0.size_bytes // (length * dtype.size_bytes))
        layout[f"{operand.side}2"] = Buffers(l0.name, MTE1, M, max(fitting, 1), length, dtype)
    accumulator = accumulator_of(dtype)
    layout["CO1"] = Buffers("L0C", M, FIX, tiling.db_l0c, tiling.base_m * tiling.base_n, accumulator)
    if product.bias is not None:
        layout["C1"] = Buffers("L1", MTE2, MTE1, 1, tiling.base_n, product.bias.dtype)
        layout["C2"] = Buffers("BT", MTE1, M, 1, tiling.base_n, accumulator)
    return layout
