// A kernel whose template arguments the tiling function chooses. The lists of choices only serve the vendor's build.
#pragma once

#define ASCENDC_TPL_ARGS_DECL(...) static_assert(true)
#define ASCENDC_TPL_SEL(...) static_assert(true)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#define GET_TPL_TILING_KEY(...) vt::choose_template(__VA_ARGS__)

enum { C_DT_FLOAT, C_DT_FLOAT16, C_DT_INT8, C_DT_INT32, C_DT_UINT8, C_DT_INT16 = 6, C_DT_UINT16, C_DT_UINT32,
       C_DT_INT64, C_DT_UINT64, C_DT_BOOL = 12, C_DT_BF16 = 27 };

namespace vt {

template <class... Choices>
uint64_t choose_template(Choices... choices) {
    return send({Here(), "!template"}, int64_t(choices)...), 0;
}

}  // namespace vt
