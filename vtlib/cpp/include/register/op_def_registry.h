// The host side of an operator project: enough of it to run a tiling function on shapes.
#pragma once
// Host code counts on the vendor's header to bring these.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <initializer_list>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "vt/platform.h"

namespace AscendC {}

namespace ge {

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus SUCCESS = GRAPH_SUCCESS, FAILED = GRAPH_FAILED;
enum DataType { DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64,
                DT_UINT64, DT_DOUBLE, DT_BOOL, DT_STRING, DT_COMPLEX64 = 16, DT_COMPLEX128, DT_BF16 = 27, DT_UNDEFINED,
                DT_INT4, DT_COMPLEX32 = 33, DT_MAX };
enum Format { FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND, FORMAT_NC1HWC0, FORMAT_FRACTAL_Z, FORMAT_NDHWC = 27,
              FORMAT_FRACTAL_NZ = 29, FORMAT_NCDHW };

inline int GetSizeByDataType(DataType type) {
    const int sizes[] = {4, 2, 1, 4, 1, -1, 2, 2, 4, 8, 8, 8, 1};
    return type == DT_BF16 ? 2 : type <= DT_BOOL ? sizes[type] : -1;
}

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& size) { return int(size = GetSizeByDataType(type)) > 0; }
    static std::string DataTypeToSerialString(DataType type) { return std::to_string(type); }
};

}  // namespace ge

namespace gert {

struct Shape {
    std::vector<int64_t> sides;
    Shape() = default;
    Shape(std::initializer_list<int64_t> sides) : sides(sides) {}
    size_t GetDimNum() const { return sides.size(); }
    bool IsScalar() const { return sides.empty(); }
    int64_t GetDim(size_t i) const { return i < sides.size() ? sides[i] : INT64_MIN; }
    int64_t operator[](size_t i) const { return GetDim(i); }
    int64_t& operator[](size_t i) { return sides.at(i); }
    void SetDimNum(size_t count) { sides.resize(count); }
    void SetDim(size_t i, int64_t side) { sides.resize(std::max(sides.size(), i + 1)), sides[i] = side; }
    Shape& AppendDim(int64_t side) { return sides.push_back(side), *this; }
    bool operator==(const Shape& other) const { return sides == other.sides; }
    bool operator!=(const Shape& other) const { return sides != other.sides; }
    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (int64_t side : sides) size *= side;
        return size;
    }
};

// One class answers for a tensor, its shapes and its description. Only a small tensor comes with its values.
struct Tensor {
    Shape shape;
    ge::DataType type;
    std::vector<uint8_t> bytes;
    const Shape& GetOriginShape() const { return shape; }
    const Shape& GetStorageShape() const { return shape; }
    const Tensor& GetFormat() const { return *this; }
    const Tensor& GetShape() const { return *this; }
    int64_t GetShapeSize() const { return shape.GetShapeSize(); }
    size_t GetSize() const { return GetShapeSize() * ge::GetSizeByDataType(type); }
    ge::DataType GetDataType() const { return type; }
    ge::Format GetStorageFormat() const { return ge::FORMAT_ND; }
    ge::Format GetOriginFormat() const { return ge::FORMAT_ND; }
    template <class T>
    const T* GetData(VT_HERE) const {
        if (bytes.size() != GetSize()) vt::fail(here, "TILING_DATA");
        return reinterpret_cast<const T*>(bytes.data());
    }
};
using StorageShape = Tensor;
using CompileTimeTensorDesc = Tensor;

struct ContinuousVector {
    std::vector<int64_t> wholes;
    std::vector<float> reals;
    size_t GetSize() const { return wholes.size(); }
    const void* GetData() const { return wholes.data(); }
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const {
        if constexpr (std::is_same_v<T, float>) return reals.data();
        else return wholes.data();
    }
};

struct RuntimeAttrs {
    struct Value {
        std::string name, text;
        int64_t whole;
        float real;
        bool truth;
        ContinuousVector list;
        bool is_needed;  // it is required, and has not been given
    };
    std::vector<Value> values;

    static Value parsed(const std::string& name, const std::string& text) {
        Value value{name, text, atoll(text.c_str()), float(atof(text.c_str())), atof(text.c_str()) != 0};
        std::istringstream words(text);
        for (std::string word; words >> word;)
            value.list.wholes.push_back(atoll(word.c_str())), value.list.reals.push_back(atof(word.c_str()));
        return value;
    }
    size_t GetAttrNum() const { return values.size(); }
    const int64_t* GetInt(size_t i) const { return GetAttrPointer<int64_t>(i); }
    const float* GetFloat(size_t i) const { return GetAttrPointer<float>(i); }
    const bool* GetBool(size_t i) const { return GetAttrPointer<bool>(i); }
    const char* GetStr(size_t i) const { return GetAttrPointer<char>(i); }
    auto GetListInt(size_t i) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(i); }
    auto GetListFloat(size_t i) const { return GetAttrPointer<TypedContinuousVector<float>>(i); }
    template <class T>
    const T* GetAttrPointer(size_t i) const {
        if (i >= values.size()) return nullptr;
        if constexpr (std::is_same_v<T, float>) return &values[i].real;
        else if constexpr (std::is_same_v<T, bool>) return &values[i].truth;
        else if constexpr (std::is_same_v<T, char>) return values[i].text.c_str();
        else if constexpr (std::is_base_of_v<ContinuousVector, T>) return static_cast<const T*>(&values[i].list);
        else return reinterpret_cast<const T*>(&values[i].whole);
    }
};

struct TilingData {
    alignas(8) uint8_t bytes[1 << 16] = {};
    size_t size = 0;
    void* GetData() { return bytes; }
    size_t GetCapacity() const { return sizeof bytes; }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t count) { size = std::min(count, sizeof bytes); }
};

struct TilingContext {
    std::vector<Tensor> inputs, outputs;
    RuntimeAttrs attrs;
    TilingData data;
    size_t workspaces[16] = {};
    uint64_t key = 0;
    uint32_t blocks = 0;

    const Tensor* GetInputTensor(size_t i) const { return i < inputs.size() ? &inputs[i] : nullptr; }
    const Tensor* GetInputShape(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetInputDesc(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetRequiredInputShape(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetRequiredInputTensor(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetRequiredInputDesc(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetOptionalInputTensor(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetOptionalInputShape(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetOptionalInputDesc(size_t i) const { return GetInputTensor(i); }
    const Tensor* GetOutputShape(size_t i) const { return i < outputs.size() ? &outputs[i] : nullptr; }
    const Tensor* GetOutputDesc(size_t i) const { return GetOutputShape(i); }
    size_t GetComputeNodeInputNum() const { return inputs.size(); }
    size_t GetComputeNodeOutputNum() const { return outputs.size(); }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }
    const char* GetNodeName() const { return "operator"; }
    const char* GetNodeType() const { return "operator"; }
    fe::PlatFormInfos* GetPlatformInfo() const {
        static fe::PlatFormInfos platform;
        return &platform;
    }

    TilingData* GetRawTilingData() { return &data; }
    template <class T>
    T* GetTilingData() {
        vt::send({vt::Here(), "!struct"}, vt::Text{__PRETTY_FUNCTION__});
        return data.SetDataSize(sizeof(T)), static_cast<T*>(data.GetData());
    }
    size_t* GetWorkspaceSizes(size_t) { return workspaces; }
    ge::graphStatus SetBlockDim(uint32_t count) { return blocks = count, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimdNumBlocks(uint32_t count) { return SetBlockDim(count); }
    ge::graphStatus SetTilingKey(uint64_t value) { return key = value, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetNeedAtomic(bool) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
    uint32_t GetBlockDim() const { return blocks; }
    uint32_t GetSimdNumBlocks() const { return blocks; }
    uint64_t GetTilingKey() const { return key; }
};

// Shapes and dtypes are not inferred, since the caller brings the outputs. These two let such functions compile.
struct InferShapeContext {
    Shape shape;
    RuntimeAttrs attrs;
    const Shape* GetInputShape(size_t) const { return &shape; }
    const Shape* GetOptionalInputShape(size_t) const { return &shape; }
    const Shape* GetRequiredInputShape(size_t) const { return &shape; }
    const Shape* GetDynamicInputShape(size_t, size_t) const { return &shape; }
    const Tensor* GetInputTensor(size_t) const { return nullptr; }
    const Tensor* GetInputDesc(size_t) const { return nullptr; }
    const char* GetNodeName() const { return "operator"; }
    Shape* GetOutputShape(size_t) { return &shape; }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }
};

struct InferDataTypeContext {
    ge::DataType type;
    ge::DataType GetInputDataType(size_t) const { return type; }
    const RuntimeAttrs* GetAttrs() const { return nullptr; }
    const char* GetNodeName() const { return "operator"; }
    ge::graphStatus SetOutputDataType(size_t, ge::DataType value) { return type = value, ge::GRAPH_SUCCESS; }
};

}  // namespace gert

namespace vt {

// What the operator's OpDef declares.
inline size_t input_count, output_count;
inline gert::RuntimeAttrs declared_attrs;

template <class T>
void save_tiling(const T& data, const char* name, void* buffer, size_t room) {
    send({Here(), "!struct"}, Text{name});
    memcpy(buffer, static_cast<const void*>(&data), std::min(room, sizeof data));
}

// Each word is a tensor, as "dtype side side ...:byte:byte...", or an attribute, as "name=value".
inline void call_tiling(ge::graphStatus (*function)(gert::TilingContext*), char** words) {
    static gert::TilingContext context;
    std::vector<gert::Tensor> tensors;
    auto& attrs = (context.attrs = declared_attrs).values;
    for (char* word; (word = *++words);) {
        if (char* value = strchr(word, '=')) {
            auto given = gert::RuntimeAttrs::parsed(std::string(word, value), value + 1);
            auto same = std::find_if(attrs.begin(), attrs.end(), [&](auto& it) { return it.name == given.name; });
            if (same != attrs.end()) *same = given;
            else if (input_count) fail(Here({}, "", 0, ""), "ATTRIBUTE", given.name.c_str());
            else attrs.push_back(given);
        } else {
            tensors.push_back({{}, ge::DataType(strtol(word, &word, 10))});
            while (*word == ' ') tensors.back().shape.AppendDim(strtoll(word, &word, 10));
            while (*word == ':') tensors.back().bytes.push_back(strtol(word + 1, &word, 16));
        }
    }
    for (auto& it : attrs)
        if (it.is_needed) fail(Here({}, "", 0, ""), "NEEDS_ATTRIBUTE", it.name.c_str());
    size_t outputs = input_count ? output_count : 1;  // an operator that works in place declares none
    if (tensors.size() == 1) tensors.resize(std::max<size_t>(input_count, 1) + outputs, tensors[0]);
    auto first_output = tensors.end() - std::min(outputs, tensors.size());
    context.inputs.assign(tensors.begin(), first_output), context.outputs.assign(first_output, tensors.end());
    watch();
    ge::graphStatus status = function(&context);
    begin({Here(), "!tiled"}, -1), put(status), put(context.blocks), put(context.key), put(context.workspaces[0]);
    put_bytes(context.data.bytes, context.data.size), end(), answer();
}

}  // namespace vt

#define VT_IGNORES(Class, Name) \
    template <class... Values>  \
    Class& Name(const Values&...) { return *this; }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };

struct OpParamDef {
    OpParamDef& DataType(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& DataTypeList(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& Format(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatList(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    VT_IGNORES(OpParamDef, ParamType) VT_IGNORES(OpParamDef, ValueDepend) VT_IGNORES(OpParamDef, Follow)
    VT_IGNORES(OpParamDef, AutoContiguous) VT_IGNORES(OpParamDef, IgnoreContiguous) VT_IGNORES(OpParamDef, InitValue)
};

struct OpAttrDef {
    OpAttrDef& String(const char* text = "") {
        auto& last = vt::declared_attrs.values.back();
        bool is_needed = last.is_needed;
        return last = gert::RuntimeAttrs::parsed(last.name, text), last.is_needed = is_needed, *this;
    }
    OpAttrDef& Float(float value = 0) {
        char text[32];
        return snprintf(text, sizeof text, "%.9g", value), String(text);
    }
    OpAttrDef& Int(int64_t value = 0) { return String(std::to_string(value).c_str()); }
    OpAttrDef& Bool(bool value = false) { return Int(value); }
    OpAttrDef& ListFloat(const std::vector<double>& values = {}) {
        std::ostringstream text;
        text.precision(17);
        for (double value : values) text << value << ' ';
        return String(text.str().c_str());
    }
    OpAttrDef& ListInt(const std::vector<int64_t>& values = {}) { return ListFloat({values.begin(), values.end()}); }
    OpAttrDef& AttrType(Option option) { return vt::declared_attrs.values.back().is_needed = option == REQUIRED, *this; }
};

struct OpAICoreConfig {
    OpParamDef parameter;
    OpParamDef& Input(const char*) { return parameter; }
    OpParamDef& Output(const char*) { return parameter; }
    VT_IGNORES(OpAICoreConfig, DynamicCompileStaticFlag) VT_IGNORES(OpAICoreConfig, DynamicFormatFlag)
    VT_IGNORES(OpAICoreConfig, DynamicRankSupportFlag) VT_IGNORES(OpAICoreConfig, DynamicShapeSupportFlag)
    VT_IGNORES(OpAICoreConfig, NeedCheckSupportFlag) VT_IGNORES(OpAICoreConfig, PrecisionReduceFlag)
    VT_IGNORES(OpAICoreConfig, ExtendCfgInfo)
};

struct OpAICoreDef {
    VT_IGNORES(OpAICoreDef, SetTiling) VT_IGNORES(OpAICoreDef, AddConfig) VT_IGNORES(OpAICoreDef, Tiling)
};

class OpDef {
    OpParamDef parameter;
    OpAttrDef attribute;
    OpAICoreDef core;

public:
    explicit OpDef(const char*) {}
    OpParamDef& Input(const char*) { return vt::input_count++, parameter; }
    OpParamDef& Output(const char*) { return vt::output_count++, parameter; }
    OpAttrDef& Attr(const char* name) {
        return vt::declared_attrs.values.push_back(gert::RuntimeAttrs::parsed(name, "")), attribute;
    }
    OpAICoreDef& AICore() { return core; }
    VT_IGNORES(OpDef, SetInferShape) VT_IGNORES(OpDef, SetInferDataType) VT_IGNORES(OpDef, SetInferShapeRange)
};

}  // namespace ops

#define OP_ADD(Operator, ...) static Operator vt_operator_##Operator(#Operator)
#define IMPL_OP_OPTILING(Operator) static auto vt_tiling_##Operator = ::ops::OpAICoreDef()
#define DEVICE_IMPL_OP_OPTILING IMPL_OP_OPTILING

// The older way to declare a tiling struct. vtlib/cpp/structs.py writes the kernel's plain twin of it.
#define BEGIN_TILING_DATA_DEF(Name)                                                                    \
    struct Name {                                                                                      \
        size_t GetDataSize() const { return sizeof(Name); }                                            \
        void SaveToBuffer(void* buffer, size_t room) const { vt::save_tiling(*this, #Name, buffer, room); }
#define TILING_DATA_FIELD_DEF(Type, name)        \
    Type name##_ = 0;                            \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                 \
    Type name##_[count] = {};                                                        \
    void set_##name(const Type* values) { std::copy_n(values, count, name##_); }     \
    Type* get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(Operator, Name)
