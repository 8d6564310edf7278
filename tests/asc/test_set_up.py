"""The set-up that real kernels use: structs, pools, a pipe's reuse, padding and printing."""

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms, barrier, floats, gm, launch, store, ub, zeros
from vtlib import asc

P, F = asc.TPosition, asc.float32


class Tiling(asc.Struct):
    length = asc.Field(asc.int32)
    scale = asc.Field(asc.float32, default=2)


def test_each_core_has_its_own_copy_of_a_struct(capsys):
    @asc.jit
    def kernel(tiling: Tiling):
        tiling.length += asc.get_block_idx() + 1
        asc.printf("%ld x %.1f\n", tiling.length, tiling.scale)

    vtlib.emulate(kernel, Tiling(length=10), cores=2)
    assert capsys.readouterr().out == "11 x 2.0\n12 x 2.0\n"


@pytest.mark.parametrize(
    ("fields", "says"), [({}, "needs a value for length"), ({"length": 1, "size": 2}, "no field size")]
)
def test_a_struct_names_a_wrong_field(fields, says):
    with pytest.raises((TypeError, AttributeError), match=says):
        Tiling(**fields)


def test_dump_tensor_prints_without_hiding_a_race(capsys):
    def body(x):
        local = ub(0, 8)
        asc.data_copy(local, x, 8)
        asc.dump_tensor(local, 7, 2)
        asc.abs(local, local, 8)

    assert alarms(launch(body, np.arange(8, dtype="float32"))) == ["race"]
    assert capsys.readouterr().out.endswith("[0.0, 1.0]\n")


@pytest.mark.parametrize("again", [lambda pipe: pipe.reset(), lambda pipe: (pipe.destroy(), pipe.init())])
def test_a_pipe_hands_out_its_memory_again(again):
    starts = []

    def body():
        pipe = asc.TPipe()
        for _ in range(2):
            pipe.init_buffer(scratch := asc.TBuf(P.VECCALC), 128 * 1024)
            starts.append(scratch.get(F).get_phy_addr())
            again(pipe)

    assert (alarms(launch(body)), starts) == ([], [0, 0])


@pytest.mark.parametrize(("size", "kinds"), [(1024, []), (1056, ["queue-misuse"])])
def test_a_pool_gives_no_more_than_it_has(size, kinds):
    def body():
        asc.TPipe().init_buf_pool(pool := asc.TBufPool(P.VECCALC), 1024)
        pool.init_buffer(asc.TBuf(P.VECCALC), size)

    assert alarms(launch(body)) == kinds


def test_set_pad_value_fills_where_the_params_do_not():
    def body(x, z):
        local = ub(0, 8)
        asc.set_pad_value(9.0)
        asc.data_copy_pad(local, x, asc.DataCopyExtParams(1, 20), asc.DataCopyPadExtParams(F, False, 0, 3, 0))
        store(z, local, 8)

    x, z = floats(5), zeros(8)
    assert not alarms(launch(body, x, z))
    assert z.tolist() == [*x, 9, 9, 9]


def test_a_global_tensors_address_starts_another():
    x = np.arange(8, dtype="float32")
    launch(lambda first: gm(first.get_phy_addr(3)).set_value(1, -1), x)
    assert x[4] == -1


def test_load_data_with_transpose_turns_each_square():
    def body(a, c):
        places = (P.A1, 0), (P.B1, 512), (P.A2, 0), (P.B2, 0)
        a1, b1, a2, b2 = (asc.LocalTensor(asc.half, place, start, 256) for place, start in places)
        total = asc.LocalTensor(F, P.CO1, 0, 256)
        asc.data_copy(a1, a, 256)
        asc.data_copy(b1, a[256:], 256)
        barrier()
        asc.load_data(a2, a1, asc.LoadData2DParams(0, 1))
        asc.load_data_with_transpose(b2, b1, asc.LoadData2dTransposeParams())
        barrier()
        asc.mmad(total, a2, b2, asc.MmadParams(16, 16, 16))
        barrier()
        asc.fixpipe(c, total, asc.FixpipeParamsV220(16, 16, 16, 16))

    both, c = floats(512, "half").round().reshape(2, 16, 16), zeros((16, 16))
    assert not alarms(launch(body, both, c))
    assert np.array_equal(c, both[0] @ both[1])
