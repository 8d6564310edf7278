import numpy as np
import pytest

from tests.snippets import alarms, barrier, launch, load, store, ub, zeros
from vtlib import asc

X = np.arange(1, 65, dtype="float32")


def test_strides_are_gaps_in_blocks():
    def body(x, z):
        local = ub(0, 64)
        asc.data_copy(local, x, repeat_params=asc.DataCopyParams(2, 1, 2, 1))
        barrier()
        asc.data_copy(z, local, asc.DataCopyParams(block_count=2, block_len=1, src_stride=1))

    z = zeros(16)
    assert not launch(body, X, z).findings
    assert z.tolist() == [*range(1, 9), *range(25, 33)]


@pytest.mark.parametrize(("count", "copied"), [(20, 16), (15, 0)])
def test_a_count_is_rounded_down(count, copied):
    def body(z):
        local = ub(0, 32, asc.half)
        asc.duplicate(local, 1, 32)
        barrier()
        asc.data_copy(z, local, count)

    z = zeros(32, "half")
    assert alarms(launch(body, z)) == ["truncated-copy"]
    assert z.sum() == copied


@pytest.mark.parametrize(
    ("padding", "rows", "expected"),
    [
        ((), [[1, 2, 3, 1, 1, 1, 1, 1], [6, 7, 8, 6, 6, 6, 6, 6]], []),
        ((True, 1, 2, -1), [[-1, 1, 2, 3, -1, -1, -1, -1], [-1, 6, 7, 8, -1, -1, -1, -1]], []),
        ((False, 0, 5), [[1, 2, 3, *[np.nan] * 5], [6, 7, 8, *[np.nan] * 5]], ["uninitialized"]),
    ],
)
def test_a_ragged_load_fills_each_row(padding, rows, expected):
    def body(x, z):
        local = ub(0, 16)
        asc.data_copy_pad(
            local, x, asc.DataCopyExtParams(2, 12, 8, 0, 0), asc.DataCopyPadExtParams(x.dtype, *padding)
        )
        store(z, local, 16)

    z = zeros((2, 8))
    assert alarms(launch(body, X, z)) == expected
    np.testing.assert_array_equal(z, rows)


def test_a_ragged_store_has_gaps_of_blocks_in_ub_and_of_bytes_in_gm():
    def body(x, z):
        local = ub(0, 64)
        load(local, x, 64)
        asc.data_copy_pad(z[1:], local, asc.DataCopyExtParams(2, 12, 1, 4, 0))

    z = zeros(9)
    assert not alarms(launch(body, X, z))
    assert z.tolist() == [0, 1, 2, 3, 0, 17, 18, 19, 0]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: asc.data_copy(x, x, 8), "no path from GM to GM"),
        (lambda x: asc.data_copy(ub(0, 16, asc.half), x, 16), "asc.cast"),
        (lambda x: asc.data_copy(ub(0, 8), x, -8), "negative"),
        (lambda x: asc.data_copy(ub(0, 8), x, asc.DataCopyParams(4096, 1)), "0 to 4095"),
        (lambda x: asc.data_copy_pad(x, ub(0, 8), asc.DataCopyExtParams(1, 7)), "in bytes"),
        (
            lambda x: asc.data_copy_pad(
                ub(0, 32), x, asc.DataCopyExtParams(1, 4), asc.DataCopyPadExtParams(x.dtype, True, 9)
            ),
            "0 to 8",
        ),
    ],
)
def test_copies_that_the_chip_lacks(call, words):
    (finding,) = launch(call, zeros(64)).findings
    assert finding.kind == "unsupported"
    assert words in finding.message


def test_empty_copies_do_nothing():
    def body(x):
        asc.data_copy(ub(0, 8), x, 0)
        asc.data_copy(ub(0, 8), x, asc.DataCopyParams(0, 1))
        asc.data_copy_pad(x, ub(0, 8), asc.DataCopyExtParams(1, 0))

    run = launch(body, zeros(8))
    assert (run.findings, run.instruction_count) == ((), 0)


def test_a_ragged_copy_into_l1_is_a_mistake_only_on_a_910b():
    def body(x):
        load(asc.LocalTensor(asc.float32, asc.TPosition.A1, 0, 8), x, 8)

    assert alarms(launch(body, zeros(8))) == ["unsupported"]
    with pytest.raises(NotImplementedError, match="GM -> L1"):
        launch(body, zeros(8), chip="950PR")
