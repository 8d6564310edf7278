// The calls. Nearly all are written from their descriptions; here are the spellings that no rule gives.

namespace vt {

// A count of lanes, or two words with a bit for each lane.
struct Mask {
    uint64_t words[2] = {};
    bool is_bitwise = false;

    template <class T>
    Mask(const T& mask) {
        if constexpr (is_array_v<T> || is_pointer_v<T>) {
            is_bitwise = true;
            words[0] = mask[0];
            if constexpr (extent_v<T> != 1) words[1] = mask[1];
        } else {
            words[0] = mask;
        }
    }
    void vt_put() const { is_bitwise ? put_list("list", words[0], words[1]) : put(words[0]); }
};

template <class Struct>
inline constexpr Struct DEFAULT{};

inline SoftMaxShapeInfo or_shape_of(const View& src, const SoftMaxShapeInfo& given) {
    const ShapeInfo& shape = src.vt_shape;
    if (given.srcM || !shape.shapeDim) return given;
    uint32_t pitch = shape.shape[shape.shapeDim - 1], rows = GetShapeSize(shape) / pitch;
    return {rows, pitch, rows, shape.originalShape[shape.originalShapeDim - 1]};
}

// HardEvent lists every pair of pipes, in the order of pipe_t.
constexpr HardEvent event_between(pipe_t from, pipe_t to) {
    return HardEvent(to == PIPE_ALL ? -1 : from * PIPE_ALL + to);
}

}  // namespace vt

namespace AscendC {

#include "vt/described_calls.h"
#include "vt/ignored_calls.h"

constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};

template <class T, TPosition>
bool PopStackBuffer(LocalTensor<T>& tensor) {
    tensor = LocalTensor<T>(vt::make("adv.pop_stack_buffer", vt::dtype<T>));
    return true;
}

// With the vendor's very types, so that a call can be passed as a pointer. Any other call keeps its wider repeats.
#define VT_EXACT(Name)                                                                                           \
    template <class T, bool isSetMask = true, class Byte, vt::If<std::is_same_v<Byte, uint8_t>> = 0>             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint64_t mask, \
              Byte repeats, const BinaryRepeatParams& params) {                                                  \
        Name<T, isSetMask>(dst, src0, src1, mask, int32_t(repeats), params);                                     \
    }
VT_EXACT(Add) VT_EXACT(Sub) VT_EXACT(Mul) VT_EXACT(Div) VT_EXACT(Max) VT_EXACT(Min)

// The newer names choose the reduction by a template argument, and always take the mask first.
#define VT_BY_TYPE(prefix, rest) \
    (type == ReduceType::SUM ? prefix "_sum" rest : type == ReduceType::MAX ? prefix "_max" rest : prefix "_min" rest)
#define VT_REDUCTION(Name, python, first, second)                                                                \
    template <ReduceType type, class T, class U = T, bool isSetMask = true, class... Rest>                       \
    void Name(LocalTensor<T> dst, LocalTensor<U> src, vt::Mask mask, int32_t repeats, Rest... rest) {            \
        vt::send(VT_BY_TYPE(python, " is_set_mask"), dst, src, first, second, rest..., isSetMask);               \
    }
VT_REDUCTION(ReduceRepeat, "whole_reduce", mask, repeats)
VT_REDUCTION(ReduceDataBlock, "block_reduce", repeats, mask)
VT_REDUCTION(ReducePairElem, "pair_reduce", repeats, mask)

template <class T, bool isSetMask = true>
void RepeatReduceSum(LocalTensor<T> dst, LocalTensor<T> src, int32_t repeats, int32_t mask, int32_t,
                     int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride) {
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride);
}

// What the last reduction has left in a register.
template <class T>
T GetAccVal() { return vt::ask<T>("get_acc_val"); }
#if __NPU_ARCH__ == 2201
template <class T>
void GetReduceMaxMinCount(T& value, T& index) {
    uint32_t bits = vt::ask("get_reduce_max_min_count", true);
    __builtin_memcpy(&index, &bits, sizeof(T));
    value = vt::ask<T>("get_reduce_max_min_count");
}
template <class T>
void GetReduceMaxMinCount(T& value) { GetReduceMaxMinCount(value, value); }
#endif

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
                               CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

template <CO2Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : FixpipeParamsV220 {
    FixpipeParamsArch3510(uint16_t n = 0, uint16_t m = 0, uint16_t srcStride = 0, uint32_t dstStride = 0)
        : FixpipeParamsV220(n, m, srcStride, dstStride, false) {}
};

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class... Rest>
void Fixpipe(const vt::Tensor<T>& dst, const LocalTensor<U>& src, const Rest&... rest) {
    if (config.format != CO2Layout::ROW_MAJOR) vt::refuse(config.format == CO2Layout::NZ ? "CFG_NZ" : "CFG_COLUMN_MAJOR");
    vt::send("fixpipe", dst, src, rest...);
}

// Undocumented, and common in the vendor's own operators.
struct AscendCUtils {
    template <class T, class... Mask>
    static void SetMask(Mask... mask) { SetVectorMask<T>(mask...); }
    static constexpr int32_t GetC0Count(int32_t elementBytes) { return 32 / elementBytes; }
    static void ResetMask() { AscendC::ResetMask(); }
};

template <pipe_t src, pipe_t dst>
struct TQueSync {
    void SetFlag(TEventID id) { AscendC::SetFlag<vt::event_between(src, dst)>(id); }
    void WaitFlag(TEventID id) { AscendC::WaitFlag<vt::event_between(src, dst)>(id); }
};

template <class T>
T ReadGmByPassDCache(T* address) { return *vt::fetch<T>("!bypass", address, sizeof(T)); }
template <class T>
void WriteGmByPassDCache(T* address, vt::Scalar<T> value) {
    vt::send("!bypass", address, sizeof(T), vt::List<uint8_t>{reinterpret_cast<uint8_t*>(&value), sizeof(T)});
}

}  // namespace AscendC

// The compiler's own intrinsics.
inline void pipe_barrier(pipe_t pipe) { vt::send("pipe_barrier", pipe); }
inline void set_flag(pipe_t from, pipe_t to, int32_t id) { vt::send("set_flag", vt::event_between(from, to), id); }
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) { vt::send("wait_flag", vt::event_between(from, to), id); }
inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
