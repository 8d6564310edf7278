// Turns a call into a message for vtlib/cpp/server.py. Every translation unit starts with this file.
// runtime.cpp has the bodies.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define _LIBCPP_REMOVE_TRANSITIVE_INCLUDES  // else libc++ brings all of math.h
#include <cstdint>
#include <cstdio>
#include <type_traits>
#include <utility>
#undef _LIBCPP_REMOVE_TRANSITIVE_INCLUDES

namespace AscendC {}

namespace vt {

using namespace std;
using namespace AscendC;

template <bool condition>
using If = enable_if_t<condition, int>;

// A name in vtlib.asc, such as a dtype's; or another text that is sent.
using Name = const char*;

// `python` is a name in vtlib.asc; or ".name", a method of the first argument; or "!name", one of the server's.
// Any further words in it name the last arguments.
struct Call {
    Name python, cpp;
    Call(Name python, Name cpp = __builtin_FUNCTION()) : python(python), cpp(cpp) {}
};

struct Answer {
    int64_t whole;
    double real;
};

struct Core {
    int64_t index, block, block_count, sub_count, is_cube;
};
extern Core core;
extern bool on_core;
extern uint64_t tiling_key;

// vtlib/cpp/rewrite.py puts one of these before each statement, and at each turn of a loop.
void at(int statement);
void turn(int loop);

void begin(const Call& call, int result);
void end();
Answer answer();
void* answer_bytes();
void open();
void close();
void put_whole(const char* format, uintmax_t bits);  // after a %s, for a comma
void put_real(double value);
void put_text(const char* text);
int new_handle();
int print(const char* format, ...);
[[noreturn]] void fail(Name why, const char* detail = "");
void watch();  // from here on, a crash or a loop that makes no call is reported

template <class T>
constexpr Name dtype_of = !is_integral_v<T> ? (is_same_v<T, float> ? "float32" : "no_dtype")
    : sizeof(T) == 1 ? (is_signed_v<T> ? "int8" : "uint8")
    : sizeof(T) == 2 ? (is_signed_v<T> ? "int16" : "uint16")
    : sizeof(T) == 4 ? (is_signed_v<T> ? "int32" : "uint32")
                     : (is_signed_v<T> ? "int64" : "uint64");

template <class T>
constexpr Name dtype = dtype_of<remove_cv_t<T>>;

template <class T>
void put(const T& value) {
    if constexpr (is_same_v<T, bool>) put_whole(value ? "%strue" : "%sfalse", 0);
    else if constexpr (is_same_v<T, Name> || is_same_v<T, char*>) put_text(value);
    else if constexpr (is_enum_v<T>) vt_put(value);
    else if constexpr (is_floating_point_v<T>) put_real(value);
    else if constexpr (is_unsigned_v<T> || is_pointer_v<T>) put_whole("%s%ju", uintmax_t(value));
    else if constexpr (is_signed_v<T>) put_whole("%s%jd", value);
    else value.vt_put();
}

// Its first item says what it is: a handle; "list" or "address"; or a struct's name and its fields' names.
template <class... Items>
void put_list(Items... items) {
    open();
    (put(items), ...);
    close();
}

template <class T>
struct List {
    const T* items;
    size_t count;
    Name kind;
    void vt_put() const {
        open();
        if (kind) put(kind);
        for (size_t i = 0; i < count; i++) put(items[i]);
        close();
    }
};

// For an argument of a call.
template <class T>
List<T> listed(const T* items, size_t count) { return {items, count, "list"}; }

struct Address {
    const volatile void* pointer;
    Name dtype;
    void vt_put() const { put_list("address", pointer, dtype); }
};

// A parameter that takes any argument, a list in braces too.
struct Anything {
    template <class... Values>
    constexpr Anything(const Values&...) {}
};

// An object that lives in Python.
struct Handle {
    int id = 0;
    void vt_put() const { put_list(id); }
};

// `result` is the handle that the result gets, or 0 to drop it, or ASKS.
// Arguments are copied first: one may lie in GM or UB, and reading it there is a message too.
constexpr int ASKS = -1;
template <class... Arguments>
void post(const Call& call, int result, Arguments... arguments) {
    begin(call, result);
    (put(arguments), ...);
    end();
}

// Calls are sent in batches, so a core runs ahead of the engine until it asks for something.
template <class... Arguments>
void send(const Call& call, const Arguments&... arguments) { post(call, 0, arguments...); }

template <class... Arguments>
Handle make(const Call& call, const Arguments&... arguments) {
    Handle result{new_handle()};
    post(call, result.id, arguments...);
    return result;
}

template <class T = int64_t, class... Arguments>
T ask(const Call& call, const Arguments&... arguments) {
    post(call, ASKS, arguments...);
    if constexpr (is_integral_v<T> || is_pointer_v<T>) return T(answer().whole);
    else return T(answer().real);
}

// The bytes that Python answers with, or null if there are none.
template <class T, class... Arguments>
T* fetch(const Call& call, const Arguments&... arguments) {
    post(call, ASKS, arguments...);
    return static_cast<T*>(answer_bytes());
}

template <class T>
auto printable(const T& value) {
    if constexpr (is_class_v<T> && is_convertible_v<T, double>) return double(value);
    else return value;
}

template <class Condition, class... Values>
constexpr void check(const Condition& holds, const char* format = "", const Values&... values) {
    if (holds) return;
    char text[1024] = "";
    snprintf(text, sizeof text, format, printable(values)...);
    fail("assertion", text);
}

}  // namespace vt

#include "launch.h"

// libclang shows these to vtlib/cpp/unit.py, and compilers pass over them.
#define VT_NOTE(text) __attribute__((annotate(text)))
#define __global__ VT_NOTE("kernel")
#define __aicore__ VT_NOTE("aicore")
#define __vector__ VT_NOTE("AIV_ONLY")
#define __cube__ VT_NOTE("AIC_ONLY")
#define __mix__(cubes, vectors) VT_NOTE("MIX_AIC_" #cubes "_" #vectors)
#define __host_aicore__ __aicore__
#define __forceinline__ inline
#define VT_PASTE(a, b) a##b
#define VT_JOIN(a, b) VT_PASTE(a, b)  // once each is expanded
#define GM_ADDR uint8_t*
#include "vt/ignored_qualifiers.h"
#include "vt/other_names.h"
