// The calls that take addresses in UB, and the compiler's intrinsics among them that shipped operators use.

namespace vt {

template <class T>
LocalTensor<T> tensor_at(T* pointer) {
    int64_t* place = fetch<int64_t>("!tensor_at", pointer);
    return LocalTensor<T>(View{{int(place[0])}, place[1]});
}

}  // namespace vt

// It works under the mask that is set. With `accumulates`, the sum of all the repeats is left for get_acc_val.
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

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16], TransDataTo5HDParams params) {
    vt::send("trans_data_to_5hd", vt::listed(dst, 16), vt::listed(src, 16), params);
}

template <class T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, TransDataTo5HDParams params) {
    LocalTensor<T> results[16], sources[16];
    for (int i = 0; i < 16; i++) {
        results[i] = vt::tensor_at((T*)dst[i]);
        sources[i] = vt::tensor_at((T*)src[i]);
    }
    TransDataTo5HD(results, sources, params);
}

template <class T>
void TransDataTo5HD(LocalTensor<uint64_t> dst, LocalTensor<uint64_t> src, TransDataTo5HDParams params) {
    TransDataTo5HD<T>((uint64_t*)dst.GetPhyAddr(), (uint64_t*)src.GetPhyAddr(), params);
}

}  // namespace AscendC
