// A tensor is a handle, and a byte offset from the tensor that the handle stands for.
#pragma once

namespace vt {

template <class T>
struct Same {
    using Type = T;
};
// A scalar beside a tensor: the tensor decides T.
template <class T>
using Scalar = typename Same<T>::Type;

struct View {
    Handle vt_handle;
    int64_t vt_offset = 0;
    int64_t vt_size = -1;  // in bytes, once SetSize was called
    AscendC::ShapeInfo vt_shape;
};

template <class T>
class Element;

template <class T>
struct Tensor : View {
    using PrimType = T;

    T GetValue(int64_t index, VT_HERE) const { return ask<T>({here, ".get_value"}, *this, index); }
    template <class U = T>
    void SetValue(int64_t index, U value, VT_HERE) const { send({here, ".set_value"}, *this, index, T(value)); }
    Element<T> operator()(uint64_t index, VT_HERE) const { return {*this, index, here}; }
    void SetShapeInfo(const AscendC::ShapeInfo& shape) { vt_shape = shape; }
    AscendC::ShapeInfo GetShapeInfo() const { return vt_shape; }
    void vt_put() const { open('['), put_signed(vt_handle.id), put_signed(vt_offset), put(dtype<T>), close(']'); }
};

}  // namespace vt

namespace AscendC {

template <class T>
using PrimT = T;
using TTagType = int32_t;

template <class T>
struct GlobalTensor : vt::Tensor<T> {
    T* vt_pointer = nullptr;

    void SetGlobalBuffer(const T* buffer, uint64_t size, VT_HERE) {
        vt::send({here, ".set_global_buffer"}, vt_start(buffer, here), vt::Address{buffer, vt::dtype<T>}, size);
    }
    void SetGlobalBuffer(const T* buffer, VT_HERE) {
        vt::send({here, ".set_global_buffer"}, vt_start(buffer, here), vt::Address{buffer, vt::dtype<T>});
    }
    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode, VT_HERE) {
        this->vt_handle = vt::make({here, ".__getitem__"}, *this, 0);  // copies that were made earlier keep their hint
        this->vt_offset = 0;
        vt::send({here, ".set_l2_cache_hint"}, *this, mode, vt::keyword("rw_mode", rwMode, rwMode != CacheRwMode::RW));
    }
    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor view = *this;
        view.vt_offset += offset * sizeof(T), view.vt_pointer += offset;
        return view;
    }
    template <class U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> view;
        static_cast<vt::View&>(view) = *this, view.vt_pointer = reinterpret_cast<U*>(vt_pointer);
        return view;
    }
    T* GetPhyAddr(uint64_t offset = 0) const { return vt_pointer + offset; }
    uint64_t GetSize(VT_HERE) const { return vt::ask({here, ".get_size"}, *this); }

private:
    vt::Handle vt_start(const T* buffer, const vt::Here& here) {
        vt_pointer = const_cast<T*>(buffer), this->vt_offset = 0;
        return this->vt_handle = vt::make({here, "GlobalTensor", "SetGlobalBuffer"});
    }
};

template <class T>
struct LocalTensor : vt::Tensor<T> {
    LocalTensor() = default;
    explicit LocalTensor(vt::Handle handle) { this->vt_handle = handle; }
    LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize, VT_HERE)
        : LocalTensor(vt::make({here, "LocalTensor"}, vt::dtype<T>, pos, addr, tileSize)) {}

    LocalTensor operator[](uint32_t offset) const {
        LocalTensor view = *this;
        view.vt_offset = int32_t(this->vt_offset + offset * sizeof(T));  // addresses on chip have 32 bits
        if (this->vt_size >= 0) view.vt_size -= offset * sizeof(T);
        return view;
    }
    template <class U>
    LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> view;
        static_cast<vt::View&>(view) = *this;
        return view;
    }
    template <class U>
    void SetAddrWithOffset(const LocalTensor<U>& src, uint32_t offset) {
        static_cast<vt::View&>(*this) = src[offset];
    }
    uint32_t GetSize(VT_HERE) const {
        return this->vt_size < 0 ? vt::ask({here, ".get_size"}, *this) : this->vt_size / sizeof(T);
    }
    uint32_t GetLength(VT_HERE) const { return GetSize(here) * sizeof(T); }
    void SetSize(uint32_t size) { this->vt_size = int64_t(size) * sizeof(T); }
    void SetBufferLen(uint32_t bytes) { this->vt_size = bytes; }
    void SetUserTag(TTagType tag, VT_HERE) { vt::send({here, ".set_user_tag"}, *this, tag); }
    TTagType GetUserTag(VT_HERE) const { return vt::ask({here, ".get_user_tag"}, *this); }
    int32_t GetPosition(VT_HERE) const { return vt::ask({here, ".get_position"}, *this); }
    uint64_t GetPhyAddr(uint32_t offset = 0, VT_HERE) const { return vt::ask({here, ".get_phy_addr"}, (*this)[offset]); }

    // `dst = a + b` works on the whole of dst.
    struct Operand {
        const LocalTensor& tensor;
        vt::Here here;
        Operand(const LocalTensor& tensor, VT_HERE) : tensor(tensor), here(here) {}
    };
    struct Expression {
        const char* python;
        const LocalTensor& left;
        Operand right;
    };
    Expression operator+(Operand other) const { return {"add", *this, other}; }
    Expression operator-(Operand other) const { return {"sub", *this, other}; }
    Expression operator*(Operand other) const { return {"mul", *this, other}; }
    Expression operator/(Operand other) const { return {"div", *this, other}; }
    Expression operator&(Operand other) const { return {"bitwise_and", *this, other}; }
    Expression operator|(Operand other) const { return {"bitwise_or", *this, other}; }
    void operator=(const Expression& it) {
        vt::send({it.right.here, it.python}, *this, it.left, it.right.tensor, GetSize(it.right.here));
    }
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
    static constexpr TPosition HOME = hard == Hardware::L1 ? TPosition::A1 : hard == Hardware::L0A ? TPosition::A2
        : hard == Hardware::L0B ? TPosition::B2 : hard == Hardware::L0C ? TPosition::CO1
        : hard == Hardware::BIAS ? TPosition::C2 : hard == Hardware::FIXBUF ? TPosition::C2PIPE2GM : TPosition::VECCALC;
    mutable vt::Handle handle;

    vt::Handle self(const vt::Here& here) const {
        return handle.id ? handle : handle = vt::make({here, "LocalMemAllocator"}, hard);
    }

public:
    template <TPosition pos, class T>
    LocalTensor<T> Alloc(uint32_t tileSize, VT_HERE) {
        return LocalTensor<T>(vt::make({here, ".alloc"}, self(here), pos, vt::dtype<T>, tileSize));
    }
    template <TPosition pos, class T, uint32_t tileSize>
    LocalTensor<T> Alloc(VT_HERE) { return Alloc<pos, T>(tileSize, here); }
    template <class T>
    LocalTensor<T> Alloc(uint32_t tileSize, VT_HERE) { return Alloc<HOME, T>(tileSize, here); }
    template <class T, uint32_t tileSize>
    LocalTensor<T> Alloc(VT_HERE) { return Alloc<HOME, T>(tileSize, here); }
    uint32_t GetCurAddr(VT_HERE) const { return vt::ask({here, ".get_cur_addr"}, self(here)); }
};

}  // namespace AscendC
