#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 4096;

__aicore__ inline uint64_t TileStart(uint64_t core, uint32_t tiles, uint32_t i)
{
    return (core * tiles + i) * TILE;
}

__global__ __aicore__ void halve(GM_ADDR x, GM_ADDR z, uint32_t tiles)
{
    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    zGm.SetGlobalBuffer((__gm__ half*)z);
    LocalTensor<half> local(TPosition::VECCALC, 0, TILE);

    for (uint32_t i = 0; i < tiles; i++) {
        uint64_t start = TileStart(GetBlockIdx(), tiles, i);
        DataCopy(local, xGm[start], TILE);
        PipeBarrier<PIPE_ALL>();
        Muls(local, local, half(0.5), TILE);
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm[start], local, TILE);
        PipeBarrier<PIPE_ALL>();
    }
}
