// An operator's entry: its tiling struct, its key and its workspace.
#pragma once

namespace vt {

template <class T>
T read_tiling(const void* address, VT_HERE) {
    T data;
    ask({here, "!tiling"}, Address{address, dtype<uint8_t>}, sizeof(T));
    memcpy(static_cast<void*>(&data), address, sizeof(T));
    return data;
}

}  // namespace vt

// vtlib/cpp/rewrite.py reads these, wherever they stand, and makes VtTiling the registered struct.
#define REGISTER_TILING_DEFAULT(Struct) VT_TILING_STRUCT(Struct)
#define REGISTER_TILING_FOR_TILINGKEY(expression, Struct)
#define REGISTER_NONE_TILING
#define KERNEL_TASK_TYPE_DEFAULT(type) VT_KERNEL_TYPE(type)
#define KERNEL_TASK_TYPE(key, type) VT_KERNEL_TYPE(type, key)

#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(VtTiling, name, address)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) Struct name = vt::read_tiling<Struct>(address)
#define GET_TILING_DATA_MEMBER(Struct, member, name, address) auto name = vt::read_tiling<Struct>(address).member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) Struct* name = reinterpret_cast<Struct*>(address)
#define COPY_TILING_WITH_STRUCT(Struct, from, name) const Struct name##Copy = *(from), *name = &name##Copy
#define __tiling_data_ptr__

#ifdef TILING_KEY_VAR
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
#define TILING_KEY_IS(key) (vt::tiling_key == (key))
#endif
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// The vendor's CPU twin launches like this.
#define ICPU_RUN_KF(kernel, blocks, ...) (vt::configure(blocks), kernel(__VA_ARGS__))
#define ICPU_SET_TILING_KEY(key) (vt::tiling_key = (key))
enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

// Kernels check that it is not null. It is no array's, so any other use is refused.
inline uint8_t* GetSysWorkSpacePtr() {
    static uint8_t unused;
    return &unused;
}

namespace AscendC {

using ::KernelMode;
inline void SetKernelMode(KernelMode) {}
inline void* GmAlloc(size_t size, VT_HERE) { return vt::allocate(here, size); }
inline void GmFree(void* pointer, VT_HERE) { vt::release(here, pointer); }

// The system's share of a workspace serves the high-level APIs, so here a workspace is all the kernel's.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline void SetSysWorkspace(uint8_t*) {}
inline void SetSysWorkSpace(uint8_t*) {}
using ::GetSysWorkSpacePtr;

}  // namespace AscendC
