"""The parts of pyasc that are left out. Each is refused by name, with what to use where there is something."""

import difflib
import re
from collections.abc import Iterable
from typing import NoReturn

from vtlib.messages.refusals import Lacking

_INSTEAD = {  # by a pattern in the name, without case or underscores
    r"\badv\b|matmul|softmax|rmsnorm|layernorm|broadcast|sigmoid|gelu|tanh": Lacking.HIGH_LEVEL,
    "loaddata3d|fmatrix|aipp|loadimage": Lacking.CONVOLUTION,
    "int4": Lacking.INT4,
    "sparse": Lacking.SPARSE,
    "sort|proposal|topk": Lacking.SORT,
    "localtensorauto": Lacking.PLACEMENT,
    "5hd|scatter|gatherb": Lacking.REARRANGE,
    "ibset|ibwait|nextblock|preblock": Lacking.HANDSHAKE,
}
_ELSEWHERE = {
    "log": "ln",
    "maximum": "max",
    "minimum": "min",
    "sum": "reduce_sum",
    "fill": "duplicate",
    "where": "select",
}


class NotEmulatedError(NotImplementedError, AttributeError):
    """A part of pyasc that vtlib lacks. An AttributeError too, so that `hasattr` tells the truth."""


def not_emulated(what: object) -> NoReturn:
    bare = str(what).lower().replace("_", "")
    instead = next((words for pattern, words in _INSTEAD.items() if re.search(pattern, bare)), None)
    raise NotEmulatedError(
        Lacking.INSTEAD(what=what, instead=instead()) if instead else Lacking.NOT_EMULATED(what=what)
    )


def no_such_name(owner: str, name: str, known: Iterable[str]) -> NoReturn:
    """A slip of the fingers gets the name that was meant."""
    if name.startswith("_"):
        raise AttributeError(name)
    spellings = {it.lower().replace("_", ""): it for it in sorted(known) if not it.startswith("_")}
    spellings |= {other: ours for other, ours in _ELSEWHERE.items() if ours in spellings.values()}
    bare = name.lower().replace("_", "")
    close = difflib.get_close_matches(bare, spellings, n=1, cutoff=0.8)
    if close and not any(re.search(pattern, bare) for pattern in _INSTEAD):
        raise NotEmulatedError(
            Lacking.MISSPELT(what=f"{owner}.{name}", name=f"{owner}.{spellings[close[0]]}")
        )
    not_emulated(f"{owner}.{name}")


class PyascClass:
    """A class of pyasc's, which may have methods there that it lacks here."""

    __slots__ = ()
