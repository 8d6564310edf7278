// What "aclrtlaunch_kernel.h" declares. vtlib/cpp/rewrite.py defines vt_launch_kernel beside the kernel.
#pragma once

namespace vt {

// What a host passes to `aclrtlaunch_kernel`, which never sees the kernel's types. A struct comes by its address.
struct Argument {
    const void* pointer;
    long double number;  // it holds any integer

    template <class T>
    Argument(const T& value) : pointer(&value), number(0) {
        if constexpr (is_convertible_v<T, const void*>) pointer = value;
        else if constexpr (is_enum_v<T> || is_convertible_v<T, double>) number = (long double)value;
    }
    template <class T>
    T as() const {
        if constexpr (is_pointer_v<T>) return T(pointer);
        else if constexpr (is_enum_v<T> || is_convertible_v<T, double>) return T(number);
        else return *static_cast<const T*>(pointer);
    }
};

template <class... Parameters>
void call_kernel(void (*kernel)(Parameters...), const Argument* next, size_t count) {
    if (count != sizeof...(Parameters)) fail("argument count");
    InOrder{kernel, next++->as<decay_t<Parameters>>()...};
}

}  // namespace vt

#define VT_LAUNCHER(kernel)                                                                 \
    extern "C" void vt_launch_##kernel(const vt::Argument*, size_t);                        \
    template <class... Values>                                                              \
    uint32_t aclrtlaunch_##kernel(int64_t blocks, void* stream, const Values&... values) {  \
        const vt::Argument arguments[] = {values..., 0};                                    \
        vt::configure(blocks, nullptr, stream);                                             \
        vt_launch_##kernel(arguments, sizeof...(values));                                   \
        return 0;                                                                           \
    }
