"""The calls that read and set the core's registers, as C++ spells them."""

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms

PROLOGUE = """
    GlobalTensor<float> z; z.SetGlobalBuffer((__gm__ float*)x); InitSocState();
    LocalTensor<float> ramp(TPosition::VECIN, 0, 128), result(TPosition::VECIN, 1024, 64);
    CreateVecIndex(ramp, 1.0f, 128);
"""


def test_reductions_and_scales(kernel):
    body = """
        SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(100);
        ReduceSum<float, false>(result, ramp, result, 1); SetMaskNorm(); ResetMask();
        z.SetValue(0, GetAccVal<float>()); z.SetValue(1, GetReduceRepeatSumSpr<float>());
        WholeReduceSum<float, false>(result[8], ramp, MASK_PLACEHOLDER, 1, 1, 1, 8); z.SetValue(2, result.GetValue(8));
        float value, index;
        WholeReduceMax(result[16], ramp, 64, 2, 1, 1, 8); GetReduceMaxMinCount(value, index);
        z.SetValue(3, value); z.SetValue(4, *reinterpret_cast<int32_t*>(&index));
        LocalTensor<int32_t> whole(TPosition::VECIN, 2048, 8); LocalTensor<half> scaled(TPosition::VECIN, 4096, 16);
        Duplicate(whole, 6, 8); SetDeqScale(half(0.5f)); Cast(scaled, whole, RoundMode::CAST_NONE, 8);
        z.SetValue(5, float(scaled.GetValue(0))); z.SetValue(6, AscendCUtils::GetC0Count(sizeof(half)));
    """
    z = np.zeros(7, "float32")
    assert not alarms(vtlib.emulate(kernel(PROLOGUE + body), z, cores=1))
    assert z.tolist() == [5050, 5050, 2080, 128, 127, 3, 16]


def test_the_size_of_ub_is_only_for_3510(kernel):
    z = np.zeros(1, "int32")
    body = "*(__gm__ int32_t*)x = GetUBSizeInBytes();"
    vtlib.emulate(kernel(body), z, cores=1, chip="950PR")
    assert z[0] == 248 * 1024
    with pytest.raises(vtlib.asc.NotEmulatedError, match="GetCoreMemSize"):
        vtlib.emulate(kernel(body), z, cores=1)
