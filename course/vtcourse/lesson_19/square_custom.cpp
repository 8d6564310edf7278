#include "kernel_operator.h"
#include "square_tiling.h"
using namespace AscendC;

template <typename T, bool ragged>
class KernelSquare {
public:
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, const SquareTiling& tiling)
    {
        uint32_t start = GetBlockIdx() * tiling.share;
        if (start >= tiling.length) return;
        uint32_t mine = min(tiling.share, tiling.length - start);
        xGm.SetGlobalBuffer((__gm__ T*)x + start, mine);
        yGm.SetGlobalBuffer((__gm__ T*)y + start, mine);
        pipe.InitBuffer(xQueue, 2, tiling.tile * sizeof(T));
        pipe.InitBuffer(yQueue, 2, tiling.tile * sizeof(T));

        for (uint32_t done = 0; done < mine; done += tiling.tile) {
            uint32_t count = min(tiling.tile, mine - done);
            CopyIn(done, count);
            Compute(count);
            CopyOut(done, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count)
    {
        LocalTensor<T> xLocal = xQueue.AllocTensor<T>();
        DataCopyExtParams bytes{1, uint32_t(count * sizeof(T)), 0, 0, 0};
        if constexpr (ragged) DataCopyPad(xLocal, xGm[offset], bytes, DataCopyPadExtParams<T>());
        else DataCopy(xLocal, xGm[offset], count);
        xQueue.EnQue(xLocal);
    }
    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> xLocal = xQueue.DeQue<T>();
        LocalTensor<T> yLocal = yQueue.AllocTensor<T>();
        Mul(yLocal, xLocal, xLocal, count);
        yQueue.EnQue(yLocal);
        xQueue.FreeTensor(xLocal);
    }
    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count)
    {
        LocalTensor<T> yLocal = yQueue.DeQue<T>();
        DataCopyExtParams bytes{1, uint32_t(count * sizeof(T)), 0, 0, 0};
        if constexpr (ragged) DataCopyPad(yGm[offset], yLocal, bytes);
        else DataCopy(yGm[offset], yLocal, count);
        yQueue.FreeTensor(yLocal);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    GlobalTensor<T> xGm, yGm;
};

extern "C" __global__ __aicore__ void square_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SquareTiling);
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(1)) {
        KernelSquare<DTYPE_X, false> op;
        op.Run(x, y, data);
    } else if (TILING_KEY_IS(2)) {
        KernelSquare<DTYPE_X, true> op;
        op.Run(x, y, data);
    }
}
