// The enums and structs. Those of the emulated calls are written from their descriptions, by vtlib/cpp/declarations.py.
#pragma once

namespace vt {

// Of the four queues of a merge.
struct Lengths {
    uint16_t items[4] = {};
    Lengths() = default;
    Lengths(const uint16_t* given) { __builtin_memcpy(items, given, sizeof items); }
    operator uint16_t*() { return items; }
    void vt_put() const { put(listed(items, 4)); }
};

}  // namespace vt

#include "vt/described_types.h"
#include "vt/described_tilings.h"

enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

using ::QuantMode_t;
using TEventID = int8_t;
using QuePosition = TPosition;
using LoadData2dParams = LoadData2DParams;
using MeanParams = SumParams;
namespace Pattern::Reduce {
using RA = std::integral_constant<int, 0>;
using AR = std::integral_constant<int, 1>;
}
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class ReduceType { SUM, MAX, MIN };
enum class CO2Layout { NZ, ROW_MAJOR, COLUMN_MAJOR };
enum class DataFormat { ND, NZ, NCHW, NC1HWC0, NHWC };

// A label that a tensor carries. No instruction reads it.
constexpr int K_MAX_DIM = 8;
struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() = default;
    ShapeInfo(uint8_t dims, const uint32_t* sides, DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, sides, dims, sides, format) {}
    ShapeInfo(uint8_t dims, const uint32_t* sides, uint8_t originalDims, const uint32_t* original, DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format) {
        __builtin_memcpy(shape, sides, dims * sizeof *sides);
        __builtin_memcpy(originalShape, original, originalDims * sizeof *sides);
    }
};

inline int GetShapeSize(const ShapeInfo& info) {
    int size = info.shapeDim > 0;
    for (int i = 0; i < info.shapeDim; i++) size *= info.shape[i];
    return size;
}

}  // namespace AscendC
