// The Cube's calls.
#pragma once

namespace AscendC {

#define VT_LOAD(Name, python, Params)                                                           \
    template <class T>                                                                          \
    void Name(const LocalTensor<T>& dst, const vt::Tensor<T>& src, const Params& params) { \
        vt::send(python, dst, src, params);                                             \
    }
VT_LOAD(LoadData, "load_data", LoadData2DParams)
VT_LOAD(LoadData, "load_data", LoadData2DParamsV2)
VT_LOAD(LoadDataWithTranspose, "load_data_with_transpose", LoadData2dTransposeParams)

template <class T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) {
    vt::send("init_const_value", dst, params);
}
template <class T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) {
    vt::send("init_const_value", dst, params);
}

template <class T, class U, class S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params) {
    vt::send("mmad", dst, fm, filter, params);
}
template <class T, class U, class S, class V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<V>& bias,
          const MmadParams& params) {
    vt::send("mmad", dst, fm, filter, bias, params);
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const vt::Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {
    vt::Name layout{config.format == CO2Layout::NZ ? "FixpipeConfig.cfg_nz" : "FixpipeConfig.cfg_column_major"};
    vt::send("fixpipe", dst, src, params, vt::keyword("config", layout, config.format != CO2Layout::ROW_MAJOR));
}
template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const vt::Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const FixpipeParamsV220& params) {
    vt::send("fixpipe", dst, src, scales, params);
}

template <class Mode>
void SetHF32Mode(Mode mode) { vt::send("set_hf32_mode", bool(mode)); }
template <class Mode>
void SetHF32TransMode(Mode mode) { vt::send("set_hf32_trans_mode", bool(mode)); }

}  // namespace AscendC
