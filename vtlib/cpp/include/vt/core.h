// What a core knows of itself.

namespace vt {

// The compiler's own variables, which a kernel may also hide with its own.
inline const int64_t& block_idx = core.block;
inline const int64_t& block_num = core.block_count;

}  // namespace vt

using vt::block_idx, vt::block_num;

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return vt::core.index % vt::core.sub_count; }
inline int64_t get_subblockdim() { return vt::core.sub_count; }

// Constants, since a kernel is compiled once for each kind of core.
#ifdef __DAV_CUBE__
#define g_coreType AscendC::AIC
#else
#define g_coreType AscendC::AIV
#endif
#define ASCEND_IS_AIC (g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV (g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

inline int64_t GetBlockIdx() { return vt::core.index; }
inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }

}  // namespace AscendC
