// DataCopy and DataCopyPad. Which memories a copy may join is the engine's to say.
#pragma once

namespace AscendC {

template <class T>
void DataCopy(const vt::Tensor<T>& dst, const vt::Tensor<T>& src, uint32_t count) {
    vt::send("data_copy", dst, src, count);
}

#define VT_DATA_COPY(Params)                                                                         \
    template <class T, class U>                                                                      \
    void DataCopy(const vt::Tensor<T>& dst, const vt::Tensor<U>& src, const Params& params) { \
        vt::send("data_copy", dst, src, params);                                             \
    }
VT_DATA_COPY(DataCopyParams) VT_DATA_COPY(Nd2NzParams) VT_DATA_COPY(Nz2NdParamsFull)

#define VT_DATA_COPY_PAD(Params, Padding)                                                                       \
    template <class T>                                                                                          \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,               \
                     const Padding& padding) {                                                         \
        vt::send("data_copy_pad", dst, src, params, padding);                                           \
    }                                                                                                           \
    template <class T>                                                                                          \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) {    \
        vt::send("data_copy_pad", dst, src, params);                                                    \
    }
VT_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>) VT_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)

template <class T, TPosition pos = TPosition::MAX>
void SetPadValue(T value) { vt::send("set_pad_value", value); }

}  // namespace AscendC
