// Printing and assertions. What a core prints is relayed, so that it comes out in order, and in a notebook too.
#include <assert.h>

template <class... Values>
int vt_printf(const char* format, const Values&... values) { return vt::print(format, vt::printable(values)...); }

namespace std {
using ::vt_printf;
}
#define printf(...) vt_printf(__VA_ARGS__)
#define PRINTF(...) vt_printf(__VA_ARGS__)
#define ascendc_assert(...) assert(__VA_ARGS__)
// These two check nothing on the chip either.
#define ASCENDC_ASSERT(...)
#ifndef ASSERT
#define ASSERT(...)
#endif

namespace AscendC {

using ::vt_printf;

[[noreturn]] inline void Trap() { vt::ask("trap"), __builtin_trap(); }

template <class T>
void DumpTensor(const vt::Tensor<T>& tensor, uint32_t desc, uint32_t size, ShapeInfo = {}) {
    vt::send("dump_tensor", tensor, desc, size);
}

template <template <class> class Tensor, class T>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t offset, uint32_t size) {
    DumpTensor(tensor[offset], index, size);
}

// A run is timed only once it is over, so this counts its own calls. A wait for it still ends.
inline int64_t GetSystemCycle() {
    static int64_t calls;
    return ++calls;
}

}  // namespace AscendC
