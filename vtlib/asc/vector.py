"""The vector calls. Each is made from a row of the emulator's table, and the row's form lays out its operands."""

import inspect
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from vtlib.asc import reductions, selection
from vtlib.asc.calls import enter, state
from vtlib.asc.enums import RoundMode
from vtlib.asc.lacking import not_emulated
from vtlib.asc.masks import Mask
from vtlib.asc.params import BinaryRepeatParams, CopyRepeatParams, UnaryRepeatParams
from vtlib.asc.tensors import Tensor
from vtlib.asc.vector_call import VectorCall, parameters, signatures
from vtlib.emulator.casts import CAST_MODES
from vtlib.emulator.vector import table
from vtlib.emulator.vector.functions import Work
from vtlib.emulator.vector.lanes import Lanes, Steps
from vtlib.hardware import DType
from vtlib.messages.findings import Unsupported


def _lane_by_lane(
    call: VectorCall, tensors: list[Tensor], params: type[Any], scalar: Any = None, mode: Any = None
) -> None:
    """`tensors` is dst, then sources of one dtype."""
    steps = _steps(call, params) if "repeat_params" in call.given else ()
    if lanes := call.lanes(max(tensors[0].dtype.size_bytes, tensors[1].dtype.size_bytes)):
        operands = tuple([call.operand(it, lanes, step) for it, step in zip_longest(tensors, steps)])
        if call.row.reads_dst:
            operands, steps = operands + operands[:1], steps + steps[:1]
        call.issue(Work(lanes, scalar, mode, steps), operands[:1], operands[1:], by_lane=True)


def _steps(call: VectorCall, params: type[Any]) -> tuple[Steps | None, ...]:
    roles = ("dst", "src0", "src1") if params is BinaryRepeatParams else ("dst", "src")
    return tuple(call.steps(role, params) for role in roles)


def _operands(call: VectorCall, *sources: str) -> list[Tensor]:
    if (row := call.row).converts:
        dst = call.tensor("dst")
        pair = (call.tensor(sources[0]).dtype, dst.dtype)
        if pair in row.converts:
            return [dst, *call.alike(*sources)]
        if not row.reads_dst:
            offered = ", ".join(f"{src} -> {to}" for src, to in row.converts)
            call.core.fault(
                Unsupported.NO_CONVERSION(call=call.name, src=pair[0], dst=pair[1], offered=offered)
            )
    return call.alike("dst", *sources)


def _binary(call: VectorCall) -> None:
    _lane_by_lane(call, _operands(call, "src0", "src1"), BinaryRepeatParams)


def _unary(call: VectorCall) -> None:
    _lane_by_lane(call, _operands(call, "src"), UnaryRepeatParams)


def _with_scalar(call: VectorCall) -> None:
    tensors = _operands(call, "src")
    scalar = call.scalar("scalar", tensors[1].dtype)
    if call.row.is_shift and tensors[1].dtype.is_int():
        call.number("scalar", 8 * scalar.itemsize if call.core.chip.arch == 2201 else 2**63)
    _lane_by_lane(call, tensors, UnaryRepeatParams, scalar=scalar, mode=call.given.get("round_en"))


def _cast(call: VectorCall) -> None:
    mode, chip = call.choice("round_mode", RoundMode), call.core.chip
    dst, src = call.tensor("dst"), call.tensor("src")
    if (src.dtype, dst.dtype) == (DType.INT32, DType.FLOAT16):
        not_emulated("asc.cast(int32 -> half, set_deq_scale)")
    casts = CAST_MODES[chip.arch]
    if mode not in (modes := casts.get((src.dtype, dst.dtype), ())):
        offered = ", ".join(modes or [to for from_, to in casts if from_ is src.dtype])
        words = Unsupported.CAST_MODE if modes else Unsupported.CAST_TARGET
        call.core.complain(words(chip=chip.name, src=src.dtype, dst=dst.dtype, mode=mode, offered=offered))
    _lane_by_lane(call, [dst, src], UnaryRepeatParams, mode=mode)


def _fill(call: VectorCall) -> None:
    (dst,) = call.alike("dst")
    scalar, steps = call.scalar("scalar", dst.dtype), None
    if "mask" in call.given:
        steps = Steps(call.number("dst_block_stride", 65535), call.number("dst_repeat_stride", 255))
    if lanes := call.lanes(dst.dtype.size_bytes):
        call.issue(
            Work(lanes, scalar, steps=(steps,) if steps else ()), (call.operand(dst, lanes, steps),), ()
        )


def _copy(call: VectorCall) -> None:
    """In count mode it alone keeps its repeats, and the count is of each."""
    tensors = _operands(call, "src")
    if "count" in call.given or not state(call.core, Mask).counts:
        _lane_by_lane(call, tensors, CopyRepeatParams)
    elif (each := call.lanes(tensors[0].dtype.size_bytes)) and each.total and (repeats := call.repeats()):
        steps = _steps(call, CopyRepeatParams)
        rows = Lanes(each.total, repeats, (1 << each.total) - 1)
        dst, src = (call.operand(it, rows, step) for it, step in zip(tensors, steps, strict=True))
        call.issue(Work(each._replace(repeats=each.repeats * repeats)), (dst,), (src,))


_FORMS: dict[table.Form, Callable[[VectorCall], Any]] = {
    table.BINARY: _binary,
    table.UNARY: _unary,
    table.WITH_SCALAR: _with_scalar,
    table.SHIFT: _with_scalar,
    table.CAST: _cast,
    table.FILL: _fill,
    table.COPY: _copy,
    **reductions.FORMS,
    **selection.FORMS,
}


def _function(row: table.Row) -> Callable[..., Any]:
    lay_out, title = _FORMS[row.form], f"asc.{row.name}"

    def function(*args: Any, **kwargs: Any) -> Any:
        core = enter(title)
        if row.form is table.COMPARE or row.form is table.SELECT:
            args, kwargs = selection.with_register(core, row, args, kwargs)
        return lay_out(VectorCall(core, row, args, kwargs))

    names, needed = parameters(row.form)[0]
    shown = [inspect.Parameter(it, inspect.Parameter.POSITIONAL_OR_KEYWORD) for it in names[:needed]]
    function.__name__ = function.__qualname__ = row.name
    function.__doc__ = "\n".join([f"dst = {row.meaning}.\n", *signatures(row)])
    function.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    return function


CALLS = {name: _function(row) for name, row in table.ROWS.items()}
