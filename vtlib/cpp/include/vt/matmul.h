// The Matmul object. An option that would change values, and is not emulated, has no member here or is refused.
#pragma once
#include "kernel_operator.h"

using AscendC::CubeFormat, AscendC::ScheduleType;

enum class LayoutMode { NONE };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t { ITERATE_MODE_NORMAL = 1, ITERATE_MODE_ALL = 2, ITERATE_MODE_DEFAULT = 255 };

struct MatmulShapeParams {
    uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};
struct MatmulBiasParams {
    bool enableSetBias = true;
};

struct MatmulConfig : MatmulShapeParams, MatmulBiasParams {
    bool doMultiDataLoad = false, enableEnd = true, isNBatch = false, enableMixDualMaster = false;
    // The rest steer only the vendor's own loops.
    bool doNorm = true, intrinsicsCheck = false, enVecND2NZ = false, enUnitFlag = false, enableInit = true;
    bool enableGetTensorC = true, enableSetOrgShape = true, enableSetTail = true, enableQuantVector = true;
    bool enableSetDefineData = true, enableReuse = true, enableUBReuse = true, enableL1CacheUB = false;
    bool enableDoubleCache = false, isA2B2Shared = false, enableKdimReorderLoad = false;
    uint32_t doMTE2Preload = 0, iterateMode = ITERATE_MODE_DEFAULT;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;

    void vt_put() const {
        vt::put_list("adv.MatmulConfig do_multi_data_load enable_set_bias enable_end", doMultiDataLoad, enableSetBias, enableEnd);
    }
};

template <MatmulConfigMode mode, class... Parts>
constexpr MatmulConfig GetMMConfig(const Parts&... parts) {
    MatmulConfig config;
    config.doMultiDataLoad = mode == MatmulConfigMode::CONFIG_MDL || mode == MatmulConfigMode::CONFIG_SPECIALMDL;
    ((static_cast<Parts&>(config) = parts), ...);
    return config;
}

#define VT_CONFIG(Name, mode, dualMasterAt)                          \
    template <class... Options>                                      \
    constexpr MatmulConfig Name(Options... options) {                \
        const int given[13] = {int(options)...};                     \
        MatmulConfig config = GetMMConfig<MatmulConfigMode::mode>(); \
        config.isNBatch = given[1];                                  \
        config.enableMixDualMaster = given[dualMasterAt];            \
        return config;                                               \
    }
VT_CONFIG(GetNormalConfig, CONFIG_NORM, 8) VT_CONFIG(GetMDLConfig, CONFIG_MDL, 10) VT_CONFIG(GetIBShareNormConfig, CONFIG_IBSHARE, 12)

constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(), CFG_IBSHARE_NORM = GetIBShareNormConfig();

// What is not 0 in it stands in for the tiling's.
struct MatmulApiStaticTiling : TCubeTiling {
    MatmulConfig cfg;
};

namespace vt {

// vtlib/cpp/build.py finds the calls of these two.
inline void vt_matmul_is_served() {}
inline void vt_matmul_is_on_cube() {}

// Each Matmul may have its tiling after it.
template <class Matmul, class Next = decltype(nullptr), class... Rest>
void register_matmuls(bool hasWorkspace, bool isCubeOnly, Matmul& matmul, Next&& next = nullptr, Rest&&... rest) {
    if constexpr (is_class_v<decay_t<Next>>) {
        register_matmuls(hasWorkspace, isCubeOnly, matmul, nullptr, next, rest...);
    } else {
        send({"adv.register_matmul", "REGIST_MATMUL_OBJ"}, make("get_tpipe_ptr"), hasWorkspace, matmul.vt_self(), matmul.vt_tiling(next), isCubeOnly);
        if constexpr (sizeof...(rest) > 0) register_matmuls(hasWorkspace, isCubeOnly, rest...);
    }
}

}  // namespace vt

// ASCENDC_CUBE_ONLY may be defined after this header, so it is looked at where the Matmul is registered.
#define VT_TEXT(...) #__VA_ARGS__
#define VT_IS_DEFINED(macro) (sizeof VT_TEXT(macro) != sizeof #macro)
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                                     \
    do {                                                                                            \
        if (VT_IS_DEFINED(ASCENDC_CUBE_ONLY)) vt::vt_matmul_is_on_cube();                           \
        else vt::vt_matmul_is_served();                                                             \
        vt::register_matmuls(bool(workspace), VT_IS_DEFINED(ASCENDC_CUBE_ONLY), __VA_ARGS__);       \
        if (!VT_IS_DEFINED(ASCENDC_CUBE_ONLY) && vt::core.is_cube) return;                          \
    } while (false)

namespace AscendC {

using ::LayoutMode, ::MatmulConfig, ::MatmulConfigMode, ::MatmulShapeParams, ::MatmulApiStaticTiling;
using ::CFG_NORM, ::CFG_MDL, ::GetMMConfig, ::GetNormalConfig, ::GetMDLConfig;

template <TPosition position, CubeFormat layout, class Type, bool transposed = false, LayoutMode = LayoutMode::NONE, bool shared = false>
struct MatmulType {
    using T = Type;
    static constexpr TPosition pos = position;
    static constexpr CubeFormat format = layout;
    static constexpr bool isTrans = transposed, ibShare = shared;
    void vt_put() const { vt::put_list("adv.MatmulType position format dtype is_trans", pos, format, vt::dtype<T>, isTrans); }
};

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t = 0) {
    MatmulApiStaticTiling tiling{};
    tiling.cfg = config;
    tiling.singleCoreM = config.singleCoreM;
    tiling.singleCoreN = config.singleCoreN;
    tiling.singleCoreK = config.singleCoreK;
    tiling.baseM = config.basicM;
    tiling.baseN = config.basicN;
    tiling.baseK = config.basicK;
    if (uint32_t stepBytes = (config.basicM + config.basicN) * config.basicK * sizeof(typename A::T)) {
        tiling.stepKa = tiling.stepKb = 8 * stepBytes < VT_L1_BYTES ? 4 : 1;
        tiling.depthA1 = tiling.depthB1 = 2 * tiling.stepKa;
        tiling.dbL0A = tiling.dbL0B = 2;
        tiling.dbL0C = 1;
    }
    return tiling;
}
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulApiStaticTiling& tiling) { return tiling; }

template <class A, class B, class C, class Bias = C, const auto& CONFIG = CFG_NORM>
class Matmul {
    static constexpr MatmulApiStaticTiling FIXED = GetMatmulApiTiling<A, B, C, Bias>(CONFIG);
    vt::Handle handle;

public:
    vt::Handle vt_self() {
        if (handle.id) return handle;
        if (FIXED.cfg.isNBatch) vt::refuse("MatmulConfig::isNBatch");
        if (!vt::core.is_cube && (FIXED.cfg.enableMixDualMaster || (A::ibShare && B::ibShare))) vt::refuse("MatmulType::ibShare");
        return handle = vt::make({"adv.Matmul", "Matmul"}, A{}, B{}, C{}, Bias{}, FIXED.cfg);
    }
    static TCubeTiling vt_tiling(const TCubeTiling* given) {
        TCubeTiling tiling = given ? *given : TCubeTiling{};
        const TCubeTiling fixed = FIXED;
        for (size_t i = 0; i < sizeof tiling / sizeof(int32_t); i++) {
            if (int32_t value = reinterpret_cast<const int32_t*>(&fixed)[i]; value > 0) reinterpret_cast<int32_t*>(&tiling)[i] = value;
        }
        return tiling;
    }

#include "vt/described_matmul.h"
    void Init(const TCubeTiling* tiling, TPipe* = nullptr) { vt::send(".init", vt_self(), vt_tiling(tiling)); }
    void SetSubBlockIdx(uint8_t) {}
    void SetLocalWorkspace(vt::View) {}  // only older chips need one
    void SetHF32(bool isOn = false, int32_t = 0) {
        if (isOn) vt::refuse("SetHF32");
    }
    template <class T>
    void SetWorkspace(const GlobalTensor<T>& workspace) { vt::send(".set_workspace", vt_self(), workspace); }
    template <class T>
    void SetWorkspace(const T* address, int size) { vt::send(".set_workspace", vt_self(), vt::Address{address, vt::dtype<T>}, size); }

#include "vt/lacking_methods.h"
};

template <class A, class B, class C, class Bias = C, const auto& CONFIG = CFG_NORM>
using MatmulImpl = Matmul<A, B, C, Bias, CONFIG>;

}  // namespace AscendC

namespace matmul = AscendC;
