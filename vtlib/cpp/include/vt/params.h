// The parameter structs. A field is as narrow as the vendor's, so that a value too large for it wraps here as well.
#pragma once

namespace vt {

constexpr size_t count_of(const char* names) { return *names ? (*names == ',') + count_of(names + 1) : 1; }

template <class... Fields>
struct Filler {
    template <class... Values>
    static constexpr void fill(Fields&... fields, Values... values) { ((fields = Fields(values)), ...); }
};
template <class... Fields>
Filler<Fields...> filler(Fields&...);

}  // namespace vt

// A constructor that takes these fields, in this order.
#define VT_TAKES(Name, ...)                                                                 \
    template <class... Values, vt::If<sizeof...(Values) == vt::count_of(#__VA_ARGS__)> = 0> \
    constexpr Name(Values... values) { decltype(vt::filler(__VA_ARGS__))::fill(__VA_ARGS__, values...); }
#define VT_SENDS(Name, ...) \
    Name() = default;       \
    void vt_put() const { vt::put_struct(#Name, #__VA_ARGS__, __VA_ARGS__); }
#define VT_FIELDS(Name, ...) VT_TAKES(Name, __VA_ARGS__) VT_SENDS(Name, __VA_ARGS__)

namespace AscendC {

struct DataCopyParams {
    uint16_t blockCount = 1, blockLen = 0;
    union { uint16_t srcStride = 0, srcGap; };
    union { uint16_t dstStride = 0, dstGap; };
    VT_FIELDS(DataCopyParams, blockCount, blockLen, srcStride, dstStride)
};

struct DataCopyExtParams {
    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
    VT_FIELDS(DataCopyExtParams, blockCount, blockLen, srcStride, dstStride, rsv)
};

struct DataCopyPadParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    uint64_t paddingValue = 0;
    VT_FIELDS(DataCopyPadParams, isPad, leftPadding, rightPadding, paddingValue)
};

template <class T>
struct DataCopyPadExtParams {
    static constexpr vt::Name dtype = vt::dtype<T>;
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = 0;
    VT_TAKES(DataCopyPadExtParams, isPad, leftPadding, rightPadding, paddingValue)
    VT_SENDS(DataCopyPadExtParams, dtype, isPad, leftPadding, rightPadding, paddingValue)
};

struct Nd2NzParams {
    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
    VT_FIELDS(Nd2NzParams, ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride,
              dstNzMatrixStride)
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
    VT_FIELDS(Nz2NdParamsFull, ndNum, nValue, dValue, srcNdMatrixStride, srcNStride, dstDStride, dstNdMatrixStride)
};

struct UnaryRepeatParams {
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    uint32_t blockNumber = 8;
    VT_FIELDS(UnaryRepeatParams, dstBlkStride, srcBlkStride, dstRepStride, srcRepStride)
};

struct BinaryRepeatParams {
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    uint32_t blockNumber = 8;
    VT_FIELDS(BinaryRepeatParams, dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride, src0RepStride,
              src1RepStride)
};

struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1, dstRepStride = 8;
    VT_FIELDS(BrcbRepeatParams, dstBlkStride, dstRepStride)
};

struct CopyRepeatParams {
    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
    VT_FIELDS(CopyRepeatParams, dstStride, srcStride, dstRepeatSize, srcRepeatSize)
};

struct GatherRepeatParams {
    uint8_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
    VT_FIELDS(GatherRepeatParams, dstBlkStride, dstRepStride)
};

struct GatherMaskParams {
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
    VT_FIELDS(GatherMaskParams, src0BlockStride, repeatTimes, src0RepeatStride, src1RepeatStride)
};

struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
    VT_FIELDS(TransposeParamsExt, nSize, cSize, hSize, wSize, transposeType)
};

struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
    VT_FIELDS(TransDataTo5HDParams, dstHighHalf, srcHighHalf, repeatTimes, dstRepStride, srcRepStride)
};

struct LoadData2DParams {
    uint16_t startIndex = 0, srcStride = 0, dstGap = 0;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
    bool ifTranspose = false;
    VT_FIELDS(LoadData2DParams, startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose, addrMode)
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0, dstStride = 0;
    int32_t srcStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
    VT_FIELDS(LoadData2DParamsV2, mStartPosition, kStartPosition, mStep, kStep, srcStride, dstStride, ifTranspose, sid)
};

struct LoadData2dTransposeParams {
    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
    VT_TAKES(LoadData2dTransposeParams, startIndex, repeatTimes, srcStride, dstGap, dstFracGap)
    VT_FIELDS(LoadData2dTransposeParams, startIndex, repeatTimes, srcStride, dstGap, dstFracGap, addrMode)
};

template <class T>
struct InitConstValueParams {
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
    VT_TAKES(InitConstValueParams, repeatTimes, initValue)
    VT_FIELDS(InitConstValueParams, repeatTimes, blockNum, dstGap, initValue)
};

struct MmadParams {
    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, isBias = false, kDirectionAlign = false, disableGemv = false;
    VT_TAKES(MmadParams, m, n, k, unitFlag, cmatrixSource, cmatrixInitVal)
    VT_SENDS(MmadParams, m, n, k, unitFlag, cmatrixSource, cmatrixInitVal, isBias, kDirectionAlign, disableGemv)
};

struct FixpipeParamsV220 {
    uint16_t nSize = 0, mSize = 0, srcStride = 0, ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint8_t unitFlag = 0;
    bool reluEn = false, isChannelSplit = false;
    VT_TAKES(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn)
    VT_TAKES(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn, quantPre, deqScalar, ndNum, srcNdStride,
             dstNdStride, unitFlag)
    VT_FIELDS(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn, quantPre, deqScalar, ndNum, srcNdStride,
              dstNdStride, unitFlag, isChannelSplit)
};

template <CO2Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : FixpipeParamsV220 {
    FixpipeParamsArch3510() = default;
    VT_TAKES(FixpipeParamsArch3510, nSize, mSize, srcStride, dstStride)
};

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

// A label that a tensor carries. No instruction reads it.
constexpr int K_MAX_DIM = 8;
struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() = default;
    ShapeInfo(uint8_t dims, const uint32_t* sides, DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, sides, dims, sides, format) {}
    ShapeInfo(uint8_t dims, const uint32_t* sides, uint8_t originalDims, const uint32_t* original, DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format) {
        for (int i = 0; i < dims; i++) shape[i] = sides[i];
        for (int i = 0; i < originalDims; i++) originalShape[i] = original[i];
    }
};

inline int GetShapeSize(const ShapeInfo& info) {
    int size = info.shapeDim > 0;
    for (int i = 0; i < info.shapeDim; i++) size *= info.shape[i];
    return size;
}

}  // namespace AscendC
