"""The vendor's limits on each call: what breaks one gets a finding, and its twin within the limit gets none."""

# ruff: noqa: E501  (a case is a line)

import numpy as np
import pytest

import vtlib
from tests.asc.test_cube import local
from tests.asc.test_lanes import on_chip
from tests.snippets import alarms, floats, launch, load, store, ub, zeros
from vtlib import asc

P = asc.TPosition
OLD = ["910B1"]
NEW = ["950PR"]
BOTH = OLD + NEW
UNARY = asc.UnaryRepeatParams()
BINARY = asc.BinaryRepeatParams()
NCHW = asc.TransposeType.TRANSPOSE_NCHW2NHWC
BY_TENSOR = asc.SelMode.VSEL_TENSOR_TENSOR_MODE


def z(dtype=asc.float32):
    return ub(0, 1024, dtype)


def x(dtype=asc.float32):
    return ub(16384, 1024, dtype)


def y(dtype=asc.float32):
    return ub(32768, 4096, dtype)


def gather(count, dtype=asc.float32, offset=0):
    places = ub(0, count, asc.uint32)
    asc.duplicate(places, offset, count)
    asc.gather(ub(69632, count, dtype), ub(163840, 8, dtype), places, 0, count)


def gather_bytes(offset):
    asc.duplicate(z(asc.uint32), offset, 32)
    asc.gather(x(asc.uint8), ub(32768, 70000, asc.uint8), z(asc.uint32), 0, 32)


def transpose(dtype, *params):
    asc.transpose(z(dtype), x(dtype), y(asc.uint8), asc.TransposeParamsExt(*params))


def add_up(dtype):
    asc.add(z(dtype), x(dtype), z(dtype), 64, 2, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0))


def bias(dtype, block_len):
    asc.data_copy(local(P.C2, 64, asc.float32), local(P.C1, 64, dtype), asc.DataCopyParams(1, block_len))


def fill(place, dtype=asc.half):
    asc.init_const_value(local(place, 512, dtype), asc.InitConstValueParams(1, 1))


def transposed_into(place, dtype=asc.half):
    asc.load_data_with_transpose(
        local(place, 256, dtype), local(P.A1, 256, dtype), asc.LoadData2dTransposeParams()
    )


def mmad(**options):
    asc.mmad(
        local(P.CO1, 256, asc.float32),
        local(P.A2, 256),
        local(P.B2, 256),
        asc.MmadParams(1, 16, 16, **options),
    )


# The chips, the call, and for its argument a value that breaks a rule and one that keeps it.
RULES = {
    "gather's repeats wrap": (OLD, gather, 16384, 16383),
    "gather's offsets have 16 bits for bytes": (NEW, gather_bytes, 65536, 65535),
    "a block stride of 0": (BOTH, lambda stride: asc.add(z(), x(), y(), 64, 1, asc.BinaryRepeatParams(stride, 0, 0)), 0, 1),
    "... of one source": (BOTH, lambda stride: asc.exp(z(), x(), 64, 1, asc.UnaryRepeatParams(stride)), 0, 1),
    "... of a fill, past one block": (BOTH, lambda mask: asc.duplicate(z(), 0, mask, 1, 0, 8), 9, 8),
    "... of select": (BOTH, lambda stride: asc.select(z(), y(asc.uint8), x(), x(), BY_TENSOR, 64, 1, asc.BinaryRepeatParams(stride)), 0, 1),
    "select partly in place": (BOTH, lambda at: asc.select(x()[at:], y(asc.uint8), x(), z(), BY_TENSOR, 128), 8, 0),
    "a running total of int16": (BOTH, add_up, asc.int16, asc.half),
    "repeats of bytes": (NEW, lambda dtype: asc.add(z(dtype), x(dtype), y(dtype), 32, 1, BINARY), asc.int8, asc.int16),
    "repeats of 64 bits": (NEW, lambda dtype: asc.duplicate(z(dtype), 0, 32, 1, 1, 8), asc.int64, asc.int32),
    "... in a reduction": (NEW, lambda dtype: asc.reduce_max(z(dtype), x(dtype), y(dtype), 32, 1, 8), asc.int64, asc.int32),
    "a shift that rounds": (NEW, lambda rounds: asc.shift_right(z(asc.int32), x(asc.int32), 1, 64, 1, UNARY, rounds), True, False),
    "a comparison into the register": (BOTH, lambda dtype: asc.compare(x(dtype), y(dtype), asc.CMPMODE.EQ, 64, BINARY), asc.int32, asc.float32),
    "gather_mask's pattern": (BOTH, lambda dtype: asc.gather_mask(z(), x(), y(dtype), False, 0, asc.GatherMaskParams()), asc.uint16, asc.uint32),
    "a sum of int16 widens": (NEW, lambda dtype: asc.whole_reduce_sum(z(dtype), x(asc.int16), 128, 1, 1, 1, 8), asc.int16, asc.int32),
    "a sum of half does not": (BOTH, lambda dtype: asc.whole_reduce_sum(z(dtype), x(asc.half), 128, 1, 1, 1, 8), asc.float32, asc.half),
    "a half's index": (BOTH, lambda count: asc.reduce_max(z(asc.half), ub(32768, count, asc.half), ub(8192, 2048, asc.half), count, True), 65537, 65536),
    "a square's sizes": (BOTH, lambda side: transpose(asc.uint16, 0, 0, side, side), 0, 16),
    "a square's dtype": (OLD, lambda dtype: transpose(dtype, 0, 0, 16, 16), asc.half, asc.uint16),
    "an image of whole blocks": (BOTH, lambda width: transpose(asc.half, 1, 2, 4, width, NCHW), 3, 4),
    "a square partly in place": (BOTH, lambda at: asc.transpose(x(asc.half)[at:], x(asc.half)), 16, 0),
    "a bias of bfloat16": (OLD, lambda dtype: bias(dtype, 2), asc.bfloat16, asc.half),
    "a bias in pairs of pieces": (NEW, lambda length: bias(asc.bfloat16, length), 1, 2),
    "filling L0": (NEW, fill, P.A2, P.A1),
    "filling with bytes": (BOTH, lambda dtype: fill(P.A1, dtype), asc.int8, asc.int16),
    "transposing into L0A": (NEW, transposed_into, P.A2, P.B2),
    "transposing int16": (BOTH, lambda dtype: transposed_into(P.B2, dtype), asc.int16, asc.half),
    "turning GEMV off": (OLD, lambda is_off: mmad(disable_gemv=is_off), True, False),
    "a unit flag of 1": (BOTH, lambda flag: mmad(unit_flag=flag), 1, 2),
}  # fmt: skip


@pytest.mark.parametrize(("chips", "call", "wrong", "right"), RULES.values(), ids=RULES)
def test_a_rule_and_its_twin(chips, call, wrong, right):
    for chip in chips:
        assert alarms(launch(lambda: call(wrong), chip=chip)) == ["unsupported"]
        assert alarms(launch(lambda: call(right), chip=chip)) == []


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("gather's repeats wrap", "950PR"),
        ("a shift that rounds", "910B1"),
        ("a square's dtype", "950PR"),
        ("a bias of bfloat16", "950PR"),
        ("filling L0", "910B1"),
        ("transposing into L0A", "910B1"),
        ("turning GEMV off", "950PR"),
    ],
)
def test_the_other_chip_takes_it(name, other):
    _, call, wrong, _ = RULES[name]
    assert not alarms(launch(lambda: call(wrong), chip=other))


@pytest.mark.parametrize(("place", "kinds"), [(1, ["misaligned"]), (2, [])])
def test_an_extreme_and_its_index_are_aligned_as_a_pair(place, kinds):
    assert alarms(launch(lambda: asc.reduce_max(z()[place:], x(), y(), 64, True))) == kinds


@pytest.mark.parametrize(("value", "kinds"), [(1, ["unsupported"]), (0, [])])
def test_64_bits_are_padded_only_with_0(value, kinds):
    def body(data):
        padding = asc.DataCopyPadExtParams(asc.int64, True, 0, 1, value)
        asc.data_copy_pad(z(asc.int64), data, asc.DataCopyExtParams(1, 24), padding)

    assert alarms(launch(body, zeros(3, "int64"))) == kinds


def test_transposing_images_spoils_the_scratch():
    def body(kept, data):
        asc.abs(y(), kept.reinterpret_cast(asc.float32), 8)
        asc.transpose(ub(65536, 32, asc.half), data, kept, asc.TransposeParamsExt(1, 2, 4, 4, NCHW))

    assert alarms(on_chip(body, zeros(2048, "uint8"), floats(32, "half"))[1]) == ["uninitialized"]


WORDS = np.full(128, 30000, "int16")
LONGS = np.arange(-16, 16) * 1000
RAMP = np.arange(1, 65, dtype="float32")
TINY = np.full(8, 1e-40, "float32")
# The call, its sources, and its result on 3510.
ON_3510 = {
    "a sum of int16": (lambda z, x: asc.whole_reduce_sum(z, x, 128, 1, 1, 1, 8), [WORDS], np.int32([128 * 30000])),
    "empty blocks of a sum": (lambda z, x: asc.block_reduce_sum(z, x, 1, 8, 1, 1, 8), [RAMP], np.float32([36] + [0] * 7)),
    "... of a maximum": (lambda z, x: asc.block_reduce_max(z, x, 1, 8, 1, 1, 8), [RAMP], np.float32([8] + [-np.inf] * 7)),
    "... of a minimum": (lambda z, x: asc.block_reduce_min(z, x, 1, 8, 1, 1, 8), [RAMP], np.float32([1] + [np.inf] * 7)),
    "empty pairs": (lambda z, x: asc.pair_reduce_sum(z, x, 1, 3, 1, 1, 8), [RAMP], np.float32([3, 3] + [0] * 30)),
    "exp flushes": (lambda z, x: asc.exp(z, x, 2), [np.float32([-100, 0])], np.float32([0, 1])),
    "... halves too": (lambda z, x: asc.exp(z, x, 2), [np.float16([-12, 0])], np.float16([0, 1])),
    "ln flushes": (lambda z, x: asc.ln(z, x, 1), [TINY], np.float32([-np.inf])),
    "sqrt flushes": (lambda z, x: asc.sqrt(z, x, 1), [TINY], np.float32([0])),
    "rsqrt flushes": (lambda z, x: asc.rsqrt(z, x, 1), [TINY], np.float32([np.inf])),
    "reciprocal flushes": (lambda z, x: asc.reciprocal(z, x, 1), [np.float32([3e38])], np.float32([0])),
    "div flushes": (lambda z, x, y: asc.div(z, x, y, 1), [TINY, RAMP], np.float32([0])),
    "not of floats": (lambda z, x: asc.bitwise_not(z, x, 64), [RAMP], (~RAMP.view("uint32")).view("float32")),
    "a product of int64, narrowed": (lambda z, x: asc.mul_cast(z, x, x, 32), [LONGS], np.int32(LONGS**2)),
    "a sum of int64, narrowed": (lambda z, x: asc.add_relu_cast(z, x, x, 32), [LONGS], np.float32(np.maximum(2 * LONGS, 0))),
}  # fmt: skip


@pytest.mark.parametrize(("call", "sources", "expected"), ON_3510.values(), ids=ON_3510)
def test_what_3510_computes_and_2201_does_not(call, sources, expected):
    before = np.full_like(expected, 7)
    result, run = on_chip(call, before, *sources, chip="950PR")
    assert (result.tolist(), alarms(run)) == (expected.tolist(), [])
    result, run = on_chip(call, before, *sources, chip="910B1")
    assert alarms(run) == ["unsupported"] or not np.array_equal(result, expected)


@pytest.mark.parametrize("chip", BOTH)
def test_cast_none_rounds_to_even_where_the_chip_takes_it(chip):
    halves = np.float16([0.5, 1.5, 300])
    result, run = on_chip(
        lambda z, x: asc.cast(z, x, asc.RoundMode.CAST_NONE, 3), zeros(3, "int8"), halves, chip=chip
    )
    assert (result.tolist(), alarms(run)) == ([0, 2, 127], [])


def test_rounding_a_float_drops_the_sign_of_0():
    result, _ = on_chip(lambda z, x: asc.cast(z, x, asc.RoundMode.CAST_RINT, 1), zeros(1), np.float32([-0.0]))
    assert not np.signbit(result[0])


def test_a_path_that_only_3510_has_is_not_called_a_mistake_there():
    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
    def kernel():
        asc.data_copy(local(P.A1, 16), z(asc.half), 16)

    with pytest.raises(asc.NotEmulatedError, match="UB -> L1"):
        vtlib.emulate(kernel, cores=1, chip="950PR")


@pytest.mark.parametrize(("mode", "kinds"), [(4, []), (2, ["unsupported"])])
def test_the_scalar_unit_signals_only_in_mode_4(mode, kinds):
    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
    def kernel():
        if asc.ascend_is_aic():
            asc.cross_core_set_flag(0, mode, asc.PipeID.PIPE_S)
        elif asc.get_sub_block_idx() == 0:
            asc.cross_core_wait_flag(0, mode)

    assert alarms(vtlib.emulate(kernel, cores=1, chip="950PR"))[:1] == kinds


@pytest.mark.parametrize(
    "call",
    [
        lambda gm: asc.load_data(local(P.A1, 256), gm, asc.LoadData2DParams()),
        lambda gm: asc.load_data(local(P.A2, 256), gm, asc.LoadData2DParams()),
        lambda gm: asc.data_copy(z(asc.half), gm, asc.Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0)),
        lambda gm: asc.fixpipe(
            local(P.A1, 256), local(P.CO1, 256, asc.float32), asc.FixpipeParamsV220(16, 16, 16, 16)
        ),
    ],
)
def test_a_legal_path_that_is_not_emulated_is_refused_and_no_finding(call):
    with pytest.raises(asc.NotEmulatedError):
        launch(call, zeros(256, "half"))


@pytest.mark.parametrize(("byte", "kinds"), [(2, ["misaligned"]), (4, [])])
def test_a_copy_starts_on_an_element_of_gm(byte, kinds):
    def body(data):
        asc.data_copy(z(), data[byte:].reinterpret_cast(asc.float32), 8)

    assert alarms(launch(body, zeros(64, "uint8"))) == kinds


@pytest.mark.parametrize(("source_byte", "found"), [(512, []), (480, ["unsupported"]), (0, ["unsupported"])])
def test_a_cast_may_widen_from_the_upper_half_of_its_result(source_byte, found):
    def body(x_gm, z_gm):
        wide = ub(0, 256)
        narrow = wide.reinterpret_cast(asc.half)[source_byte // 2 :]
        load(narrow, x_gm, 256)
        asc.cast(wide, narrow, asc.RoundMode.CAST_NONE, 256)
        store(z_gm, wide, 256)

    x, z = floats(256, "float16"), zeros(256)
    assert alarms(launch(body, x, z)) == found
    assert found or np.array_equal(x, z)
