"""TBuf: a buffer with no flags."""

from vtlib.emulator import fault
from vtlib.hardware import DType, V

from .enums import TPosition
from .queues import Binding, BufferOwner, tensor_on
from .tensors import LocalTensor
from .vocabulary import call, new_buffer


class TBuf(BufferOwner):
    """One buffer of scratch, with no flags."""

    @call()
    def __init__(self, pos: TPosition) -> None:
        super().__init__(Binding(pos, V, V))

    @call()
    def get(self, dtype: DType, len: int | None = None) -> LocalTensor:
        """The buffer as a tensor, or its first `len` elements. Every call gives the same bytes."""
        return self._part(dtype, len, 0)

    @call()
    def get_with_offset(self, size: int, buf_offset: int, dtype: DType) -> LocalTensor:
        """`size` elements, from `buf_offset` bytes on."""
        return self._part(dtype, size, buf_offset)

    def _part(self, dtype: DType, length: int | None, offset_bytes: int) -> LocalTensor:
        if not self.slots:
            fault(
                "queue-misuse",
                "the TBuf has no buffer at the {api[get]} at {here}: call {api[pipe.init_buffer]} for it first.",
            )
        declaration = self.slots[0].declaration
        start = declaration.start + offset_bytes
        stop = declaration.stop if length is None else start + length * dtype.size_bytes
        if stop > declaration.stop:
            fault(
                "out-of-bounds",
                "{api[get]} ({here}) asks {name} for {length} {dtype}, and it has {size} B. "
                "{api[init_buffer]} ({source}) takes bytes, and {api[get]} elements.",
                name=declaration.owner,
                length=length,
                dtype=dtype,
                size=declaration.stop - start,
                source=declaration.source,
            )
        return tensor_on(new_buffer(declaration, start, stop), dtype)
