import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vtlib import DType, tile_vector

FORMER = ["formerNum", "formerLength", "formerTileNum", "formerLastTileLength", "tailLength", "tailTileNum"]
STRUCTS = [
    ("MainTileOnlyTiling", ["blockLength", "tileNum"]),
    ("MainTileWithTailBlockTiling", ["blockLength", "tileNum", "lastTileLength"]),
    ("MainTileWithTailCoreTiling", FORMER),
    ("TailBlockAndTailCoreTiling", [*FORMER, "tailLastTileLength"]),
]


@pytest.mark.parametrize(
    ("length", "scenario", "values"),
    [
        (256000, 0, [32000, 10]),
        (260096, 1, [32512, 10, 512]),
        (256064, 2, [4, 32016, 10, 16, 32000, 10]),
        (258112, 3, [4, 32272, 10, 272, 32256, 10, 256]),
        (1, 2, [1, 16, 0, 16, 0, 0]),
        (113, 1, [16, 0, 16]),
        (25488, 3, [1, 3200, 1, 0, 3184, 0, 3184]),
    ],
)
def test_the_samples_structs(length, scenario, values):
    plan = tile_vector(length)
    name, fields = STRUCTS[scenario]
    assert (plan.scenario, plan.struct) == (scenario, name)
    assert list(plan.fields.items()) == list(zip(fields, values, strict=True))
    assert plan.pack() == struct.pack(f"<{len(values)}I", *values)


def test_stages_stop_when_nothing_is_left():
    names = ["align", "main tiles", "tail tile", "former cores", "promote"]
    for length, stages in ((256000, 2), (260096, 3), (258112, 4), (25488, 5)):
        steps = tile_vector(length).steps
        assert [step.name for step in steps] == names[:stages]
        assert steps[-1].remaining_length == 0


def test_cpp():
    assert tile_vector(256000).cpp == (
        "struct MainTileOnlyTiling {\n    uint32_t blockLength;\n    uint32_t tileNum;\n};\n\n"
        "MainTileOnlyTiling tiling = {32000, 10};"
    )


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(1, 10**6), st.integers(1, 70), st.integers(1, 300), st.sampled_from(DType), st.data())
def test_spans_cover_the_aligned_length_once_and_evenly(length, cores, blocks, dtype, data):
    block = 32 // dtype.size_bytes
    plan = tile_vector(length, cores, blocks * block, dtype)
    end = 0
    for span in plan.spans:
        assert span.offset == end
        assert span.length == span.tile_num * plan.tile + span.last_tile_length
        assert span.last_tile_length < plan.tile
        end += span.length
    lengths = [span.length for span in plan.spans]
    assert len(lengths) == cores
    assert end % block == 0
    assert length <= end < length + block
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[0] - lengths[-1] in (0, block)

    index = data.draw(st.integers(0, end - 1))
    core, tile, is_tail = plan.locate(index)
    span = plan.spans[core]
    assert span.offset + tile * plan.tile <= index < span.offset + min((tile + 1) * plan.tile, span.length)
    assert is_tail == (index >= span.offset + span.length - span.last_tile_length)


def test_the_longest_length_is_planned_with_numpy_integers():
    plan = tile_vector(np.int64(8 * (2**32 - 16)), np.uint8(8), np.int16(16))
    assert plan.fields == {"blockLength": 2**32 - 16, "tileNum": 2**28 - 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"length": 0}, "length must be at least 1"),
        ({"length": 10.5}, "length must be a whole number"),
        ({"length": 8 * 2**32}, f"length .*uint32.* {8 * (2**32 - 16)}"),
        ({"length": 64, "cores": 0}, "cores must be at least 1"),
        ({"length": 64, "tile": 3210}, "tile must be a multiple of 16.* 3216"),
        ({"length": 64, "tile": 16, "dtype": "int8"}, "tile must be a multiple of 32"),
        ({"length": 64, "dtype": "double"}, "dtype must be one of"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        tile_vector(**arguments)
