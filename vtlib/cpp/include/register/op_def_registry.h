// The host side of an operator project. An OpDef's calls go to vtlib/cpp/definition.py, which makes sense of them.
#pragma once
#include "vt/host_sizes.h"

#define VT_NOTES(Name)                                                \
    template <class... Values>                                        \
    Builder& Name(const Values&... values) {                          \
        vt::send("!define", #Name, values...);                        \
        return *this;                                                 \
    }
#define VT_NOTES_LIST(Name, T)                                                    \
    Builder& Name(const std::vector<T>& values = {}) {                            \
        vt::send("!define", #Name, vt::List<T>{values.data(), values.size()});    \
        return *this;                                                             \
    }
#define VT_IGNORES(Name)       \
    template <class... Values> \
    auto& Name(vt::Anything = {}, const Values&...) { return *this; }

#include "vt/matmul_tiling.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };
template <class Enum>
void vt_put(Enum member) { vt::put(int(member)); }

struct ScalarVar {
    ScalarType type;
    long double number;  // it holds any integer
    ScalarVar(ScalarType type, long double number) : type(type), number(number) {}
    void vt_put() const {
        if (type < ScalarType::FLOAT32) vt::put_list(type, uint64_t(__int128(number)));
        else vt::put_list(type, number);
    }
};

// One class stands for all that an OpDef hands out.
struct Builder {
    bool has_tiling = false;
    Builder() = default;
    Builder(const char* call, const char* name) { vt::send("!define", call, name); }
    Builder& Input(const char* name) { return *this = Builder("Override", name); }
    Builder& Output(const char* name) { return Input(name); }
    template <class... Config>
    Builder& AddConfig(const char* chip, const Config&...) { return vt::send("!define", "AddConfig", chip, sizeof...(Config), has_tiling), *this; }
    Builder& Tiling(vt::TilingFunction function, ...) { return Function("Tiling", function); }
    Builder& SetTiling(vt::TilingFunction function) { return has_tiling = true, Tiling(function); }
    template <class Info>
    Builder& TilingParse(vt::ParseFunction function) { return Function("TilingParse", function).Function("Info", new Info()); }
    template <class T>
    Builder& Function(const char* role, T* function) { return vt::send("!define", role, function), *this; }
    Builder& InitValue(uint64_t zero) { return InitValue({ScalarType::UINT8, zero}); }
    Builder& InitValue(ScalarVar value) { return InitValue(std::vector{value}); }
    VT_NOTES_LIST(InitValue, ScalarVar)
    VT_NOTES_LIST(DataType, ge::DataType) VT_NOTES_LIST(DataTypeList, ge::DataType) VT_NOTES_LIST(Format, ge::Format)
    VT_NOTES_LIST(ListInt, int64_t) VT_NOTES_LIST(ListFloat, float)
#include "vt/builder_calls.h"
};
using OpParamDef = Builder;
using OpAttrDef = Builder;
using OpAICoreDef = Builder;

struct OpAICoreConfig : Builder {
    OpAICoreConfig(const char* chip = "") : Builder("Config", chip) {}
};

class OpDef {
    Builder builder;

public:
    explicit OpDef(const char* name) : builder("Operator", name) {}
    Builder& Input(const char* name) { return builder = Builder("Input", name); }
    Builder& Output(const char* name) { return builder = Builder("Output", name); }
    Builder& Attr(const char* name) { return builder = Builder("Attr", name); }
    Builder& AICore() { return builder; }
    VT_IGNORES(SetInferShape) VT_IGNORES(SetInferDataType) VT_IGNORES(SetInferShapeRange)
};

}  // namespace ops

#define OP_ADD(Operator, ...) static Operator vt_operator_##Operator(#Operator)
#define IMPL_OP(Operator) static auto VT_JOIN(vt_##Operator, __COUNTER__) = ::ops::Builder("Operator", #Operator)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP

// The older way to declare a tiling struct. vtlib/cpp/tiling_data.py writes the kernel's plain twin of it.
#define BEGIN_TILING_DATA_DEF(Name)                                                   \
    struct VT_NOTE("tiling") __attribute__((aligned(8))) Name {                                        \
        size_t GetDataSize() const { return sizeof(Name); }                           \
        void SaveToBuffer(void* buffer, size_t room) const {                          \
            vt::name_struct<Name>();                                                  \
            memcpy(buffer, this, std::min(room, sizeof(Name)));                       \
        }
#define TILING_DATA_FIELD_DEF(Type, name)            \
    Type name##_ = 0;                                \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                 \
    Type name##_[count] = {};                                                        \
    void set_##name(const Type* values) { std::copy_n(values, count, name##_); }     \
    Type* get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(Operator, Name) using vt_tiling_of_##Operator = Name;
