#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 3200;

struct Tiling {
    uint32_t formerNum, formerLength, formerTileNum, formerLastTileLength;
    uint32_t tailLength, tailTileNum, tailLastTileLength;
};

__global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, Tiling t)
{
    uint32_t core = GetBlockIdx();
    bool isFormer = core < t.formerNum;
    uint32_t length = isFormer ? t.formerLength : t.tailLength;
    uint32_t tileNum = isFormer ? t.formerTileNum : t.tailTileNum;
    uint32_t lastLength = isFormer ? t.formerLastTileLength : t.tailLastTileLength;
    uint32_t offset = isFormer ? core * length : t.formerNum * t.formerLength + (core - t.formerNum) * length;

    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + offset, length);
    yGm.SetGlobalBuffer((__gm__ half*)y + offset, length);
    zGm.SetGlobalBuffer((__gm__ half*)z + offset, length);
    LocalTensor<half> xLocal(TPosition::VECIN, 0, TILE);
    LocalTensor<half> yLocal(TPosition::VECIN, TILE * sizeof(half), TILE);
    LocalTensor<half> zLocal(TPosition::VECOUT, 2 * TILE * sizeof(half), TILE);

    uint32_t rounds = tileNum + (lastLength > 0);
    for (uint32_t i = 0; i < rounds; i++) {
        uint32_t count = i < tileNum ? TILE : lastLength;
        if (i > 0) WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);  // the last Add has read xLocal and yLocal
        DataCopy(xLocal, xGm[i * TILE], count);
        DataCopy(yLocal, yGm[i * TILE], count);
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0);

        WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
        if (i > 0) WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);  // the last store has read zLocal
        Add(zLocal, xLocal, yLocal, count);
        if (i + 1 < rounds) SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
        SetFlag<HardEvent::V_MTE3>(EVENT_ID0);

        WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
        DataCopy(zGm[i * TILE], zLocal, count);
        if (i + 1 < rounds) SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
    }
}
