// The Matmul object is not emulated. With its namespace here, the refusal comes at the line that uses it.
#include "kernel_operator.h"

namespace matmul {}
