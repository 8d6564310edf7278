#include "kernel_operator.h"
using namespace AscendC;

__global__ __aicore__ void negate(GM_ADDR x, GM_ADDR z, uint32_t length, uint32_t share)
{
    uint32_t start = GetBlockIdx() * share;
    if (start >= length) return;  // compare first, and only then subtract
    uint32_t left = length - start;
    uint32_t count = left < share ? left : share;

    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + start);
    zGm.SetGlobalBuffer((__gm__ half*)z + start);
    LocalTensor<half> local(TPosition::VECCALC, 0, share);
    DataCopy(local, xGm, count);
    PipeBarrier<PIPE_ALL>();
    Muls(local, local, half(-1), count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, local, count);
}
