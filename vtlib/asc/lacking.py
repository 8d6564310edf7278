"""The parts of pyasc that are left out. Each is refused by name, with what to use where there is something."""

import difflib
import re
from collections.abc import Collection
from typing import NoReturn

from vtlib.emulator import this_core
from vtlib.messages import N_, Message, Name

_INSTEAD = {  # by a pattern in the name, without case or underscores
    "loaddata3d|fmatrix|aipp|loadimage": N_(
        "Lay the patches out as rows on the host, and use {api[load_data]} with LoadData2DParams."
    ),
    "getubsize|getveclen": N_(
        "It is only for a 950, and gives 0 on a 910B. Have the host ask GetCoreMemSize, and pass that in the tiling."
    ),
    "int4": N_("Unpack to int8 on the host."),
    "sparse": N_("Use {api[mmad]} on the dense matrix."),
    "sort4|sort16|proposal|topk": N_("Use {api[sort]}, or {api[sort32]} and {api[mrg_sort]}."),
    "localtensorauto": N_(
        "Place the tensor yourself: use LocalMemAllocator, a TBuf, or LocalTensor(dtype, pos, addr, tile_size)."
    ),
    "scatter|gatherb": N_("Use {api[transpose]}, or {api[gather]} with a tensor of offsets."),
    "ibset|ibwait|nextblock|preblock": N_(
        "Use {api[sync_all]}, or {api[cross_core_set_flag]} and {api[cross_core_wait_flag]}."
    ),
}
_ELSEWHERE = {
    "log": "ln",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "div",
    "maximum": "max",
    "minimum": "min",
    "sum": "reduce_sum",
    "fill": "duplicate",
    "where": "select",
}


class NotEmulatedError(NotImplementedError, AttributeError):
    """A part of pyasc that vtlib lacks. An AttributeError too, so that `hasattr` tells the truth."""


def not_emulated(what: str | Message) -> NoReturn:
    if isinstance(what, str):
        if instead := _instead(what):
            raise NotEmulatedError(
                Message("{what} is not emulated. {instead}", what=Name(what), instead=Message(instead))
            )
        what = Name(what)
    raise NotEmulatedError(
        Message("{what} is not emulated; course/reference/{api[language.md]} lists what is", what=what)
    )


def lacks_option(option: object) -> NoReturn:
    """Of the call that is being served."""
    not_emulated(Message("{call} with {options}", call=Name(this_core().call), options=option))


def no_such_name(owner: str, name: str, known: Collection[str]) -> NoReturn:
    """A slip of the fingers gets the name that was meant."""
    if name.startswith("_"):
        raise AttributeError(name)
    spellings = {
        _bare(ours): ours for ours in sorted(known, key=len, reverse=True) if not ours.startswith("_")
    }
    spellings |= {other: ours for other, ours in _ELSEWHERE.items() if ours in spellings.values()}
    close = difflib.get_close_matches(_bare(name), spellings, n=1, cutoff=0.8)
    if not close or _instead(name) or f"_{name}" in known:
        not_emulated(f"{owner}.{name}")
    raise NotEmulatedError(
        Message(
            "{what} is not emulated, or does not exist. Did you mean {name}?",
            what=Name(f"{owner}.{name}"),
            name=Name(f"{owner}.{spellings[close[0]]}"),
        )
    )


def _bare(name: str) -> str:
    return name.lower().replace("_", "").removeprefix("adv.")


def _instead(name: str) -> str:
    return next((words for pattern, words in _INSTEAD.items() if re.search(pattern, _bare(name))), "")


class PyascClass:
    """A class of pyasc's, which may have methods there that it lacks here."""

    __slots__ = ()
