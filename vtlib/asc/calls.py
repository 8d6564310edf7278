"""The description of a call: its names, its forms, its dtypes on each chip, and what it leaves in registers.

A form is an annotated function. A call first checks its arguments against those annotations; then the function
makes its accesses, and issues. `vtlib.cpp` declares the call from the same description.
"""

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, get_args

from vtlib.emulator import this_core
from vtlib.hardware import Chip, DType, PerChip
from vtlib.messages import tr

from .arguments import NothingToDo, accepts, check_dtypes, checker, wrong_types
from .lacking import lacks_option
from .marks import Alias, T
from .parameters import NO_DEFAULT, Parameter, parameters_of

R = TypeVar("R")
Leaves = Mapping[str, object] | PerChip[Mapping[str, object]]  # by register; None is for what is then unknown
CALLS: dict[str, "Call"] = {}  # by name, and a method's with its class


class Group:
    """Parameters that many forms end with. A function takes them as one, and has a form for each kind of group."""

    __slots__ = ()


@dataclass(frozen=True)
class Form:
    function: Callable[..., Any]
    own: tuple[Parameter, ...]
    group: type[Group] | None = None

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.own + parameters_of(self.group) if self.group else self.own

    @cached_property
    def alike(self) -> list[list[int]]:
        """The places of the tensors that share each type variable, those of T first."""
        places: dict[object, list[int]] = {T: []}
        for place, parameter in enumerate(self.own):
            if isinstance(parameter.element, TypeVar):
                places.setdefault(parameter.element, []).append(place)
        return list(places.values())

    @property
    def returns(self) -> Any:
        return inspect.signature(self.function).return_annotation

    def places(self, positional: int, keywords: Sequence[str]) -> list[int] | None:
        """Which parameter each argument is for, or None if they do not fit."""
        by_name = {parameter.name: place for place, parameter in enumerate(self.parameters)}
        by_name |= {
            alias.name: by_name[parameter.name] for parameter in self.own if (alias := parameter.mark(Alias))
        }
        places = [*range(positional), *(by_name.get(keyword, -1) for keyword in keywords)]
        needed = {place for place, parameter in enumerate(self.parameters) if parameter.default is NO_DEFAULT}
        fits = len(set(places)) == len(places) and needed <= set(places) <= set(by_name.values())
        return places if fits else None


class _Binding:
    """A form, as arguments of certain types fit it. What their types settle is not checked again."""

    def __init__(self, call: "Call", form: Form, chip: Chip, given: Mapping[int, object]) -> None:
        """`given` has the arguments in the order of the call, by their parameters' places."""
        self._form = form
        self._places = list(given)
        self._is_in_order = self._places == list(range(len(given)))
        self._defaults = [parameter.default for parameter in form.parameters]
        self._checks = [
            (place, check)
            for place, value in sorted(given.items())
            if (check := checker(form.parameters[place], chip, call.name, type(value)))
        ]
        self._offered = call.dtypes.on(chip) if call.dtypes else None
        self._has_dtypes = call.dtypes or any(len(alike) > 1 for alike in form.alike)
        self._leaves = call.leaves.on(chip) if isinstance(call.leaves, PerChip) else call.leaves

    def shortest_way(self) -> Callable[..., Any]:
        """Most flags, copies and queue calls need nothing round their function."""
        needs_more = self._checks or self._has_dtypes or self._leaves or self._form.group
        return self._make if needs_more or not self._is_in_order else self._form.function

    def _make(self, *given: Any) -> Any:
        form = self._form
        arguments = self._defaults.copy()
        if self._is_in_order:
            arguments[: len(given)] = given
        else:
            for place, value in zip(self._places, given, strict=True):
                arguments[place] = value
        try:
            for place, check in self._checks:
                arguments[place] = check(arguments[place])
            if self._has_dtypes:
                check_dtypes(arguments, form.alike, self._offered)
            if form.group:
                arguments[len(form.own) :] = [form.group(*arguments[len(form.own) :])]
            return form.function(*arguments)
        finally:
            for register, value in self._leaves.items():
                this_core().leave(register, value)


class _Branch:
    """Of the tree in which a call finds its binding: a step for each argument is quicker than one long key."""

    def __init__(self) -> None:
        self.next: defaultdict[object, _Branch] = defaultdict(_Branch)
        self.make: Callable[..., Any] | None = None


@dataclass(eq=False)
class Call:
    name: str
    functions: list[Callable[..., Any]]
    cpp: str = ""  # its names there, where they are not just its own in CamelCase
    dtypes: PerChip[Sequence[DType]] | None = None
    leaves: Leaves = field(default_factory=dict)
    is_declared: bool = True  # False where a header has to declare it by hand
    _bindings: _Branch = field(default_factory=_Branch)  # by architecture, keywords, and each argument's type

    @cached_property
    def forms(self) -> list[Form]:
        return [form for function in self.functions for form in _forms_of(function)]

    def signature(self, form: Form) -> str:
        needed = (parameter.name for parameter in form.parameters if parameter.default is NO_DEFAULT)
        return f"{self.name}({', '.join(name for name in needed if name != 'self')})"

    def entry(self) -> Callable[..., Any]:
        """The function that a kernel calls."""

        def enter(*args: Any, **kwargs: Any) -> Any:
            core = this_core()
            if not core:
                raise RuntimeError(
                    tr(
                        "{call} was called outside a kernel. Put it in an @asc.jit function, and launch that with "
                        "kernel[cores](...) or vtlib.emulate(kernel, ...)",
                        call=self.name,
                    )
                )
            core.call = self.name
            core.source = core.here()
            branch = self._bindings.next[core.chip.arch]
            if kwargs:
                args += tuple(kwargs.values())
                branch = branch.next[tuple(kwargs)]
            for argument in args:
                branch = branch.next[type(argument)]
            if not branch.make:
                branch.make = self._bind(core.chip, args, list(kwargs))
            try:
                return branch.make(*args)
            except NothingToDo:
                return None

        return enter

    def named_entry(self, summary: str) -> Callable[..., Any]:
        """The same for a row of a table, which has no function of its own to take its name and its help from."""
        entry = self.entry()
        entry.__name__ = entry.__qualname__ = self.name
        entry.__doc__ = "\n".join([summary, "", *map(self.signature, self.forms)])
        entry.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [
                inspect.Parameter(
                    parameter.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=parameter.default
                )
                for parameter in self.forms[0].parameters
            ]
        )
        return entry

    def _bind(self, chip: Chip, args: tuple[Any, ...], keywords: list[str]) -> Callable[..., Any]:
        misfits = []
        for form in self.forms:
            places = form.places(len(args) - len(keywords), keywords)
            if places is None:
                continue
            given = dict(zip(places, args, strict=True))
            values = {form.parameters[place]: value for place, value in sorted(given.items())}
            wrong = {parameter: value for parameter, value in values.items() if not accepts(parameter, value)}
            if not wrong:
                return _Binding(self, form, chip, given).shortest_way()
            if all(parameter.kind is not bool for parameter in wrong):  # else a longer form is meant
                misfits.append((wrong, self.signature(form)))
        if misfits:
            wrong, signature = min(misfits, key=lambda misfit: len(misfit[0]))
            raise wrong_types(self.name, wrong, signature, CALLS)
        raise self._no_such_form(len(args), keywords)

    def _no_such_form(self, count: int, keywords: list[str]) -> TypeError:
        known = {parameter.name for form in self.forms for parameter in form.parameters}
        if unknown := [keyword for keyword in keywords if keyword not in known]:
            lacks_option(", ".join(unknown))
        signatures = list(dict.fromkeys(map(self.signature, self.forms)))
        if [parameter.name for parameter in self.forms[0].parameters[count:]][:1] == ["count"]:
            return TypeError(tr("{call} needs a count: {signature}", call=self.name, signature=signatures[0]))
        words = tr(
            "these arguments fit no form of {call}. It is {signatures}",
            call=self.name,
            signatures=tr(" or ").join(signatures),
        )
        return TypeError(words)


def _forms_of(function: Callable[..., Any]) -> list[Form]:
    parameters = parameters_of(function)
    last = parameters[-1].kind if parameters else None
    groups = [kind for kind in get_args(last) or [last] if inspect.isclass(kind) and issubclass(kind, Group)]
    return [Form(function, parameters[:-1], group) for group in groups] or [Form(function, parameters)]


def call(**description: Any) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Make a function the first form of a call. The keywords are those of `Call`."""

    def describe(function: Callable[..., R]) -> Callable[..., R]:
        path = function.__qualname__.removesuffix(".__init__")
        CALLS[path] = Call(path.rpartition(".")[2], [function], **description)
        return update_wrapper(CALLS[path].entry(), function)

    return describe


def form_of(entry: Callable[..., Any]) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Make a function a further form of a call."""

    def add(function: Callable[..., R]) -> Callable[..., R]:
        CALLS[entry.__qualname__].functions.append(function)
        return function

    return add
