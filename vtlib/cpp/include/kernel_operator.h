// Ascend C, as far as vtlib.asc has it. These headers hold no rule of the chip's: they relay each call.
#pragma once
#include <float.h>
#include <limits.h>
#include <math.h>

#include <utility>

#include "vt/half.h"
#include "vt/enums.h"
#include "vt/params.h"
#include "vt/tensors.h"
#include "vt/element.h"
#include "vt/queues.h"
#include "vt/sync.h"
#include "vt/copies.h"
#include "vt/vector.h"
#include "vt/cube.h"
#include "vt/scalars.h"
#include "vt/debug.h"
#include "vt/tiling.h"
#include "vt/lacking.h"

namespace tik2 = AscendC;  // its first name
