// A kernel whose template arguments the tiling function chooses. The lists of choices only serve the vendor's build.
#pragma once

#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#define GET_TPL_TILING_KEY(...) vt::template_key(__VA_ARGS__)

namespace vt {

template <class... Choices>
uint64_t template_key(Choices... choices) { return ask("!template_key", int64_t(choices)...); }

}  // namespace vt

#include "vt/template_names.h"
