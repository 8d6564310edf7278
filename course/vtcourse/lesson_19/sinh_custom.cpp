#include "kernel_operator.h"
#include "sinh_tiling.h"
using namespace AscendC;

template <typename T>
class KernelSinh {
public:
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, const SinhTiling& tiling)
    {
        uint32_t start = GetBlockIdx() * tiling.share;
        if (start >= tiling.length) return;
        uint32_t mine = min(tiling.share, tiling.length - start);
        xGm.SetGlobalBuffer((__gm__ T*)x + start, mine);
        yGm.SetGlobalBuffer((__gm__ T*)y + start, mine);
        pipe.InitBuffer(xQueue, 2, tiling.tile * sizeof(T));
        pipe.InitBuffer(yQueue, 2, tiling.tile * sizeof(T));
        pipe.InitBuffer(upBuf, tiling.tile * sizeof(float));
        pipe.InitBuffer(downBuf, tiling.tile * sizeof(float));

        for (uint32_t done = 0; done < mine; done += tiling.tile) {
            uint32_t count = min(tiling.tile, mine - done);
            DataCopyExtParams bytes{1, uint32_t(count * sizeof(T)), 0, 0, 0};
            LocalTensor<T> xLocal = xQueue.AllocTensor<T>();
            DataCopyPad(xLocal, xGm[done], bytes, DataCopyPadExtParams<T>());
            xQueue.EnQue(xLocal);
            Compute(count);
            LocalTensor<T> yLocal = yQueue.DeQue<T>();
            DataCopyPad(yGm[done], yLocal, bytes);
            yQueue.FreeTensor(yLocal);
        }
    }

private:
    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> xLocal = xQueue.DeQue<T>();
        LocalTensor<T> yLocal = yQueue.AllocTensor<T>();
        if constexpr (sizeof(T) == sizeof(float)) {
            SinhOf(yLocal, xLocal, count);
        } else {  // in half, the two terms cancel near 0, and exp overflows before sinh does
            LocalTensor<float> up = upBuf.Get<float>();
            Cast(up, xLocal, RoundMode::CAST_NONE, count);
            SinhOf(up, up, count);
            Cast(yLocal, up, RoundMode::CAST_RINT, count);
        }
        yQueue.EnQue(yLocal);
        xQueue.FreeTensor(xLocal);
    }
    __aicore__ inline void SinhOf(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t count)
    {
        LocalTensor<float> down = downBuf.Get<float>();
        Muls(down, x, -1.0f, count);
        Exp(down, down, count);
        Exp(y, x, count);
        Sub(y, y, down, count);
        Muls(y, y, 0.5f, count);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> upBuf, downBuf;
    GlobalTensor<T> xGm, yGm;
};

extern "C" __global__ __aicore__ void sinh_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SinhTiling);
    GET_TILING_DATA(data, tiling);
    KernelSinh<DTYPE_X> op;
    op.Run(x, y, data);
}
