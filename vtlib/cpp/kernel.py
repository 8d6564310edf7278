"""A C++ kernel, which `emulate` takes like any other."""

import keyword
from collections.abc import Collection, Iterable
from dataclasses import replace
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from clang.cindex import CursorKind

from vtlib.asc.kernel import Kernel
from vtlib.emulator import Run, Settings
from vtlib.hardware import Chip, whole_number
from vtlib.messages import tr

from .arguments import Caller
from .build import Build, built
from .diagnostics import errors_in, quoted, unknown_name
from .dtypes import DATA_TYPES, NUMBERS, ByName, Dtypes, members
from .errors import CompileError
from .host import TilingFunction
from .sources import ANY_CHIP, Macros, Sources
from .template_keys import instances
from .tiling_data import Tiling, kernel_structs, tiling_headers_near
from .unit import Unit, children

if TYPE_CHECKING:
    from .operators import Operator


class CppKernel(Kernel):
    """A pointer takes an array, bytes or None; a struct takes bytes; `tiling_key=` is what TILING_KEY_IS tests.

    `name` may have a namespace and template arguments: `ops::add<half, 128>`.
    """

    def __init__(
        self, sources: Sources, name: str, auto_sync: bool = True, host: TilingFunction | None = None
    ) -> None:
        _, bracket, rest = name.strip().partition("<")
        self.__name__ = plain_name(name)
        self.sources = sources
        self.auto_sync = auto_sync
        self.host = host  # whose tiling structs it reads
        self._template_arguments = bracket + rest
        needs_header = not host and sources.mentions("GET_TILING_DATA")
        self._headers = tiling_headers_near(sources) if needs_header else []
        self._check()

    @property
    def signature(self) -> Signature:  # type: ignore[override]
        return signature_of(self.sources.entry(self.__name__).parameters)

    def tiled_by(self, function: TilingFunction) -> "Operator":
        """The operator, which takes only its tensors. The function's struct, key and block count drive each launch."""
        from .operators import Operator

        return Operator(self, function)

    def launch(self, args: tuple[Any, ...], kwargs: ByName, settings: Settings) -> Run:
        kwargs = dict(kwargs)
        key = None if "tiling_key" in self.signature.parameters else kwargs.pop("tiling_key", None)
        given = self.bind(self.signature, args, kwargs).arguments
        return self.run(given, key, dtypes_of(given), settings)

    def run(
        self,
        given: ByName,
        key: Any,
        dtypes: Dtypes,
        settings: Settings,
        workspace: str = "",
    ) -> Run:
        tiling = next((value for value in given.values() if isinstance(value, Tiling)), None)
        key = tiling.key if tiling and key is None else key
        number = whole_number("tiling_key", key or 0, least=0, most=2**64 - 1)
        arguments = self._template_arguments or self._deduced(settings.chip, given, dtypes, key)
        build = self.build(settings.chip, dtypes, number, arguments)
        self._require_branch(key, build.kernels[self.__name__].keys)
        settings = replace(settings, auto_sync=settings.auto_sync and self.auto_sync)
        return Caller(build, self.__name__, given, number, settings, workspace).result()

    def _require_branch(self, key: int | None, keys: Collection[int]) -> None:
        if not keys or (key or 0) in keys:
            return
        if key is None:
            raise TypeError(
                tr(
                    "{name} chooses its code with TILING_KEY_IS: pass tiling_key=, or give it a tiling function",
                    name=self.__name__,
                )
            )
        raise ValueError(
            tr(
                "the tiling key is {key}, and {name} has a branch only for {keys}. "
                "Choose one with context->SetTilingKey.",
                key=key,
                name=self.__name__,
                keys=", ".join(map(str, sorted(keys))),
            )
        )

    def keys(self, chip: Chip, dtypes: Dtypes) -> set[int]:
        if self.sources.entry(self.__name__, chip).template_parameters and not self._template_arguments:
            return set(instances(self.sources.unit(chip, self.macros(dtypes, 0))))
        return self.build(chip, dtypes, 0, self._template_arguments).kernels[self.__name__].keys

    def build(self, chip: Chip, dtypes: Dtypes, key: int, template_arguments: str) -> Build:
        function = self.sources.entry(self.__name__, chip).qualified + template_arguments
        instance = f"auto vt_instance = &{function};" if template_arguments else ""
        units = self.sources.variants(chip, self.macros(dtypes, key), self.structs(chip, key), instance)
        return built((units,), chip, f"vt::call_kernel(&{function})", self.__name__)

    def _check(self) -> None:
        """So that a mistake shows at once. What depends on the arguments can only be read, with half for each."""
        function = self.sources.entry(self.__name__)
        # An OpDef names the dtypes' macros, and the kernel may call its parameters otherwise.
        names = [*function.parameters, *(self.host.definition().parameters if self.host else ())]
        macros = self.macros(dict.fromkeys(names, "float16"), 0)
        unit = self.sources.unit(ANY_CHIP, macros, first=self.structs(ANY_CHIP, 0))
        if any(_lacks_struct(unit, error) for error in unit.tree.diagnostics):
            return
        if not macros and (self._template_arguments or not function.template_parameters):
            self.build(ANY_CHIP, {}, 0, self._template_arguments)
        elif errors := errors_in(unit, end=unit.last_for_device.extent.end.offset):
            raise CompileError(quoted(errors))

    def structs(self, chip: Chip, key: int) -> str:
        sources = self.host.sources if self.host else self._headers
        return kernel_structs(tuple(each.unit(chip) for each in sources), key)

    def macros(self, dtypes: Dtypes, key: int) -> Macros:
        macros: dict[str, object] = {}
        if self.sources.mentions("TILING_KEY_VAR"):
            macros["TILING_KEY_VAR"] = f"{key}UL"
        if self.sources.mentions("ORIG_DTYPE_"):
            macros |= {kind.name: number for number, kind in DATA_TYPES.items()}
        for name, dtype in dtypes.items():
            if self.sources.mentions(f"DTYPE_{name.upper()}"):
                macros[f"DTYPE_{name.upper()}"] = DATA_TYPES[NUMBERS[dtype]].cpp
                macros[f"ORIG_DTYPE_{name.upper()}"] = NUMBERS[dtype]
            if self.sources.mentions(rf"\bFORMAT_{name.upper()}\b"):
                macros |= {f"FORMAT_{name.upper()}": 2, "FORMAT_ND": 2, "FORMAT_FRACTAL_NZ": 29}
        return macros

    def _deduced(self, chip: Chip, given: ByName, dtypes: Dtypes, key: int | None) -> str:
        """Template arguments: the tiling key's choices, or else the types of the arguments that name them."""
        function = self.sources.entry(self.__name__, chip)
        if not function.template_parameters:
            return ""
        compiled = instances(self.sources.unit(chip, self.macros(dtypes, 0)))
        self._require_branch(key, compiled)
        choices = compiled.get(key or 0, ())
        arguments = []
        for index, parameter in enumerate(function.template_parameters):
            is_type = parameter.kind == CursorKind.TEMPLATE_TYPE_PARAMETER
            users = (
                value
                for value, node in zip(given.values(), function.parameters.values(), strict=True)
                if any(used.referenced == parameter for used in children(node, CursorKind.TYPE_REF))
            )
            user: Any = next(users, None)
            if index < len(choices):
                arguments.append(DATA_TYPES[choices[index]].cpp if is_type else str(choices[index]))
            elif isinstance(user, np.ndarray) and user.dtype.name in NUMBERS:
                arguments.append(DATA_TYPES[NUMBERS[user.dtype.name]].cpp)
            elif hasattr(user, "struct"):
                arguments.append(user.struct)
            elif "=" in [token.spelling for token in parameter.get_tokens()]:
                break
            else:
                raise TypeError(
                    tr(
                        '{name} is a template, and nothing says what {parameter} is. Load it as "{name}<...>".',
                        name=self.__name__,
                        parameter=parameter.spelling,
                    )
                )
        return f"<{', '.join(arguments)}>"

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError(
            tr(
                "{name} is a C++ kernel. Launch it with {name}[cores](...), or with vtlib.emulate",
                name=self.__name__,
            )
        )

    def __repr__(self) -> str:
        return tr(
            "C++ kernel {name}({parameters})",
            name=self.__name__,
            parameters=", ".join(self.signature.parameters),
        )


def plain_name(name: str) -> str:
    return name.partition("<")[0].strip().rpartition("::")[2]


def signature_of(names: Iterable[str], takes_keywords: bool = False) -> Signature:
    named = [
        Parameter(name + "_" * keyword.iskeyword(name), Parameter.POSITIONAL_OR_KEYWORD) for name in names
    ]
    return Signature([*named, Parameter("_others", Parameter.VAR_KEYWORD)] if takes_keywords else named)


def dtypes_of(given: ByName) -> Dtypes:
    """Of each array, and of each list by its first."""
    return {
        name: value.dtype.name
        for name, tensor in given.items()
        for value in members(tensor)[:1]
        if isinstance(value, np.ndarray) and value.dtype.name in NUMBERS
    }


def _lacks_struct(unit: Unit, error: Any) -> bool:
    """Whether it is about a tiling struct, which an operator's host may yet bring."""
    statement = unit.text[error.location.offset :][:1000].partition(b";")[0]
    return f"read_tiling<{unknown_name(error)}>".encode() in statement
