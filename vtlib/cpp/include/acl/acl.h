// The runtime's calls that a sample's host side makes. A launch has ended when it returns, so streams do nothing.
#pragma once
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

#define VT_SUCCEEDS(name, ...) inline aclError name(__VA_ARGS__) { return ACL_SUCCESS; }
VT_SUCCEEDS(aclInit, const char*)
VT_SUCCEEDS(aclFinalize)
VT_SUCCEEDS(aclrtSetDevice, int32_t)
VT_SUCCEEDS(aclrtResetDevice, int32_t)
VT_SUCCEEDS(aclrtSynchronizeDevice)
VT_SUCCEEDS(aclrtSynchronizeStream, aclrtStream)
VT_SUCCEEDS(aclrtSynchronizeStreamWithTimeout, aclrtStream, int32_t)
VT_SUCCEEDS(aclrtDestroyStream, aclrtStream)
VT_SUCCEEDS(aclrtSetCurrentContext, aclrtContext)
VT_SUCCEEDS(aclrtDestroyContext, aclrtContext)
VT_SUCCEEDS(aclrtRecordEvent, aclrtEvent, aclrtStream)
VT_SUCCEEDS(aclrtSynchronizeEvent, aclrtEvent)
VT_SUCCEEDS(aclrtStreamWaitEvent, aclrtStream, aclrtEvent)
VT_SUCCEEDS(aclrtDestroyEvent, aclrtEvent)
VT_SUCCEEDS(aclrtGetLastError, aclrtLastErrLevel)

inline aclError aclrtCreateStream(aclrtStream* stream) { return *stream = stream, ACL_SUCCESS; }
inline aclError aclrtCreateContext(aclrtContext* context, int32_t) { return *context = context, ACL_SUCCESS; }
inline aclError aclrtCreateEvent(aclrtEvent* event) { return *event = event, ACL_SUCCESS; }
inline aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
inline aclError aclrtEventElapsedTime(float* ms, aclrtEvent, aclrtEvent) { return *ms = 0, ACL_SUCCESS; }
inline aclError aclrtGetDeviceCount(uint32_t* count) { return *count = 1, ACL_SUCCESS; }
inline aclError aclrtGetDevice(int32_t* device) { return *device = 0, ACL_SUCCESS; }
inline aclError aclrtGetRunMode(aclrtRunMode* mode) { return *mode = ACL_HOST, ACL_SUCCESS; }
inline const char* aclrtGetSocName() { return VT_CHIP_NAME; }
inline const char* aclGetRecentErrMsg() { return nullptr; }

inline aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy, VT_HERE) {
    if (!size) return ACL_ERROR_INVALID_PARAM;
    return (*pointer = vt::allocate(here, size)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}
inline aclError aclrtFree(void* pointer, VT_HERE) {
    return vt::release(here, pointer) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
inline aclError aclrtMallocHost(void** pointer, size_t size) {
    return (*pointer = calloc(size, 1)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}
inline aclError aclrtFreeHost(void* pointer) { return free(pointer), ACL_SUCCESS; }

inline aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind) {
    if (count > room || !dst || !src) return count ? ACL_ERROR_INVALID_PARAM : ACL_SUCCESS;
    return memmove(dst, src, count), ACL_SUCCESS;
}
inline aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind, aclrtStream) {
    return aclrtMemcpy(dst, room, src, count, kind);
}
inline aclError aclrtMemset(void* dst, size_t room, int32_t value, size_t count) {
    if (count > room || !dst) return ACL_ERROR_INVALID_PARAM;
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
