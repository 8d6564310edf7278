// The bounds-checked C calls that host code uses.
#pragma once
#include <string.h>

using errno_t = int;
#define EOK 0

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t count) {
    return count > room ? 1 : (memmove(to, from, count), EOK);
}
inline errno_t memset_s(void* to, size_t room, int byte, size_t count) {
    return count > room ? 1 : (memset(to, byte, count), EOK);
}
