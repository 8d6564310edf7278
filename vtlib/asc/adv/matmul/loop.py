"""The Cube core's work for a Matmul: GM to L1, L1 to L0, the mmads, and the fixpipe of each base block of C."""

from functools import partial
from typing import Any

from vtlib.asc.adv.matmul.product import Block, Operand, Product, Store
from vtlib.asc.adv.matmul.ring import Ring
from vtlib.asc.atomics import issue_store
from vtlib.asc.cube import (
    accumulator_of,
    copy_nd_to_nz,
    fractals,
    in_l0c,
    left_matrix,
    multiply,
    right_matrix,
)
from vtlib.asc.operands import View
from vtlib.asc.params import MmadParams, Nd2NzParams
from vtlib.emulator import BARRIER, LOAD, cube, this_core
from vtlib.hardware import BLOCK_BYTES, FIX, FRACTAL_ROWS, MTE1, MTE2, DType, M, Pipe, align_up, ceil_div


class Cube:
    """One core's buffers. All Matmuls share them, so they are laid out again for each new tiling."""

    def __init__(self) -> None:
        core = this_core()
        self._rings: dict[str, Ring] = {}
        self._layout: object = None
        core.on_finish.append(self._retire)

    def store(self, product: Product, store: Store, atomic: str) -> None:
        """Multiply out one block, and store it in GM."""
        block, dst, pitch = store
        self._lay_out(product)
        result = self._rings["CO1"].get(object(), partial(self._accumulate, product, block))
        registers = this_core().registers
        before = registers.atomic
        registers.atomic = atomic or before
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
            a = self._in_l0(product, product.a, range(block.top, block.top + block.rows), start, params)
            b = self._in_l0(product, product.b, range(block.left, block.left + block.columns), start, params)
            bias = None if start or product.bias is None else self._in_table(product.bias, block)
            multiply(result, a, b, bias, params)
            if not this_core().trace.program[-1].op.in_order:  # it is too short to end before the next starts
                this_core().issue(BARRIER, M, M)

    def _in_l0(
        self, product: Product, operand: Operand, lines: range, k: int, params: MmadParams
    ) -> View[Any]:
        """Some lines of A or B, and one step of K from `k` on. They come through a slab of L1."""
        slab_k = operand.cut.blocks_per_load * product.tiling.base_k
        first = k - k % slab_k
        depth = min(slab_k, product.k - first)
        rows, columns = (depth, len(lines)) if operand.has_k_down else (len(lines), depth)
        height = align_up(rows, FRACTAL_ROWS)
        c0 = operand.tensor.dtype.block_length

        def load_slab(slab: View[Any]) -> None:
            layout = Nd2NzParams(1, rows, columns, 0, operand.pitch, height, 1, 0)
            copy_nd_to_nz(slab, operand.part(lines.start, first), layout)

        def load_step(dst: View[Any]) -> None:
            slab = self._rings[f"{operand.side}1"].get((operand, lines, first), load_slab)
            down, across = (params.k, len(lines)) if operand.has_k_down else (len(lines), params.k)
            skipped_blocks = k - first if operand.has_k_down else (k - first) // c0 * height
            part = slab.skip(skipped_blocks * BLOCK_BYTES)
            read = fractals(
                part, ceil_div(down, FRACTAL_ROWS), ceil_div(across, c0), 1, height // FRACTAL_ROWS
            )
            write = left_matrix(dst, params) if operand.side == "A" else right_matrix(dst, params)
            this_core().issue(cube.LOAD_DATA, MTE1, operand.has_k_down, (write,), (read,))

        return self._rings[f"{operand.side}2"].get((operand, lines, k), load_step)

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
            self._rings[name] = Ring(name, dtype, writer, reader, memory, starts)

        for operand in (product.a, product.b):
            side = operand.side
            cut = operand.cut
            lines = align_up(cut.base_lines, dtype.block_length if operand.has_k_down else 1)
            slabs = max(cut.blocks_in_l1 // cut.blocks_per_load, 1)
            add(f"{side}1", dtype, MTE2, MTE1, "L1", slabs, lines * tiling.base_k * cut.blocks_per_load)
            length = cut.base_lines * tiling.base_k
            room = core.context.memories[f"L0{side}"].size_bytes // (length * dtype.size_bytes)
            add(f"{side}2", dtype, MTE1, M, f"L0{side}", max(min(cut.l0_buffers, room), 1), length)
        accumulator = accumulator_of(dtype)
        add("CO1", accumulator, M, FIX, "L0C", tiling.db_l0c, tiling.base_m * tiling.base_n)
        if bias_dtype:
            add("C1", bias_dtype, MTE2, MTE1, "L1", 1, tiling.base_n)
            add("C2", accumulator, MTE1, M, "BT", 1, tiling.base_n)

    def _retire(self) -> None:
        while self._rings:
            self._rings.popitem()[1].retire()
