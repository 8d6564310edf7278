#include <cstdint>

struct SinhTiling {
    uint32_t length;
    uint32_t share;
    uint32_t tile;
};
