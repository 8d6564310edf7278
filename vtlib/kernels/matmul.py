"""C = A x B on the Cube: GM to L1 in slabs, L1 to L0A and L0B in base blocks, and L0C back to GM."""

from typing import Any

import numpy as np

from vtlib import CubeTiling, asc, emulate
from vtlib.hardware import INT32_MAX, DType, DTypeLike, as_dtype
from vtlib.kernels.cube_moves import to_gm, to_l0a, to_l0b, to_l1
from vtlib.kernels.helpers import in_gm, smaller
from vtlib.kernels.host import Array, Result, require_like
from vtlib.messages import tr


@asc.jit
def next_a_slab(queue: asc.TQue, src: asc.GlobalTensor, rows: int, depth: int, k: int) -> asc.LocalTensor:
    """B needs a helper of its own, since pyasc compiles each for one kind of queue."""
    slab = queue.alloc_tensor(src.dtype)
    to_l1(slab, src, rows, depth, k)
    queue.enque(slab)
    return queue.deque(src.dtype)


@asc.jit
def next_b_slab(
    queue: asc.TQue,
    b_gm: asc.GlobalTensor,
    left: int,
    columns: int,
    start: int,
    depth: int,
    n: int,
    k: int,
    b_transposed: asc.ConstExpr[int],
) -> asc.LocalTensor:
    slab = queue.alloc_tensor(b_gm.dtype)
    if b_transposed:
        to_l1(slab, b_gm[left * k + start :], columns, depth, k)
    else:
        to_l1(slab, b_gm[start * n + left :], depth, columns, n)
    queue.enque(slab)
    return queue.deque(b_gm.dtype)


@asc.jit
def matmul(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    c: asc.GlobalAddress,
    m: int,
    n: int,
    k: int,
    share_m: int,
    share_n: int,
    base_m: int,
    base_n: int,
    base_k: int,
    step_ka: int,
    step_kb: int,
    l1_buffers: int,
    l0_buffers: int,
    l0c_buffers: int,
    b_transposed: asc.ConstExpr[int],
    arch: asc.ConstExpr[int],
) -> None:
    a_gm = in_gm(a)
    b_gm = in_gm(b)
    c_gm = in_gm(c)
    accumulator = asc.float32
    if a.dtype == asc.int8:
        accumulator = asc.int32

    size = a.dtype.sizeof()
    slab_ka = step_ka * base_k
    slab_kb = step_kb * base_k
    pipe = asc.TPipe()
    a1_queue = asc.TQue(asc.TPosition.A1, 1)
    b1_queue = asc.TQue(asc.TPosition.B1, 1)
    a2_queue = asc.TQue(asc.TPosition.A2, 1)
    b2_queue = asc.TQue(asc.TPosition.B2, 1)
    c_queue = asc.TQue(asc.TPosition.CO1, 1)
    pipe.init_buffer(a1_queue, l1_buffers, base_m * slab_ka * size)
    pipe.init_buffer(b1_queue, l1_buffers, base_n * slab_kb * size)
    pipe.init_buffer(a2_queue, l0_buffers, base_m * base_k * size)
    pipe.init_buffer(b2_queue, l0_buffers, base_n * base_k * size)
    pipe.init_buffer(c_queue, l0c_buffers, base_m * base_n * 4)

    across = asc.ceildiv(n, share_n)
    for share in range(asc.get_block_idx(), asc.ceildiv(m, share_m) * across, asc.get_block_num()):
        share_top = share // across * share_m
        share_left = share % across * share_n
        bottom = smaller(share_top + share_m, m)
        right = smaller(share_left + share_n, n)
        for top in range(share_top, bottom, base_m):
            for left in range(share_left, right, base_n):
                rows = smaller(base_m, bottom - top)
                columns = smaller(base_n, right - left)
                a1 = next_a_slab(a1_queue, a_gm[top * k :], rows, smaller(slab_ka, k), k)
                b1 = next_b_slab(b1_queue, b_gm, left, columns, 0, smaller(slab_kb, k), n, k, b_transposed)
                c_tile = c_queue.alloc_tensor(accumulator)

                for start in range(0, k, base_k):
                    in_a = start % slab_ka  # where this step lies in each slab
                    in_b = start % slab_kb
                    b_depth = smaller(slab_kb, k - start + in_b)
                    if start > 0 and in_a == 0:
                        a1 = next_a_slab(
                            a1_queue, a_gm[top * k + start :], rows, smaller(slab_ka, k - start), k
                        )
                    if start > 0 and in_b == 0:
                        b1 = next_b_slab(b1_queue, b_gm, left, columns, start, b_depth, n, k, b_transposed)

                    depth = smaller(base_k, k - start)
                    a2 = a2_queue.alloc_tensor(a.dtype)
                    b2 = b2_queue.alloc_tensor(b.dtype)
                    to_l0a(a2, a1, rows, in_a, depth, arch)
                    to_l0b(b2, b1, columns, in_b, depth, b_depth, b_transposed, arch)
                    a2_queue.enque(a2)
                    b2_queue.enque(b2)
                    if in_a + depth == slab_ka or start + depth == k:
                        a1_queue.free_tensor(a1)
                    if in_b + depth == slab_kb or start + depth == k:
                        b1_queue.free_tensor(b1)

                    a2 = a2_queue.deque(a.dtype)
                    b2 = b2_queue.deque(b.dtype)
                    height = 2 if rows == 1 else rows  # with one row, mmad would read A in another layout
                    params = asc.MmadParams(height, columns, depth, cmatrix_init_val=start == 0)
                    asc.mmad(c_tile, a2, b2, params)
                    if (rows // 16) * (columns // 16) < 10:  # too short to order itself
                        asc.pipe_barrier(asc.PipeID.PIPE_M)
                    a2_queue.free_tensor(a2)
                    b2_queue.free_tensor(b2)

                c_queue.enque(c_tile)
                c_tile = c_queue.deque(accumulator)
                to_gm(c_gm[top * n + left :], c_tile, rows, columns, n)
                c_queue.free_tensor(c_tile)


def run_matmul(
    a: Array, b: Array, tiling: CubeTiling, out_dtype: DTypeLike | None = None, **options: Any
) -> Result:
    """a x b by a tiling, on its chip. If the tiling says that B is transposed, `b` is n x k.

    C has the tiling's `out_dtype`, or float32 on request: the accumulator as it is, with no rounding.
    `options` go to `emulate`.
    """
    if not isinstance(tiling, CubeTiling):
        raise TypeError(
            tr(
                "tiling must be a CubeTiling (a search has one as .tiling), not {kind}",
                kind=type(tiling).__name__,
            )
        )
    out_dtype = tiling.out_dtype if out_dtype is None else as_dtype(out_dtype)
    _refuse_what_cannot_run(tiling, out_dtype)
    m, n, k = tiling.m, tiling.n, tiling.k
    require_like("a", a, (m, k), tiling.dtype)
    require_like("b", b, (n, k) if tiling.b_transposed else (k, n), tiling.dtype)
    c = np.zeros((m, n), out_dtype.numpy)
    run = emulate(
        matmul,
        a,
        b,
        c,
        m,
        n,
        k,
        min(tiling.single_core_m, m),
        min(tiling.single_core_n, n),
        tiling.base_m,
        tiling.base_n,
        tiling.base_k,
        tiling.step_ka,
        tiling.step_kb,
        tiling.l1_buffers,
        tiling.l0_buffers,
        tiling.l0c_buffers,
        int(tiling.b_transposed),
        tiling.chip.arch,
        cores=tiling.used_cores,
        chip=tiling.chip,
        **options,
    )
    return c, run


def _refuse_what_cannot_run(tiling: CubeTiling, out_dtype: DType) -> None:
    if tiling.violations:
        raise ValueError(tr("this tiling is illegal. {why}", why=". ".join(map(repr, tiling.violations))))
    dtype = tiling.dtype
    if dtype.size_bytes != 2 and not tiling.b_transposed:
        raise ValueError(
            tr(
                "the kernel cannot run {dtype} with b_transposed=False, since load_data transposes only 16-bit "
                "types. Store B as n x k, and tile it with b_transposed=True",
                dtype=dtype,
            )
        )
    if out_dtype not in (tiling.out_dtype, asc.float32 if dtype.is_float() else asc.int32):
        raise ValueError(
            tr("the kernel cannot store a product of {dtype} as {out}", dtype=dtype, out=out_dtype)
        )
    for memory, count in tiling.buffers.items():
        _require_at_most(tr("{memory} buffers", memory=memory), count, 8, tr("a queue has 8 event ids"))
    m, n, k = tiling.m, tiling.n, tiling.k
    for name, size in {"k": k, "n": 0 if tiling.b_transposed else n}.items():
        _require_at_most(name, size, 65535, tr("a copy's row pitch has 16 bits"))
    _require_at_most("base_k", min(tiling.base_k, k), 4095, tr("that is mmad's range"))
    for name, size in {"m x k": m * k, "n x k": n * k, "m x n": m * n}.items():
        _require_at_most(name, size, INT32_MAX, tr("offsets are int32"))


def _require_at_most(name: str, size: int, most: int, why: str) -> None:
    if size > most:
        raise ValueError(
            tr(
                "the kernel cannot run {name} = {size}: the most is {most}, as {why}",
                name=name,
                size=size,
                most=most,
                why=why,
            )
        )
