"""One vector call: its arguments bound to a form of its row, checked, and turned into lanes and operands."""

from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from vtlib.asc.calls import describe, expect, in_range, integer, state
from vtlib.asc.lacking import not_emulated
from vtlib.asc.masks import Mask
from vtlib.asc.scalars import as_element, note_scalar
from vtlib.asc.tensors import LocalTensor, Tensor, expect_tensor, name_of
from vtlib.emulator.access import Access
from vtlib.emulator.core import Core, Halt
from vtlib.emulator.findings import Region
from vtlib.emulator.vector.functions import Work
from vtlib.emulator.vector.lanes import Lanes, Steps, clash, lay_out
from vtlib.emulator.vector.table import ROWS, Form, Row
from vtlib.hardware import REPEAT_BYTES, DType
from vtlib.hardware.pipes import V
from vtlib.hardware.sizes import MOST_REPEATS
from vtlib.messages import Message
from vtlib.messages.findings import Label, OutOfBounds, Precision, Unsupported
from vtlib.messages.message import Name
from vtlib.messages.refusals import Calling, Lacking

_SWITCHES = ("is_set_mask", "cal_index", "round_en")


@cache
def parameters(form: Form) -> list[tuple[list[str], int]]:
    """Each way to call it: the names, and how many of them must be given."""
    ways = [f"{form.operands} {lanes}".split() for lanes in form.lanes]
    return [([it.rstrip("=") for it in way], sum(not it.endswith("=") for it in way)) for way in ways]


def signatures(row: Row) -> list[str]:
    return [f"{row.name}({', '.join(names[:needed])})" for names, needed in parameters(row.form)]


def _bind(row: Row, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    for names, needed in parameters(row.form):
        given = dict(zip(names, args))  # noqa: B905
        if len(args) == needed and not kwargs:
            return given
        fits = len(args) <= len(names) and all(it in names[len(args) :] for it in kwargs)
        given |= kwargs
        are_switches = all(isinstance(given.get(it, True), bool | np.bool_) for it in _SWITCHES)
        if fits and are_switches and all(it in given for it in names[:needed]):
            return given
    known, (first, *others) = {it for names, _ in parameters(row.form) for it in names}, signatures(row)
    if unknown := [it for it in kwargs if it not in known]:
        not_emulated(Lacking.WITH(call=f"asc.{row.name}", options=", ".join(unknown)))
    if len(args) + len(kwargs) == len(row.form.operands.split()) and "count" in known:
        raise TypeError(Calling.NEEDS_COUNT(call=row.name, signature=first))
    ways = Calling.EITHER(first=first, second=others[0]) if others else first
    raise TypeError(Calling.NO_SUCH_FORM(call=row.name, signatures=ways))


class VectorCall:
    def __init__(self, core: Core, row: Row, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.core, self.row, self.given = core, row, _bind(row, args, kwargs)
        self._scalar: object = None

    @property
    def name(self) -> Name:
        return Name(self.row.cpp[0] if self.core.front.cpp else self.row.name)

    def tensor(self, role: str) -> Tensor:
        tensor = self.given[role]
        if type(tensor) is LocalTensor and tensor._buffer.memory.name in ("UB", "CMPMASK"):
            return tensor
        if isinstance(tensor, Real) and role.startswith("src") and "scalar" not in self.given:
            other = next((it for it in (f"{self.row.name}s", f"{self.row.name}_scalar") if it in ROWS), None)
            words = Calling.USE_SCALAR_FORM if other else Calling.USE_DUPLICATE
            raise TypeError(words(call=self.row.name, given=describe(tensor), other=other))
        buffer = expect_tensor(self.row.name, role, tensor, signatures(self.row)[0])._buffer
        self.core.fault(
            Unsupported.NOT_IN_UB(call=self.name, name=name_of(self.core, buffer), memory=buffer.memory.name)
        )

    def alike(self, *roles: str) -> list[Tensor]:
        """Tensors that must have one dtype, and one that the chip offers."""
        core, tensors = self.core, [self.tensor(it) for it in roles]
        dtype = tensors[0].dtype
        if len({it.dtype for it in tensors}) > 1:
            kinds = ", ".join(
                str(Label.TYPED(name=name_of(core, it._buffer), dtype=it.dtype)) for it in tensors
            )
            core.fault(Unsupported.MIXED_DTYPES(call=self.name, kinds=kinds))
        if dtype not in (offered := self.row.offered(core.chip.arch)):
            said = Unsupported.NO_SUCH_DTYPE(
                chip=core.chip.name, call=self.name, dtype=dtype, offered=", ".join(offered)
            )
            core.complain(said)
            if dtype.is_float() and offered[0].is_int():
                raise Halt  # bits and shifts have no meaning for floats, so there is nothing to go on with
        if self.row.is_approximate and core.chip.arch == 2201:
            tolerance = "1e-4" if dtype is DType.FLOAT32 else "1e-3"
            core.complain(
                Precision.APPROXIMATE(chip=core.chip.name, call=self.name, tolerance=tolerance, dtype=dtype)
            )
        return tensors

    def typed(self, role: str, *wanted: DType) -> Tensor:
        if (tensor := self.tensor(role)).dtype not in wanted:
            facts = {
                "name": name_of(self.core, tensor._buffer),
                "dtype": tensor.dtype,
                "wanted": " / ".join(wanted),
            }
            self.core.fault(Unsupported.WRONG_DTYPE(call=self.name, role=role, **facts))
        return tensor

    def scalar(self, role: str, dtype: DType) -> np.generic:
        self._scalar, other = self.given[role], self.row.name.removesuffix("_scalar").removesuffix("s")
        if isinstance(self._scalar, Tensor) and other != self.row.name and other in ROWS:
            raise TypeError(Calling.USE_TENSOR_FORM(call=self.row.name, other=other))
        return as_element(role, self._scalar, dtype, self.row.name)

    def choice(self, role: str, kind: type[Any]) -> str:
        return str(expect(role, self.given[role], kind, signatures(self.row)[0]).name)

    def number(self, role: str, most: int | tuple[int, int]) -> int:
        return in_range(self.core, self.row.name, role, self.given[role], most)

    def repeats(self, most: int = MOST_REPEATS) -> int:
        role = next(it for it in ("repeat_times", "repeat_time", "repeat") if it in self.given)
        if most == MOST_REPEATS < integer(role, self.given[role], self.row.name):
            self.core.fault(Unsupported.TOO_MANY_REPEATS(call=self.name, value=self.given[role]))
        return self.number(role, most)

    def lanes(self, widest_bytes: int, most_repeats: int = MOST_REPEATS) -> Lanes | None:
        """None if no lane takes part, which makes the call do nothing."""
        core, given, width = self.core, self.given, REPEAT_BYTES // widest_bytes
        register, sets_mask = state(core, Mask), given.get("is_set_mask", True)
        if "count" in given and sets_mask:
            if (count := integer("count", given["count"], self.row.name)) < 0:
                core.fault(Unsupported.NEGATIVE_COUNT(call=self.name, count=count))
            register.value, register.counts = Mask.value, False  # as the call leaves it
            lanes = Lanes.first(count, width)
        else:
            if sets_mask:
                register.put(core, self.row.name, given["mask"], register.counts)
                if not register.counts and register.value >> width and np.ndim(given["mask"]) == 0:
                    core.complain(Unsupported.MASK_TOO_WIDE(call=self.name, lanes=given["mask"], width=width))
            if register.counts:
                lanes = Lanes.first(register.value % 2**32, width)
            else:
                lanes = Lanes(
                    width, 1 if "count" in given else self.repeats(most_repeats), register.value % 2**width
                )
        if lanes.repeats and lanes.mask:
            return lanes
        if core.chip.arch == 3510:
            core.complain(Unsupported.ZERO_COUNT(call=self.name, chip=core.chip.name))
        return None

    def steps(self, role: str, kind: type[Any]) -> Steps | None:
        """An operand's strides, from the call's `repeat_params`."""
        if "repeat_params" not in self.given:
            return None
        params = expect("repeat_params", self.given["repeat_params"], kind, signatures(self.row)[-1])
        return Steps(
            *(
                in_range(self.core, kind.__name__, it, getattr(params, it), most)
                for it, most in params.steps(role)
            )
        )

    def operand(self, tensor: Tensor, lanes: Lanes, steps: Steps | None) -> Access:
        hint = OutOfBounds.VECTOR_UNITS() if steps else None
        return tensor._access(self.core, lay_out(lanes, tensor.dtype.size_bytes, steps), 0, 0, hint)

    def require_apart(self, write: Access, read: Access) -> None:
        if write.meets(read) and clash(
            write.pattern, read.pattern, read.start - write.start, 1, anywhere=True
        ):
            _overlap(self.core, self.name, write, read, Unsupported.NOT_APART)

    def issue(
        self, work: Work, writes: tuple[Access, ...], reads: tuple[Access, ...], by_lane: bool = False
    ) -> None:
        """`by_lane` says that every operand has an element for each lane, so that repeats can run in turn."""
        dst, repeats = writes[-1], work.lanes.repeats
        for index, read in enumerate(reads if repeats > 1 or by_lane else ()):
            if read.meets(dst) and not self.core.trace.strays & {dst, read}:
                if not work.steps:
                    if by_lane:
                        check_overlap(self.core, self.name, dst, read)
                elif how := clash(dst.pattern, read.pattern, read.start - dst.start, repeats):
                    may_feed = (self.row.accumulates and index == 1) or (
                        self.row.reads_dst and read is reads[-1]
                    )
                    stands_still = any(it and not it.repeat for it in (work.steps[0], work.steps[index + 1]))
                    if how == "partly" or not (may_feed and stands_still):
                        _overlap(
                            self.core,
                            self.name,
                            dst,
                            read,
                            Unsupported.FEEDS_ITSELF if how == "feeds" else Unsupported.OVERLAP,
                        )
        in_turn = by_lane and bool(work.steps) and len(dst.shape) > 1
        in_turn = in_turn and (
            dst.pattern.overlaps_itself
            or any(it.meets(dst) and it.pattern is not dst.pattern for it in reads)
        )
        instruction = self.core.issue(
            self.row.stepwise_op if in_turn else self.row.op, V, work, writes, reads
        )
        note_scalar(self.core, instruction, self._scalar)


def check_overlap(core: Core, call: Name, write: Access, read: Access, in_step: bool = True) -> None:
    """A result may lie exactly on a source, or wholly behind what each repeat has yet to read."""
    is_behind = write.start == read.start or write.start + REPEAT_BYTES <= read.start
    is_safe = in_step and is_behind and write.dtype.size_bytes <= read.dtype.size_bytes
    if write.meets(read) and not is_safe and not core.trace.strays & {write, read}:
        _overlap(core, call, write, read, Unsupported.OVERLAP)


def _overlap(core: Core, call: Name, write: Access, read: Access, words: Unsupported) -> None:
    shared = Region("UB", max(write.start, read.start), min(write.stop, read.stop))
    said: Message = words(
        call=call, dst=write.name, dst_start=write.start, name=read.name, src_start=read.start, region=shared
    )
    core.complain(said, shared)
