// Calls that the engine lacks. They compile, and are refused by name where a core reaches one.
#pragma once

namespace vt {

struct AnyResult {
    template <class T>
    operator T() const { __builtin_trap(); }
};
#define VT_OPERATOR(op)                                                  \
    template <class T>                                                   \
    int64_t operator op(AnyResult, const T&) { __builtin_trap(); }                \
    template <class T, If<!std::is_same_v<T, AnyResult>> = 0>            \
    int64_t operator op(const T&, AnyResult) { __builtin_trap(); }
VT_OPERATOR(+) VT_OPERATOR(-) VT_OPERATOR(*) VT_OPERATOR(/) VT_OPERATOR(==) VT_OPERATOR(!=)
#undef VT_OPERATOR

inline AnyResult refuse(const char* cpp) { return ask("!lacks", cpp), AnyResult{}; }

}  // namespace vt

#define VT_REFUSE(Name, ...)                                                                                    \
    template <__VA_ARGS__>                                                                                      \
    vt::AnyResult Name(vt::Anything = {}, vt::Anything = {}, vt::Anything = {}, vt::Anything = {},   \
                       vt::Anything = {}, vt::Anything = {}, vt::Anything = {}, vt::Anything = {}, ...) {       \
        return vt::refuse(#Name);                                                                   \
    }
#define VT_LACKS(Name) \
    VT_REFUSE(Name, class...) VT_REFUSE(Name, auto, auto...) VT_REFUSE(Name, class, auto, auto...)

namespace AscendC {

struct int4b_t {
    uint8_t bits;
};

enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };
using GatherRepeatParams = vt::Anything;

struct TransDataTo5HDParams {
    bool dstHighHalf, srcHighHalf;
    int64_t repeatTimes, dstRepStride, srcRepStride;
    TransDataTo5HDParams(...) {}
};

struct Nz2NdParamsFull {
    int64_t ndNum, nValue, dValue, srcNdMatrixStride, srcNStride, dstDStride, dstNdMatrixStride;
    explicit Nz2NdParamsFull(...) {}
};
inline void DataCopy(const vt::View&, const vt::View&, const Nz2NdParamsFull&) { vt::refuse("Nz2NdParamsFull"); }

}  // namespace AscendC

template <>
inline constexpr const char* vt::dtype_of<AscendC::int4b_t> = "int4";
using AscendC::int4b_t;

enum { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
VT_LACKS(set_va_reg_sb) VT_LACKS(scatter_vnchwconv_b16) VT_LACKS(vtranspose) VT_LACKS(vector_dup) VT_LACKS(vor)
VT_LACKS(copy_ubuf_to_ubuf) VT_LACKS(TransDataTo5HDImpl) VT_LACKS(DuplicateImpl)
