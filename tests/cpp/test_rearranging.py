"""The C++ forms of the sorts and of TransDataTo5HD."""

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms, floats

TOP = """
    GlobalTensor<half> xGm;
    GlobalTensor<uint32_t> zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    zGm.SetGlobalBuffer((__gm__ uint32_t*)z);
    LocalMemAllocator<> ub;
    auto scores = ub.Alloc<half>(256), sorted = ub.Alloc<half>(GetSortLen<half>(256)), spare = ub.Alloc<half>(1024);
    auto places = ub.Alloc<uint32_t>(256);
    DataCopy(scores, xGm, 256);
    PipeBarrier<PIPE_ALL>();
"""


@pytest.mark.parametrize("form", range(3))
def test_the_sorts(kernel, form, capsys):
    body = """
    CreateVecIndex(places.ReinterpretCast<int32_t>(), 0, 256);
    LocalTensor<half> joined;
    Concat(joined, scores, spare, 8);
    uint16_t lengths[4] = {32, 32, 32, 32};
    uint32_t taken[4];
    if (form) Sort32(spare, scores, places, 4);
    MrgSortSrcList queues(spare, spare[GetSortOffset<half>(32)], spare[256], spare[384]);
    if (form == 0) Sort<half, true>(sorted, joined, places, spare, 4);
    if (form == 1) MrgSort(sorted, queues, MrgSort4Info(lengths, false, 15, 1));
    if (form == 2) {
        MrgSort<half, true>(sorted, queues, lengths, taken, 15, 1);
        printf("%d", max(max(taken[0], taken[1]), max(taken[2], taken[3])));
    }
    Extract(scores, places, sorted, 2);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, places, 64);
    """
    x, z = floats(256, "float16"), np.zeros(64, np.uint32)
    run = vtlib.emulate(kernel(TOP + body, "GM_ADDR x, GM_ADDR z, int form"), x, z, form, cores=1)
    assert alarms(run) == []
    assert np.array_equal(z, np.argsort(-x[:128], kind="stable")[:64])
    assert form != 2 or capsys.readouterr().out == "32"


@pytest.mark.parametrize("form", range(3))
def test_a_transpose_by_tensors_by_addresses_and_by_addresses_in_ub(kernel, form):
    body = """
    LocalTensor<half> results[16], sources[16];
    uint64_t to[16], from[16];
    auto table = ub.Alloc<uint64_t>(32);
    for (int i = 0; i < 16; i++) {
        to[i] = (results[i] = spare[16 * i]).GetPhyAddr();
        from[i] = (sources[i] = scores[16 * i]).GetPhyAddr();
        table.SetValue(i, uint32_t(to[i]));
        table.SetValue(16 + i, uint32_t(from[i]));
    }
    TransDataTo5HDParams params{false, false, 1, 0, 0};
    if (form == 0) TransDataTo5HD(results, sources, params);
    if (form == 1) TransDataTo5HD<half>(to, from, params);
    if (form == 2) TransDataTo5HD<half>(table, table[16], params);
    PipeBarrier<PIPE_ALL>();
    DataCopy(xGm, spare, 256);
    """
    x = floats(256, "float16").reshape(16, 16)
    expected = x.T.copy()
    run = vtlib.emulate(kernel(TOP + body, "GM_ADDR x, GM_ADDR z, int form"), x, None, form, cores=1)
    assert alarms(run) == []
    assert np.array_equal(x, expected)
