// The logging, checking and arithmetic that the vendor's operator repositories share.
#pragma once
#include "register/op_def_registry.h"

// What a tiling function prints is in the error, if it fails. Only errors are logged.
#define OP_LOGE(owner, ...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr))
#define OP_CHECK_IF(condition, log, leave) \
    if (condition) {                       \
        log;                               \
        leave;                             \
    }
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF(!(pointer), OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
#define OPS_LOG_E_IF_NULL(context, pointer, leave) OP_CHECK_IF(!(pointer), OP_LOGE(context, "%s is null", #pointer), leave)
#define VT_LOG_INVALID(owner, name, ...) OP_LOGE(owner, "%s is not valid", std::string(name).c_str())
#include "vt/log_names.h"

namespace Ops::Base {

template <class T>
T FloorDiv(T a, T b) { return b ? a / b : a; }
template <class T>
T CeilDiv(T a, T b) { return FloorDiv<T>(a + b - !!b, b); }
template <class T>
T FloorAlign(T a, T b) { return FloorDiv(a, b) * b; }
template <class T>
T CeilAlign(T a, T b) { return CeilDiv(a, b) * b; }
inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline bool IsRegbaseSocVersion(const void*) { return __NPU_ARCH__ == 3510; }
template <class Shape>
const Shape& EnsureNotScalar(const Shape& shape) { return shape.IsScalar() ? *new Shape{1} : shape; }
inline string ToString(int dtypeOrFormat) { return std::to_string(dtypeOrFormat); }
inline string ToString(const gert::Shape& shape) {
    string text;
    for (int64_t side : shape.GetDims()) text += (text.empty() ? "" : ", ") + std::to_string(side);
    return "[" + text + "]";
}

}  // namespace Ops::Base

namespace Ops::NN::OpTiling {
using Base::EnsureNotScalar, Base::IsRegbaseSocVersion;
}
