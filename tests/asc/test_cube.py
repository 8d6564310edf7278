"""The Cube calls against the layouts' definitions, written out one element at a time."""

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms, barrier, launch, zeros
from vtlib import asc

P = asc.TPosition


def local(place, size, dtype=asc.half, address=0):
    return asc.LocalTensor(dtype, place, address, size)


def test_a_tensor_with_no_place_yet_serves_a_cube_cores_queue():
    def body(x):
        queue = asc.TQue(P.A1, 0)
        asc.TPipe().init_buffer(queue, 1, 512)
        tile = asc.LocalTensor(asc.half)
        queue.alloc_tensor(tile)
        asc.data_copy(tile, x, 256)
        queue.free_tensor(tile)

    run = launch(body, zeros(256, "float16"))
    assert (run.ok, run.traces[0].is_cube) == (True, True)


def whole_numbers(rows, columns, dtype="float16", seed=0):
    return np.random.default_rng(seed).integers(-4, 5, (rows, columns)).astype(dtype)


def laid_out(matrix, layout):
    c0 = 32 // matrix.itemsize
    order = {
        "ZZ": lambda r, c: (r // 16, c // c0, r % 16, c % c0),
        "NZ": lambda r, c: (c // c0, r // 16, r % 16, c % c0),
        "ZN": lambda r, c: (r // c0, c // 16, c % 16, r % c0),
    }[layout]
    return np.array([matrix[at] for at in sorted(np.ndindex(matrix.shape), key=lambda at: order(*at))])


def from_l0(m, n, k, *, fill=None, rows=None, columns=None, **fixpipe):
    """A body that puts its inputs' bytes into L0A and L0B as they are, and multiplies them."""

    def body(a_gm, b_gm, c_gm):
        dtype = a_gm.dtype
        a1, b1 = local(P.A1, 8192, dtype), local(P.B1, 8192, dtype, 65536)
        a2, b2 = local(P.A2, 8192, dtype), local(P.B2, 8192, dtype)
        c = local(P.CO1, 4096, asc.int32 if dtype == asc.int8 else asc.float32)
        height, width, depth = (-(-side // 16) * 16 for side in (m, n, k))
        if fill:
            fill(a1, a_gm)
        else:
            asc.data_copy(a1, a_gm, height * depth)
        asc.data_copy(b1, b_gm, width * depth)
        barrier()
        for dst, src, side in (a2, a1, height), (b2, b1, width):
            asc.load_data(dst, src, asc.LoadData2DParams(0, side * depth * dtype.sizeof() // 512, 1))
        barrier()
        asc.mmad(c, a2, b2, asc.MmadParams(m, n, k))
        barrier()
        asc.fixpipe(c_gm, c, asc.FixpipeParamsV220(columns or n, rows or m, height, columns or n, **fixpipe))

    return body


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int8"])
@pytest.mark.parametrize(("chip", "l0a", "other"), [("910B1", "ZZ", "NZ"), ("950PR", "NZ", "ZZ")])
def test_mmad_reads_each_architectures_layouts(chip, l0a, other, dtype):
    a, b = whole_numbers(32, 64, dtype), whole_numbers(64, 48, dtype, seed=1)
    for layout in l0a, other:
        c = zeros((32, 48), "int32" if dtype == "int8" else "float32")
        assert not alarms(launch(from_l0(32, 48, 64), laid_out(a, layout), laid_out(b, "ZN"), c, chip=chip))
        assert np.array_equal(c, a.astype(float) @ b.astype(float)) == (layout == l0a)


@pytest.mark.parametrize(
    ("chip", "params"),
    [
        ("950PR", asc.Nd2NzParams(1, 32, 40, 0, 50, 32, 1, 0)),
        ("950PR", asc.Nd2NzParams(2, 16, 40, 16 * 50, 50, 32, 1, 256)),
        ("910B1", asc.Nd2NzParams(2, 16, 40, 16 * 50, 50, 16, 1, 16 * 48)),  # two matrices make ZZ
    ],
)
def test_nd_to_nz_takes_a_window_and_fills_rows_with_zeros(chip, params):
    a, b, c = whole_numbers(32, 50), whole_numbers(48, 16, seed=1), zeros((32, 16))
    body = from_l0(32, 16, 48, fill=lambda a1, a_gm: asc.data_copy(a1, a_gm, params))
    assert not alarms(launch(body, a, laid_out(b, "ZN"), c, chip=chip))
    assert np.array_equal(c, a[:, :40] @ b[:40])


def test_mmad_ignores_padding_and_storing_it_is_found():
    a, b = np.full((32, 32), np.nan, "float16"), np.full((32, 32), np.nan, "float16")
    a[:20, :21], b[:21, :19] = whole_numbers(20, 21), whole_numbers(21, 19, seed=1)
    inputs, c = (laid_out(a, "ZZ"), laid_out(b, "ZN")), zeros((20, 19))
    assert not alarms(launch(from_l0(20, 19, 21), *inputs, c))
    assert np.array_equal(c, a[:20, :21] @ b[:21, :19])
    for too_much in {"rows": 21}, {"columns": 20}:
        assert alarms(launch(from_l0(20, 19, 21, **too_much), *inputs, zeros(21 * 20))) == ["uninitialized"]


@pytest.mark.parametrize("chip", ["910B1", "950PR"])
def test_one_row_is_read_as_a_plain_row(chip):
    a, b, c = whole_numbers(16, 32), whole_numbers(32, 16, seed=1), zeros((1, 16))
    assert not alarms(launch(from_l0(1, 16, 32), a, laid_out(b, "ZN"), c, chip=chip))
    assert np.array_equal(c, a[:1] @ b)


def test_the_accumulator_has_32_bits_and_fixpipe_narrows_to_nearest_even():
    a, b = np.zeros((16, 16), "float16"), np.eye(16, dtype="float16")
    a[0, :2], a[1, :2], a[2, :2], a[3, 0], b[1, 0] = (2048, 1), (2048, 3), (60000, 60000), -5, 1
    for dtype, options, expected in (
        ("float32", {}, [2049, 2051, 120000, -5]),
        ("float16", {"quant_pre": asc.QuantModes.F322F16}, [2048, 2052, np.inf, -5]),
        ("bfloat16", {"quant_pre": asc.QuantModes.F322BF16, "relu_en": True}, [2048, 2048, 119808, 0]),
    ):
        c = zeros((16, 16), dtype)
        assert not alarms(launch(from_l0(16, 16, 16, **options), a, laid_out(b, "ZN"), c))
        assert c[:4, 0].tolist() == expected


def test_int8_sums_are_exact():
    a, c = np.full((16, 512), -128, "int8"), zeros((16, 16), "int32")
    launch(from_l0(16, 16, 512), a, a, c)
    assert (c == 512 * 128 * 128).all()


ONE, SQUARE = asc.LoadData2DParams(0, 1, 1), asc.MmadParams(16, 16, 16)
STORE = asc.FixpipeParamsV220(16, 16, 16, 16)


def operands(dtype=asc.half, accumulator=asc.float32, address=0):
    return local(P.CO1, 512, accumulator, address), local(P.A2, 512, dtype), local(P.B2, 512, dtype)


def load(params, dtype=asc.half, address=0):
    asc.load_data(local(P.A2, 512, dtype, address), local(P.A1, 512, dtype), params)


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        (lambda x: asc.mmad(*operands()[::-1], SQUARE), "unsupported", "dst in L0C"),
        (lambda x: asc.mmad(*operands(accumulator=asc.half), SQUARE), "unsupported", "into float16"),
        (lambda x: asc.mmad(*operands(asc.int16, asc.int32), SQUARE), "unsupported", "int16"),
        (lambda x: asc.mmad(*operands(), asc.MmadParams(16, 16, 4096)), "unsupported", "0 to 4095"),
        (lambda x: asc.mmad(*operands(), asc.MmadParams(16, 16, 33)), "out-of-bounds", "L0"),
        (lambda x: asc.mmad(*operands(address=512), SQUARE), "misaligned", "1024"),
        (lambda x: load(ONE, address=256), "misaligned", "512"),
        (lambda x: load(asc.LoadData2DParams(0, 256, 1)), "unsupported", "0 to 255"),
        (lambda x: load(asc.LoadData2DParams(2, 1, 1)), "out-of-bounds", "L1"),
        (lambda x: load(asc.LoadData2DParams(0, 1, 1, 0, 0, True), asc.int8), "unsupported", "16-bit"),
        (lambda x: load(asc.LoadData2DParamsV2(0, 0, 1, 1, 1, 1)), "unsupported", "LoadData2DParamsV2"),
        (lambda x: asc.fixpipe(x, operands()[0], STORE), "unsupported", "F322F16"),
        (lambda x: asc.fixpipe(x, local(P.A1, 256), STORE), "unsupported", "src in L0C"),
        (
            lambda x: asc.data_copy(local(P.A1, 512), x, asc.Nd2NzParams(1, 17, 16, 0, 16, 32, 1, 0)),
            "out-of-bounds",
            "",
        ),
        (
            lambda x: asc.data_copy(
                local(P.A1, 256, asc.float32), x, asc.Nd2NzParams(1, 16, 8, 0, 8, 16, 1, 0)
            ),
            "unsupported",
            "float32",
        ),
        (lambda x: asc.add(*operands(accumulator=asc.half), 16), "unsupported", "UB"),
    ],
)
def test_mistakes_are_named(mistake, kind, words):
    run = launch(mistake, zeros(256, "float16"))
    assert any(finding.kind == kind and words in finding.message for finding in run.findings), run.findings


def test_a_size_of_zero_does_nothing():
    def body(x):
        asc.data_copy(local(P.A1, 256), x, asc.Nd2NzParams(1, 0, 16, 0, 16, 16, 1, 0))
        load(asc.LoadData2DParams(0, 0, 1))
        asc.mmad(*operands(), asc.MmadParams(16, 0, 16))

    run = launch(body, zeros(256, "float16"))
    assert not alarms(run)
    assert not any(run.traces[0].by_pipe)


def test_accumulating_onto_nothing_is_found():
    def body(x, c_gm):
        a1, (c, a2, b2) = local(P.A1, 256), operands()
        asc.data_copy(a1, x, 256)
        barrier()
        asc.load_data(a2, a1, ONE)
        asc.load_data(b2, a1, ONE)
        barrier()
        asc.mmad(
            c, a2, b2, asc.MmadParams(16, 16, 16, unit_flag=0, cmatrix_source=False, cmatrix_init_val=False)
        )
        barrier()
        asc.fixpipe(c_gm, c, STORE)

    run = launch(body, zeros(256, "float16"), zeros(256))
    assert alarms(run) == ["uninitialized"]
    assert "L0C" in run.findings[0].message


def test_cores_whose_tiles_interleave_overlap_only_if_columns_do():
    def run(step):
        def body(a, b, c):
            from_l0(16, 16, 16)(a, b, c[1024 + 256 * asc.get_block_idx() :])
            asc.fixpipe(c[step * asc.get_block_idx() :], operands()[0], asc.FixpipeParamsV220(16, 16, 16, 32))

        return launch(body, *[whole_numbers(16, 16)] * 2, zeros(1536), cores=2)

    assert alarms(run(16)) == []
    assert alarms(run(15)) == ["core-overlap"]


def test_a_cube_kernel_runs_on_the_cube_cores():
    run = launch(from_l0(16, 16, 16), *[whole_numbers(16, 16)] * 2, zeros(256))
    assert run.timing.chip_cores == vtlib.chip().cube_cores
    assert all(run.busy_us[pipe] > 0 for pipe in ("MTE2", "MTE1", "M", "FIX"))


def one_product(c_gm, steps):
    """Each step is an mmad of 32 columns, or a fixpipe of 16 from some column; with its unit flag."""
    a = local(P.A2, 256)
    b = local(P.B2, 512)
    c = local(P.CO1, 512, asc.float32)
    for tensor in a, b:
        asc.init_const_value(tensor, asc.InitConstValueParams(1, tensor.get_size() // 256, 0, 1))
    barrier()
    for index, (column, flag) in enumerate(steps):
        if column is None:
            asc.mmad(c, a, b, asc.MmadParams(16, 32, 16, flag, cmatrix_init_val=index == 0))
            asc.pipe_barrier(asc.PipeID.PIPE_M)
        else:
            asc.fixpipe(
                c_gm[column:], c[16 * column :], asc.FixpipeParamsV220(16, 16, 16, 32, unit_flag=flag)
            )
            asc.pipe_barrier(asc.PipeID.PIPE_FIX)


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        ([(None, 2), (None, 3), (0, 3), (16, 3)], []),
        ([(None, 3), (0, 2), (0, 3), (16, 3), (None, 3), (0, 3), (16, 3)], []),
        ([(None, 2), (None, 2), (0, 3)], ["deadlock"]),
        ([(None, 0), (0, 3)], ["deadlock"]),
        ([(None, 3), (None, 3)], ["deadlock"]),
        ([(None, 3), (0, 3), (0, 3)], ["deadlock"]),
        ([(None, 3), (0, 3)], ["left-on"]),
        ([(None, 3), (0, 3), (16, 2)], ["left-on"]),
    ],
)
def test_unit_flags_take_turns(steps, kinds):
    assert alarms(launch(lambda c_gm: one_product(c_gm, steps), zeros(512))) == kinds


@pytest.mark.parametrize(
    ("options", "has_bias", "expected", "kinds"),
    [
        ({"cmatrix_init_val": False}, True, 16 + 5, []),
        ({}, True, 16, ["lost-write"]),
        ({"is_bias": True}, False, 16 + 16, []),
    ],
)
def test_what_a_product_starts_from(options, has_bias, expected, kinds):
    def body(c_gm):
        a, b, c = local(P.A2, 256), local(P.B2, 256), local(P.CO1, 256, asc.float32)
        row = local(P.C1, 256)
        bias = local(P.C2, 16, asc.float32)
        for tensor, value in (a, 1), (b, 1), (row, 5):
            asc.init_const_value(tensor, asc.InitConstValueParams(1, 1, 0, value))
        barrier()
        if has_bias:
            asc.data_copy(bias, row, 16)
        else:
            asc.mmad(c, a, b, asc.MmadParams(16, 16, 16))
        barrier()
        asc.mmad(c, a, b, *[bias][:has_bias], asc.MmadParams(16, 16, 16, **options))
        barrier()
        asc.fixpipe(c_gm, c, asc.FixpipeParamsV220(16, 16, 16, 16))

    c = zeros(256)
    assert alarms(launch(body, c)) == kinds
    assert set(c) == {expected}


@pytest.mark.parametrize(
    ("chip", "m", "k", "stored", "option"),
    [("910B1", 32, 8, (32, 16), "k_direction_align"), ("950PR", 1, 16, (16, 16), "disable_gemv")],
)
@pytest.mark.parametrize("is_on", [True, False])
def test_options_that_change_how_a_is_read(chip, m, k, stored, option, is_on):
    def body(a_gm, b_gm, c_gm):
        c = local(P.CO1, 512, asc.float32)
        tiles = [local(place, 512, asc.float32) for place in (P.A2, P.B2)]
        for index, (tile, source) in enumerate(zip(tiles, (a_gm, b_gm), strict=True)):
            staged = local(P.A1, 512, asc.float32, 2048 * index)
            asc.data_copy(staged, source, source.get_size())
            barrier()
            asc.load_data(tile, staged, asc.LoadData2DParams(0, source.get_size() // 128, 1))
        barrier()
        asc.mmad(c, *tiles, asc.MmadParams(m, 16, k, **{option: is_on}))
        barrier()
        asc.fixpipe(c_gm, c, asc.FixpipeParamsV220(16, m, stored[0], 16))

    a = whole_numbers(*stored, "float32")
    b = whole_numbers(k, 16, "float32", seed=1)
    c = zeros((m, 16))
    assert not alarms(launch(body, laid_out(a, "ZZ"), laid_out(b, "ZN"), c, chip=chip))
    assert np.array_equal(c, a[:m, :k] @ b) is is_on
