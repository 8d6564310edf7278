"""The vector calls, in their count forms. Each checks its operands and issues one row of the emulator's table."""

from collections.abc import Sequence
from typing import Any, Protocol

from vtlib.asc.calls import enter, expect, integer, not_emulated, only_count_form
from vtlib.asc.enums import RoundMode
from vtlib.asc.scalars import as_element, note_scalar
from vtlib.asc.tensors import LocalTensor, Tensor, expect_tensor, name_of
from vtlib.emulator.casts import CAST_MODES
from vtlib.emulator.core import Core
from vtlib.emulator.findings import Region
from vtlib.emulator.memory import Access
from vtlib.emulator.vector import ROWS
from vtlib.hardware import REPEAT_BYTES, DType, ceil_div
from vtlib.hardware.pipes import V

_MISSING: Any = None  # a count that was not given; the masked forms have none


class _Binary(Protocol):
    def __call__(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int) -> None: ...


class _WithScalar(Protocol):
    def __call__(self, dst: LocalTensor, src: LocalTensor, scalar: float, count: int) -> None: ...


class _Unary(Protocol):
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...


class _Reduction(Protocol):
    def __call__(
        self, dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int
    ) -> None: ...


def _named(call: Any, name: str, doc: str) -> Any:
    call.__name__ = call.__qualname__ = name
    call.__doc__ = f"{doc}, over the first `count` elements."
    return call


def binary(name: str, doc: str) -> _Binary:
    def call(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: int = _MISSING,
        *more: Any,
        **options: Any,
    ) -> None:
        core = enter(f"asc.{name}")
        count = _check(core, name, "src0, src1", (dst, src0, src1), count, more, options)
        _issue(core, name, None, count, dst, src0, src1)

    return _named(call, name, doc)  # type: ignore[no-any-return]


def with_scalar(name: str, doc: str) -> _WithScalar:
    def call(
        dst: LocalTensor, src: LocalTensor, scalar: float, count: int = _MISSING, *more: Any, **options: Any
    ) -> None:
        core = enter(f"asc.{name}")
        count = _check(core, name, "src, scalar", (dst, src), count, more, options)
        sources = (src, dst) if name == "axpy" else (src,)
        _issue(
            core, name, as_element(f"{name}'s scalar", scalar, src.dtype), count, dst, *sources, scalar=scalar
        )

    return _named(call, name, doc)  # type: ignore[no-any-return]


def unary(name: str, doc: str) -> _Unary:
    def call(dst: LocalTensor, src: LocalTensor, count: int = _MISSING, *more: Any, **options: Any) -> None:
        core = enter(f"asc.{name}")
        _issue(core, name, None, _check(core, name, "src", (dst, src), count, more, options), dst, src)

    return _named(call, name, doc)  # type: ignore[no-any-return]


def reduction(name: str, doc: str) -> _Reduction:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        shared_tmp_buffer: LocalTensor,
        count: int = _MISSING,
        *more: Any,
        **options: Any,
    ) -> None:
        core = enter(f"asc.{name}")
        count = _check(
            core, name, "src, shared_tmp_buffer", (dst, src, shared_tmp_buffer), count, more, options
        )
        if count:
            size = src.dtype.size_bytes
            scratch = shared_tmp_buffer._access(
                core, ceil_div(count * size, REPEAT_BYTES) * size
            )  # one a repeat
            core.issue(
                ROWS[name].op,
                V,
                None,
                (scratch, dst._access(core, size, size)),
                (src._access(core, count * size),),
            )

    return _named(call, name, doc)  # type: ignore[no-any-return]


def duplicate(dst: LocalTensor, scalar: float, count: int = _MISSING, *more: Any, **options: Any) -> None:
    """dst = scalar, over the first `count` elements."""
    core = enter("asc.duplicate")
    count = _check(core, "duplicate", "scalar", (dst,), count, more, options)
    _issue(core, "duplicate", as_element("duplicate's scalar", scalar, dst.dtype), count, dst, scalar=scalar)


def cast(
    dst: LocalTensor, src: LocalTensor, round_mode: Any, count: int = _MISSING, *more: Any, **options: Any
) -> None:
    """dst = src in dst's dtype, over the first `count` elements."""
    core = enter("asc.cast")
    mode = expect("round_mode", round_mode, RoundMode, "cast(dst, src, round_mode, count)").name
    count = _check(core, "cast", "src, round_mode", (dst, src), count, more, options)
    if (src.dtype, dst.dtype) == (DType.INT32, DType.FLOAT16):
        not_emulated("asc.cast from int32 to half, which needs set_deq_scale,")
    casts = CAST_MODES[core.chip.arch]
    modes = casts.get((src.dtype, dst.dtype), ())
    if mode not in modes:
        targets = ", ".join(to for from_, to in casts if from_ is src.dtype)
        rule = f"it takes {', '.join(modes)}" if modes else f"{src.dtype} converts only to {targets}"
        text = (
            f"a {core.chip.name} has no cast ({{here}}) from {src.dtype} to {dst.dtype} with {mode}: {rule}."
        )
        core.complain("unsupported", text)
    _issue(core, "cast", mode, count, dst, src)


def _check(
    core: Core,
    name: str,
    middle: str,
    tensors: Sequence[Tensor],
    count: int,
    more: tuple[Any, ...],
    options: dict[str, Any],
) -> int:
    """Check the operands' kinds, places and dtypes, and return the count."""
    if more or options:
        only_count_form(name, more, options)
    for tensor in tensors:
        if type(tensor) is not LocalTensor or tensor._buffer.memory.name != "UB":
            buffer = expect_tensor(f"{name}'s operand", tensor, f"{name}(dst, {middle}, count)")._buffer
            text = (
                f"{name} ({{here}}) works in UB, and {name_of(core, buffer)} is in {buffer.memory.name}: copy "
                "it to UB first."
            )
            core.fault("unsupported", text)
    dtype = tensors[0].dtype
    for tensor in tensors:
        if (
            tensor.dtype is not dtype
            and name != "cast"
            and (name, dtype, tensor.dtype) != ("axpy", "float32", "float16")
        ):
            kinds = ", ".join(f"{name_of(core, it._buffer)} is {it.dtype}" for it in tensors)
            core.fault(
                "unsupported",
                f"{name} ({{here}}) takes operands of one dtype, and {kinds}. Convert with asc.cast.",
            )
    if dtype not in (offered := ROWS[name].dtypes[core.chip.arch]):
        text = (
            f"a {core.chip.name} has no {name} ({{here}}) for {dtype}, only for {', '.join(offered)}. Cast "
            "there and back."
        )
        core.complain("unsupported", text)
    if type(count) is not int:
        if count is _MISSING:
            raise TypeError(f"{name} needs a count: {name}(dst, {middle}, count)")
        count = integer(f"{name}'s count", count)
    if count < 0:
        core.fault(
            "unsupported", f"{name} ({{here}}) has a count of {count}, and a count cannot be negative."
        )
    if count == 0 and core.chip.arch == 3510:
        core.complain(
            "unsupported",
            f"{name} ({{here}}) has a count of 0, which a {core.chip.name} may not skip. Put it under an if.",
        )
    return count


def _issue(
    core: Core, name: str, params: object, count: int, dst: Tensor, *sources: Tensor, scalar: object = None
) -> None:
    if count:
        write = dst._access(core, count * dst.dtype.size_bytes)
        reads = tuple([source._access(core, count * source.dtype.size_bytes) for source in sources])
        for read in reads:
            if read.start < write.stop and write.start < read.stop:
                check_overlap(core, name, write, read)
        instruction = core.issue(ROWS[name].op, V, params, (write,), reads)
        if scalar is not None:
            note_scalar(core, instruction, scalar)


def check_overlap(core: Core, name: str, write: Access, read: Access, in_step: bool = True) -> None:
    """A result may lie exactly on a source, or wholly behind what each repeat has yet to read."""
    if write.stop <= read.start or read.stop <= write.start or core.trace.strays & {write, read}:
        return
    narrows_or_keeps = write.dtype.size_bytes <= read.dtype.size_bytes
    if (
        in_step
        and narrows_or_keeps
        and (write.start == read.start or write.start + REPEAT_BYTES <= read.start)
    ):
        return
    shared = Region("UB", max(write.start, read.start), min(write.stop, read.stop))
    text = (
        f"{name} ({{here}}) writes {write.name} from UB byte {write.start} while it reads {read.name} from byte "
        f"{read.start}, and the two partly overlap ({shared}). Work exactly in place, or in another buffer."
    )
    core.complain("unsupported", text, shared)
