"""What learners' own operators do, and the vendor's samples do not."""

import numpy as np
import pytest

import vtlib
from vtlib.cpp import CompileError, CrashError

HOST = """
#include "register/op_def_registry.h"
#include "exe_graph/runtime/shape.h"
#include "tiling_base/tiling_templates_registry.h"
struct Plan { int32_t length, step; };
ge::graphStatus plan(gert::TilingContext* context) {
    int32_t length = context->GetInputShape(0)->GetShapeSize();
    *context->GetTilingData<Plan>() = {length, READS ? *context->GetInputTensor(1)->GetData<int32_t>() : 1};
    if (ge::GetSizeInBytes(3, ge::DT_INT32) != 12) return ge::GRAPH_NULL_PTR;
    static_assert(int(AscendC::ReducePattern::R) == 2);
    context->SetTilingKey(length > 30000);
    return context->SetBlockDim(1);
}
ge::graphStatus infer(gert::InferDataTypeContext* context) { return context->GetOutputDataType(0) == ge::UNKNOWN_DIM; }
namespace ops {
struct Bump : OpDef {
    explicit Bump(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32}).DataTypeForBinQuery({ge::DT_HIFLOAT8});
        Input("step").DataType({ge::DT_INT32}) DEPEND;
        OUTPUT;
        AICore().SetTiling(plan).AddConfig(CHIP);
    }
};
OP_ADD(Bump);
}
"""
KERNEL = """
#include "kernel_operator.h"
struct Plan { int32_t length, step; };
extern "C" __global__ __aicore__ void bump(GM_ADDR x, GM_ADDR step, RESULT GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(Plan, plan, tiling);
    static_assert(AscendC::min(AscendC::TOTAL_VEC_LOCAL_SIZE, 1 << 20) == 184 * 1024);
    static_assert(AscendC::DEFAULT_DATA_COPY_STRIDE == 0);
#if (FORMAT_X==FORMAT_FRACTAL_NZ)
    return;
#endif
    int32_t forgotten = TILING_KEY_IS(1) ? 1 : TILING_KEY_IS(0) ? 0 : 2;
    for (int32_t i = forgotten; i < plan.length; i++) ((__gm__ int32_t*)x)[i] += plan.step;
}
"""


@pytest.fixture
def bump(tmp_path):
    """x += step, in place. Under its second key it forgets the first element."""
    files = {"op_host/a_helper.cpp": "int helper;", "op_host/bump.cpp": HOST, "op_kernel/bump.cpp": KERNEL}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    plain = {"READS": 0, "DEPEND": "", "OUTPUT": "", "RESULT": "", "CHIP": '"ascend910b"'}
    return lambda **defines: vtlib.ascendc(tmp_path, defines=plain | defines)


def test_an_output_with_an_input_s_name_is_that_input(bump):
    x, out = np.int32([1, 2]), np.int32([0, 0])
    operator = bump(OUTPUT='Output("x").DataType({ge::DT_INT32})', RESULT="GM_ADDR out,")
    assert vtlib.emulate(operator, x, np.int32([0]), out).ok
    assert x.tolist() == out.tolist() == [2, 3]


def test_an_operator_that_stores_nothing_is_not_ok(bump):
    lazy = bump(OUTPUT='Output("y").DataType({ge::DT_INT32})', RESULT="GM_ADDR y,", FORMAT_X=29)
    one, none = np.int32([1]), np.int32([])
    [error] = vtlib.emulate(lazy, one, one, np.int32([0])).errors
    assert "no core stores anything" in error.message
    assert vtlib.emulate(lazy, none, one, none.copy()).ok


def test_an_output_that_is_left_alone_is_named(bump):
    def warnings_with(presence):
        dtype = ".DataType({ge::DT_INT32})"
        outputs = f'Output("x"){dtype}; Output("y").ParamType({presence}){dtype}'
        operator = bump(OUTPUT=outputs, RESULT="GM_ADDR out, GM_ADDR second,")
        run = vtlib.emulate(operator, *(np.int32([1]) for _ in range(4)))
        assert run.ok
        return [finding.message for finding in run.findings if finding.kind == "uninitialized"]

    assert warnings_with("REQUIRED") == ["no core stores to the output y, so it holds garbage."]
    assert warnings_with("OPTIONAL") == []


def test_with_no_output_the_first_input_is_examined_and_a_key_that_takes_long_is_checked(bump):
    def examined(longest):
        sizes = {"n": [*range(500, 4001, 500), longest]}
        return vtlib.examine(bump(), lambda x, step: x + 1, "(n),(1)->(n)", sizes=sizes)

    assert examined(4500).ok
    assert "1 of 40000 elements of `x`" in repr(examined(40_000).failure)


def test_a_host_has_an_input_s_values_only_with_value_depend(bump):
    x = np.int32([1])
    with pytest.raises(CrashError, match=r"bump\.cpp:8.*ValueDepend"):
        vtlib.emulate(bump(READS=1), x, np.int32([5]))
    assert vtlib.emulate(bump(READS=1, DEPEND=".ValueDepend(REQUIRED)"), x, np.int32([5])).ok
    assert x[0] == 6


def test_an_operator_for_another_chip_runs_and_is_told_so(bump):
    x = np.int32([1])
    with pytest.warns(RuntimeWarning, match=r'is for ascend310b.*AddConfig\("ascend910b"\)'):
        vtlib.emulate(bump(READS=1, CHIP='"ascend310b"'), x, np.int32([5]))
    assert x[0] == 6


def test_a_function_that_is_declared_too_late(kernel):
    with pytest.raises(CompileError, match="Later is declared only further down"):
        kernel("Later(); }\n__aicore__ void Later() {")


@pytest.mark.parametrize("call", ["Duplicate(t, 2, 16)", "Muls(t, t, 0.5f, 16)", "Adds(t, t, wide, 16)"])
def test_a_910b_takes_a_number_only_in_its_tensor_s_type(kernel, call):
    head = "LocalTensor<half> t(TPosition::VECIN, 0, 16); float wide = 2; half one = 1;"
    sound = "Duplicate<half>(t, 2, 16); Adds(t, t, half(wide), 16); Muls(t, t, -one, 16); Mins(t, t, (half)1, 16);"
    loaded = kernel(f"{head} {sound}\n{call};")
    with pytest.raises(CompileError, match=r"^k\.cpp:3: .*the type of its tensors"):
        vtlib.emulate(loaded, None, cores=1)
    assert vtlib.emulate(loaded, None, cores=1, chip="950PR").ok
