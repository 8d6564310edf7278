// What the sorts take, and their forms that are not described in vtlib/asc/vector/sorting.py.

namespace AscendC {

template <class T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;
    MrgSortSrcList() = default;
    MrgSortSrcList(LocalTensor<T> a, LocalTensor<T> b, LocalTensor<T> c, LocalTensor<T> d) : src1(a), src2(b), src3(c), src4(d) {}
    auto vt_valid(uint16_t bits) const { return vt::listed(&src1, __builtin_popcount(bits % 16)); }
};

template <class... Counts>
void GetMrgSortResult(Counts&... counts) {
    int queue = 0;
    ((counts = vt::ask("get_mrg_sort_result", queue++)), ...);
}

template <class T, bool stops = false>
void MrgSort(LocalTensor<T> dst, MrgSortSrcList<T> src, const uint16_t* lengths, uint32_t* taken,
             uint16_t valid, int32_t repeats) {
    MrgSort(dst, src, MrgSort4Info(lengths, stops, valid, repeats));
    if (stops) GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
}

// Only older chips have work to do here.
template <class T>
void Concat(LocalTensor<T>& concat, LocalTensor<T> src, vt::View, int32_t) { concat = src; }

template <class T>
uint32_t GetSortLen(uint32_t records) { return records * 8 / sizeof(T); }

}  // namespace AscendC
