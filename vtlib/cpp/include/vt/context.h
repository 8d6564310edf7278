// What a tiling function is handed. It asks vtlib/cpp/host.py for each tensor and attribute.
#pragma once
#include "vt/host_library.h"
#include "platform.h"

using std::map, std::string, std::vector;

namespace ge {

using graphStatus = uint32_t;
using char_t = char;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus SUCCESS = GRAPH_SUCCESS, FAILED = GRAPH_FAILED, GRAPH_NULL_PTR = GRAPH_FAILED;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
#include "vt/data_types.h"

inline void vt_put(int type_or_format) { vt::put(type_or_format); }
inline int GetSizeByDataType(DataType type) { return vt::ask("!size_of", type); }
inline int64_t GetSizeInBytes(int64_t count, DataType type) { return count * GetSizeByDataType(type); }

inline int GetPrimaryFormat(int format) { return format; }

struct TypeUtils {
    static string FormatToSerialString(Format format) { return std::to_string(format); }
    static bool GetDataTypeLength(DataType type, uint32_t& size) { return int(size = GetSizeByDataType(type)) > 0; }
    static string DataTypeToSerialString(DataType type) { return std::to_string(type); }
};

}  // namespace ge

namespace gert {

using ge::DataType, ge::graphStatus, ge::GRAPH_SUCCESS;

struct Shape {
    size_t rank = 0;
    int64_t sides[25] = {};
    Shape(std::initializer_list<int64_t> given = {}) : Shape(vector(given)) {}
    explicit Shape(const vector<int64_t>& given) {
        for (int64_t side : given) AppendDim(side);
    }
    vector<int64_t> GetDims() const { return {sides, sides + rank}; }
    size_t GetDimNum() const { return rank; }
    bool IsScalar() const { return !rank; }
    int64_t GetDim(size_t axis) const { return axis < std::size(sides) ? sides[axis] : INT64_MIN; }
    int64_t operator[](size_t axis) const { return sides[axis]; }
    int64_t& operator[](size_t axis) { return sides[axis]; }
    void SetDimNum(size_t count) { rank = count; }
    void SetDim(size_t axis, int64_t side) { sides[axis] = side; }
    Shape& AppendDim(int64_t side) { return SetDim(rank++, side), *this; }
    bool operator==(const Shape& other) const { return std::equal(sides, sides + rank, other.sides, other.sides + other.rank); }
    bool operator!=(const Shape& other) const { return !(*this == other); }
    int64_t GetShapeSize() const { return std::accumulate(sides, sides + rank, int64_t(1), std::multiplies()); }
};

// One class answers for a tensor, its shapes and its description.
struct Tensor {
    int64_t number, type;
    Shape shape;
    const Shape& GetStorageShape() const { return shape; }
    bool operator==(const Tensor& other) const { return shape == other.shape; }
    bool operator!=(const Tensor& other) const { return shape != other.shape; }
    const Tensor& GetFormat() const { return *this; }
    const Tensor& GetShape() const { return *this; }
    int64_t GetShapeSize() const { return shape.GetShapeSize(); }
    size_t GetSize() const { return GetShapeSize() * GetSizeByDataType(GetDataType()); }
    DataType GetDataType() const { return DataType(type); }
    ge::Format GetStorageFormat() const { return ge::FORMAT_ND; }
    template <class T>
    const T* GetData() const { return vt::fetch<T>("!values", number); }
    const void* GetAddr() const { return GetData<void>(); }
};
using StorageShape = Tensor;
using CompileTimeTensorDesc = Tensor;

// Its items follow it.
template <class T>
struct TypedContinuousVector {
    size_t size;
    size_t GetSize() const { return size; }
    const T* GetData() const { return reinterpret_cast<const T*>(this + 1); }
};
using ContinuousVector = TypedContinuousVector<void>;

struct RuntimeAttrs {
    size_t GetAttrNum() const { return vt::ask("!length", "attributes"); }
    template <class T>
    const T* GetAttrPointer(size_t index) const { return vt::fetch<T>("!attribute", index, vt::dtype<T>); }
#define VT_ATTRIBUTE(Name, T) \
    auto Name(size_t index) const { return GetAttrPointer<T>(index); }
    VT_ATTRIBUTE(GetInt, int64_t) VT_ATTRIBUTE(GetFloat, float) VT_ATTRIBUTE(GetBool, bool) VT_ATTRIBUTE(GetStr, char)
    VT_ATTRIBUTE(GetListInt, TypedContinuousVector<int64_t>) VT_ATTRIBUTE(GetListFloat, TypedContinuousVector<float>)
};

struct TilingData {
    alignas(8) uint8_t bytes[1 << 16];
    size_t size;
    void* GetData() { return bytes; }
    size_t GetCapacity() const { return sizeof bytes; }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t count) { size = std::min(count, sizeof bytes); }
};

}  // namespace gert

namespace vt {

template <class T>
void name_struct() { send("!name_struct", static_cast<Name>(abi::__cxa_demangle(typeid(T).name(), nullptr, nullptr, nullptr))); }

// All that the contexts share. A tensor goes by its place in the OpDef, or else by its place among those given.
#define VT_TENSOR(Name, what)                                         \
    const gert::Tensor* Name(size_t index, size_t within = 0) const { \
        return fetch<gert::Tensor>("!tensor", what, index, within);   \
    }
struct Context {
    gert::RuntimeAttrs attributes;
    mutable fe::PlatFormInfos platform;
    void* compile_info;
#include "vt/tensor_calls.h"
    struct Instances {
        size_t count;
        size_t GetInstanceNum() const { return count; }
    };
    const Context* GetComputeNodeInfo() const { return this; }
    const Instances* GetInputInstanceInfo(size_t index) const { return new Instances{size_t(ask("!length", "inputs", index))}; }
    size_t GetComputeNodeInputNum() const { return ask("!length", "given"); }
    size_t GetComputeNodeOutputNum() const { return ask("!length", "outputs"); }
    const gert::RuntimeAttrs* GetAttrs() const { return &attributes; }
    const char* GetNodeName() const { return fetch<char>("!operator_name"); }
    fe::PlatFormInfos* GetPlatformInfo() const { return &platform; }
};

}  // namespace vt

namespace gert {

struct TilingContext : vt::Context {
    TilingData data;
    size_t workspaces[16];
    uint64_t key;
    uint32_t blocks;
    bool needs_atomic;

    template <class T = void>
    T* GetCompiledInfo() const { return static_cast<T*>(compile_info); }
    TilingData* GetRawTilingData() { return &data; }
    template <class T>
    T* GetTilingData() {
        vt::name_struct<T>();
        data.SetDataSize(sizeof(T));
        return static_cast<T*>(data.GetData());
    }
    size_t* GetWorkspaceSizes(size_t) { return workspaces; }
    graphStatus SetBlockDim(uint32_t count) { return vt::send("!set_blocks", blocks = count), GRAPH_SUCCESS; }
    graphStatus SetTilingKey(uint64_t value) { return key = value, GRAPH_SUCCESS; }
    graphStatus SetNeedAtomic(bool needs) { return needs_atomic = needs, GRAPH_SUCCESS; }
    graphStatus SetScheduleMode(uint32_t) { return GRAPH_SUCCESS; }
    int32_t GetDeterministic() const { return 0; }
    uint32_t GetBlockDim() const { return blocks; }
    uint64_t GetTilingKey() const { return key; }
};
using ExtendedKernelContext = vt::Context;
struct TilingParseContext : TilingContext {};

// The caller brings the outputs, so inference is compiled and never run.
struct InferShapeContext : vt::Context {
#include "vt/inferred_shapes.h"
    graphStatus SetOutputDataType(size_t, DataType) { return GRAPH_SUCCESS; }
};
using InferDataTypeContext = InferShapeContext;

}  // namespace gert

namespace vt {

using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using ParseFunction = ge::graphStatus (*)(gert::TilingParseContext*);

// Without a function, it calls the one that the operator has registered.
inline void call_tiling(TilingFunction tile = nullptr) {
    static gert::TilingParseContext context;
    watch();
    ask("!start", tile);
    context.compile_info = ask<void*>("!function", "Info");
    auto parse = ask<ParseFunction>("!function", "TilingParse");
    ge::graphStatus status = parse ? parse(&context) : ge::GRAPH_SUCCESS;
    if (!status) status = ask<TilingFunction>("!function", "Tiling")(&context);
    fflush(nullptr);
    ask("!tiled", status, context.blocks, context.key, context.workspaces[0], context.needs_atomic,
        List<uint8_t>{context.data.bytes, context.data.size});
}

}  // namespace vt
