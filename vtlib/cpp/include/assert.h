// Stands in for the C library's: Ascend C's assert also takes a message, with printf's arguments.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ::vt::check(::vt::Here(), __VA_ARGS__)
#endif

#ifndef VT_ASSERT_H
#define VT_ASSERT_H
extern "C++" {
namespace vt {

template <class Condition, class... Values>
constexpr void check(const Here& here, const Condition& holds, const char* format = "", const Values&... values) {
    if (holds) return;
    char text[1024] = "";
    snprintf(text, sizeof text, format, printable(values)...);
    fail(here, "ASSERTION", text);
}

}  // namespace vt
}
#endif
