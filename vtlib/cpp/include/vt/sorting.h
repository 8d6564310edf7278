// What the sorts take, and their forms that are not described in vtlib/asc/vector/sorting.py.
#pragma once

namespace AscendC {

template <class T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;
    MrgSortSrcList() = default;
    MrgSortSrcList(LocalTensor<T> a, LocalTensor<T> b, LocalTensor<T> c, LocalTensor<T> d) : src1(a), src2(b), src3(c), src4(d) {}
    auto vt_valid(uint16_t bits) const { return vt::listed(&src1, __builtin_popcount(bits % 16)); }
};

struct MrgSort4Info {
    uint16_t elementLengths[4] = {}, validBit = 0;
    bool ifExhaustedSuspension = false;
    uint8_t repeatTimes = 1;
    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t* lengths, bool stops, uint16_t valid, uint16_t repeats)
        : validBit(valid), ifExhaustedSuspension(stops), repeatTimes(repeats) {
        __builtin_memcpy(elementLengths, lengths, sizeof elementLengths);
    }
    void vt_put() const {
        vt::put_list("MrgSort4Info element_lengths if_exhausted_suspension valid_bit repeat_times",
                     vt::listed(elementLengths, 4), ifExhaustedSuspension, validBit, repeatTimes);
    }
};

template <class... Counts>
void GetMrgSortResult(Counts&... counts) {
    int queue = 0;
    ((counts = vt::ask("get_mrg_sort_result", queue++)), ...);
}

template <class T, bool stops = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t* lengths, uint32_t* taken,
             uint16_t valid, int32_t repeats) {
    MrgSort(dst, src, MrgSort4Info(lengths, stops, valid, repeats));
    if (stops) GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
}

// Only older chips have work to do here.
template <class T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const vt::View&, int32_t) { concat = src; }

template <class T>
uint32_t GetSortLen(uint32_t records) { return records * 8 / sizeof(T); }

}  // namespace AscendC
