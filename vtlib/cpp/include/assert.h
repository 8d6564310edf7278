// Stands in for the C library's: Ascend C's assert also takes a message, with printf's arguments.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ::vt::check(__VA_ARGS__)
#endif
