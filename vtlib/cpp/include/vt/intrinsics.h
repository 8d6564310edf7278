// The compiler's intrinsics on pointers into UB that shipped operators use. Each works under the mask that is set.
#pragma once

namespace vt {

template <class T>
AscendC::LocalTensor<T> tensor_at(T* pointer) {
    int64_t* place = fetch<int64_t>("!tensor_at", pointer);
    return AscendC::LocalTensor<T>(View{{int(place[0])}, place[1]});
}

}  // namespace vt

// With `accumulates`, the sum of all the repeats goes to the register that get_acc_val reads.
template <class T>
void vcadd(vt::Scalar<T>* dst, T* src, uint8_t repeats, uint16_t dstRepStride, uint16_t srcBlkStride,
           uint16_t srcRepStride, bool accumulates = false) {
    if (accumulates) vt::send("accumulate_sum", vt::tensor_at(src), repeats, srcBlkStride, srcRepStride);
    else AscendC::WholeReduceSum<T, false>(vt::tensor_at(dst), vt::tensor_at(src), 0, repeats, dstRepStride, srcBlkStride, srcRepStride);
}

// A float's bits.
inline int64_t get_acc_val() {
    union { float sum; uint32_t bits; } result{AscendC::GetAccVal<float>()};
    return result.bits;
}

namespace AscendC {
inline int64_t GetAccVal() { return get_acc_val(); }
}
