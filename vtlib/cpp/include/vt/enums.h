// The vendor's enumerations. A member is sent by its name, so aliases and explicit values come last in a list.
#pragma once

#define VT_ENUM(kind, Name, python, ...) \
    kind Name { __VA_ARGS__ };           \
    inline void vt_put(Name member) { vt::put_member(python, #__VA_ARGS__, int(member)); }

VT_ENUM(enum, pipe_t, "PipeID",
        PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_MTE4, PIPE_MTE5, PIPE_V2, PIPE_FIX)
VT_ENUM(enum, QuantMode_t, "QuantModes",
        NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8, QF322F16_PRE,
        VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE, VQF322F32_PRE, QS322BF16_PRE, VQS322BF16_PRE)
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

using ::QuantMode_t;
using TEventID = int8_t;

VT_ENUM(enum class, TPosition, "TPosition",
        GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, SPM, TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX,
        LCM = VECCALC)
using QuePosition = TPosition;
VT_ENUM(enum class, Hardware, "Hardware", GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX)
VT_ENUM(enum class, HardEvent, "HardEvent",
        MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3,
        MTE1_V, MTE2_M, M_MTE2, V_MTE1, M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S,
        MTE2_FIX, FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX, FIX_V, V_FIX, MAX)
VT_ENUM(enum class, RoundMode, "RoundMode",
        CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID)
VT_ENUM(enum class, CMPMODE, "CMPMODE", LT, GT, EQ, LE, GE, NE)
VT_ENUM(enum class, SELMODE, "SelMode", VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE)
VT_ENUM(enum class, MaskMode, "MaskMode", NORMAL, COUNTER)
VT_ENUM(enum class, ReduceOrder, "ReduceOrder", ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX)
VT_ENUM(enum class, CacheMode, "CacheMode",
        CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT)
VT_ENUM(enum class, CacheRwMode, "CacheRwMode", NONE, READ, WRITE, RW)
VT_ENUM(enum class, CacheLine, "CacheLine", SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE)
VT_ENUM(enum class, DcciDst, "DcciDst", CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC)
VT_ENUM(enum class, MemDsbT, "MemDsbT", ALL, DDR, UB, SEQ)
VT_ENUM(enum class, CO2Layout, "CO2Layout", NZ, ROW_MAJOR, COLUMN_MAJOR)
VT_ENUM(enum class, TransposeType, "TransposeType",
        TRANSPOSE_TYPE_NONE, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW)
enum class GatherMaskMode { VERSION_V1, VERSION_V2 };
enum class ReduceType { SUM, MAX, MIN };
enum class DataFormat { ND, NZ, NCHW, NC1HWC0, NHWC };
enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };

}  // namespace AscendC
