"""The Cube core's work for a Matmul, through rings of buffers: GM to L1, L1 to L0, the mmads, and each fixpipe."""

from collections import Counter
from functools import partial

from vtlib.emulator import BARRIER, LOAD, cube, this_core
from vtlib.hardware import BLOCK_BYTES, FIX, FRACTAL_ROWS, MTE1, MTE2, M, align_up, ceil_div

from ...atomics import issue_store
from ...cube import accumulator_of, multiply
from ...cube_loads import copy_nd_to_nz
from ...fractals import fractals, in_l0c, left_matrix, right_matrix
from ...params import MmadParams, Nd2NzParams
from ...vocabulary import AnyView
from .product import Block, Operand, Product, Request
from .ring import Buffers, Ring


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
