// half and bfloat16_t. Not every compiler has them built in.
#pragma once

namespace vt {

template <int exponentBits>
struct Float16 {
    static constexpr int FRACTION = 15 - exponentBits, BIAS = (1 << (exponentBits - 1)) - 1;
    static constexpr uint16_t INFINITE = 0x7fff >> FRACTION << FRACTION;
    uint16_t bits;

    Float16() = default;
    // Written out, since g++ calls no hook for a trivial copy that is an argument or a result.
    constexpr Float16(const Float16& other) : bits(other.bits) {}
    constexpr Float16& operator=(const Float16& other) { return bits = other.bits, *this; }
    template <class T, If<is_arithmetic_v<T> || is_enum_v<T>> = 0>
    constexpr Float16(T value) : bits(rounded(double(value))) {}
    template <int other>
    constexpr Float16(Float16<other> value) : bits(rounded(float(value))) {}

    constexpr operator float() const {
        int exponent = (bits & INFINITE) >> FRACTION, fraction = bits & ((1 << FRACTION) - 1);
        float size = (bits & INFINITE) == INFINITE ? (fraction ? __builtin_nanf("") : __builtin_inff())
                     : exponent ? float((fraction + (1 << FRACTION)) * power(exponent - BIAS - FRACTION))
                                : float(fraction * power(1 - BIAS - FRACTION));
        return bits >> 15 ? -size : size;
    }

    constexpr Float16 operator-() const { return -float(*this); }
#define VT_OPERATOR(op) \
    constexpr Float16& operator op##=(float other) { return *this = float(*this) op other; }
    VT_OPERATOR(+) VT_OPERATOR(-) VT_OPERATOR(*) VT_OPERATOR(/)
#undef VT_OPERATOR
    constexpr Float16& operator++() { return *this += 1; }
    Float16 operator++(int) { return exchange(*this, *this + 1); }
    void vt_put() const { put_real(float(*this)); }

private:
    static constexpr double power(int exponent) {
        double result = 1;
        for (double base = exponent < 0 ? 0.5 : 2; exponent; exponent /= 2, base *= base)
            if (exponent % 2) result *= base;
        return result;
    }

    // To the nearest, and ties to even.
    static constexpr uint16_t rounded(double value) {
        if (value != value) return 0x7fff;
        uint16_t sign = __builtin_copysign(1.0, value) < 0 ? 0x8000 : 0;
        double size = sign ? -value : value;
        if (size >= power(BIAS + 1)) return sign | INFINITE;
        int exponent = 1 - BIAS;
        for (double next = power(exponent + 1); size >= next; next *= 2) exponent++;
        double steps = size * power(FRACTION - exponent);
        int whole = int(steps);
        whole += steps - whole > 0.5 || (steps - whole == 0.5 && whole % 2);
        return sign | (((exponent + BIAS - 1) << FRACTION) + whole);
    }
};

#define VT_OPERATOR(op) \
    template <int e>    \
    constexpr Float16<e> operator op(Float16<e> a, Float16<e> b) { return float(a) op float(b); }
VT_OPERATOR(+) VT_OPERATOR(-) VT_OPERATOR(*) VT_OPERATOR(/)
#undef VT_OPERATOR

template <>
inline constexpr Name dtype_of<Float16<5>> = "float16";
template <>
inline constexpr Name dtype_of<Float16<8>> = "bfloat16";

}  // namespace vt

using half = vt::Float16<5>;
using float16_t = half;
using float32_t = float;
using bfloat16_t = vt::Float16<8>;
#define __fp16 half
#define __bf16 bfloat16_t
