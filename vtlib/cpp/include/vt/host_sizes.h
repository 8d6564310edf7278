// The host's functions for the high-level calls: how much scratch each needs, and its tiling.
#pragma once
#include "context.h"
#include "types.h"

namespace ge {

struct Shape : gert::Shape {
    using gert::Shape::Shape;
};

}  // namespace ge

namespace vt {

// These functions order their parameters in many ways, so their arguments are told apart by type.
struct Sizing {
    ge::Shape shape;  // the largest
    vector<int64_t> numbers;
    vector<uint32_t*> variables;
    SoftMaxTiling* tiling = nullptr;

    template <class... Arguments>
    Sizing(Arguments&... arguments) { (take(arguments), ...); }

    template <class T>
    void take(T& argument) {
        using Plain = remove_const_t<T>;
        if constexpr (is_same_v<Plain, ge::Shape>) {
            if (argument.GetShapeSize() >= shape.GetShapeSize()) shape = argument;
        } else if constexpr (is_same_v<Plain, ge::DataType>) {
            numbers.push_back(GetSizeByDataType(argument));
        } else if constexpr (is_integral_v<T> && sizeof(T) > 1) {
            numbers.push_back(argument);
        }
        if constexpr (is_same_v<T, uint32_t>) variables.push_back(&argument);
        if constexpr (is_same_v<T, SoftMaxTiling>) tiling = &argument;
    }
    uint32_t get(Name call, Name what) const {
        return ask("!scratch", call, what, List<int64_t>{shape.sides, shape.rank}, List<int64_t>{numbers.data(), numbers.size()});
    }
    bool set(Name call, Name first, Name second) const {
        *variables.end()[-2] = get(call, first);
        *variables.end()[-1] = get(call, second);
        return true;
    }
    void tile() const {
        tiling->srcSize = tiling->splitSize = shape.GetShapeSize();
        tiling->srcK = tiling->splitK = shape[shape.rank - 1];
        tiling->srcM = tiling->splitM = tiling->outMaxM = tiling->reduceM = tiling->srcSize / tiling->srcK;
        tiling->rangeM = 1;
    }
};

}  // namespace vt

#define VT_SIZING(Name, body)          \
    template <class... Arguments>      \
    auto Name(Arguments&&... arguments) { return vt::Sizing(arguments...).body; }
#define VT_SIZES(Name, call)                                          \
    VT_SIZING(Get##Name##MaxMinTmpSize, set(call, "most", "least"))   \
    VT_SIZING(Get##Name##TmpSize, set(call, "most", "least"))         \
    VT_SIZING(Get##Name##TmpBufferFactorSize, set(call, "times", "")) \
    VT_SIZING(Get##Name##MaxTmpSize, get(call, "most"))               \
    VT_SIZING(Get##Name##MinTmpSize, get(call, "least"))

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
enum class ReducePattern { AR, RA, R };

#include "vt/described_sizes.h"
VT_SIZES(Clamp, "clamp_max") VT_SIZES(SoftMaxGrad, "softmax_grad") VT_SIZES(SoftMaxFlashV2, "softmax_flash_v2")
VT_SIZING(SoftMaxTilingFunc, tile()) VT_SIZING(LogSoftMaxTilingFunc, tile())
VT_SIZING(SoftMaxGradTilingFunc, tile()) VT_SIZING(SoftMaxFlashV2TilingFunc, tile())

inline uint32_t GetSortTmpSize(vt::Anything, uint32_t count, uint32_t) { return 8 * count; }
inline uint32_t GetConcatTmpSize(...) { return 0; }

inline bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& origin, uint32_t, uint32_t, RmsNormTiling& tiling, bool = false) {
    tiling = {shape[0], shape[1], shape[2], origin[2], 1.0f / origin[2], 0, 0, 0, 0, 0, 0, 0};
    return true;
}

inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, LayerNormTiling& tiling) {
    tiling.bLength = shape[0];
    tiling.sLength = shape[1];
    tiling.hLength = shape[2];
    tiling.originalHLength = shape[shape.rank - 1];
}

}  // namespace AscendC
