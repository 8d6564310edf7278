"""Makes a core's calls on `vtlib.asc`. include/vt/relay.h has the forms of their arguments."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from vtlib import asc
from vtlib.asc.lacking import NotEmulatedError
from vtlib.asc.scalars import Scalar
from vtlib.messages import Message, tr

from .addresses import Addresses
from .build import Build
from .errors import CrashError
from .server import Server
from .sites import Site
from .spelling import CPP, named


class _Made(NamedTuple):
    """What a handle stands for. A tensor whose address is in no array is None."""

    value: Any
    site: Site
    visit: int


class Calls(Server):
    """One core's calls, and the objects that they have made."""

    def __init__(self, build: Build, who: str, addresses: Addresses) -> None:
        super().__init__(build, who)
        self.addresses = addresses
        self._made = [_Made(None, self.site, 0)]  # by handle
        self._is_method = False
        self._sent: tuple[Any, ...] = ()
        self._arguments: list[Any] = []
        self._unwritten: Any = None  # the latest number that was read from unwritten bytes

    def call(self, sent: list[Any], has_handle: bool) -> Any:
        result = self.make(self.site.python, *sent, keywords=self.site.keywords)
        if has_handle:
            self._made.append(_Made(result, self.site, self.visits[self.site]))
        return result

    def make(self, python: str, *sent: Any, keywords: Sequence[str] = ()) -> Any:
        """The keywords name the last of the arguments."""
        self._is_method = python[0] == "."
        self._sent = sent
        arguments = self._arguments = []  # one by one, so that a fault in one can name it
        count = len(sent) - len(keywords)
        try:
            arguments += map(self._decoded, sent)
            if python == ".set_global_buffer" and arguments[1] is None:
                # Harmless until it is used, as with an optional input.
                self._made[sent[0][0]] = self._made[0]
                return None
            function = getattr(arguments[0], python[1:]) if self._is_method else named(python)
            by_name = dict(zip(keywords, arguments[count:], strict=True)) if keywords else {}
            result = function(*arguments[self._is_method : count], **by_name)
        except (AttributeError, TypeError, ValueError) as error:
            raise self._at_its_line(error) from None
        if isinstance(result, Scalar) and result.origin:
            self._unwritten = result
        return result

    def variable(self, holds: Callable[[object], bool], in_parameters: bool) -> str:
        for position, (sent, argument) in enumerate(zip(self._sent, self._arguments, strict=False)):
            match sent:
                case [int(handle), *view] if holds(argument):
                    made = self._made[handle]
                    written = made.site.written(made.visit)
                    is_whole = in_parameters or not any(view[:1])
                    return (is_whole and (written.result or written.owner)) or self._name_at(position)
        return ""

    def _decoded(self, sent: Any) -> Any:
        if type(sent) is str:
            return named(sent)
        if type(sent) is not list:
            return sent if self._unwritten is None else self._traced(sent)
        if type(sent[0]) is int:
            return self._object(*sent)
        kind, *fields = sent[0].split()
        if kind == "address":
            place = self.addresses.locate(sent[1])
            return place and asc.GlobalAddress(*place, named(sent[2]))
        values = [*map(self._decoded, sent[1:])]
        return values if kind == "list" else named(kind)(**dict(zip(fields, values, strict=True)))

    def _name_at(self, position: int) -> str:
        call = self.site.written(self.visits[self.site])
        texts = (call.owner, *call.arguments) if self._is_method else call.arguments
        return "".join(texts[position : position + 1])

    def _object(self, handle: int, offset_bytes: int = 0, dtype: str = "") -> Any:
        whole = self._made[handle].value
        if whole is None:
            raise CrashError(
                self.said(
                    "{here}: {name} points to no array in GM. Its address is null, or the host's and not from aclrtMalloc, or its offset is wild."  # noqa: E501
                    if handle
                    else "{here}: {name} is used before it has a buffer. Call SetGlobalBuffer, AllocTensor or "
                    "Get first.",
                    name=self._name_at(len(self._arguments)) or tr("a tensor"),
                )
            )
        if dtype and (offset_bytes or dtype != whole.dtype):
            return whole.of(whole.buffer, named(dtype), whole.start + offset_bytes)
        return whole

    def _traced(self, number: Any) -> Any:
        """C++ cannot say where a number came from. Unwritten floats are NaN, though, and arithmetic keeps them so."""
        if type(number) not in (int, float):
            return number
        last = float(self._unwritten)
        are_nan = number != number and last != last
        return self._unwritten if are_nan or 0 != number == last else number

    def _at_its_line(self, error: Exception) -> Exception:
        said = error.args[0]
        if isinstance(said, Message) or isinstance(error, ValueError):
            why = said.worded(CPP) if isinstance(said, Message) else said
            return type(error)(self.said("{here}: {why}", why=why))
        return NotEmulatedError(
            self.said(
                "{here}: {name} is not emulated in this form. course/reference/cpp.md lists what is.",
                name=self.site.cpp,
            )
        )
