"""Names of the kernel language, in the spelling of the learner's."""

import re
from functools import cache

# Those that do not follow from the Python name by rule.
_IRREGULAR = {
    "enque": "EnQue",
    "deque": "DeQue",
    "mmad": "Mmad",
    "fixpipe": "Fixpipe",
    "brcb": "Brcb",
    "duplicate": "Duplicate",
    "int4": "int4b_t",
    "get_tpipe_ptr": "GetTPipePtr",
    "fetch_event_id": "FetchEventID",
    "alloc_event_id": "AllocEventID",
    "release_event_id": "ReleaseEventID",
    "set_hf32_mode": "SetHF32Mode",
    "bitwise_and": "And",
    "bitwise_or": "Or",
    "bitwise_not": "Not",
    "ascend_is_aic": "ASCEND_IS_AIC",
    "ascend_is_aiv": "ASCEND_IS_AIV",
}
_UNCHANGED = {
    "instruction_limit",
    "auto_sync",
    "tile_vector",
    "tile_rows",
    "layout_ub",
    "conflict_free",
    "max_tile",
    "tiling_key",
}
# A name in snake case is a call if it starts like one. Otherwise it is a field or a parameter.
_CALL = re.compile(
    r"(set|get|wait|init|alloc|free|data|load|pipe|sync|cross|reset|create|reduce|compare|reinterpret|has|vacant|dump"
    r"|(whole|block|pair)_reduce|leaky|shift|fused|add|sub|mul)_"
)
_PART = r"[\w{}]"
_TEMPLATES = {  # in C++, these take their first argument in angle brackets
    rf"\b(set_flag|wait_flag)\((?:asc\.)?(?:HardEvent\.)?({_PART}+)(?:, ?([^()]*))?\)": r"\1<HardEvent::\2>(\3)",
    rf"\bpipe_barrier\((?:asc\.)?(?:PipeID\.)?({_PART}+)\)": r"pipe_barrier<\1>()",
    rf"\b(set_flag|wait_flag)(<HardEvent::{_PART}+>)\(\)": r"\1\2(EVENT_ID0)",
    r"\b(?:asc\.)?(TPosition|HardEvent|RoundMode|CacheMode|MaskMode|CMPMODE|ReduceOrder)\.(?=[A-Z{])": r"\1::",
    r"\b(?:asc\.)?SelMode\.": "SELMODE::",
    r"\b(?:asc\.)?(PipeID|QuantModes)\.": "",
}
_WORD = re.compile(r"\{[^{}]*\}|\b(?:vtlib|np)\.\w+|(\basc\.)?\b([A-Za-z]\w*)", re.ASCII)


@cache
def in_cpp(text: str) -> str:
    """A template with its Python names respelled. Its `{placeholders}` stay, and may hold the learner's own names."""
    for pattern, spelling in _TEMPLATES.items():
        text = re.sub(pattern, spelling, text, flags=re.ASCII)
    return _WORD.sub(lambda it: _respelled(it[2], bool(it[1])) if it[2] else it[0], text)


@cache
def in_python(name: str) -> str:
    """`dst_nz_c0_stride` for `dstNzC0Stride`."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def _respelled(name: str, is_qualified: bool) -> str:
    if name in _IRREGULAR:
        return _IRREGULAR[name]
    if not name.islower() or name in _UNCHANGED or not (is_qualified or "_" in name) or name.endswith("_t"):
        return name
    camel = "".join(it.capitalize() for it in name.split("_"))
    return camel if is_qualified or _CALL.match(name) else camel[0].lower() + camel[1:]
