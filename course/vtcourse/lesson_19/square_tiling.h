#include <cstdint>

struct SquareTiling {
    uint32_t length;  // elements in all
    uint32_t share;   // elements for each core; the last core takes what is left
    uint32_t tile;    // elements in UB at a time
};
