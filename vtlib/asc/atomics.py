"""Stores that combine with what GM holds."""

from vtlib.emulator import Access, Operation, atomically, complain, this_core
from vtlib.hardware import DType, Pipe
from vtlib.messages import Name

from .vocabulary import call, require_offered, require_writable

_DTYPES = (DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.INT8, DType.INT16, DType.INT32)


@call(leaves={"atomic": "add"})
def set_atomic_add(dtype: DType | None = None) -> None:
    """From here on, a store adds to what GM holds."""
    this_core().registers.atomic_dtype = dtype


@call(leaves={"atomic": "max"})
def set_atomic_max(dtype: DType | None = None) -> None:
    """From here on, a store keeps the larger of its value and GM's."""
    this_core().registers.atomic_dtype = dtype


@call(leaves={"atomic": "min"})
def set_atomic_min(dtype: DType | None = None) -> None:
    """From here on, a store keeps the smaller of its value and GM's."""
    this_core().registers.atomic_dtype = dtype


@call()
def set_atomic_type(dtype: DType) -> None:
    this_core().registers.atomic_dtype = dtype


@call(cpp="SetAtomicNone DisableDmaAtomic", leaves={"atomic": ""})
def set_atomic_none() -> None:
    """From here on, stores are plain again."""


def issue_store(op: Operation, pipe: Pipe, params: object, write: Access, read: Access) -> None:
    """A copy to GM, which is atomic while atomics are on."""
    core = this_core()
    require_writable(write)
    if how := core.registers.atomic:
        require_offered(write.dtype, _DTYPES, call=Name(f"set_atomic_{how}"))
        if write.dtype in _DTYPES and core.registers.atomic_dtype not in (None, write.dtype):
            complain(
                "unsupported",
                "{call} ({here}) stores {dtype} while atomics are on for {atomic}. Give them the stored dtype, "
                "or turn them off with {api[set_atomic_none]}.",
                dtype=write.dtype,
                atomic=core.registers.atomic_dtype,
            )
        op = atomically(op, how)
    core.issue(op, pipe, params, (write,), (read,))
