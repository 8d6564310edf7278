#include "kernel_operator.h"
using namespace AscendC;

__global__ __aicore__ void twice(GM_ADDR x, GM_ADDR z, uint32_t tiles, uint32_t tile, bool careful)
{
    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    zGm.SetGlobalBuffer((__gm__ half*)z);
    LocalTensor<half> xLocal(TPosition::VECIN, 0, tile);
    LocalTensor<half> zLocal(TPosition::VECOUT, tile * sizeof(half), tile);
    for (uint32_t i = 0; i < tiles; i++) {
        if (i > 0)
            WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
        DataCopy(xLocal, xGm[i * tile], tile);
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
        WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
        if (careful && i > 0)
            WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);
        Muls(zLocal, xLocal, half(2), tile);
        if (i + 1 < tiles)
            SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
        SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
        WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
        DataCopy(zGm[i * tile], zLocal, tile);
        if (careful && i + 1 < tiles)
            SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
    }
}

// Each core fills its share of z. Its offset passes through a variable of this many bits.
__global__ __aicore__ void fill(GM_ADDR z, uint32_t share, uint32_t bits, bool isSigned)
{
    int64_t wide = GetBlockIdx() * share;
    int64_t offset = bits == 32 ? uint32_t(wide) : isSigned ? int64_t(int16_t(wide)) : uint16_t(wide);
    GlobalTensor<half> zGm;
    zGm.SetGlobalBuffer((__gm__ half*)z);
    LocalTensor<half> zLocal(TPosition::VECOUT, 0, share);
    Duplicate(zLocal, half(1), share);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm[offset], zLocal, share);
}
