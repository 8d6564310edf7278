"""A launch's arguments, as the kernel's process asks for them: an array for a pointer, and bytes for the rest."""

import struct
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from numbers import Real
from typing import Any

import numpy as np

from vtlib.asc.calls import describe
from vtlib.cpp.process import Channel, SharedBytes
from vtlib.emulator.arrays import GlobalMemory
from vtlib.emulator.memory import Array, Memory
from vtlib.hardware import as_dtype, whole_number
from vtlib.messages.cpp import Arguments

_SMALL_BYTES = 1 << 16  # with values=False, an array this small is still copied: it may be a tiling struct


def as_bytes(value: Any) -> bytes | None:
    """Bytes, or a plan that packs itself."""
    if isinstance(value, np.void):
        return value.tobytes()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    return bytes(value.pack()) if hasattr(value, "pack") else None


@contextmanager
def shared(
    gm: GlobalMemory, arrays: Mapping[str, Array], values: bool
) -> Iterator[dict[Memory, SharedBytes]]:
    """Both the engine and the process work on shared copies of the arrays, which are written back at the end."""
    with ExitStack() as files:
        copies = {it: SharedBytes(it.size_bytes) for it in {it.memory for it in gm.declarations.values()}}
        for copy in copies.values():
            files.enter_context(copy.file)
        pairs = [
            (np.asarray(arrays[name]).reshape(-1).view(np.uint8), copies[it.memory].bytes[it.start : it.stop])
            for name, it in gm.declarations.items()
        ]
        for own, part in pairs:
            if values or own.nbytes <= _SMALL_BYTES:
                part[:] = own
        gm.live = {memory: copies[memory].bytes for memory in gm.live}
        try:
            yield copies
        finally:
            for own, part in pairs:
                if values and own.flags.writeable:
                    own[:] = part


def send_pointer(
    channel: Channel,
    name: str,
    value: Any,
    pointee: str,
    gm: GlobalMemory,
    copies: Mapping[Memory, SharedBytes],
) -> None:
    if value is None:
        return channel.send(bytes(16))
    if name not in gm.declarations:
        raise TypeError(Arguments.NOT_AN_ARRAY(name=name, value=describe(value)))
    array = gm.declarations[name]
    given = as_dtype(array.dtype)
    if "float" in pointee and given.is_float() and given != pointee:
        raise TypeError(Arguments.WRONG_DTYPE(name=name, wanted=pointee, given=given))
    copy = copies[array.memory]
    channel.send(struct.pack("QQ", copy.size_bytes, array.start), copy.file.fileno())


def packed(name: str, value: Any, dtype: str, size_bytes: int) -> bytes:
    if dtype == "no_dtype":
        data = value.tobytes() if isinstance(value, np.ndarray) else as_bytes(value)
        if data is None:
            raise TypeError(Arguments.NOT_BYTES(name=name, value=describe(value)))
        if len(data) != size_bytes:
            raise ValueError(Arguments.STRUCT_SIZE(name=name, wanted=size_bytes, given=len(data)))
        return data
    if not isinstance(value, Real | np.generic):
        raise TypeError(Arguments.NOT_A_NUMBER(name=name, value=describe(value)))
    if "int" in dtype and not isinstance(value, bool | np.bool_):
        value = whole_number(name, value, least=np.iinfo(dtype).min, most=np.iinfo(dtype).max)
    return np.array(value, dtype).tobytes()
