"""`trans_data_to_5hd`, which transposes 16 blocks that lie anywhere into 16 others."""

from collections import defaultdict
from itertools import product

import numpy as np

from vtlib.emulator import Access, Array, Lanes, Work, listed, on_this_chip
from vtlib.emulator.vector.functions import move
from vtlib.hardware import BLOCK_BYTES, REPEAT_BYTES, PerChip

from ..params import TransDataTo5HDParams
from ..vocabulary import AnyView, call, in_range, require_offered
from .rows import Row
from .table import ROWS

_BLOCKS = 16
_SQUARE = next(row for row in ROWS if row.name == "transpose")
_DTYPES = PerChip(_SQUARE.dtypes, _SQUARE.dtypes + _SQUARE.more_on_3510)
_ROW = Row("trans_data_to_5hd", (), "", move, ())


@call(cpp="TransDataTo5HD", is_declared=False)
def trans_data_to_5hd(dst_list: list[AnyView], src_list: list[AnyView], params: TransDataTo5HDParams) -> None:
    """Element j of the i-th source block goes to place 16 j + i of the result's blocks, laid end to end."""
    for name, tensors in {"dst_list": dst_list, "src_list": src_list}.items():
        in_range(_ROW.name, f"len({name})", range(_BLOCKS, _BLOCKS + 1), len(tensors))
    dtype = src_list[0].dtype
    require_offered(dtype, on_this_chip(_DTYPES))
    width = min(dtype.block_length, _BLOCKS)  # of bytes, it takes and fills half a block
    half = dtype.block_length - width
    places = np.arange(_BLOCKS * width)
    repeats = np.arange(params.repeat_times) + (params.repeat_times == 1)  # a lone repeat starts a stride on
    dst = _Side(dst_list, places // width, places % width + half * params.dst_high_half)
    src = _Side(src_list, places % _BLOCKS, places // _BLOCKS + half * params.src_high_half)
    for (target, in_target), (source, in_source) in product(dst.by_buffer(), src.by_buffer()):
        if (moved := in_target & in_source).any():
            write = dst.access(target, moved, repeats * params.dst_rep_stride)
            read = src.access(source, moved, repeats * params.src_rep_stride)
            work = Work(Lanes.first(write.size_bytes, REPEAT_BYTES))
            _ROW.issue(work, (write,), (read,), op=_ROW.stepwise_op if write.meets(read) else None)


class _Side:
    """The sources or the results: for each element that a repeat moves, which block has it, and where."""

    def __init__(self, tensors: list[AnyView], blocks: Array, within: Array) -> None:
        self._tensors = tensors
        self._blocks = blocks
        max(tensors, key=lambda tensor: tensor.start % BLOCK_BYTES).flat(1)  # checks all their alignments
        starts = np.array([tensor.start for tensor in tensors])
        self._addresses = starts[blocks] + within * tensors[0].dtype.size_bytes

    def by_buffer(self) -> list[tuple[AnyView, Array]]:
        """An access has one buffer. Gives the lowest tensor in each, and which elements lie there."""
        groups = defaultdict(list)
        for block, tensor in sorted(enumerate(self._tensors), key=lambda each: each[1].start):
            groups[tensor.buffer].append(block)
        return [(self._tensors[blocks[0]], np.isin(self._blocks, blocks)) for blocks in groups.values()]

    def access(self, tensor: AnyView, elements: Array, steps: Array) -> Access:
        """`steps` has each repeat's, in blocks."""
        offsets = np.add.outer(steps * BLOCK_BYTES, self._addresses[elements] - tensor.start)
        return tensor.access(listed(tensor.dtype.size_bytes, offsets))
