// The host's side of a Matmul. Each call is made on the class of the same name in vtlib/host.py.
#pragma once
#include "host_sizes.h"

#define VT_ASKS(Name, python)                                                         \
    template <class... Arguments>                                                     \
    int32_t Name(Arguments... arguments) { return vt::ask("!matmul", this, #python, arguments...); }

namespace matmul_tiling {

using AscendC::TPosition, AscendC::MatrixTraverse, AscendC::CubeFormat, AscendC::ScheduleType;
enum class DataType { DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_BF16 = 27, DT_BFLOAT16 = 27 };
inline void vt_put(DataType type) { vt::put_list(int(type)); }

struct MatmulConfigParams {
    MatmulConfigParams(...) {}
};

class MatmulApiTiling {
protected:
    TCubeTiling found;

public:
    explicit MatmulApiTiling(platform_ascendc::PlatformAscendC = platform_ascendc::PlatformAscendC()) {
        vt::send("!matmul", this, "__init__");
    }
#include "vt/matmul_setters.h"
    VT_IGNORES(SetDoubleBuffer) VT_IGNORES(SetMatmulConfigParams)

    int64_t GetTiling(TCubeTiling& tiling) {
        const TCubeTiling* answer = vt::fetch<TCubeTiling>("!matmul_tiling", this);
        if (answer) tiling = found = *answer;
        return answer ? 0 : -1;
    }
    int32_t GetBaseM() const { return found.baseM; }
    int32_t GetBaseN() const { return found.baseN; }
    int32_t GetBaseK() const { return found.baseK; }
};

struct MultiCoreMatmulTiling : MatmulApiTiling {
    using MatmulApiTiling::MatmulApiTiling;
#include "vt/multi_core_setters.h"

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
        m = found.singleCoreM;
        n = found.singleCoreN;
        k = found.singleCoreK;
        return found.usedCoreNum ? 0 : -1;
    }
    int32_t GetCoreNum(int32_t& all, int32_t& alongM, int32_t& alongN) const {
        if (!found.usedCoreNum) return -1;
        all = found.usedCoreNum;
        alongM = (found.M - 1) / found.singleCoreM + 1;
        alongN = (found.N - 1) / found.singleCoreN + 1;
        return 0;
    }
};

}  // namespace matmul_tiling
