"""A launch from Python: its arguments, as the kernel's process asks for them."""

import struct
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from vtlib.asc.operands import describe
from vtlib.emulator import Array, Run, Settings
from vtlib.hardware import as_dtype, whole_number
from vtlib.messages import tr

from .addresses import ARRAY_ADDRESSES, Addresses, padding_bytes
from .build import Build
from .dtypes import STORED_AS, ByName
from .library_calls import LibraryCalls
from .relay import run_cores

# With values=False, a pointer still reads an array this small: it may be a tiling struct.
_SMALL_BYTES = 1 << 16


class Caller(LibraryCalls):
    """Stands in for the host. Only an operator names a `workspace`: its arrays are the runtime's own."""

    def __init__(
        self, build: Build, name: str, given: ByName, key: int, settings: Settings, workspace: str
    ) -> None:
        super().__init__(build, name)
        self._waiting = iter(given.items())
        self._key = key
        self._workspace = workspace
        self._settings = replace(
            settings, kernel_type=build.kernels[name].kernel_type(key) or settings.kernel_type
        )
        self._arrays: dict[str, Array] = {}
        self._known: set[str] = set()

    def result(self) -> Run:
        try:
            self.run()
        finally:
            print(self.printed, end="")
        return self._result

    def tiling_key(self) -> int:
        return self._key

    def pointer(self, pointee: str) -> int:
        name, value = next(self._waiting)
        if value is None:
            return 0
        if isinstance(value, list) and value and all(isinstance(each, np.ndarray) for each in value):
            value = _list_layout(
                value, [self._place(f"{name}[{index}]", each) for index, each in enumerate(value)]
            )
        if (data := _as_bytes(value)) is not None:
            self._known.add(name)
            return self._place(name, np.frombuffer(data, np.uint8))
        if not isinstance(value, np.ndarray):
            raise TypeError(
                tr(
                    "{name} is a pointer, so it takes a NumPy array, bytes or None, not {value}",
                    name=name,
                    value=describe(value),
                )
            )
        if "float" in pointee and "float" in value.dtype.name and value.dtype.name != pointee:
            raise TypeError(
                tr(
                    "{name} points to {wanted}, and the array is {given}",
                    name=name,
                    wanted=pointee,
                    given=value.dtype,
                )
            )
        return self._place(name, value)

    def value(self, dtype: str, size_bytes: int) -> bytes:
        name, value = next(self._waiting)
        if dtype == "no_dtype":
            return _struct(name, value, size_bytes)
        if not isinstance(value, Real | np.generic):
            raise TypeError(
                tr(
                    "{name} must be a number, not {value}. Check the order of the arguments",
                    name=name,
                    value=describe(value),
                )
            )
        if "int" in dtype and not isinstance(value, bool | np.bool_):
            value = whole_number(name, value, least=np.iinfo(dtype).min, most=np.iinfo(dtype).max)
        return np.array(value, as_dtype(dtype).numpy).tobytes()

    def launch(self, *_: object) -> None:
        addresses = Addresses(self._arrays, ARRAY_ADDRESSES, self._settings.values, self._known)
        if self._workspace:
            for array in addresses.declarations.values():
                array.is_from_runtime = True
                array.is_unwritten = array.is_workspace = array.name == self._workspace
                if not array.is_workspace:
                    array.padding_bytes = padding_bytes(array.size_bytes, self._settings.chip)
        self._result = run_cores(self.who, self, addresses, self._settings)
        self.is_done = True

    def _place(self, name: str, array: Array) -> int:
        if array.dtype.name in STORED_AS and array.flags.c_contiguous:
            array = np.atleast_1d(array).view(STORED_AS[array.dtype.name])
        if not self._settings.values and array.nbytes <= _SMALL_BYTES and array.dtype.kind in "iu":
            self._known.add(name)
        self._arrays[name] = array
        return ARRAY_ADDRESSES[len(self._arrays) - 1]


def _as_bytes(value: Any) -> bytes | None:
    """Bytes, or a plan that packs itself."""
    if isinstance(value, np.void | bytes | bytearray | memoryview):
        return bytes(value)  # type: ignore[arg-type]
    return bytes(value.pack()) if hasattr(value, "pack") else None


def _struct(name: str, value: Any, size_bytes: int) -> bytes:
    data = value.tobytes() if isinstance(value, np.ndarray) else _as_bytes(value)
    if data is None:
        raise TypeError(
            tr(
                "{name} is a struct, so it takes bytes, such as plan.pack(), not {value}",
                name=name,
                value=describe(value),
            )
        )
    if len(data) != size_bytes:
        raise ValueError(
            tr(
                "{name} is a struct of {wanted} B, and is given {given} B",
                name=name,
                wanted=size_bytes,
                given=len(data),
            )
        )
    return data


def _list_layout(arrays: list[Array], addresses: list[int]) -> bytes:
    """Words: the addresses' offset in bytes; each tensor's rank, with the count above it, and sides; the addresses."""
    shapes = [word for array in arrays for word in (array.ndim | len(arrays) << 32, *array.shape)]
    words = [8 * (1 + len(shapes)), *shapes, *addresses]
    return struct.pack(f"{len(words)}Q", *words)
