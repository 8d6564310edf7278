// The part of runtime.cpp that follows the learner's code: where it is, and what it does through pointers.
// The code is compiled as for the thread sanitizer, which calls a hook at each function, load and store.
// The sanitizer's library is not linked: these stand in for it.

namespace vt {
namespace {

// For each function under way, its statement; or 0, if it is not the learner's.
constexpr int DEEPEST = 256;
thread_local int stack[DEEPEST];
thread_local int depth;
int host_depth;

// A loop is reported each time that it doubles the record, so an endless one is soon the latest.
constexpr uint64_t FEW_TURNS = 16, MANY_TURNS = 1 << 16;
uint64_t turns[1 << 16];
uint64_t most_turns = UINT64_MAX;

// Addresses in GM and UB are only numbers, from vtlib/cpp/addresses.py. A page is mapped there when it is touched,
// and holds nothing but the bytes on their way to or from the engine.
constexpr uintptr_t FIRST_ARRAY = uintptr_t(1) << 44, ARRAYS_BYTES = uintptr_t(3) << 44;
bool has_pages;
List<uint8_t> store;  // its hook comes before it, so it is sent at the next hook

void send_store() {
    if (List<uint8_t> made = store; made.count) {
        store = {};
        send("!store", made.items, made);
    }
}

// The statements since the last call are the scalar unit's work, at the line of the latest loop among them.
// A few are not reported: the model's fitted costs have them already.
constexpr uint64_t FEW_STATEMENTS = 32, MANY_STATEMENTS = 1 << 16;
uint64_t statements;
int latest_loop;

void send_statements() {
    uint64_t count = statements;
    int loop = latest_loop;
    statements = latest_loop = 0;
    if (!on_core || !loop || count < FEW_STATEMENTS || depth >= DEEPEST) return;
    int top = depth;
    while (top && !stack[top]) top--;  // past our own functions
    int statement = stack[top];
    stack[top] = loop;
    send("!compute", count);
    stack[top] = statement;
}

bool is_relayed(const void* address, size_t size) {
    if (!on_core || uintptr_t(address) - FIRST_ARRAY >= ARRAYS_BYTES) return false;
    uintptr_t page_bytes = getpagesize();
    for (uintptr_t page = uintptr_t(address) & -page_bytes; page < uintptr_t(address) + size; page += page_bytes) {
        void* made = mmap(reinterpret_cast<void*>(page), page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        if (uintptr_t(made) != page) munmap(made, page_bytes);  // it was there already
    }
    return has_pages = true;
}

void before_load(void* address, size_t size) {
    if (!is_relayed(address, size)) return;
    List<uint8_t> waiting{};
    if (address >= store.items + store.count || static_cast<uint8_t*>(address) + size <= store.items) {
        waiting = store;  // a struct's copy has both its hooks before it
        store = {};
    }
    void* bytes = fetch<void>("!load", address, size);
    memmove(address, bytes, size);
    free(bytes);
    store = waiting;
}

void before_store(void* address, size_t size) {
    if (!is_relayed(address, size)) return;
    send_store();
    store = {static_cast<uint8_t*>(address), size};
}

// With no page left, an access that has no hook crashes, and does not find old bytes.
void drop_pages() {
    munmap(reinterpret_cast<void*>(FIRST_ARRAY), ARRAYS_BYTES);
    has_pages = false;
}

void move_to(int statement) {
    send_store();
    if (has_pages) drop_pages();
    if (depth < DEEPEST) stack[depth] = statement;
}

}  // namespace

void at(int statement) {
    move_to(statement);
    statements++;
    turns[uint16_t(statement)] = 0;
}

void turn(int loop) {
    move_to(loop);
    latest_loop = loop;
    if (statements >= MANY_STATEMENTS) send_statements();
    if (++turns[uint16_t(loop)] < most_turns) return;
    send("!loop", most_turns);
    if (most_turns >= MANY_TURNS) flush();
    most_turns *= 2;
}

#define VT_HOOKS(kind, name, size, ...)                                                          \
    void __tsan##kind##_read##name(void* address, ##__VA_ARGS__) { before_load(address, size); } \
    void __tsan##kind##_write##name(void* address, ##__VA_ARGS__) { before_store(address, size); }
#define VT_SIZED_HOOKS(size) VT_HOOKS(, size, size) VT_HOOKS(_unaligned, size, size)

// The host's C++ library makes atomic calls, which the compiler hands to hooks too.
#define VT_UPDATE(bits, T, name, builtin) \
    T __tsan_atomic##bits##_##name(T* at, T value) { return __atomic_##builtin(at, value, __ATOMIC_SEQ_CST); }
#define VT_ATOMICS(bits, T)                                                                            \
    VT_UPDATE(bits, T, store, exchange_n) VT_UPDATE(bits, T, exchange, exchange_n)                     \
    VT_UPDATE(bits, T, fetch_add, fetch_add) VT_UPDATE(bits, T, fetch_sub, fetch_sub)                  \
    T __tsan_atomic##bits##_load(T* at) { return __atomic_load_n(at, __ATOMIC_SEQ_CST); }              \
    T __tsan_atomic##bits##_compare_exchange_val(T* at, T old, T value) { return __sync_val_compare_and_swap(at, old, value); } \
    VT_SWAP(bits, T, weak) VT_SWAP(bits, T, strong)
#define VT_SWAP(bits, T, strength)                                          \
    int __tsan_atomic##bits##_compare_exchange_##strength(T* at, T* old, T value) { \
        return __atomic_compare_exchange_n(at, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }

extern "C" {

VT_SIZED_HOOKS(1) VT_SIZED_HOOKS(2) VT_SIZED_HOOKS(4) VT_SIZED_HOOKS(8) VT_SIZED_HOOKS(16)
VT_HOOKS(, _range, size, size_t size)
VT_ATOMICS(8, uint8_t) VT_ATOMICS(32, uint32_t) VT_ATOMICS(64, uint64_t)
void __tsan_atomic_thread_fence() { __sync_synchronize(); }
void __tsan_init() {}
void __tsan_vptr_read() {}
void __tsan_vptr_update() {}

void __tsan_func_entry() {
    if (++depth < DEEPEST) stack[depth] = 0;
}

void __tsan_func_exit() {
    send_store();
    depth--;
}

void* __tsan_memmove(void* to, void* from, size_t size) {
    before_load(from, size);
    before_store(to, size);
    return memmove(to, from, size);
}
void* __tsan_memcpy(void* to, void* from, size_t size) { return __tsan_memmove(to, from, size); }

void* __tsan_memset(void* to, int byte, size_t size) {
    before_store(to, size);
    return memset(to, byte, size);
}

#if defined(__linux__) && defined(__clang__) && __clang_major__ < 16  // it copies a struct with a plain memcpy
void* copy(void* to, void* from, size_t size) __asm__("memcpy") __attribute__((alias("__tsan_memcpy")));
#endif

void __ubsan_handle_divrem_overflow() { fail("division"); }
void __ubsan_handle_out_of_bounds() { fail("index"); }

}  // extern "C"
}  // namespace vt
