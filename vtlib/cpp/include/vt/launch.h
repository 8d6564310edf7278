// How a kernel starts. The host stays in the call until the launch is over, and forks once for each core.

namespace vt {

// `kernel<<<blocks, l2, stream>>>(...)` is rewritten as `vt::configure(blocks, l2, stream) ? void() : kernel(...)`.
template <class L2 = void*>
bool configure(int64_t blocks, L2 = {}, void* stream = nullptr) {
    send("!configure", blocks, stream);
    return false;
}

bool fork_cores();  // true in each core's process
bool enter_kernel();
[[noreturn]] void end_core();

// A kernel may have a second build, for the Cube cores. Each build lists its kernels as it is loaded.
bool list_kernel(Name id, void* function);
void* kernel_for_core(Name id);
template <class Kernel>
const bool is_listed = list_kernel(Kernel::id(), reinterpret_cast<void*>(Kernel::function()));

template <class T>
const volatile void* address(const T& argument) {
    if constexpr (is_pointer_v<T>) return argument;
    else return nullptr;
}

// Every kernel starts with this, and returns at once if it is true: the host has called it, and the cores have run.
template <class Kernel, class... Arguments>
bool launched(Name name, Arguments&... arguments) {
    if (on_core) return enter_kernel();
    send("!launch", name, tiling_key, address(arguments)...);
    if (!fork_cores()) return is_listed<Kernel>;
    reinterpret_cast<decltype(Kernel::function())>(kernel_for_core(Kernel::id()))(arguments...);
    end_core();
}

// Braces take arguments in order, and a call's brackets do not.
struct InOrder {
    template <class... Parameters>
    InOrder(void (*kernel)(Parameters...), decay_t<Parameters>... arguments) { kernel(arguments...); }
};

template <class T>
T take_argument() {
    if constexpr (is_pointer_v<T>) return ask<T>("!pointer", dtype<remove_pointer_t<T>>);
    else if constexpr (is_enum_v<T>) return T(take_argument<underlying_type_t<T>>());
    else return *fetch<T>("!value", dtype<T>, sizeof(T));
}

// Calls one kernel with the arguments that vtlib.emulate was given.
template <class... Parameters>
void call_kernel(void (*kernel)(Parameters...)) {
    tiling_key = ask("!tiling_key");
    InOrder{kernel, take_argument<decay_t<Parameters>>()...};
}

void* allocate(size_t size);
bool release(void* pointer);

}  // namespace vt
