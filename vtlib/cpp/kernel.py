"""A C++ kernel that `emulate` takes like any other, and an operator: a kernel with its tiling function."""

import inspect
import keyword
import re
import struct
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from vtlib import hardware
from vtlib.asc.calls import describe
from vtlib.asc.kernel import Kernel
from vtlib.cpp.arguments import as_bytes, packed, send_pointer, shared
from vtlib.cpp.entry import CPP_TYPES, Entry
from vtlib.cpp.errors import CrashError
from vtlib.cpp.headers import SYSTEM_WORKSPACE_BYTES
from vtlib.cpp.host_tiling import Tiling, TilingFunction
from vtlib.cpp.process import running_quietly
from vtlib.cpp.relay import Relay, crash
from vtlib.cpp.sites import Site, site_of
from vtlib.cpp.structs import tiling_header_near
from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.launch import Settings
from vtlib.emulator.run import Run
from vtlib.hardware import Chip, as_dtype, whole_number
from vtlib.messages import tr
from vtlib.messages.cpp import Arguments, Building, Running


class CppKernel(Kernel):
    """A pointer takes an array, bytes or None; a struct takes bytes; `tiling_key=` is what TILING_KEY_IS tests."""

    def __init__(self, entry: Entry) -> None:
        self.entry, self.__name__ = entry, entry.name
        self._types = {
            it + "_" * keyword.iskeyword(it): kind for it, kind in entry.function.parameters.items()
        }
        self.signature = _signature(list(self._types))
        sources = entry.sources
        folders = [sources.files[0].folder, *sources.includes]
        folders += [it.parent / "op_host" for it in folders]
        self._tiling_header = tiling_header_near(entry.name, folders) if "read_tiling" in entry.code else ""
        self._macros = set(re.findall(r"\b(?:(?:ORIG_)?DTYPE_\w+|TILING_KEY_VAR)", sources.text)) - set(
            entry.defines
        )
        is_settled = entry.template_arguments or not entry.function.template_parameters
        if is_settled and not self._macros and (self._tiling_header or not _needs_a_header(entry.code)):
            self._program(hardware.chip(), {}, 0, (), self._tiling_header)  # so that a mistake shows at once

    def tiled_by(self, function: TilingFunction) -> "Operator":
        """The operator, which takes only its tensors. The function's struct, key and block count drive each launch."""
        if not isinstance(function, TilingFunction):
            raise TypeError(Arguments.NOT_A_TILING_FUNCTION(value=describe(function)))
        return Operator(self, function)

    def launch(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings, header: str = ""
    ) -> Run:
        kwargs = dict(kwargs)
        key = None if "tiling_key" in self._types else kwargs.pop("tiling_key", None)
        given = _bound(self, args, kwargs)
        tiling = next((it for it in given.values() if isinstance(it, Tiling)), None)
        key = self._key(tiling.key if tiling and key is None else key)
        choices = tiling.template_arguments if tiling else ()
        program = self._program(settings.chip, given, key, choices, header or self._tiling_header)
        arrays = {name: _as_array(it) for name, it in given.items() if "*" in self._types[name]}
        arrays = {name: it for name, it in (given | arrays).items() if isinstance(it, np.ndarray)}
        gm = GlobalMemory(arrays, settings.values)
        with shared(gm, arrays, settings.values) as copies, running_quietly(program) as channel:
            channel.send(struct.pack("Q", key))
            file_of, waiting, sites, addresses = self.entry.sources.file_of, iter(given), list[Site](), {}
            for message in channel:
                site, sent = site_of(message, sites, file_of), message[2:]
                if site.python == "!pointer":
                    send_pointer(channel, name := next(waiting), given[name], sent[0], gm, copies)
                elif site.python == "!mapped":
                    addresses[name] = sent[0]
                elif site.python == "!value":
                    channel.send(packed(name := next(waiting), given[name], *sent))
                elif site.python == "!launch":
                    relay = Relay(self.__name__, channel, file_of, addresses, gm)
                    return relay.run(replace(settings, kernel_type=sent[1]["value"] or settings.kernel_type))
                elif site.python == "!fail":
                    raise crash(self.__name__, site, sent[0]["value"], sent[1]["value"])
        raise CrashError(Running.EXITED(who=self.__name__, where=Running.AT_START()))

    def _key(self, key: Any) -> int:
        tested = re.findall(r"TILING_KEY_IS\s*\(\s*(\w+)", self.entry.sources.text)
        needs_one = tested and all(it.isdigit() and int(it) for it in tested)
        if key is None and needs_one and "TILING_KEY_VAR" not in self.entry.defines:
            raise TypeError(Arguments.NO_KEY(name=self.__name__))
        return whole_number("tiling_key", key or 0, least=0, most=2**64 - 1)

    def _program(
        self, chip: Chip, given: Mapping[str, Any], key: int, choices: tuple[int, ...], header: str
    ) -> Path:
        macros: dict[str, object] = {"TILING_KEY_VAR": f"{key}UL"}
        for name, it in given.items():
            if isinstance(it, np.ndarray) and str(it.dtype) in CPP_TYPES:
                kind, _, number = CPP_TYPES[str(it.dtype)]
                macros |= {f"DTYPE_{name.upper()}": kind, f"ORIG_DTYPE_{name.upper()}": number}
        macros = {name: it for name, it in macros.items() if name in self._macros}
        if any(it.startswith("ORIG_") for it in self._macros):
            macros |= {name: number for _, name, number in CPP_TYPES.values()}
        arguments = self.entry.template_arguments or self._template_arguments(given, choices)
        return self.entry.program(chip, f"vt::call_kernel(&NAME{arguments})", macros, header)

    def _template_arguments(self, given: Mapping[str, Any], choices: tuple[int, ...]) -> str:
        """From the tiling function's choices, or else from the arguments whose types they name."""
        parameters, arguments = self.entry.function.template_parameters, []
        for index, (parameter, declaration) in enumerate(parameters.items()):
            is_type = declaration.startswith(("typename", "class"))
            users = [
                it
                for name, it in given.items()
                if is_type and re.search(rf"\b{parameter}\b", self._types[name])
            ]
            if index < len(choices):
                kinds = {number: kind for kind, _, number in CPP_TYPES.values()}
                arguments.append(kinds[choices[index]] if is_type else str(choices[index]))
            elif users and isinstance(users[0], np.ndarray):
                arguments.append(CPP_TYPES[as_dtype(users[0].dtype)][0])
            elif users and hasattr(users[0], "struct"):
                arguments.append(users[0].struct)
            elif "=" in declaration:
                break
            else:
                raise TypeError(Building.TEMPLATE_ARGUMENT(name=self.__name__, parameter=parameter))
        return f"<{', '.join(arguments)}>" if parameters else ""

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError(Arguments.CALLED(name=self.__name__))

    def __repr__(self) -> str:
        return tr("C++ kernel {name}({parameters})", name=self.__name__, parameters=", ".join(self._types))


class Operator(Kernel):
    """It takes its kernel's tensors, and its attributes by keyword. The tiling function decides the cores."""

    def __init__(self, kernel: CppKernel, tiling: TilingFunction) -> None:
        self.kernel, self.tiling, self.__name__ = kernel, tiling, kernel.__name__
        self.signature = _signature(list(kernel.signature.parameters)[:-2])  # then come workspace and tiling

    def launch(self, args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings) -> Run:
        attributes = {name: it for name, it in kwargs.items() if name not in self.signature.parameters}
        tensors = _bound(
            self, args, {name: it for name, it in kwargs.items() if name not in attributes}
        ).values()
        tiling = self.tiling(*tensors, chip=settings.chip, **attributes)
        system_bytes = SYSTEM_WORKSPACE_BYTES if tiling.workspace_bytes >= SYSTEM_WORKSPACE_BYTES else 0
        workspace = np.zeros(tiling.workspace_bytes - system_bytes, np.uint8)
        header = self.tiling.entry.sources.text
        return self.kernel.launch(
            (*tensors, workspace, tiling), {}, replace(settings, cores=tiling.blocks), header
        )

    __call__ = CppKernel.__call__

    def __repr__(self) -> str:
        return tr(
            "operator {name}({parameters}), tiled by {function}",
            name=self.__name__,
            parameters=", ".join(self.signature.parameters),
            function=self.tiling.__name__,
        )


def _signature(names: list[str]) -> inspect.Signature:
    return inspect.Signature([inspect.Parameter(it, inspect.Parameter.POSITIONAL_OR_KEYWORD) for it in names])


def _bound(kernel: Kernel, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    try:
        return kernel.signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        raise TypeError(f"{kernel!r}: {error}") from None


def _as_array(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype == bool:
        return value.view(np.uint8)
    data = as_bytes(value)
    return value if data is None else np.frombuffer(data, np.uint8)


def _needs_a_header(code: str) -> bool:
    """Whether it reads a tiling struct that it does not define."""
    names = re.findall(r"(?:read_tiling<|VT_TILING_STRUCT\()(?:\w+::)*(\w+)", code)
    names = [it for it in names if it != "VtTiling" or "VT_TILING_STRUCT" not in code]
    return any(not re.search(rf"(struct|class|using) {it}\b", code) for it in names)
