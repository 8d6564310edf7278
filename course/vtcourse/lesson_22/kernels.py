"""What the lesson's cells share with its explorers and exercises."""

from vtlib import asc, host

GM, ND = asc.TPosition.GM, asc.CubeFormat.ND


def tiler(m: int, n: int, k: int, cores: int) -> host.MultiCoreMatmulTiling:
    """For halves into floats, with nothing fixed yet."""
    api = host.MultiCoreMatmulTiling("910B1")
    api.set_a_type(GM, ND, "float16")
    api.set_b_type(GM, ND, "float16")
    api.set_c_type(GM, ND, "float32")
    api.set_shape(m, n, k)
    api.set_dim(cores)
    return api


def tiling_by_rows(m: int, n: int, k: int, rows: int, base: tuple[int, ...] = ()) -> asc.adv.TCubeTiling:
    """Each share is `rows` whole rows of C."""
    api = tiler(m, n, k, cores=asc.ceildiv(m, rows))
    api.set_single_shape(rows, n, k)
    api.set_fix_split(*base)
    api.set_traverse(host.MatrixTraverse.FIRSTM)
    tiling = asc.adv.TCubeTiling()
    api.get_tiling(tiling)
    return tiling


@asc.jit
def block_by_block(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    c: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
) -> None:
    """A ReLU on each block. The blocks are stored one after another, and not at their places in C."""
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    top = asc.get_block_idx() * tiling.single_core_m
    a_gm.set_global_buffer(a + top * tiling.k_a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c + top * tiling.n)
    halves = asc.adv.MatmulType(GM, ND, asc.half)
    floats = asc.adv.MatmulType(asc.TPosition.VECIN, ND, asc.float32)
    matmul, pipe = asc.adv.Matmul(halves, halves, floats), asc.TPipe()
    asc.adv.register_matmul(pipe, workspace, matmul, tiling)
    size = tiling.base_m * tiling.base_n
    queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(queue, 1, size * 4)
    matmul.set_tensor_a(a_gm)
    matmul.set_tensor_b(b_gm)

    with matmul.iterate() as count:
        block = queue.alloc_tensor(asc.float32)
        matmul.get_tensor_c(block, en_sequential_write=True)
        asc.relu(block, block, size)
        queue.enque(block)
        block = queue.deque(asc.float32)
        asc.data_copy(c_gm[count * size :], block, size)
        queue.free_tensor(block)
    matmul.end()
