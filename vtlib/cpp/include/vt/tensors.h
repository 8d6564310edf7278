// A tensor is a handle, and a byte offset from the tensor that the handle stands for.

namespace vt {

// A scalar beside a tensor: the tensor decides T.
template <class T>
using Scalar = enable_if_t<true, T>;

struct View {
    Handle vt_handle;
    int64_t vt_offset = 0;
    int64_t vt_size = -1;  // in bytes, once SetSize was called
    uintptr_t vt_address = 0;  // of its handle, in GM
    ShapeInfo vt_shape;
};

template <class T>
struct Tensor : View {
    using PrimType = T;
    explicit Tensor(const View& view = {}) : View(view) {}

    T GetValue(int64_t index) const { return ask<T>(".get_value", *this, index); }
    template <class U = T>
    void SetValue(int64_t index, U value) const { send(".set_value", *this, index, T(value)); }
    T& operator()(int64_t index) const { return *ask<T*>("!element", *this, vt_address, index * int64_t(sizeof(T))); }
    void SetShapeInfo(ShapeInfo shape) { vt_shape = shape; }
    ShapeInfo GetShapeInfo() const { return vt_shape; }
    void vt_put() const { put_list(vt_handle.id, vt_offset, dtype<T>); }
};

}  // namespace vt

namespace AscendC {

template <class T>
using PrimT = T;
using TTagType = int32_t;

template <class T>
struct GlobalTensor : vt::Tensor<T> {
    using vt::Tensor<T>::Tensor;

    template <class... Size>
    void SetGlobalBuffer(const T* buffer, Size... size) {
        this->vt_handle = vt::make("GlobalTensor");
        this->vt_offset = 0;
        this->vt_address = uintptr_t(buffer);
        vt::send(".set_global_buffer", this->vt_handle, vt::Address{buffer, vt::dtype<T>}, uint64_t(size)...);
    }
    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) {
        this->vt_handle = vt::make(".__getitem__", this->vt_handle, 0);  // copies that were made earlier keep their hint
        vt::send(".set_l2_cache_hint", this->vt_handle, mode, rwMode);
    }
    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor view = *this;
        view.vt_offset += offset * sizeof(T);
        return view;
    }
    template <class U>
    GlobalTensor<U> ReinterpretCast() const { return GlobalTensor<U>(*this); }
    T* GetPhyAddr(uint64_t offset = 0) const { return reinterpret_cast<T*>(this->vt_address + this->vt_offset) + offset; }
    uint64_t GetSize() const { return vt::ask(".get_size", *this); }
};

template <class T>
struct LocalTensor : vt::Tensor<T> {
    LocalTensor() = default;
    using vt::Tensor<T>::Tensor;
    LocalTensor(vt::Handle handle) : LocalTensor(vt::View{handle}) {}
    LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
        : LocalTensor(vt::make("LocalTensor", vt::dtype<T>, pos, addr, tileSize)) {}

    LocalTensor operator[](uint32_t offset) const {
        LocalTensor view = *this;
        view.vt_offset = int32_t(this->vt_offset + offset * sizeof(T));  // addresses on chip have 32 bits
        if (this->vt_size >= 0) view.vt_size -= offset * sizeof(T);
        return view;
    }
    template <class U>
    LocalTensor<U> ReinterpretCast() const { return LocalTensor<U>(*this); }
    template <class U>
    void SetAddrWithOffset(LocalTensor<U> src, uint32_t offset) { *this = LocalTensor(src[offset]); }
    uint32_t GetSize() const { return this->vt_size < 0 ? vt::ask(".get_size", *this) : this->vt_size / sizeof(T); }
    uint32_t GetLength() const { return GetSize() * sizeof(T); }
    void SetSize(uint32_t size) { this->vt_size = int64_t(size) * sizeof(T); }
    void SetBufferLen(uint32_t bytes) { this->vt_size = bytes; }
    void SetUserTag(TTagType tag) { vt::send(".set_user_tag", *this, tag); }
    TTagType GetUserTag() const { return vt::ask(".get_user_tag", *this); }
    int32_t GetPosition() const { return vt::ask(".get_position", *this); }
    uint64_t GetPhyAddr(uint32_t offset = 0) const {
        return vt::ask("!address", LocalTensor(this->vt_handle)) + this->vt_offset + offset * sizeof(T);
    }

    // `dst = a + b` works on the whole of dst.
    template <class Lane>
    struct Expression {
        const char* python;
        const LocalTensor &left, &right;
    };
#define VT_OPERATOR(sign, python, Lane) \
    Expression<Lane> operator sign(const LocalTensor& other) const { return {python, *this, other}; }
    VT_OPERATOR(+, "add", T) VT_OPERATOR(-, "sub", T) VT_OPERATOR(*, "mul", T) VT_OPERATOR(/, "div", T)
    VT_OPERATOR(&, "bitwise_and", int16_t) VT_OPERATOR(|, "bitwise_or", int16_t)
#undef VT_OPERATOR
    template <class Lane>
    void operator=(const Expression<Lane>& sum) {
        LocalTensor<Lane> dst(*this);
        vt::send(sum.python, dst, LocalTensor<Lane>(sum.left), LocalTensor<Lane>(sum.right), dst.GetSize());
    }
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
    static constexpr TPosition HOME = hard == Hardware::L1 ? TPosition::A1 : hard == Hardware::L0A ? TPosition::A2
        : hard == Hardware::L0B ? TPosition::B2 : hard == Hardware::L0C ? TPosition::CO1
        : hard == Hardware::BIAS ? TPosition::C2 : hard == Hardware::FIXBUF ? TPosition::C2PIPE2GM : TPosition::VECCALC;
    vt::Handle handle = vt::make("LocalMemAllocator", hard);

public:
    template <TPosition pos, class T, uint32_t fixedSize = 0>
    LocalTensor<T> Alloc(uint32_t tileSize = fixedSize) { return vt::make(".alloc", handle, pos, vt::dtype<T>, tileSize); }
    template <class T, uint32_t fixedSize = 0>
    LocalTensor<T> Alloc(uint32_t tileSize = fixedSize) { return Alloc<HOME, T>(tileSize); }
    uint32_t GetCurAddr() const { return vt::ask(".get_cur_addr", handle); }
};

// A dynamic input or output is a list of tensors. vtlib/cpp/arguments.py has its layout.
template <class T>
struct TensorDesc {
    uint64_t* vt_shape;  // after its rank
    T* vt_data;
    uint32_t vt_index;
    void SetShapeAddr(uint64_t*) {}
    uint64_t GetDim() const { return uint32_t(vt_shape[-1]); }
    uint64_t GetIndex() const { return vt_index; }
    uint64_t GetShape(uint32_t axis) const { return vt_shape[axis]; }
    T* GetDataPtr() const { return vt_data; }
    GlobalTensor<T> GetDataObj() const {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(vt_data);
        return tensor;
    }
};

class ListTensorDesc {
    uint64_t* words;

public:
    ListTensorDesc(void* list = nullptr, ...) { Init(list); }
    void Init(void* list, ...) { words = static_cast<uint64_t*>(list); }
    uint32_t GetSize() const { return words[1] >> 32; }
    template <class T>
    T* GetDataPtr(uint32_t index) const { return reinterpret_cast<T*>(words[*words / 8 + index]); }
    template <class T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc = {words + 2, GetDataPtr<T>(index), index};
        while (index--) desc.vt_shape += desc.GetDim() + 1;
    }
};

}  // namespace AscendC
