"""z = x + a row, in C++. The attribute `fault` turns one mistake on, so that one build serves them all."""

# By what is wrong: its number, what the report must say, and the smallest shape that shows it.
FAULTS = {
    "a tail is rounded down": (1, "never to have been written", (1, 1)),
    "the rows that are left over are dropped": (2, "never to have been written", (5, 1)),
    "an offset has 16 bits": (3, "core-overlap", (4, 16385)),
    "the last piece of a long row is lost": (4, "never to have been written", (1, 2049)),
    "the row is loaded for the first piece only": (5, "The first comes from core 0", (1, 2049)),
    "the tile is sized for half": (6, "capacity", (1, 1)),
    "a key has no branch": (7, "has a branch only for", (1, 2049)),
    "the host divides by zero": (8, "divides by zero", (1, 1)),
    "a buffer is never freed": (9, "queue-misuse", (5, 1)),
    "cores with no rows still work": (10, "out-of-bounds", (1, 13)),  # less stays in the padding
    "a loop's counter has 8 bits": (11, "The loop at shift.cpp", (4096, 8)),
    "no wait before the second use": (12, "race", (5, 1)),
}

HOST = """
#include "register/op_def_registry.h"
struct Plan { uint32_t rows, columns, each, extra, piece, fault; };
ge::graphStatus plan(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape[0] > 60000) return ge::GRAPH_FAILED;
    uint32_t rows = shape[0], columns = shape[1], fault = *context->GetAttrs()->GetInt(0);
    uint32_t cores = fault == 10 ? 4 : std::min(rows, 4u);
    if (fault == 8) cores = rows / (rows / 4 * 4 / 4) ? 4 : 1;
    bool isFloat = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT;
    *context->GetTilingData<Plan>() = {rows, columns, rows / cores, fault == 2 ? 0 : rows % cores, 2048, fault};
    if (fault == 6) context->GetTilingData<Plan>()->piece = isFloat ? 24000 : 2048;
    context->SetTilingKey(columns <= 2048 ? 1 : fault == 7 ? 3 : 2);
    context->SetBlockDim(cores);
    return ge::GRAPH_SUCCESS;
}
namespace ops {
struct Shift : OpDef {
    explicit Shift(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Input("row").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Output("z").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Attr("fault").AttrType(OPTIONAL).Int(0);
        AICore().SetTiling(plan);
    }
};
OP_ADD(Shift);
}
"""

KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
struct Plan { uint32_t rows, columns, each, extra, piece, fault; };
using T = DTYPE_X;

extern "C" __global__ __aicore__ void shift(GM_ADDR x, GM_ADDR row, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(Plan, plan, tiling);
    if (TILING_KEY_IS(7) || !(TILING_KEY_IS(1) || TILING_KEY_IS(2))) return;
    uint32_t core = GetBlockIdx(), fault = plan.fault;
    uint32_t first = core * plan.each + (core < plan.extra ? core : plan.extra);
    uint32_t count = plan.each + (core < plan.extra);
    if (fault == 10 && !count) count = 1;
    GlobalTensor<T> xGm, rowGm, zGm;
    xGm.SetGlobalBuffer((__gm__ T*)x, uint64_t(plan.rows) * plan.columns);
    rowGm.SetGlobalBuffer((__gm__ T*)row);
    zGm.SetGlobalBuffer((__gm__ T*)z);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TBuf<> result;
    pipe.InitBuffer(in, 1, 2 * plan.piece * sizeof(T));
    pipe.InitBuffer(result, plan.piece * sizeof(T));
    uint32_t end = fault == 4 && plan.columns > plan.piece ? plan.columns / plan.piece * plan.piece : plan.columns;
    for (uint32_t r = 0; r < count; r = fault == 11 ? uint8_t(r + 1) : r + 1) {
        for (uint32_t start = 0; start < end; start += plan.piece) {
            uint32_t length = end - start < plan.piece ? end - start : plan.piece;
            uint64_t offset = uint64_t(first + r) * plan.columns + start;
            if (fault == 3) offset = uint16_t(offset);
            DataCopyExtParams copy{1, uint32_t(length * sizeof(T)), 0, 0, 0};
            LocalTensor<T> both = in.AllocTensor<T>(), sum = result.Get<T>();
            DataCopyPad(both, xGm[offset], copy, DataCopyPadExtParams<T>{});
            DataCopyPad(both[plan.piece], rowGm[fault == 5 ? 0 : start], copy, DataCopyPadExtParams<T>{});
            in.EnQue(both);
            both = in.DeQue<T>();
            Add(sum, both, both[plan.piece], length);
            if (fault != 9) in.FreeTensor(both);
            SetFlag<HardEvent::V_MTE3>(0);
            WaitFlag<HardEvent::V_MTE3>(0);
            if (fault == 1) copy.blockLen -= copy.blockLen % 32;
            if (copy.blockLen) DataCopyPad(zGm[offset], sum, copy);
            if (fault == 12) continue;
            SetFlag<HardEvent::MTE3_V>(0);
            WaitFlag<HardEvent::MTE3_V>(0);
        }
    }
}
"""
