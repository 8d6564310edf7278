"""What a call is written with: its description, its operands, and the checks of their values."""

# ruff: noqa: F401
from .arguments import NothingToDo, in_range, require_conversion, require_dtype, require_offered
from .calls import CALLS, Call, Group, Leaves, call, form_of
from .lacking import PyascClass, lacks_option, not_emulated
from .marks import (
    U8,
    U12,
    U16,
    U32,
    U64,
    Alias,
    Gm,
    In,
    InCpp,
    Mask,
    OnlyOn,
    S,
    Static,
    T,
    U,
    Ub,
    Unemulated,
    V,
    Whole,
)
from .operands import (
    NO_ARRAY,
    AnyView,
    GlobalAddress,
    View,
    declare,
    new_buffer,
    offset_bytes,
    register_view,
    require_writable,
)
from .scalars import as_element, note_scalar, scalar
