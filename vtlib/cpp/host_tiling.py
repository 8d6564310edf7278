"""An operator's tiling function, run on shapes."""

import re
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from vtlib import hardware
from vtlib.asc.calls import describe
from vtlib.asc.kernel import MOST_BLOCKS
from vtlib.cpp.entry import CPP_TYPES, Entry
from vtlib.cpp.errors import CrashError
from vtlib.cpp.process import running_quietly
from vtlib.cpp.relay import crash
from vtlib.cpp.sites import Site, site_of
from vtlib.cpp.structs import fields_of
from vtlib.hardware import DEFAULT_CHIP, Chip, ChipLike, DTypeLike, as_dtype, whole_number
from vtlib.messages import tr
from vtlib.messages.cpp import Arguments, Running

_SEEN_BYTES = 4096  # a tensor this small may hold axes or paddings, which a tiling function reads


@dataclass(frozen=True)
class Tiling:
    """All that a tiling function decides. `fields` is `data` by name, where the struct is plain enough to read."""

    blocks: int
    key: int
    data: bytes
    workspace_bytes: int = 0
    struct: str = ""
    fields: dict[str, Any] = field(default_factory=dict, hash=False)
    template_arguments: tuple[int, ...] = ()

    def pack(self) -> bytes:
        return self.data

    def __repr__(self) -> str:
        head = tr(
            "blocks: {blocks}, key: {key}, workspace: {workspace} B",
            blocks=self.blocks,
            key=self.key,
            workspace=self.workspace_bytes,
        )
        members = ", ".join(f".{name} = {value}" for name, value in self.fields.items())
        return f"{head}\n{self.struct}{{{members or self.data.hex(' ', -4)}}}"


class TilingFunction:
    """Call it with the operator's tensors, inputs first: arrays, or shapes and a `dtype`. One stands for all.

    Other keywords are the operator's attributes.
    """

    def __init__(self, entry: Entry) -> None:
        self.entry, self.__name__ = entry, entry.name
        self._program(hardware.chip())

    def __call__(
        self,
        *tensors: Any,
        dtype: DTypeLike | int = "float16",
        chip: ChipLike = DEFAULT_CHIP,
        **attributes: object,
    ) -> Tiling:
        if isinstance(dtype, int):  # an attribute of that name, which holds a ge::DataType
            dtype, attributes = "float16", {"dtype": dtype, **attributes}
        words = [_tensor_word(it, dtype) for it in tensors or [None]]
        words += [_attribute_word(name, it) for name, it in attributes.items()]
        name, sites, struct, choices = self.__name__, list[Site](), "", ()
        with running_quietly(self._program(hardware.chip(chip)), words) as channel:
            for message in channel:
                site, sent = site_of(message, sites, self.entry.sources.file_of), message[2:]
                if site.python == "!struct":
                    struct = re.findall(r"\w+", sent[0]["value"])[-1]
                elif site.python == "!template":
                    choices = tuple(sent)
                elif site.python == "!fail":
                    raise crash(name, site, sent[0]["value"], sent[1]["value"].strip())
                elif site.python == "!tiled":
                    break
            else:
                raise CrashError(Running.TILING_EXITED(name=name))
        status, blocks, key, workspace_bytes, data = *sent[:4], bytes.fromhex(sent[4]["value"])
        if status:
            raise CrashError(
                Running.TILING_FAILED(name=name, status="GRAPH_FAILED" if status == 2**32 - 1 else status)
            )
        if not 1 <= blocks <= MOST_BLOCKS:
            raise CrashError(Running.TILING_BLOCKS(name=name, blocks=blocks, most=MOST_BLOCKS))
        fields = fields_of(struct, self.entry.sources.text, data)
        return Tiling(blocks, key, data, workspace_bytes, struct, fields, choices)

    def _program(self, chip: Chip) -> Path:
        return self.entry.program(chip, "vt::call_tiling(NAME, words)", {})

    def __repr__(self) -> str:
        return tr("tiling function {name}", name=self.__name__)


def _tensor_word(tensor: Any, dtype: DTypeLike) -> str:
    values = ""
    if isinstance(tensor, np.ndarray):
        values = "".join(f":{it:x}" for it in tensor.tobytes()) if tensor.nbytes <= _SEEN_BYTES else ""
        tensor, dtype = tensor.shape, tensor.dtype
    if not isinstance(tensor, Integral | tuple | list):
        raise TypeError(Arguments.NOT_A_SHAPE(value=describe(tensor)))
    sides = [
        whole_number("shape", it, least=0) for it in ([tensor] if isinstance(tensor, Integral) else tensor)
    ]
    is_bool = dtype in ("bool", bool, np.bool_)
    return " ".join(map(str, [CPP_TYPES["bool" if is_bool else as_dtype(dtype)][2], *sides])) + values


def _attribute_word(name: str, value: object) -> str:
    parts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(it, Real | np.number | np.bool_ | str) for it in parts):
        raise TypeError(Arguments.ATTRIBUTE(name=name, value=describe(value)))
    return f"{name}={' '.join(str(int(it) if isinstance(it, bool | np.bool_) else it) for it in parts)}"
