"""Kernels of our own that do what the published ones did, as far as time goes. They compute no values."""

from tests.snippets import barrier, gm, sync, ub
from vtlib import asc
from vtlib.kernels.cube_moves import to_gm, to_l0a, to_l0b, to_l1

P = asc.TPosition


@asc.jit
def empty():
    pass


def queue(pipe, position, buffers, size_bytes):
    made = asc.TQue(position, 1)
    pipe.init_buffer(made, buffers, size_bytes)
    return made


def scratch(pipe, length):
    made = asc.TBuf(P.VECCALC)
    pipe.init_buffer(made, 4 * length)
    return made.get(asc.float32)


def fetch(through, src, count):
    local = through.alloc_tensor(src.dtype)
    size = asc.DataCopyExtParams(1, count * src.dtype.sizeof())
    asc.data_copy_pad(local, src, size, asc.DataCopyPadExtParams(src.dtype))
    through.enque(local)
    return through.deque(src.dtype)


def send(through, dst, local, count):
    through.enque(local)
    local = through.deque(dst.dtype)
    asc.data_copy_pad(dst, local, asc.DataCopyExtParams(1, count * dst.dtype.sizeof()))
    through.free_tensor(local)


def own_tiles(tiles):
    each = asc.ceildiv(tiles, asc.get_block_num())
    return range(each * asc.get_block_idx(), min(each * (asc.get_block_idx() + 1), tiles))


def divide_rows(z, x, divisors, tile, row=256):
    for index in range(tile // row):
        start = index * row
        asc.duplicate(z[start:], divisors.get_value(index), row)
        asc.div(z[start:], x[start:], z[start:], row)


def gelu(z, x, cube, linear, tile):
    """x / (1 + exp(a (x^3 + b x))). With no `linear`, the terms are scaled in place."""
    for call, *operands in (
        (asc.mul, cube, x, x),
        (asc.mul, cube, cube, x),
        (asc.muls, cube, cube, 0.044715) if linear is None else (asc.muls, linear, x, 1 / 0.044715),
        (asc.add, cube, cube, x if linear is None else linear),
        (asc.muls, cube, cube, -1.6),
        (asc.exp, cube, cube),
        (asc.adds, cube, cube, 1.0),
        (asc.div, z, x, cube),
    ):
        call(*operands, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_V)


def add_up(z, first, *others, tile):
    for other in others:
        asc.add(z, first, other, tile)
        first = z


def recurrence(z, x, y, tile, steps):
    asc.add(z, x, y, tile)
    for _ in range(steps):
        asc.mul(z, z, x, tile)
        asc.add(z, z, y, tile)


INPUTS = {"fill": 0, "mul": 2, "add": 2, "rowdiv": 2, "recurrence": 2, "add4": 4}  # the others have one


@asc.jit
def stream(x, z, tiles, tile, work: asc.ConstExpr[str], buffers, steps):
    """x holds the inputs one after another. With one buffer, nothing overlaps."""
    pipe = asc.TPipe()
    size = x.dtype.sizeof()
    lengths = [tile, tile // 256] if work == "rowdiv" else [tile] * INPUTS.get(work, 1)
    queues = [queue(pipe, P.VECIN, buffers, length * size) for length in lengths]
    z_queue = queue(pipe, P.VECOUT, buffers, tile * size)
    spare = work == "gelu_scratch" and (scratch(pipe, tile), scratch(pipe, tile))
    for index in own_tiles(tiles):
        inputs = [
            fetch(through, gm(x)[place * tiles * tile + index * length :], length)
            for place, (through, length) in enumerate(zip(queues, lengths, strict=True))
        ]
        result = z_queue.alloc_tensor(z.dtype)
        match work:
            case "fill":
                asc.duplicate(result, 1, tile)
            case "adds":
                asc.adds(result, *inputs, 1, tile)
            case "add" | "add4":
                add_up(result, *inputs, tile=tile)
            case "recurrence":
                recurrence(result, *inputs, tile, steps)
            case "gelu" | "gelu_scratch":
                gelu(result, *inputs, *(spare or (result, None)), tile)
            case _:
                {"mul": asc.mul, "relu": asc.relu, "rowdiv": divide_rows}[work](result, *inputs, tile)
        for through, local in zip(queues, inputs, strict=True):
            through.free_tensor(local)
        send(z_queue, gm(z)[index * tile :], result, tile)
        if buffers == 1:
            barrier()


@asc.jit
def accumulate(x, z, tiles, tile):
    """Each core adds its tiles up, and stores one number beside those of the others."""
    pipe = asc.TPipe()
    x_queue = queue(pipe, P.VECIN, 2, 4 * tile)
    z_queue = queue(pipe, P.VECOUT, 1, 32)
    total = scratch(pipe, tile)
    asc.duplicate(total, 0.0, tile)
    for index in own_tiles(tiles):
        local = fetch(x_queue, gm(x)[index * tile :], tile)
        asc.add(total, total, local, tile)
        x_queue.free_tensor(local)
    result = z_queue.alloc_tensor(z.dtype)
    asc.reduce_sum(result, total, scratch(pipe, tile), tile)
    send(z_queue, gm(z)[asc.get_block_idx() :], result, 1)


@asc.jit
def row_by_row(x, z, rows, loaded, stored):
    """Sums each row to one number, or spreads one number along each row."""
    pipe = asc.TPipe()
    x_queue = queue(pipe, P.VECIN, 2, 2 * loaded)
    z_queue = queue(pipe, P.VECOUT, 2, 2 * stored)
    work = scratch(pipe, loaded).reinterpret_cast(asc.half)
    for row in own_tiles(rows):
        local = fetch(x_queue, gm(x)[row * loaded :], loaded)
        result = z_queue.alloc_tensor(z.dtype)
        if stored == 1:
            asc.reduce_sum(result, local, work, loaded)
        else:
            asc.duplicate(result, local.get_value(0), stored)
        x_queue.free_tensor(local)
        send(z_queue, gm(z)[row * stored :], result, stored)


@asc.jit
def layernorm(x, z, tile, width):
    """A tile for each core. A row's mean, variance and deviation each go through the scalar unit."""
    pipe = asc.TPipe()
    start = asc.get_block_idx() * tile
    x_queue, z_queue = (queue(pipe, at, 2, 2 * tile) for at in (P.VECIN, P.VECOUT))
    wide, centred, total, spread = (scratch(pipe, length) for length in (tile, tile, 8, width))
    narrow = fetch(x_queue, gm(x)[start:], tile)
    asc.cast(wide, narrow, asc.RoundMode.CAST_NONE, tile)
    for offset in range(0, tile, width):
        row = centred[offset:]
        asc.reduce_sum(total, wide[offset:], row, width)
        asc.adds(row, wide[offset:], total.get_value(0), width)
        asc.mul(spread, row, row, width)
        asc.reduce_sum(total, spread, row, width)
        asc.duplicate(spread, total.get_value(0), width)
        asc.sqrt(spread, spread, width)
        asc.duplicate(spread, spread.get_value(0), width)
        asc.mul(row, row, spread, width)
    result = z_queue.alloc_tensor(z.dtype)
    asc.cast(result, centred, asc.RoundMode.CAST_RINT, tile)
    x_queue.free_tensor(narrow)
    send(z_queue, gm(z)[start:], result, tile)


@asc.jit
def weighted_rmsnorm(x, weights, z, rows, width):
    """In float, with one buffer. It loads the weights for each row, and the scalar unit takes the root."""
    pipe = asc.TPipe()
    x_queue, weight_queue, z_queue = (queue(pipe, at, 1, 4 * width) for at in (P.VECIN, P.VECIN, P.VECOUT))
    squares, work, total = (scratch(pipe, length) for length in (width, width, 8))
    for row in own_tiles(rows):
        local = fetch(x_queue, gm(x)[row * width :], width)
        gains = fetch(weight_queue, gm(weights), width)
        result = z_queue.alloc_tensor(z.dtype)
        asc.mul(squares, local, local, width)
        asc.reduce_sum(total, squares, work, width)
        asc.muls(result, local, total.get_value(0), width)
        asc.mul(result, result, gains, width)
        x_queue.free_tensor(local)
        weight_queue.free_tensor(gains)
        send(z_queue, gm(z)[row * width :], result, width)


@asc.jit
def scalar_loop(x, turns, gets, sets, in_gm):
    data = gm(x) if in_gm else ub(0, turns * (gets + sets))
    for turn in range(turns):
        start = turn * (gets + sets)
        for place in range(gets):
            data.get_value(start + place)
        for place in range(sets):
            data.set_value(start + gets + place, 1.0)


@asc.jit
def to_fractals(x, z, tiles, height, width, pitch):
    """ND to NZ through UB, in windows of 144 x 128 halves. There, a column of blocks takes `pitch` of them."""
    pipe = asc.TPipe()
    rows, columns = 144, 128
    x_queue = queue(pipe, P.VECIN, 2, rows * columns * 2)
    z_queue = queue(pipe, P.VECOUT, 2, pitch * columns * 2)
    for index in own_tiles(tiles):
        down, across = divmod(index, width // columns)
        local = x_queue.alloc_tensor(asc.half)
        window = gm(x)[down * rows * width + across * columns :]
        asc.data_copy(local, window, asc.DataCopyParams(rows, 8, (width - columns) // 16, 0))
        x_queue.enque(local)
        local = x_queue.deque(asc.half)
        result = z_queue.alloc_tensor(asc.half)
        asc.copy(result, local, columns, rows, asc.CopyRepeatParams(pitch, 1, 1, 8))
        x_queue.free_tensor(local)
        z_queue.enque(result)
        result = z_queue.deque(asc.half)
        fractals = gm(z)[16 * (down * rows + across * 8 * height) :]
        asc.data_copy(fractals, result, asc.DataCopyParams(8, rows, pitch - rows, height - rows))
        z_queue.free_tensor(result)


@asc.jit
def dealt_relu(x, shares, tiles, tile):
    """In place, with nothing overlapping. Shares of so many tiles are dealt out in turn."""
    local = ub(0, tile)
    for share in range(asc.get_block_idx(), shares, asc.get_block_num()):
        for index in range(share * tiles, (share + 1) * tiles):
            asc.data_copy(local, gm(x)[index * tile :], tile)
            barrier()
            asc.relu(local, local, tile)
            barrier()
            asc.data_copy(gm(x)[index * tile :], local, tile)
            barrier()


@asc.jit
def rmsnorm(x, weights, z, rows, width, reload):
    """Every step runs over the whole row, even the root of its one mean."""
    pipe, x_gm, z_gm, modes = asc.TPipe(), gm(x), gm(z), asc.RoundMode
    x_queue, weight_queue = (queue(pipe, P.VECIN, 1, 2 * width) for _ in range(2))
    z_queue = queue(pipe, P.VECOUT, 1, width)
    wide, gains, work, total = (scratch(pipe, length) for length in (width, width, width, 8))
    for turn, row in enumerate(own_tiles(rows)):
        if reload or not turn:
            given = fetch(weight_queue, gm(weights), width)
        narrow, z_local = fetch(x_queue, x_gm[row * width :], width), z_queue.alloc_tensor(asc.int8)
        if reload or not turn:
            asc.cast(gains, given, modes.CAST_NONE, width)
        asc.cast(wide, narrow, modes.CAST_NONE, width)
        asc.mul(work, wide, wide, width)
        asc.reduce_sum(total, work, work, width)
        asc.duplicate(work, 1.0, width)  # the source spreads the sum, without the scalar unit
        asc.muls(work, work, 1 / width, width)
        asc.adds(work, work, 1e-6, width)
        asc.sqrt(work, work, width)
        asc.div(wide, wide, work, width)
        asc.mul(work, wide, gains, width)
        asc.muls(work, work, 2.0, width)
        asc.adds(work, work, 1.0, width)
        asc.cast(narrow, work, modes.CAST_NONE, width)
        asc.cast(z_local, narrow, modes.CAST_RINT, width)
        x_queue.free_tensor(narrow)
        if reload or not turn:
            weight_queue.free_tensor(given)
        send(z_queue, z_gm[row * width :], z_local, width)


@asc.jit
def softmax(x, z, tiles, tile, width, barriers):
    """A row at a time, in float. Its maximum and its sum each go through the scalar unit."""
    pipe, x_gm, z_gm, modes = asc.TPipe(), gm(x), gm(z), asc.RoundMode
    x_queue, z_queue = (queue(pipe, at, 2, tile * x.dtype.sizeof()) for at in (P.VECIN, P.VECOUT))
    wide, powers, work, result = (scratch(pipe, length) for length in (width, width, width, 8))

    def step(call, *operands):
        call(*operands, width)
        if barriers:
            asc.pipe_barrier(asc.PipeID.PIPE_V)

    for index in own_tiles(tiles):
        x_local, z_local = fetch(x_queue, x_gm[index * tile :], tile), z_queue.alloc_tensor(z.dtype)
        for start in range(0, tile, width):
            if x.dtype == asc.half:
                step(asc.cast, wide, x_local[start:], modes.CAST_NONE)
            else:
                wide, powers = x_local[start:], z_local[start:]
            step(asc.reduce_max, result, wide, work)
            step(asc.adds, powers, wide, result.get_value(0))
            step(asc.exp, powers, powers)
            step(asc.reduce_sum, result, powers, work)
            asc.muls(powers, powers, result.get_value(0), width)
            if x.dtype == asc.half:
                step(asc.cast, z_local[start:], powers, modes.CAST_RINT)
        x_queue.free_tensor(x_local)
        send(z_queue, z_gm[index * tile :], z_local, tile)


@asc.jit
def softmax_spread(rows, width):
    """On rows that are in UB. Each result is spread along its row without the scalar unit, here by `adds`."""
    size = rows * width
    x, powers, sums = (ub(4 * size * index, size) for index in range(3))
    for start in range(0, size, width):
        row, power, total = x[start:], powers[start:], sums[start:]
        asc.reduce_max(power, row, total, width)
        asc.adds(power, power, 0.0, width)
        asc.sub(power, row, power, width)
        asc.exp(power, power, width)
        asc.reduce_sum(total, power, row, width)
        asc.adds(total, total, 0.0, width)
        asc.div(row, power, total, width)


@asc.jit
def read(x, band, width, rows, columns, bands, pattern: asc.ConstExpr[str], into_l1):
    """Loads windows of a matrix, which has a band of rows for each core."""
    x_gm, core = gm(x), asc.get_block_idx()
    local = asc.LocalTensor(asc.half, P.A1 if into_l1 else P.VECIN, 0, rows * columns)
    passes = [(core, 0, width)] * (4 if pattern == "whole4" else 1)
    if pattern == "quarter4":
        passes = [(core, turn // 4 * width // 4, (turn // 4 + 1) * width // 4) for turn in range(16)]
    elif pattern in ("same", "rotated"):
        x_gm.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
        ahead = core if pattern == "rotated" else 0
        passes = [((turn + ahead) % asc.get_block_num(), 0, width) for turn in range(bands)]
    for which, first, stop in passes:
        for top in range(which * band, (which + 1) * band, rows):
            for left in range(first, stop, columns):
                window, size = x_gm[top * width + left :], min(columns, stop - left)
                if into_l1:
                    to_l1(local, window, rows, size, width)
                else:
                    params = asc.DataCopyExtParams(rows, 2 * size, 2 * (width - size), 0)
                    asc.data_copy_pad(local, window, params, asc.DataCopyPadExtParams(asc.half))


def filled(through, move, *arguments):
    local = through.alloc_tensor(asc.half)
    move(local, *arguments)
    through.enque(local)
    return through.deque(asc.half)


@asc.jit
def staggered_matmul(a, b, c, n, k):
    """Shares of 128 x 512 in tiles of 128 x 256 x 64. Each core starts at a slab of K of its own."""
    pipe, core, slab = asc.TPipe(), asc.get_block_idx(), 256
    a1, b1 = queue(pipe, P.A1, 2, 128 * slab * 2), queue(pipe, P.B1, 2, 256 * slab * 2)
    a2, b2 = queue(pipe, P.A2, 2, 128 * 64 * 2), queue(pipe, P.B2, 2, 256 * 64 * 2)
    out = queue(pipe, P.CO1, 1, 128 * 256 * 4)

    top, first = core // (n // 512) * 128, core % (n // 512) * 512
    for left in (first, first + 256):
        total = out.alloc_tensor(asc.float32)
        for turn in range(k // slab):
            start = (turn + core) * slab % k
            a_slab = filled(a1, to_l1, gm(a)[top * k + start :], 128, slab, k)
            b_slab = filled(b1, to_l1, gm(b)[start * n + left :], slab, 256, n)
            for step in range(0, slab, 64):
                left_side = filled(a2, to_l0a, a_slab, 128, step, 64, 2201)
                right_side = filled(b2, to_l0b, b_slab, 256, step, 64, slab, 0, 2201)
                params = asc.MmadParams(128, 256, 64, cmatrix_init_val=turn + step == 0)
                asc.mmad(total, left_side, right_side, params)
                a2.free_tensor(left_side)
                b2.free_tensor(right_side)
            a1.free_tensor(a_slab)
            b1.free_tensor(b_slab)
        out.enque(total)
        total = out.deque(asc.float32)
        to_gm(gm(c)[top * n + left :], total, 128, 256, n)
        out.free_tensor(total)


@asc.jit
def tile_a_block(a, b, c, side, buffers):
    """A cubic matmul on 3510, with a block for each tile of 128 x 128 x 64. With one buffer, nothing overlaps."""
    pipe = asc.TPipe()
    a1, b1 = (queue(pipe, at, buffers, 128 * 64 * 2) for at in (P.A1, P.B1))
    a2, b2 = (queue(pipe, at, 1, 128 * 64 * 2) for at in (P.A2, P.B2))
    out = queue(pipe, P.CO1, 1, 128 * 128 * 4)
    top, left = (128 * place for place in divmod(asc.get_block_idx(), side // 128))
    total = out.alloc_tensor(asc.float32)
    for start in range(0, side, 64):
        a_slab = filled(a1, to_l1, gm(a)[top * side + start :], 128, 64, side)
        b_slab = filled(b1, to_l1, gm(b)[left * side + start :], 128, 64, side)
        if buffers == 1:
            barrier()
        left_side = filled(a2, to_l0a, a_slab, 128, 0, 64, 3510)
        right_side = filled(b2, to_l0b, b_slab, 128, 0, 64, 64, 1, 3510)
        asc.mmad(total, left_side, right_side, asc.MmadParams(128, 128, 64, cmatrix_init_val=start == 0))
        for through, local in ((a1, a_slab), (b1, b_slab), (a2, left_side), (b2, right_side)):
            through.free_tensor(local)
        if buffers == 1:
            barrier()
    out.enque(total)
    total = out.deque(asc.float32)
    to_gm(gm(c)[top * side + left :], total, 128, 128, side)
    out.free_tensor(total)


def sum_by_repeats(dst, src, count):
    while count > 1:
        for start in range(0, count, 255 * 64):
            repeats = min(asc.ceildiv(count - start, 64), 255)
            asc.whole_reduce_sum(dst[start // 64 :], src[start:], min(count, 64), repeats, 1, 1, 8)
        src, count = dst, asc.ceildiv(count, 64)


def sum_by_halving(dst, src, count):
    while count > 64:
        half = asc.ceildiv(count, 16) * 8
        asc.add(src, src, src[half:], count - half)
        count = half
    sum_by_repeats(dst, src, count)


@asc.jit
def vector_alone(x, count, times, work: asc.ConstExpr[str]):
    """One piece of vector work on data that is in UB."""
    size = asc.ceildiv(count * x.dtype.sizeof(), 512) * 512
    src, length = ub(0, size // x.dtype.sizeof(), x.dtype), min(count, 4096)
    dst, other = ub(size, length, x.dtype), ub(size + 16384, length, x.dtype)
    asc.data_copy(src, gm(x), size // x.dtype.sizeof())
    asc.data_copy(other, gm(x), length)
    sync(asc.HardEvent.MTE2_V)
    lanes = 256 // x.dtype.sizeof()
    for _ in range(times):
        {
            "adds": lambda: asc.adds(dst, src, 1.0, count),
            "mul": lambda: asc.mul(dst, src, other, count),
            "exp": lambda: asc.exp(dst, src, count),
            "sqrt": lambda: asc.sqrt(dst, src, count),
            "reduce_sum": lambda: asc.whole_reduce_sum(dst, src, lanes, count // lanes, 1, 1, 8),
            "reduce_max": lambda: asc.whole_reduce_max(dst, src, lanes, count // lanes, 1, 1, 8),
            "sum_by_repeats": lambda: sum_by_repeats(dst, src, count),
            "sum_by_halving": lambda: sum_by_halving(dst, src, count),
        }[work]()


@asc.jit
def repeated_add(z, dst, src0, src1, count, executions):
    result, first, second = (ub(address, count) for address in (dst, src0, src1))
    for source in (first, second):
        asc.data_copy(source, gm(z), count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    for _ in range(executions):
        asc.add(result, first, second, count)
