// The vector calls. Each macro is one list of operands; "vt/rows.h" is written from the engine's table, and applies them.
// A repeat count is wider than the vendor's uint8_t, so that 300 is reported and does not quietly become 44.
#pragma once

namespace vt {

// A count of lanes, or two words with a bit for each lane.
struct Mask {
    uint64_t words[2] = {};
    bool is_bitwise = false;

    template <class T>
    Mask(const T& mask) {
        if constexpr (std::is_array_v<T> || std::is_pointer_v<T>) {
            is_bitwise = true, words[0] = mask[0];
            if constexpr (std::extent_v<T> != 1) words[1] = mask[1];
        } else {
            words[0] = mask;
        }
    }
    void vt_put() const { is_bitwise ? put_struct("list", "low, high", words[0], words[1]) : put(words[0]); }
};

inline Keyword<bool> sets_mask(bool isSetMask) { return {"is_set_mask", false, !isSetMask}; }

}  // namespace vt

#define VT_LIST(...) __VA_ARGS__
#define VT_LOCAL(T) const LocalTensor<T>&

// The count form and the masked form of one call.
#define VT_FORMS(Name, python, types, parameters, arguments, Repeats)                                       \
    template <VT_LIST types, bool isSetMask = true>                                                         \
    void Name(VT_LIST parameters, int32_t count) {                                                 \
        vt::send(python, VT_LIST arguments, count, vt::sets_mask(isSetMask));                       \
    }                                                                                                       \
    template <VT_LIST types, bool isSetMask = true>                                                         \
    void Name(VT_LIST parameters, vt::Mask mask, int32_t repeatTime, const Repeats& params) {      \
        vt::send(python, VT_LIST arguments, mask, repeatTime, params, vt::sets_mask(isSetMask));    \
    }

#define VT_UNARY(Name, python) \
    VT_FORMS(Name, python, (class T), (VT_LOCAL(T) dst, VT_LOCAL(T) src), (dst, src), UnaryRepeatParams)
#define VT_BINARY(Name, python)                                                                               \
    VT_FORMS(Name, python, (class T), (VT_LOCAL(T) dst, VT_LOCAL(T) src0, VT_LOCAL(T) src1), (dst, src0, src1), \
             BinaryRepeatParams)
#define VT_MIXED_BINARY(Name, python)                                                                \
    VT_FORMS(Name, python, (class T, class U), (VT_LOCAL(T) dst, VT_LOCAL(U) src0, VT_LOCAL(U) src1), \
             (dst, src0, src1), BinaryRepeatParams)
#define VT_SCALAR(Name, python)                                                                                  \
    VT_FORMS(Name, python, (class T), (VT_LOCAL(T) dst, VT_LOCAL(T) src, vt::Scalar<T> scalar), (dst, src, scalar), \
             UnaryRepeatParams)
#define VT_SHIFT(Name, python)                                                                              \
    VT_SCALAR(Name, python)                                                                                 \
    template <class T, bool isSetMask = true>                                                               \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, vt::Scalar<T> scalar, vt::Mask mask, int32_t repeatTime,    \
              const UnaryRepeatParams& params, bool roundEn) {                                     \
        vt::send(python, dst, src, scalar, mask, repeatTime, params, roundEn, isSetMask);           \
    }
#define VT_MIXED_SCALAR(Name, python)                                                                    \
    VT_FORMS(Name, python, (class T, class U), (VT_LOCAL(T) dst, VT_LOCAL(U) src, vt::Scalar<U> scalar), \
             (dst, src, scalar), UnaryRepeatParams)
#define VT_CAST(Name, python)                                                                                       \
    VT_FORMS(Name, python, (class T, class U), (VT_LOCAL(T) dst, VT_LOCAL(U) src, RoundMode mode), (dst, src, mode), \
             UnaryRepeatParams)
#define VT_COMPARE_SCALAR(Name, python)                                                                                \
    VT_FORMS(Name, python, (class T, class U), (VT_LOCAL(U) dst, VT_LOCAL(T) src0, vt::Scalar<T> src1, CMPMODE mode), \
             (dst, src0, src1, mode), UnaryRepeatParams)

#define VT_COMPARE(Name, python)                                                                                     \
    VT_FORMS(Name, python, (class T, class U), (VT_LOCAL(U) dst, VT_LOCAL(T) src0, VT_LOCAL(T) src1, CMPMODE mode), \
             (dst, src0, src1, mode), BinaryRepeatParams)                                                            \
    template <class T, bool isSetMask = true>                                                                        \
    void Name(VT_LOCAL(T) src0, VT_LOCAL(T) src1, CMPMODE mode, vt::Mask mask, const BinaryRepeatParams& params) {                                                                                             \
        vt::send(python, src0, src1, mode, mask, params, vt::sets_mask(isSetMask));                          \
    }

#define VT_SELECT_FROM(Name, python, Second)                                                                        \
    VT_FORMS(Name, python, (class T, class U),                                                                      \
             (VT_LOCAL(T) dst, VT_LOCAL(U) selMask, VT_LOCAL(T) src0, Second src1, SELMODE mode),                   \
             (dst, selMask, src0, src1, mode), BinaryRepeatParams)
#define VT_SELECT(Name, python)                                                                                     \
    VT_SELECT_FROM(Name, python, VT_LOCAL(T)) VT_SELECT_FROM(Name, python, vt::Scalar<T>)                           \
    template <class T, class U>                                                                                     \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(U) selMask, VT_LOCAL(T) src0, int32_t repeatTime,                           \
              const BinaryRepeatParams& params) {                                                          \
        vt::send(python, dst, selMask, src0, repeatTime, params);                                           \
    }                                                                                                               \
    template <class T, SELMODE mode>                                                                                \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src0, VT_LOCAL(T) src1, int32_t repeatTime,                              \
              const BinaryRepeatParams& params) {                                                          \
        vt::send(python, dst, src0, src1, repeatTime, params, mode);                                        \
    }

#define VT_FILL(Name, python)                                                                                      \
    template <class T, bool isSetMask = true>                                                                      \
    void Name(VT_LOCAL(T) dst, vt::Scalar<T> scalar, int32_t count) {                                     \
        vt::send(python, dst, scalar, count, vt::sets_mask(isSetMask));                                    \
    }                                                                                                              \
    template <class T, bool isSetMask = true>                                                                      \
    void Name(VT_LOCAL(T) dst, vt::Scalar<T> scalar, vt::Mask mask, int32_t repeatTime, uint16_t dstBlkStride,     \
              uint8_t dstRepStride) {                                                                     \
        vt::send(python, dst, scalar, mask, repeatTime, dstBlkStride, dstRepStride, vt::sets_mask(isSetMask)); \
    }

#define VT_REDUCE(Name, python)                                                                                   \
    template <class T, bool isSetMask = true>                                                                     \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, VT_LOCAL(T) work, int32_t count, bool calIndex = false) { \
        vt::send(python, dst, src, work, count, vt::keyword("cal_index", true, calIndex));                \
    }                                                                                                             \
    template <class T>                                                                                            \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, VT_LOCAL(T) work, vt::Mask mask, int32_t repeatTime,              \
              int32_t srcRepStride, bool calIndex = false) {                                             \
        vt::send(python, dst, src, work, mask, repeatTime, srcRepStride,                                  \
                 vt::keyword("cal_index", true, calIndex));                                                       \
    }

#define VT_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define VT_WHOLE_REDUCE(Name, python)                                                                         \
    template <class T, bool isSetMask = true>                                                                 \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, vt::Mask mask, int32_t repeatTime, VT_STRIDES,                \
              ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                  \
        vt::send(python, dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride,        \
                 vt::keyword("order", order, order != ReduceOrder::ORDER_VALUE_INDEX), vt::sets_mask(isSetMask)); \
    }
#define VT_BLOCK_REDUCE(Name, python)                                                                  \
    template <class T, bool isSetMask = true>                                                          \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, int32_t repeatTime, vt::Mask mask, VT_STRIDES) { \
        vt::send(python, dst, src, repeatTime, mask, dstRepStride, srcBlkStride, srcRepStride, \
                 vt::sets_mask(isSetMask));                                                            \
    }

#define VT_GATHER(Name, python)                                                                                      \
    template <class T>                                                                                               \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, VT_LOCAL(uint32_t) offsets, uint32_t base, uint32_t count) { \
        vt::send(python, dst, src, offsets, base, count);                                                    \
    }                                                                                                                \
    template <class T>                                                                                               \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, VT_LOCAL(uint32_t) offsets, uint32_t base, vt::Mask mask,            \
              int32_t repeatTime, uint16_t repStride) {                                                     \
        vt::send(python, dst, src, offsets, base, mask, repeatTime, repStride);                              \
    }

#define VT_GATHER_MASK_BY(Name, python, types, Pattern)                                          \
    template <VT_LIST types, GatherMaskMode mode = GatherMaskMode::VERSION_V2>                   \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, Pattern pattern, bool reduceMode, uint32_t mask, \
              const GatherMaskParams& params, uint64_t& kept) {                         \
        vt::send(python, dst, src, pattern, reduceMode, mask, params);                   \
        kept = vt::ask("get_gather_mask_remain_count");                                  \
    }
#define VT_GATHER_MASK(Name, python) \
    VT_GATHER_MASK_BY(Name, python, (class T), uint8_t) VT_GATHER_MASK_BY(Name, python, (class T, class U), VT_LOCAL(U))

#define VT_COPY(Name, python) \
    VT_FORMS(Name, python, (class T), (VT_LOCAL(T) dst, VT_LOCAL(T) src), (dst, src), CopyRepeatParams)

#define VT_BRCB(Name, python)                                                                                  \
    template <class T>                                                                                         \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, int32_t repeatTime, const BrcbRepeatParams& params) { \
        vt::send(python, dst, src, repeatTime, params);                                                \
    }

#define VT_TRANSPOSE(Name, python)                                                                                   \
    template <class T>                                                                                               \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src) { vt::send(python, dst, src); }                     \
    template <class T>                                                                                               \
    void Name(VT_LOCAL(T) dst, VT_LOCAL(T) src, VT_LOCAL(uint8_t) work, const TransposeParamsExt& params) { \
        vt::send(python, dst, src, work, params);                                                            \
    }

namespace AscendC {

#include "vt/rows.h"

// The newer names choose the reduction by a template argument, and always take the mask first.
#define VT_BY_TYPE(prefix) \
    (type == ReduceType::SUM ? prefix "_sum" : type == ReduceType::MAX ? prefix "_max" : prefix "_min")

template <ReduceType type, class T, class U = T, bool isSetMask = true>
void ReduceRepeat(VT_LOCAL(T) dst, VT_LOCAL(U) src, vt::Mask mask, int32_t repeatTime, VT_STRIDES,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    bool is_ordered = type != ReduceType::SUM && order != ReduceOrder::ORDER_VALUE_INDEX;
    vt::send(VT_BY_TYPE("whole_reduce"), dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride,
             vt::keyword("order", order, is_ordered), vt::sets_mask(isSetMask));
}

template <ReduceType type, class T, class U = T, bool isSetMask = true>
void ReduceDataBlock(VT_LOCAL(T) dst, VT_LOCAL(U) src, vt::Mask mask, int32_t repeatTime, VT_STRIDES) {
    vt::send(VT_BY_TYPE("block_reduce"), dst, src, repeatTime, mask, dstRepStride, srcBlkStride, srcRepStride,
             vt::sets_mask(isSetMask));
}

template <ReduceType type, class T, class U = T, bool isSetMask = true>
void ReducePairElem(VT_LOCAL(T) dst, VT_LOCAL(U) src, vt::Mask mask, int32_t repeatTime, VT_STRIDES) {
    vt::send(VT_BY_TYPE("pair_reduce"), dst, src, repeatTime, mask, dstRepStride, srcBlkStride, srcRepStride,
             vt::sets_mask(isSetMask));
}

template <class T, bool isSetMask = true>
void RepeatReduceSum(VT_LOCAL(T) dst, VT_LOCAL(T) src, int32_t repeatTime, int32_t mask, int32_t, int32_t srcBlkStride,
                     int32_t dstRepStride, int32_t srcRepStride) {
    vt::send("whole_reduce_sum", dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride,
             vt::sets_mask(isSetMask));
}

template <class T>
void GetCmpMask(VT_LOCAL(T) dst) { vt::send("get_cmp_mask", dst); }
template <class T>
void SetCmpMask(VT_LOCAL(T) src) { vt::send("set_cmp_mask", src); }
inline int64_t GetGatherMaskRemainCount() { return vt::ask("get_gather_mask_remain_count"); }
inline void SetDeqScale(half scale) { vt::send("set_deq_scale", scale); }

constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};
inline void SetMaskCount() { vt::send("set_mask_count"); }
inline void SetMaskNorm() { vt::send("set_mask_norm"); }
inline void ResetMask() { vt::send("reset_mask"); }

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
    vt::send("set_vector_mask", length, vt::keyword("dtype", vt::dtype<T>), vt::keyword("mode", mode));
}
template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
    vt::send("set_vector_mask", high, low, vt::keyword("dtype", vt::dtype<T>), vt::keyword("mode", mode));
}

// Undocumented, and common in the vendor's own operators.
struct AscendCUtils {
    template <class T>
    static void SetMask(int32_t length) { SetVectorMask<T>(length); }
    template <class T>
    static void SetMask(uint64_t high, uint64_t low) { SetVectorMask<T>(high, low); }
    static void ResetMask() { AscendC::ResetMask(); }
};

}  // namespace AscendC

inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
