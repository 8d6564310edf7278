"""What the chip's compiler refuses, and the hints for what any compiler does."""

import numpy as np
import pytest

import vtlib
from vtlib.cpp import CompileError
from vtlib.cpp.loading import load_cell

HELPERS = """
    int on_host(int n) { return n; }
    constexpr int twice(int n) { return 2 * n; }
    __aicore__ int down(int n) { return n ? down(n - 1) : 0; }
    struct Base { __aicore__ virtual int f() { return 1; } };
    template <class T> __aicore__ float inverse(T n) { return 1.0f / static_cast<float>(n); }
""".replace("\n", " ")
PARAMETERS = "__gm__ float* z, uint32_t n, float f"


@pytest.mark.parametrize(
    ("line", "number", "says"),
    [
        ("*z = 1.0f / static_cast<float>(n);", 2, "Go through int32_t"),
        ("*z = (uint64_t)f;", 2, "Go through int32_t"),
        ("*z = half(n);", 2, "Go through int32_t"),
        ("*z = inverse(n);", 1, "Go through int32_t"),
        ("double d = f; *z = d * 2;", 2, "refuses double"),
        ("*z = double(f) / 3;", 2, "refuses double"),
        ("*z = f * 0.5;", 2, "refuses double.*0.5f"),
        ("*z = 1.0 / int32_t(n);", 2, "refuses double"),
        ("f += 1e-5; *z = f;", 2, "refuses double"),
        ("*z = f > 0.0 ? f : 0;", 2, "refuses double"),
        ("float row[8200]; row[n] = f; *z = row[n];", 2, "row takes 32800 B, and the chip's stack has 32768"),
        ("struct { float row[8200]; } op; *z = op.row[n] = f;", 2, "op takes 32800 B"),
        ("*z = on_host(n);", 2, "on_host is a host function.*Mark it __aicore__"),
        ("*z = expf(f);", 2, "expf is in the host's library"),
        ("*z = down(n);", 1, "down calls itself"),
        ("Base base; *z = base.f();", 2, "f is virtual"),
    ],
)
def test_what_the_chips_compiler_refuses(kernel, line, number, says):
    with pytest.raises(CompileError, match=rf"^k\.cpp:{number}: .*{says}"):
        kernel(line, PARAMETERS, HELPERS)


def test_their_twins_pass(kernel):
    body = """
        z[0] = inverse(int32_t(n)) * (float)0.5 + float(4u) + twice(3) + n * f;
        float row[4096], third = 1 / 3.0, never = static_cast<float>(0.0 / 0.0);
        row[n] = 0.5;
        if constexpr (sizeof(double) == 4) z[1] = double(f);
        z[1] = y1 + exp + sqrt(f * 8) + abs(-f) + ToFloat(ToBfloat16(f));
    """
    z = np.zeros(2, np.float32)
    loaded = kernel(body, PARAMETERS, HELPERS + "constexpr int y1 = 1; int exp = 2;")
    assert vtlib.emulate(loaded, z, 4, 2.0, cores=1).ok
    assert z.tolist() == [18.125, 11]


def test_the_standard_library_is_the_hosts():
    source = (
        "#include <algorithm>\n__global__ __aicore__ void k(__gm__ int* z, int n) {\n*z = std::min(n, 3); }"
    )
    with pytest.raises(CompileError, match=r"k\.cpp:3: min is in the host's library"):
        vtlib.ascendc(source, "k")


def test_only_the_910b_has_no_cast_of_a_bfloat16(kernel):
    widen = kernel("bfloat16_t b = ToBfloat16(f); *z = float(b);", PARAMETERS)
    z = np.zeros(1, np.float32)
    assert vtlib.emulate(widen, z, 0, 1.5, cores=1, chip="950PR").ok
    with pytest.raises(CompileError, match=r"k\.cpp:2: .*Use ToFloat"):
        vtlib.emulate(widen, z, 0, 1.5, cores=1)


TENSORS = "LocalTensor<half> t(TPosition::VECCALC, 0, 16); half h = f; "


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("*z = h * h;", "to compute with a half scalar"),
        ("h += h;", "to compute with a half scalar"),
        ("*z = h != h;", "or to compare one"),
        ("*z = h > half(0);", "or to compare one"),
        ("Duplicate(t, 0, 16);", "scalar must have the type of its tensors"),
        ("Duplicate(t, h, 16); Muls(t, t, 0.5f, 16);", "scalar must have the type of its tensors"),
        ("Duplicate(t, h, 16); Adds(t, t, f, 16);", "scalar must have the type of its tensors"),
    ],
)
def test_what_only_the_910b_refuses_of_halves(kernel, line, says):
    loaded = kernel(TENSORS + line, PARAMETERS)
    z = np.zeros(1, np.float32)
    with pytest.raises(CompileError, match=rf"^k\.cpp:2: .*{says}"):
        vtlib.emulate(loaded, z, 0, 1.5, cores=1)


def test_the_twins_of_those_pass(kernel):
    body = """
        Duplicate<half>(t, 0, 16); Adds(t, t, h, 16); Muls(t, t, (half)2, 16); Adds(t, t, static_cast<half>(f), 16);
        half copy; copy = t.GetValue(0); h = half(1) / half(4);
        *z = float(copy) * float(h) + (static_cast<float>(h) > 0);
    """
    z = np.zeros(1, np.float32)
    assert vtlib.emulate(kernel(TENSORS + body, PARAMETERS), z, 0, 1.5, cores=1).ok
    assert z[0] == 4.5 / 4 + 1


@pytest.mark.parametrize(
    ("params", "is_refused"),
    [
        ("{1, n * sizeof(float), 0, 0, 0}", True),
        ("{n, 4, 0, 0, 0}", True),
        ("{uint16_t(n), uint32_t(n * sizeof(float)), 0, 0, 0}", False),
        ("{1, 8 * sizeof(float), n, 0, 0}", False),
        ("(n, n * sizeof(float), 0, 0, 0)", False),
    ],
)
def test_braces_do_not_narrow_a_variable(kernel, params, is_refused):
    loaded = kernel(f"DataCopyExtParams rows{params}; *z = int32_t(rows.blockCount);", PARAMETERS)
    z = np.zeros(1, np.float32)
    if is_refused:
        with pytest.raises(CompileError, match=r"^k\.cpp:2: .*cannot be narrowed .* needs a static_cast"):
            vtlib.emulate(loaded, z, 1, 1.5, cores=1)
    else:
        assert vtlib.emulate(loaded, z, 1, 1.5, cores=1).ok
        assert z[0] == 1


CELL = """#include "kernel_operator.h"
using namespace AscendC;
struct Sizes { uint32_t count; };
class Filler {
public:
    __aicore__ void Run(uint32_t count)
    {
        LocalTensor<DTYPE_X> local(TPosition::VECCALC, 0, count);
        for (int i = 0; i < 2; i++) {
            Duplicate(local, DTYPE_X(i), count);
        }
        PipeBarrier<PIPE_ALL>();
    }
};
__global__ __aicore__ void k(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA(sizes, tiling);
    Filler().Run(sizes.count);
}
"""


@pytest.mark.parametrize("dtype", ["DTYPE_X", "half"])
@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("0, count);", "0, count)", r"k\.cpp:9: .*Add the missing ;"),
        ("(i), count);", "(i), count)", r"k\.cpp:11: .*Add the missing ;"),
        ("    }\n};", "    }\n}", r"k\.cpp:15: .*Add the missing ;"),
        ("count);\n        }", "count);", r"k\.cpp:10: this block is never closed\. Add the missing \}"),
        ("sizes.count);\n}", "sizes.count);", r"k\.cpp:17: this block is never closed"),
        ("using namespace AscendC;", "", r"k\.cpp:9: .*put `using namespace AscendC;`"),
        ("Filler().Run", "Filer().Run", r"k\.cpp:20: Filer is not declared"),
    ],
)
def test_a_cell_with_a_slip_fails_at_once_and_says_the_mend(dtype, old, new, says):
    with pytest.raises(CompileError, match=f"^{says}"):
        load_cell("k", CELL.replace(old, new).replace("DTYPE_X", dtype), {})


def test_the_cell_without_a_slip_loads():
    assert load_cell("k", CELL, {}).__name__ == "k"


def test_what_is_not_emulated_is_blamed_on_the_line_that_uses_it():
    source = '#include "lib/matmul_intf.h"\nusing namespace matmul;\n'
    source += "__global__ void k() {\nLoadData3DParamsV1<half> p; }"
    with pytest.raises(CompileError, match=r"^k\.cpp:4: LoadData3DParamsV1 is not emulated"):
        vtlib.ascendc(source, "k")
