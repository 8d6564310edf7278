// An operator's entry: its tiling struct, its key and its workspace.

namespace vt {

template <class T>
T& read_tiling(const void* address) { return *fetch<T>("!tiling", address, sizeof(T)); }

// vtlib/cpp/reach.py finds the calls of these two.
inline bool vt_key_is(uint64_t key) { return tiling_key == key; }
inline void vt_task_type(const char*, ...) {}

}  // namespace vt

#define REGISTER_TILING_DEFAULT(Struct) using VtTiling = Struct
#define KERNEL_TASK_TYPE_DEFAULT(type, ...) KERNEL_TASK_TYPE(-1, type)
#define KERNEL_TASK_TYPE(key, type) vt::vt_task_type(#type, key)

#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(VtTiling, name, address)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) Struct name = vt::read_tiling<Struct>(address)
#define GET_TILING_DATA_MEMBER(Struct, member, name, address) auto& name = vt::read_tiling<Struct>(address).member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) Struct* name = &vt::read_tiling<Struct>(address)
#define COPY_TILING_WITH_STRUCT(Struct, from, name) const Struct name##Copy = *(from), *name = &name##Copy

// One build serves every key, unless the source itself names TILING_KEY_VAR.
#ifdef TILING_KEY_VAR
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
#define TILING_KEY_IS(key) (vt::vt_key_is(key))
#endif
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// The vendor's CPU twin launches like this.
#define ICPU_RUN_KF(kernel, blocks, ...) (vt::configure(blocks), kernel(__VA_ARGS__), vt::send("!synchronize"))
#define ICPU_SET_TILING_KEY(key) (vt::tiling_key = (key))

namespace AscendC {

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };
inline void* GmAlloc(size_t size) { return vt::allocate(size); }
inline void GmFree(void* pointer) { vt::release(pointer); }

// The workspace that a kernel is handed starts after the system's share already.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }

// Kernels check that it is not null. It is no array's, so any other use is refused.
inline uint8_t* GetSysWorkSpacePtr() {
    static uint8_t unused;
    return &unused;
}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr, AscendC::KernelMode;
