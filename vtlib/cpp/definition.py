"""What an operator's OpDef declares, and the launch's arguments held to it."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from vtlib.asc.operands import describe
from vtlib.emulator import Array
from vtlib.hardware import Chip
from vtlib.messages import tr

from .dtypes import DATA_TYPES, Dtypes, members
from .errors import CrashError

_OPTIONS = ("optional", "optional", "required", "dynamic", "optional")  # as in ops::Option
_KINDS = {"Int": Integral, "Float": Real, "Bool": Integral, "String": str}
_SCALAR_TYPES = ("u8", "i8", "u4", "i4", "u2", "i2", "u1", "i1", "f4", "f2")  # as in ops::ScalarType
_CONFIGS = {2201: ("ascend910b", "ascend910_93"), 3510: ("ascend950", "ascend910_95")}


@dataclass
class Parameter:
    """An input or an output. `dtypes` has one for each of the OpDef's rows, unless any may go with any row."""

    name: str
    presence: str = "required"  # or "optional"; or "dynamic", for a list of tensors
    dtypes: Sequence[str] = ()
    is_in_rows: bool = True
    is_scalar: bool = False  # it may be given as a number, or a list of them
    is_on_host: bool = True  # a tiling function may read its values
    follows: str = ""  # the input whose dtype it has
    list_lengths: dict[str, int] = field(default_factory=dict, repr=False)  # of its DataType and its Format
    initial: Sequence[np.generic] = ()  # its InitValue: one, or one for each of `dtypes`

    def initialize(self, array: Array) -> None:
        """As a memset does, so a number of another type gives its bits."""
        place = self.dtypes.index(array.dtype.name) if array.dtype.name in self.dtypes else 0
        number = self.initial[place % len(self.initial)]
        array.reshape(-1).view(np.uint8)[:] = np.resize(np.frombuffer(number, np.uint8), array.nbytes)


@dataclass
class Attribute:
    name: str
    presence: str = "required"
    kind: str = ""  # the OpDef's call, such as Float or ListInt
    default: Any = None


@dataclass
class Definition:
    name: str = ""
    inputs: list[Parameter] = field(default_factory=list)
    outputs: list[Parameter] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    chips: list[str] = field(default_factory=list)  # of its AddConfig calls
    computes_shapes: bool = False
    functions: dict[str, int] = field(default_factory=dict, repr=False)  # addresses in the host

    @property
    def parameters(self) -> dict[str, Parameter]:
        """Inputs, then outputs. An output that is also an input gets `_ref`."""
        named = {each.name: each for each in self.inputs}
        return named | {each.name + "_ref" * (each.name in named): each for each in self.outputs}

    @property
    def rows(self) -> list[Dtypes]:
        """The dtypes that may go together."""
        columns = {
            name: each.dtypes for name, each in self.parameters.items() if each.dtypes and each.is_in_rows
        }
        count = max(map(len, columns.values()), default=1)
        rows = [{name: dtypes[row % len(dtypes)] for name, dtypes in columns.items()} for row in range(count)]
        for name, each in self.parameters.items():
            if each.follows:
                rows = [row | {name: row[each.follows]} if each.follows in row else row for row in rows]
            elif not each.is_in_rows:
                rows = [row | {name: dtype} for row in rows for dtype in each.dtypes]
        return list({tuple(row.items()): row for row in rows}.values())

    @property
    def to_store(self) -> list[Parameter]:
        """The outputs that nothing but the kernel fills."""
        return [
            each for each in self.outputs if not each.initial and f"{each.name}_ref" not in self.parameters
        ]

    def warn_unless_for(self, chip: Chip) -> None:
        if self.chips and set(self.chips).isdisjoint(_CONFIGS[chip.arch]):
            words = tr(
                "{name}'s OpDef is for {chips}, and it runs here on a {chip}, whose cores, memories and rules may "
                'differ. The vendor builds it for that only after AddConfig("{config}").',
                name=self.name,
                chips=", ".join(self.chips),
                chip=chip.name,
                config=_CONFIGS[chip.arch][0],
            )
            warnings.warn(words, RuntimeWarning, stacklevel=4)

    def row_for(self, dtypes: Mapping[str, set[str]]) -> Dtypes:
        """Of those that are given as arrays."""
        dtypes = {name: given for name, given in dtypes.items() if given}
        for row in self.rows:
            if all(given == {row[name]} for name, given in dtypes.items() if name in row):
                return row
        raise TypeError(
            tr(
                "{name} does not take {given}. Its OpDef has: {rows}",
                name=self.name,
                given=_row_text({name: "/".join(sorted(given)) for name, given in dtypes.items()}),
                rows="; ".join(
                    _row_text({name: row[name] for name in dtypes if name in row}) for row in self.rows
                ),
            )
        )

    def attribute_values(self, given: Mapping[str, Any]) -> list[Any]:
        """In the order in which the tiling function asks for them."""
        if not self.parameters:
            if len(given) > 1:
                raise TypeError(
                    tr(
                        "with no OpDef, nothing says which of {names} comes first. "
                        "Put the OpDef beside the tiling function.",
                        names=", ".join(given),
                    )
                )
            return [_checked(Attribute(name), value) for name, value in given.items()]
        if unknown := given.keys() - {each.name for each in self.attributes}:
            raise CrashError(tr("the operator has no attribute {detail}.", detail=min(unknown)))
        for each in self.attributes:
            if each.presence == "required" and each.name not in given:
                raise CrashError(
                    tr("the operator requires its attribute {detail}: pass {detail}=...", detail=each.name)
                )
        return [
            _checked(each, given[each.name]) if each.name in given else each.default
            for each in self.attributes
        ]


class Registry:
    """Follows the calls that a host makes as it starts."""

    def __init__(self, chip: Chip) -> None:
        self.definitions: dict[str, Definition] = {}
        self._configs = _CONFIGS[chip.arch]
        self._operator = Definition()
        self._subject: Any = Parameter("")
        self._overrides: list[Parameter] = []  # of an OpAICoreConfig

    def note(self, call: str, value: Any = None, *rest: Any) -> None:
        if call in ("DataType", "Format"):
            self._subject.list_lengths[call] = len(value)
        match call:
            case "Operator":
                self._operator = self.definitions.setdefault(value, Definition(value))
            case "Input" | "Output" | "Override":
                self._subject = Parameter(value)
                lists = {"Input": self._operator.inputs, "Output": self._operator.outputs}
                lists.get(call, self._overrides).append(self._subject)
            case "Attr":
                self._subject = Attribute(value)
                self._operator.attributes.append(self._subject)
            case "Config":
                self._overrides = []
            case "AddConfig":
                self._operator.chips.append(value)
                if value in self._configs:
                    self._configure(*rest)
            case "ParamType" | "AttrType":
                self._subject.presence = _OPTIONS[value]
            case "DataType" | "DataTypeList":
                self._subject.dtypes = [
                    DATA_TYPES[number].numpy or DATA_TYPES[number].name for number in value
                ]
                self._subject.is_in_rows = call == "DataType"
            case "Scalar" | "ScalarList" | "ValueDepend":
                self._subject.is_scalar = True
            case "Follow" if rest in ((), (0,), (1,)):  # all of it, or its dtype
                self._subject.follows = value
            case "InitValue":
                self._subject.initial = [
                    np.array(number).astype(_SCALAR_TYPES[kind])[()] for kind, number in value
                ]
            case "OutputShapeDependOnCompute":
                self._operator.computes_shapes = True
            case "Tiling" | "TilingParse" | "Info":
                self._operator.functions[call] = value
            case _ if call.removeprefix("List") in _KINDS:
                self._subject.kind = call
                blank = "" if call == "String" else 0
                self._subject.default = _typed(call, blank if value is None else value)

    def _configure(self, has_overrides: int, has_tiling: bool) -> None:
        """A tiling function that is registered elsewhere may ask for an input's values there."""
        overrides = {each.name: each.dtypes for each in self._overrides if has_overrides}
        for name, each in self._operator.parameters.items():
            each.dtypes = overrides.get(name) or each.dtypes
            each.is_on_host = each.is_scalar or not has_tiling


def _checked(attribute: Attribute, value: Any) -> Any:
    plain = _typed("", value)
    allowed: Any = _KINDS.get(attribute.kind.removeprefix("List"), Real | str)
    is_right_form = not attribute.kind or isinstance(plain, list) == attribute.kind.startswith("List")
    if not is_right_form or not all(isinstance(item, allowed) for item in members(plain)):
        kind = attribute.kind or "Int, Float, Bool, String, ListInt, ListFloat"
        raise TypeError(
            tr(
                "the attribute {name} is of the kind {kind}, and is given {value}",
                name=attribute.name,
                kind=kind,
                value=describe(value),
            )
        )
    return _typed(attribute.kind, value)


def _typed(kind: str, value: Any) -> Any:
    return np.array(value, float if kind.endswith("Float") else None).tolist()


def _row_text(row: Dtypes) -> str:
    return ", ".join(f"{name} {dtype}" for name, dtype in row.items())
