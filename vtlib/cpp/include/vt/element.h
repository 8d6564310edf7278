// What `tensor(i)` gives. On the chip that is a reference; here each read and write has to be relayed.
#pragma once

namespace vt {

template <class T>
class Element : Unread {
    struct Nothing {};
    const Tensor<T> tensor;
    uint64_t index;
    Here here;
    mutable T value;

    void forget() const {
        if (unread == this) unread = nullptr;
    }
    void read() const override { unread = nullptr, value = tensor.GetValue(index, here); }
    T get() const {
        if (unread == this) read();
        return value;
    }

public:
    Element(const Tensor<T>& tensor, uint64_t index, Here here) : tensor(tensor), index(index), here(here) {
        read_unread(), unread = this;
    }
    Element(const Element& other) : tensor(other.tensor), index(other.index), here(other.here), value(other.get()) {}
    ~Element() { forget(); }

    operator T() const { return get(); }
    operator std::conditional_t<std::is_arithmetic_v<T>, Nothing, float>() const { return get(); }
    template <class U, If<std::is_arithmetic_v<U> && !std::is_arithmetic_v<T>> = 0>
    explicit operator U() const { return U(get()); }

    // Assigning to one that has a name changes only that copy.
    T operator=(T next) & { return forget(), value = next; }
    T operator=(T next) && { return forget(), tensor.SetValue(index, next, here), next; }
    T operator=(const Element& other) & { return *this = other.get(); }
    T operator=(const Element& other) && { return std::move(*this) = other.get(); }
#define VT_OPERATOR(op)                                                       \
    template <class U>                                                        \
    T operator op##=(const U& other) & { return *this = T(get() op other); } \
    template <class U>                                                        \
    T operator op##=(const U& other) && { return std::move(*this) = T(get() op other); }
    VT_OPERATOR(+) VT_OPERATOR(-) VT_OPERATOR(*) VT_OPERATOR(/) VT_OPERATOR(%)
    VT_OPERATOR(&) VT_OPERATOR(|) VT_OPERATOR(^) VT_OPERATOR(<<) VT_OPERATOR(>>)
#undef VT_OPERATOR
#define VT_STEP(op, by)                                                  \
    T operator op() & { return *this += by; }                            \
    T operator op() && { return std::move(*this) += by; }                \
    T operator op(int) & { return T((*this += by) - by); }               \
    T operator op(int) && { return T((std::move(*this) += by) - by); }
    VT_STEP(++, 1) VT_STEP(--, -1)
#undef VT_STEP
};

}  // namespace vt
