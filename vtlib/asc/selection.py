"""How the calls that choose or rearrange lanes lay out their operands; and the register that holds a choice."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vtlib.asc.buffers import new_buffer
from vtlib.asc.calls import enter, expect, state
from vtlib.asc.enums import CMPMODE, SelMode, TransposeType
from vtlib.asc.lacking import not_emulated
from vtlib.asc.params import (
    BinaryRepeatParams,
    GatherMaskParams,
    TransposeParamsExt,
    UnaryRepeatParams,
    fields,
)
from vtlib.asc.tensors import LocalTensor, Tensor
from vtlib.asc.vector_call import VectorCall
from vtlib.emulator.access import Access, flat, listed, strided
from vtlib.emulator.core import Core
from vtlib.emulator.findings import Region
from vtlib.emulator.memory import Declaration
from vtlib.emulator.moves import UB_COPY
from vtlib.emulator.vector import table
from vtlib.emulator.vector.functions import Work
from vtlib.emulator.vector.lanes import Lanes, Steps, lay_out
from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, DType, ceil_div
from vtlib.hardware.pipes import V
from vtlib.hardware.sizes import UB_SCRATCH_START, UINT32_MAX
from vtlib.messages.findings import Capacity, OutOfBounds, Unsupported

_REGISTER_BYTES = 16
_PATTERNS = {
    1: "10",
    2: "01",
    3: "1000",
    4: "0100",
    5: "0010",
    6: "0001",
    7: "1",
}  # of gather_mask, from lane 0


class _Registers:
    comparison: LocalTensor | None = None
    kept = 0  # by the last gather_mask


def _register(core: Core) -> LocalTensor:
    registers = state(core, _Registers)
    if registers.comparison is None:
        home = Declaration(core.launch.memories["CMPMASK"], 0, _REGISTER_BYTES, "CMPMASK")
        registers.comparison = LocalTensor._view(new_buffer(core, home, 0, home.stop), DType.UINT8, 0)
        registers.comparison._name = home.name
    return registers.comparison


def get_cmp_mask(dst: LocalTensor) -> None:
    """Copy out the 128 bits that a `compare` with no dst left in its register."""
    core = enter("asc.get_cmp_mask")
    _copy_bits(core, expect("dst", dst, LocalTensor), _register(core))


def set_cmp_mask(src: LocalTensor) -> None:
    """Fill that register, for a `select` with no sel_mask."""
    core = enter("asc.set_cmp_mask")
    _copy_bits(core, _register(core), expect("src", src, LocalTensor))


def _copy_bits(core: Core, dst: Tensor, src: Tensor) -> None:
    write, read = (_bytes(core, it)._flat(core, _REGISTER_BYTES, _REGISTER_BYTES) for it in (dst, src))
    core.issue(UB_COPY, V, None, (write,), (read,))


def _bytes(core: Core, tensor: Tensor) -> Tensor:
    view = tensor.reinterpret_cast(DType.UINT8)
    view._name = tensor._name or tensor._find_name(core)
    return view


def with_register(
    core: Core, row: table.Row, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The forms of compare and select that use the register, as the usual forms with it for a tensor."""
    if row.form is table.COMPARE and len(args) > 2 and isinstance(args[2], CMPMODE):
        once = ((*args[:4], 1, *args[4:]), kwargs) if len(args) > 4 else (args, kwargs | {"repeat_times": 1})
        return (_register(core), *once[0]), once[1]
    if row.form is table.SELECT and len(args) > 4 and isinstance(args[4], BinaryRepeatParams):
        dst, first, second, repeats, params, *mode = args
        if [*mode, *kwargs.values()] != [SelMode.VSEL_CMPMASK_SPR]:
            not_emulated("asc.select(dst, sel_mask, src0, repeat_times, repeat_params)")
        return (dst, _register(core), first, second, SelMode.VSEL_CMPMASK_SPR, 0, repeats, params, False), {}
    return args, kwargs


def _compare(call: VectorCall) -> None:
    core, mode, is_scalar = call.core, call.choice("cmp_mode", CMPMODE), "src1_scalar" in call.given
    dst, sources = call.typed("dst", DType.UINT8, DType.INT8), call.alike(*["src0", "src1"][: 2 - is_scalar])
    dtype, steps = sources[0].dtype, [call.steps("src", UnaryRepeatParams)] if is_scalar else []
    steps = steps or [call.steps(role, BinaryRepeatParams) for role in ("src0", "src1")]
    scalar = call.scalar("src1_scalar", dtype) if is_scalar else None
    if dtype is DType.INT32 and mode != "EQ" and core.chip.arch == 2201:
        core.complain(Unsupported.INT_COMPARISON(chip=core.chip.name))
    lanes = call.lanes(dtype.size_bytes)
    if lanes and lanes.total is not None and (left := lanes.total % lanes.width):
        core.complain(
            Unsupported.COMPARE_COUNT(call=call.name, count=lanes.total, width=lanes.width, left=left)
        )
        lanes = Lanes.first(lanes.total - left, lanes.width)
    elif lanes and core.chip.arch == 2201 and dst is not _register(core):  # there the mask has no effect
        lanes = lanes._replace(mask=(1 << lanes.width) - 1)
    if lanes and lanes.repeats:
        write = _bytes(core, dst)._flat(core, lanes.repeats * lanes.width // 8)
        reads = tuple(call.operand(it, lanes, step) for it, step in zip(sources, steps, strict=True))
        call.issue(Work(lanes, scalar, mode, (None, *steps) if steps[0] else ()), (write,), reads)


def _select(call: VectorCall) -> None:
    core, mode = call.core, SelMode[call.choice("sel_mode", SelMode)]
    is_scalar = not isinstance(call.given["src1"], Tensor)
    if is_scalar != (mode is SelMode.VSEL_TENSOR_SCALAR_MODE):
        core.fault(Unsupported.SELECT_MODE())
    roles = ["dst", "src0", "src1"][: 3 - is_scalar]
    tensors, steps = call.alike(*roles), [call.steps(role, BinaryRepeatParams) for role in roles]
    bits = _bytes(core, call.typed("sel_mask", DType.UINT8, DType.UINT16, DType.UINT32, DType.UINT64))
    scalar = call.scalar("src1", tensors[0].dtype) if is_scalar else None
    if lanes := call.lanes(tensors[0].dtype.size_bytes):
        count = lanes.total or (lanes.repeats - 1) * lanes.width + lanes.mask.bit_length()
        count = min(count, lanes.width) if mode is SelMode.VSEL_CMPMASK_SPR else count
        dst, *sources = (call.operand(it, lanes, step) for it, step in zip(tensors, steps, strict=True))
        scratch = _reserved(call) if mode is not SelMode.VSEL_CMPMASK_SPR and core.chip.arch == 2201 else ()
        work = Work(lanes, scalar, bool(scratch), (steps[0], None, *steps[1:]) if steps[0] else ())
        call.issue(work, (*scratch, dst), (bits._flat(core, ceil_div(count, 8)), *sources))


def _reserved(call: VectorCall) -> tuple[Access, ...]:
    """What a call that uses the toolkit's part of UB spoils of a tensor that lies there."""
    core, homes = call.core, call.core.trace.declarations
    victim = next((it for it in homes if it.stop > UB_SCRATCH_START and not it.is_retired), None)
    if victim is None:
        return ()
    said = Capacity.SPOILT(call=call.name, start=UB_SCRATCH_START, name=victim.label, source=victim.source)
    core.complain(
        said, Region("UB", max(victim.start, UB_SCRATCH_START), victim.stop), *filter(None, [victim.source])
    )
    buffer = new_buffer(core, victim, victim.start, victim.stop)
    spoilt = Access(victim.label, buffer, DType.UINT8, UB_SCRATCH_START, flat(1, 4 * BLOCK_BYTES))
    core.trace.strays.add(spoilt)
    return (spoilt,)


def _gather(call: VectorCall) -> None:
    core, (dst, src), offsets = call.core, call.alike("dst", "src"), call.typed("src_offset", DType.UINT32)
    size, base = dst.dtype.size_bytes, call.number("src_base", UINT32_MAX)
    steps = Steps(1, call.number("dst_rep_stride", 4095)) if "mask" in call.given else None
    if lanes := call.lanes(size):
        steering = call.operand(offsets, lanes, None)
        values = core.peek(steering)
        at = base + (np.zeros(steering.shape, int) if values is None else values.astype(int))
        if (odd := at[at % size != 0]).size:
            core.fault(Unsupported.BAD_OFFSETS(offset=odd[0], dtype=dst.dtype, size=size))
        write, read = (
            call.operand(dst, lanes, steps),
            src._access(core, listed(size, at), hint=OutOfBounds.GATHER_UNITS()),
        )
        call.require_apart(write, read)
        call.issue(Work(lanes), (write,), (read, steering))


def _gather_mask(call: VectorCall) -> None:
    core, (dst, src) = call.core, call.alike("dst", "src0")
    params, size = expect("params", call.given["params"], GatherMaskParams), dst.dtype.size_bytes
    block, repeats, pitch, bits_pitch = fields(
        core,
        params,
        src0_block_stride=255,
        repeat_times=65535,
        src0_repeat_stride=65535,
        src1_repeat_stride=255,
    )
    width = call.number("mask", UINT32_MAX) if call.given["reduce_mode"] else REPEAT_BYTES // size
    state(core, _Registers).kept, lanes, steering = 0, Lanes(width, repeats, (1 << width) - 1), []
    if not (repeats and width):
        return
    if isinstance(call.given["src1_pattern"], Tensor):
        bits = _bytes(core, call.tensor("src1_pattern"))
        steering = [bits._strided(core, (repeats, ceil_div(width, 8)), (bits_pitch * BLOCK_BYTES, 1))]
        values = core.peek(steering[0])
        keeps = np.ones(width, bool) if values is None else np.unpackbits(values, 1, width, "little") == 1
    else:
        keeps = np.resize([it == "1" for it in _PATTERNS[call.number("src1_pattern", (1, 7))]], width)
    offsets = lay_out(lanes, size, Steps(block, pitch)).offsets[np.broadcast_to(keeps, (repeats, width))]
    if offsets.size:
        state(core, _Registers).kept = offsets.size
        reads = (src._access(core, listed(size, offsets)), *steering)
        call.issue(
            Work(Lanes.first(repeats * width, REPEAT_BYTES // size)), (dst._flat(core, offsets.size),), reads
        )


def get_gather_mask_remain_count() -> int:
    """How many elements the last `gather_mask` kept."""
    return state(enter("asc.get_gather_mask_remain_count"), _Registers).kept


def _transpose(call: VectorCall) -> None:
    core, (dst, src) = call.core, call.alike("dst", "src")
    params = expect("params", call.given.get("params", TransposeParamsExt()), TransposeParamsExt)
    size, batch, rows, columns = dst.dtype.size_bytes, 1, 16, 16
    if params.transpose_type is TransposeType.TRANSPOSE_ND2ND_B16:
        call.typed("src", DType.FLOAT16, DType.INT16, DType.UINT16)
    else:
        batch, channels, height, width = fields(
            core, params, n_size=65535, c_size=4095, h_size=4095, w_size=4095
        )
        to_nhwc = params.transpose_type is TransposeType.TRANSPOSE_NCHW2NHWC
        rows, columns = (channels, height * width) if to_nhwc else (height * width, channels)
        fractals = channels + 2 if to_nhwc else 2 * channels + 1
        _bytes(core, call.tensor("shared_tmp_buffer"))._flat(
            core, fractals * (32 if size == 1 else 16) * BLOCK_BYTES
        )
    if count := batch * rows * columns:
        write = dst._strided(core, (batch, columns, rows), (rows * columns * size, rows * size, size))
        read = src._access(
            core, strided(size, (batch, columns, rows), (rows * columns * size, size, columns * size))
        )
        if params.transpose_type is not TransposeType.TRANSPOSE_ND2ND_B16:
            call.require_apart(write, read)
        call.issue(Work(Lanes.first(count, REPEAT_BYTES // size)), (write,), (read,))


FORMS: dict[table.Form, Callable[[VectorCall], None]] = {
    table.COMPARE: _compare,
    table.COMPARE_SCALAR: _compare,
    table.SELECT: _select,
    table.GATHER: _gather,
    table.GATHER_MASK: _gather_mask,
    table.TRANSPOSE: _transpose,
}
