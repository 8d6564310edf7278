// Ascend C, as far as vtlib.asc has it. These headers hold no rule of the chip's: they relay each call.
// The chip has no C library, so a kernel may call its own things `y1`, `exp` or `div`.
#pragma once
#include <float.h>
#include <limits.h>

#include "vt/half.h"
#include "vt/core.h"
#include "vt/launcher.h"
#include "vt/types.h"
#include "vt/tensors.h"
#include "vt/queues.h"
#include "vt/lacking.h"
#include "vt/sorting.h"
#include "vt/calls.h"
#include "vt/intrinsics.h"
#include "vt/scalars.h"
#include "vt/debug.h"
#include "vt/tiling.h"

namespace tik2 = AscendC;  // its first name
