// Calls that the engine lacks. They compile, and are refused by name where a core reaches one.

namespace vt {

// A number, or whatever else is wanted.
struct AnyResult {
    operator int64_t() const { return 0; }
    template <class T, If<is_class_v<T>> = 0>
    operator T() const { __builtin_trap(); }
};

inline AnyResult refuse(Name cpp) { return ask("!lacks", cpp), AnyResult{}; }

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

struct Nz2NdParamsFull {
    int64_t ndNum, nValue, dValue, srcNdMatrixStride, srcNStride, dstDStride, dstNdMatrixStride;
    explicit Nz2NdParamsFull(...) {}
};
inline void DataCopy(vt::View, vt::View, Nz2NdParamsFull) { vt::refuse("Nz2NdParamsFull"); }

}  // namespace AscendC

template <>
inline constexpr const char* vt::dtype_of<AscendC::int4b_t> = "int4";
using AscendC::int4b_t;

enum { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
#include "vt/lacking_intrinsics.h"
