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

}  // namespace Ops::Base
