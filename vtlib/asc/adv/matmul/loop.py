"""The Cube core's work for a Matmul: GM to L1, L1 to L0, the mmads, and the fixpipe of each base block of C."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from vtlib.asc import events
from vtlib.asc.adv.matmul.params import TCubeTiling
from vtlib.asc.atomics import issue_store
from vtlib.asc.cube import copy_nd_to_nz, fractals, in_l0c, left_matrix, multiply, right_matrix
from vtlib.asc.operands import View, declare, new_buffer
from vtlib.asc.params import MmadParams, Nd2NzParams
from vtlib.emulator import cube
from vtlib.emulator.instruction import BARRIER, Flag
from vtlib.emulator.moves import LOAD
from vtlib.emulator.serving import this_core
from vtlib.hardware import BLOCK_BYTES, DType, Pipe, align_up, ceil_div
from vtlib.hardware.cube import FRACTAL_ROWS
from vtlib.hardware.pipes import FIX, MTE1, MTE2, M


class Block(NamedTuple):
    """A base block of C, within one core's share."""

    top: int
    left: int
    rows: int
    columns: int


class Store(NamedTuple):
    block: Block
    dst: View[Any]
    pitch: int


@dataclass(frozen=True, eq=False)
class Operand:
    """A or B in GM. A line is a row of A, or a column of B."""

    tensor: View[Any]
    pitch: int
    has_k_down: bool  # as A has when it is transposed, and B when it is not

    def part(self, line: int, k: int) -> View[Any]:
        row, column = (k, line) if self.has_k_down else (line, k)
        return self.tensor.skip((row * self.pitch + column) * self.tensor.dtype.size_bytes)


class Product(NamedTuple):
    """A core's share, as the Matmul was told of it."""

    tiling: TCubeTiling
    a: Operand
    b: Operand
    bias: View[Any] | None
    m: int
    n: int
    k: int

    def blocks(self) -> Iterator[Block]:
        """Order 0 goes down M, `step_n` blocks wide; order 1 goes along N, `step_m` blocks high."""
        tiling = self.tiling
        tops = range(0, self.m, tiling.base_m)
        lefts = range(0, self.n, tiling.base_n)
        along, across, step = (
            (lefts, tops, tiling.step_m) if tiling.iterate_order else (tops, lefts, tiling.step_n)
        )
        for band in range(0, len(across), step):
            for place in ((first, second) for first in along for second in across[band : band + step]):
                top, left = reversed(place) if tiling.iterate_order else place
                yield Block(top, left, min(tiling.base_m, self.m - top), min(tiling.base_n, self.n - left))


@dataclass(eq=False)
class _Slot:
    tensor: View[Any]
    holds: Hashable = None
    free: Flag | None = None  # set once its reader has moved on


class _Ring:
    """Buffers that are used in turn. What one still holds is not loaded again."""

    def __init__(
        self, name: str, dtype: DType, writer: Pipe, reader: Pipe, memory: str, starts: range
    ) -> None:
        self._writer = writer
        self._reader = reader
        self._slots: deque[_Slot] = deque()
        self._current: _Slot | None = None
        for start in starts:
            home = declare(this_core().context.memories[memory], start, starts.step)
            home.owner = f"Matmul {name}"
            home.dtype = dtype
            buffer = new_buffer(home, home.start, home.stop)
            buffer.name = home.owner
            self._slots.append(_Slot(View.of(buffer, dtype, start, home.owner)))

    def get(self, what: Hashable, fill: Callable[[View[Any]], None]) -> View[Any]:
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
            events.order(self._writer, self._reader, "Matmul")
        return slot.tensor

    def retire(self) -> None:
        self._leave()
        for slot in self._slots:
            slot.tensor.buffer.declaration.is_retired = True
            if slot.free:
                events.wait(slot.free)

    def _leave(self) -> None:
        if self._current:
            self._current.free = events.set_free(self._reader, self._writer, "Matmul", is_pooled=False)


class Cube:
    """One core's buffers. All Matmuls share them, so they are laid out again for each new tiling."""

    def __init__(self) -> None:
        core = this_core()
        self._rings: dict[str, _Ring] = {}
        self._layout: object = None
        core.on_finish.append(self._retire)

    def store(self, product: Product, store: Store, is_atomic: bool) -> None:
        """Multiply out one block, and store it in GM."""
        block, dst, pitch = store
        self._lay_out(product)
        result = self._rings["CO1"].get(object(), partial(self._accumulate, product, block))
        registers = this_core().registers
        before = registers.atomic
        registers.atomic = "add" if is_atomic else before
        write = dst.strided((block.rows, block.columns), (pitch * dst.dtype.size_bytes,))
        read = in_l0c(result, block.rows, block.columns, align_up(block.rows, FRACTAL_ROWS))
        issue_store(cube.FIXPIPE, FIX, False, write, read)
        registers.atomic = before

    def _accumulate(self, product: Product, block: Block, result: View[Any]) -> None:
        tiling = product.tiling
        for start in range(0, product.k, tiling.base_k):
            depth = min(tiling.base_k, product.k - start)
            rows = max(block.rows, 2)  # with one row, mmad would read A in another layout
            params = MmadParams(
                rows, block.columns, depth, cmatrix_init_val=not start and product.bias is None
            )
            a = self._in_l0("A", product, product.a, tiling.step_k_a, block.top, block.rows, start, params)
            b = self._in_l0(
                "B", product, product.b, tiling.step_k_b, block.left, block.columns, start, params
            )
            bias = None if start or product.bias is None else self._in_table(product.bias, block)
            multiply(result, a, b, bias, params)
            if not this_core().trace.program[-1].op.in_order:  # it is too short to end before the next starts
                this_core().issue(BARRIER, M, M)

    def _in_l0(
        self,
        side: str,
        product: Product,
        operand: Operand,
        step: int,
        line: int,
        lines: int,
        k: int,
        params: MmadParams,
    ) -> View[Any]:
        """`lines` of A or B from `line` on, and one step of K from `k` on. They come through a slab of L1."""
        slab_k = step * product.tiling.base_k
        first = k - k % slab_k
        slab_shape = (lines, min(slab_k, product.k - first))
        rows, columns = reversed(slab_shape) if operand.has_k_down else slab_shape
        height = align_up(rows, FRACTAL_ROWS)
        c0 = operand.tensor.dtype.block_length

        def load_slab(slab: View[Any]) -> None:
            layout = Nd2NzParams(1, rows, columns, 0, operand.pitch, height, 1, 0)
            copy_nd_to_nz(slab, operand.part(line, first), layout)

        def load_step(dst: View[Any]) -> None:
            slab = self._rings[f"{side}1"].get((operand, line, first, slab_shape), load_slab)
            down, across = (params.k, lines) if operand.has_k_down else (lines, params.k)
            part = slab.skip(BLOCK_BYTES * (k - first if operand.has_k_down else (k - first) // c0 * height))
            read = fractals(
                part, ceil_div(down, FRACTAL_ROWS), ceil_div(across, c0), 1, height // FRACTAL_ROWS
            )
            write = left_matrix(dst, params) if side == "A" else right_matrix(dst, params)
            this_core().issue(cube.LOAD_DATA, MTE1, operand.has_k_down, (write,), (read,))

        return self._rings[f"{side}2"].get((operand, line, k, lines, params.k), load_step)

    def _in_table(self, bias: View[Any], block: Block) -> View[Any]:
        core = this_core()
        count = block.columns
        source = bias.skip(block.left * bias.dtype.size_bytes)

        def load(row: View[Any]) -> None:
            core.issue(LOAD, MTE2, None, (row.flat(count),), (source.flat(count),))

        def widen(table: View[Any]) -> None:
            row = self._rings["C1"].get(object(), load)
            core.issue(cube.LOAD_BIAS, MTE1, None, (table.flat(count),), (row.flat(count),))

        return self._rings["C2"].get((bias, block.left, count), widen)

    def _lay_out(self, product: Product) -> None:
        tiling = product.tiling
        dtype = product.a.tensor.dtype
        bias_dtype = None if product.bias is None else product.bias.dtype
        layout = (tiling, dtype, bias_dtype, product.a.has_k_down, product.b.has_k_down)
        if layout == self._layout:
            return
        self._retire()
        self._layout = layout
        core = this_core()
        in_use = core.registers.tpipe.used_bytes["L1"] if core.registers.tpipe else 0
        used = dict.fromkeys(core.context.memories, 0) | {"L1": in_use}

        def add(
            name: str, dtype: DType, writer: Pipe, reader: Pipe, memory: str, count: int, length: int
        ) -> None:
            size = align_up(length * dtype.size_bytes, core.context.memories[memory].alignment_bytes)
            starts = range(used[memory], used[memory] + count * size, size)
            used[memory] = starts.stop
            self._rings[name] = _Ring(name, dtype, writer, reader, memory, starts)

        for side, operand, base, depth, step, in_l0 in (
            ("A", product.a, tiling.base_m, tiling.depth_a1, tiling.step_k_a, tiling.db_l0a),
            ("B", product.b, tiling.base_n, tiling.depth_b1, tiling.step_k_b, tiling.db_l0b),
        ):
            lines = align_up(base, dtype.block_length) if operand.has_k_down else base
            length = base * tiling.base_k
            fits = core.context.memories[f"L0{side}"].size_bytes // (length * dtype.size_bytes)
            add(f"{side}1", dtype, MTE2, MTE1, "L1", max(depth // step, 1), lines * tiling.base_k * step)
            add(f"{side}2", dtype, MTE1, M, f"L0{side}", max(min(in_l0, fits), 1), length)
        accumulator = DType.FLOAT32 if dtype.is_float() else DType.INT32
        add("CO1", accumulator, M, FIX, "L0C", tiling.db_l0c, tiling.base_m * tiling.base_n)
        if bias_dtype:
            add("C1", bias_dtype, MTE2, MTE1, "L1", 1, tiling.base_n)
            add("C2", accumulator, MTE1, M, "BT", 1, tiling.base_n)

    def _retire(self) -> None:
        while self._rings:
            self._rings.popitem()[1].retire()
