// Constants, traits and scalar arithmetic. None of it reaches the engine.

namespace vt {
template <class A, class B>
using Common = remove_reference_t<decltype(true ? A() : B())>;
}

namespace vt::builtins {

// The empty pack makes these lose to any function of the same name that a kernel, or std, has.
template <class A, class B, class... None>
constexpr Common<A, B> min(A a, B b, None...) { return a < b ? a : b; }
template <class A, class B, class... None>
constexpr Common<A, B> max(A a, B b, None...) { return a < b ? b : a; }
template <class T, class... None>
constexpr T abs(T value, None...) { return value < 0 ? -value : value; }
template <class T, class... None>
auto sqrt(T value, None...) { return T(__builtin_sqrt(value)); }

}  // namespace vt::builtins

using namespace vt::builtins;

#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace AscendC {

constexpr int32_t ONE_BLK_SIZE = 32, DEFAULT_C0_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256, DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512, MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, ONE_BYTE_BIT_SIZE = 8, NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr int32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8, ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8, PAD_SIZE = 4, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint64_t FULL_MASK = ~uint64_t(0);
constexpr uint32_t TOTAL_UB_SIZE = VT_UB_BYTES, TOTAL_L1_SIZE = VT_L1_BYTES, TOTAL_L0C_SIZE = VT_L0C_BYTES;
constexpr uint32_t TOTAL_L0A_SIZE = VT_L0A_BYTES, TOTAL_L0B_SIZE = VT_L0B_BYTES;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = (__NPU_ARCH__ == 2201 ? 184 : 248) * 1024;

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
// On 2201 the vendor's give 0, and so do these where they make a constant. Elsewhere they are refused.
#define VT_SIZE_ON_3510(Name, size)                                       \
    constexpr uint32_t Name() {                                           \
        if (__NPU_ARCH__ == 3510) return size;                            \
        return __builtin_is_constant_evaluated() ? 0 : vt::ask(#Name);   \
    }
VT_SIZE_ON_3510(GetUBSizeInBytes, TOTAL_UB_SIZE)
VT_SIZE_ON_3510(GetVecLen, ONE_REPEAT_BYTE_SIZE)

#define VT_ARITHMETIC(Name, result)          \
    template <class A, class B, class... None> \
    constexpr vt::Common<A, B> Name(A a, B b, None...) { return b ? result : 0; }
VT_ARITHMETIC(CeilDivision, (a + b - 1) / b)
VT_ARITHMETIC(DivCeil, (a + b - 1) / b)
VT_ARITHMETIC(AlignUp, (a + b - 1) / b * b)
template <class A, class B, vt::If<std::is_integral_v<A>> = 0, class... None>
constexpr vt::Common<A, B> Ceil(A a, B b, None...) { return DivCeil(a, b); }

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};
template <bool condition, class A, class B>
struct Conditional : std::conditional<condition, A, B> {};
template <class T, class... Types>
constexpr bool SupportType() { return (std::is_same_v<T, Types> || ...); }

using vt::builtins::max, vt::builtins::min;
namespace Std {
using namespace std;
using AscendC::max, AscendC::min;
}  // namespace Std

template <class T>
constexpr float ToFloat(T value) { return float(value); }
constexpr bfloat16_t ToBfloat16(float value) { return value; }
constexpr bfloat16_t Cast(float value) { return value; }
constexpr float Cast(bfloat16_t value) { return value; }

template <class From, class To, RoundMode mode>
To ScalarCast(From value) {
    if (!std::is_integral_v<To> && mode != RoundMode::CAST_ODD) return To(value);
    if constexpr (std::is_same_v<To, half>) {
        half near = value;
        if (float(near) != value && near.bits % 2 == 0) near.bits += __builtin_fabs(near) > __builtin_fabs(value) ? -1 : 1;
        return near;
    }
    return To(mode == RoundMode::CAST_FLOOR ? __builtin_floor(value) : mode == RoundMode::CAST_CEIL ? __builtin_ceil(value)
              : mode == RoundMode::CAST_ROUND ? __builtin_round(value) : mode == RoundMode::CAST_TRUNC ? __builtin_trunc(value) : __builtin_rint(value));
}
template <class From, class To, RoundMode mode>
To Cast(From value) { return ScalarCast<From, To, mode>(value); }

inline int64_t CountLeadingZero(uint64_t value) { return value ? __builtin_clzll(value) : 64; }
template <int bit>
int64_t GetBitCount(uint64_t value) { return __builtin_popcountll(bit ? value : ~value); }
template <int bit>
int64_t GetSFFValue(uint64_t value) { return __builtin_ffsll(bit ? value : ~value) - 1; }

}  // namespace AscendC
