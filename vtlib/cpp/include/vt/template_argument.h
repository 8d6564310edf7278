// A kernel whose template arguments the tiling key stands for. vtlib/cpp/tiling_data.py reads the two tables.
#pragma once

// In a kernel the vendor's are empty, so they may come twice.
#define ASCENDC_TPL_ARGS_DECL(op, ...) inline constexpr int64_t VT_JOIN(vt_declared, __COUNTER__)[][260] = {__VA_ARGS__};
#define ASCENDC_TPL_SEL(...) inline constexpr int64_t VT_JOIN(vt_selected, __COUNTER__)[][64][260] = {__VA_ARGS__};
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) {4, type}
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(...) ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL  // refused, as an unknown name
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#define GET_TPL_TILING_KEY(...) vt::template_key(__VA_ARGS__)

namespace vt {

template <class... Choices>
uint64_t template_key(Choices... choices) { return ask("!template_key", int64_t(choices)...); }

}  // namespace vt

#include "vt/template_names.h"
