// Turns a call into a message for vtlib/cpp/relay.py, which makes the same call on vtlib.asc.
// Every translation unit starts with this file. runtime.cpp has the bodies.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cstdint>
#include <cstdio>
#include <type_traits>

namespace vt {

template <bool condition>
using If = std::enable_if_t<condition, int>;

// As a defaulted parameter, it is the caller's line.
struct Here {
    const char* file;
    int line;
    const char* function;
    struct Tag {};
    constexpr Here(Tag = {}, const char* file = __builtin_FILE(), int line = __builtin_LINE(),
                   const char* function = __builtin_FUNCTION())
        : file(file), line(line), function(function) {}
};
#define VT_HERE ::vt::Here here = ::vt::Here()

// `python` is a name in vtlib.asc; or ".name", a method of the first argument; or "!name", for the relay itself.
struct Call {
    const Here& here;
    const char *python, *cpp;
    Call(const Here& here, const char* python, const char* cpp = __builtin_FUNCTION())
        : here(here), python(python), cpp(cpp) {}
};

struct Answer {
    int64_t whole;
    double real;
};

struct Core {
    int64_t index, count, sub_index, sub_count, task_ratio, is_cube;
};
extern Core core;
extern bool on_core;
extern uint64_t tiling_key;

void begin(const Call& call, int result);

// A `tensor(i)` that has been neither read nor assigned to. If it outlives its statement, as under `auto`, it
// is a copy, and must be read before anything else happens.
struct Unread {
    virtual void read() const = 0;
};
inline const Unread* unread;
inline void read_unread() {
    if (unread) unread->read();
}
void end();
Answer answer();
void open(char bracket);
void close(char bracket);
void put_key(const char* names, int index = 0);  // `names` is a list with commas
void put_bool(bool value);
void put_signed(int64_t value);
void put_unsigned(uint64_t value);
void put_real(double value);
void put_text(const char* text);
void put_member(const char* enumeration, const char* names, int index);
void put_bytes(const void* data, size_t size);
int new_handle();
int print(const char* format, ...);
[[noreturn]] void fail(const Here& here, const char* why, const char* detail = "");
void watch();  // from here on, a crash or a loop that makes no call is reported

template <class T>
constexpr const char* dtype_of = !std::is_integral_v<T> ? (std::is_same_v<T, float> ? "float32" : "no_dtype")
    : sizeof(T) == 1 ? (std::is_signed_v<T> ? "int8" : "uint8")
    : sizeof(T) == 2 ? (std::is_signed_v<T> ? "int16" : "uint16")
    : sizeof(T) == 4 ? (std::is_signed_v<T> ? "int32" : "uint32")
                     : (std::is_signed_v<T> ? "int64" : "uint64");

// A name in vtlib.asc, such as a dtype's.
struct Name {
    const char* text;
    void vt_put() const { put_text(text); }
};
template <class T>
constexpr Name dtype{dtype_of<std::remove_cv_t<T>>};

template <class T>
void put(const T& value) {
    if constexpr (std::is_same_v<T, bool>) put_bool(value);
    else if constexpr (std::is_enum_v<T>) vt_put(value);
    else if constexpr (std::is_floating_point_v<T>) put_real(value);
    else if constexpr (std::is_unsigned_v<T>) put_unsigned(value);
    else if constexpr (std::is_signed_v<T>) put_signed(value);
    else value.vt_put();
}

template <class... Fields>
void put_struct(const char* name, const char* names, const Fields&... fields) {
    int index = 0;
    open('{'), put_key(""), put_text(name);
    ((put_key(names, index++), put(fields)), ...);
    close('}');
}

struct Text {
    const char* text;
    void vt_put() const { put_struct("text", "value", Name{text}); }
};

struct Address {
    const volatile void* pointer;
    Name dtype;
    void vt_put() const { put_struct("address", "pointer, dtype", uint64_t(uintptr_t(pointer)), dtype); }
};

template <class T>
struct Keyword {
    const char* name;
    T value;
    bool is_given;
    void vt_put() const {
        if (is_given) put_struct("keyword", name, value);
    }
};
template <class T>
Keyword<T> keyword(const char* name, T value, bool is_given = true) {
    return {name, value, is_given};
}

// An object that lives in Python.
struct Handle {
    int id = 0;
    void vt_put() const { open('['), put_signed(id), close(']'); }
};

// Calls are sent in batches, so a core runs ahead of the engine until it asks for something.
template <class... Arguments>
void send(const Call& call, const Arguments&... arguments) {
    read_unread(), begin(call, 0), (put(arguments), ...), end();
}

template <class... Arguments>
Handle make(const Call& call, const Arguments&... arguments) {
    Handle result{new_handle()};
    read_unread(), begin(call, result.id), (put(arguments), ...), end();
    return result;
}

template <class T = int64_t, class... Arguments>
T ask(const Call& call, const Arguments&... arguments) {
    read_unread(), begin(call, -1), (put(arguments), ...), end();
    if constexpr (std::is_integral_v<T>) return T(answer().whole);
    else return T(answer().real);
}

// After this, what a plain pointer finds in GM is up to date.
inline void catch_up(const Here& here) { ask({here, "!wait"}); }

template <class T>
auto printable(const T& value) {
    if constexpr (std::is_class_v<T> && std::is_convertible_v<T, double>) return double(value);
    else return value;
}

// `kernel<<<blocks, l2, stream>>>(...)` is rewritten as `vt::configure(blocks, l2, stream) ? void() : kernel(...)`.
extern int64_t blocks;
template <class... Rest>
bool configure(int64_t count, const Rest&...) {
    blocks = count;
    return false;
}

// The first statement of every kernel. The host stays in it until the launch is over, and forks once for each core.
class Launch {
public:
    template <class... Arguments>
    Launch(const Call& call, const char* kernel_type, const char* names, const Arguments&... arguments) {
        if (on_core) fail(call.here, "NESTED_LAUNCH");
        begin(call, 0), put(blocks), put(Text{kernel_type}), put(Text{names}), (put(address(arguments)), ...), end();
        serve();
    }
    ~Launch();

private:
    static void serve();
    template <class T>
    static uint64_t address(const T& argument) {
        if constexpr (std::is_pointer_v<T>) return uintptr_t(argument);
        else return 0;
    }
};

void* allocate(const Here& here, size_t size);
bool release(const Here& here, void* pointer);
void* receive_array();
void receive(void* data, size_t size);

template <class T>
auto take_argument() {
    Here here;
    if constexpr (std::is_pointer_v<T>) {
        send({here, "!pointer"}, dtype<std::remove_pointer_t<T>>);
        return static_cast<T>(receive_array());
    } else {
        union Raw { Raw() {} T value; } raw;
        if constexpr (std::is_enum_v<T>) send({here, "!value"}, dtype<std::underlying_type_t<T>>, sizeof(T));
        else send({here, "!value"}, std::is_same_v<T, double> ? Name{"float64"} : dtype<T>, sizeof(T));
        receive(&raw, sizeof(T));
        return raw.value;
    }
}

// Braces take arguments in order, and a call's brackets do not.
struct InOrder {
    template <class... Parameters>
    InOrder(void (*kernel)(Parameters...), std::decay_t<Parameters>... arguments) { kernel(arguments...); }
};

// Calls one kernel with the arguments that vtlib.emulate was given.
template <class... Parameters>
void call_kernel(void (*kernel)(Parameters...)) {
    receive(&tiling_key, sizeof tiling_key);
    blocks = 1;
    InOrder{kernel, take_argument<std::decay_t<Parameters>>()...};
}

struct Blocks {
    int64_t count;
    Here here;
    Blocks(int64_t count, VT_HERE) : count(count), here(here) {}
};

// What a host passes to `aclrtlaunch_kernel`, which never sees the kernel's types. A struct comes by its address.
struct Argument {
    const void* pointer = nullptr;
    int64_t whole = 0;
    double real = 0;

    template <class T>
    Argument(const T& value) {
        if constexpr (std::is_convertible_v<T, const void*>) pointer = value;
        else if constexpr (std::is_enum_v<T> || std::is_convertible_v<T, double>) whole = int64_t(value), real = double(value);
        else pointer = &value;
    }
    template <class T>
    T as() const {
        if constexpr (std::is_pointer_v<T>) return T(pointer);
        else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) return T(whole);
        else if constexpr (std::is_convertible_v<T, double>) return T(real);
        else return *static_cast<const T*>(pointer);
    }
};

template <class... Parameters>
void call_kernel(void (*kernel)(Parameters...), const Argument* next, size_t count, const Here& here) {
    if (count != sizeof...(Parameters)) fail(here, "ARGUMENT_COUNT");
    InOrder{kernel, next++->as<std::decay_t<Parameters>>()...};
}

}  // namespace vt

// What "aclrtlaunch_kernel.h" declares. vtlib/cpp/rewrite.py defines vt_launch_kernel beside the kernel.
#define VT_LAUNCHER(kernel)                                                                     \
    extern "C" void vt_launch_##kernel(const vt::Argument*, size_t, const vt::Here&);           \
    template <class... Values>                                                                  \
    uint32_t aclrtlaunch_##kernel(vt::Blocks blocks, void*, const Values&... values) {          \
        const vt::Argument arguments[] = {values..., 0};                                        \
        vt::configure(blocks.count), vt_launch_##kernel(arguments, sizeof...(values), blocks.here); \
        return 0;                                                                               \
    }

// These macros leave their names in the preprocessor's output, where vtlib/cpp/rewrite.py reads them.
#define __global__ __global__
#define __aicore__ __aicore__
#define __vector__ __vector__
#define __cube__ __cube__
#define __mix__ __mix__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __host__
#define __host_aicore__ __aicore__
#define __local_mem__
#define __kfc_workspace__
#define __BLOCK_LOCAL__
#define __forceinline__ inline
#define __noinline__ __noinline__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __schedmode__(...)
#define __sync_alias__
#define GM_ADDR uint8_t*
