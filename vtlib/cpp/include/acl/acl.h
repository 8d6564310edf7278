// The runtime's calls that a sample's host side makes. A launch has ended when it returns, so vtlib/cpp/program.py
// checks that the host waits for it all the same.
#pragma once
#include <stdlib.h>
#include <string.h>

#include "vt/half.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclFloat16 = uint16_t;
constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_ERROR_INVALID_PARAM = 100000, ACL_ERROR_BAD_ALLOC = 200000;
#define ACL_EVENT_SYNC 1u

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind { ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST,
                       ACL_MEMCPY_DEVICE_TO_DEVICE, ACL_MEMCPY_DEFAULT };
enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
enum aclDataType { ACL_DT_UNDEFINED = -1, ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_INT32, ACL_UINT8, ACL_INT16 = 6,
                   ACL_UINT16, ACL_UINT32, ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_BOOL, ACL_BF16 = 27 };

#define VT_SUCCEEDS(name) \
    inline aclError name(...) { return ACL_SUCCESS; }
#define VT_GIVES(name, value) \
    template <class T>        \
    aclError name(T* result, ...) { return *result = value, ACL_SUCCESS; }
#define VT_WAITS(name) \
    inline aclError name(aclrtStream stream, ...) { return vt::send("!synchronize", stream), ACL_SUCCESS; }
#define VT_WAITS_FOR_ALL(name) \
    inline aclError name(...) { return vt::send("!synchronize"), ACL_SUCCESS; }
#include "vt/runtime_calls.h"

inline const char* aclrtGetSocName() { return VT_CHIP_NAME; }
inline const char* aclGetRecentErrMsg() { return nullptr; }

inline aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy) {
    if (!size) return ACL_ERROR_INVALID_PARAM;
    return (*pointer = vt::allocate(size)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}
inline aclError aclrtFree(void* pointer) {
    return vt::release(pointer) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
inline aclError aclrtMallocHost(void** pointer, size_t size) {
    return (*pointer = calloc(size, 1)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}
inline aclError aclrtFreeHost(void* pointer) { return free(pointer), ACL_SUCCESS; }

inline aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind, bool is_queued = false) {
    if (count > room || !dst || !src) return count ? ACL_ERROR_INVALID_PARAM : ACL_SUCCESS;
    vt::ask("!copy", dst, src, is_queued);
    return memmove(dst, src, count), ACL_SUCCESS;
}
inline aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind, aclrtStream) {
    return aclrtMemcpy(dst, room, src, count, kind, true);
}
inline aclError aclrtMemset(void* dst, size_t room, int32_t value, size_t count) {
    if (count > room || !dst) return ACL_ERROR_INVALID_PARAM;
    vt::ask("!copy", dst, 0, false);
    return memset(dst, value, count), ACL_SUCCESS;
}
inline aclError aclrtMemsetAsync(void* dst, size_t room, int32_t value, size_t count, aclrtStream) {
    return aclrtMemset(dst, room, value, count);
}

inline aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }
inline float aclFloat16ToFloat(aclFloat16 bits) {
    half value;
    return value.bits = bits, value;
}

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
