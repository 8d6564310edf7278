"""An operator project in the older style: the struct is declared by macros, which the kernel never includes."""

import struct

import numpy as np
import pytest

import vtlib
from vtcourse.grading.cpp import loaded
from vtcourse.lesson_19.explorers import stores
from vtcourse.lesson_19.projects import SQUARE_HOST, SQUARE_KERNEL
from vtlib.cpp import CompileError, CrashError
from vtlib.hardware.pipes import MTE3

HEADER = """
#include "register/tilingdata_base.h"
namespace optiling {
constexpr int SIDES = 2;
BEGIN_TILING_DATA_DEF(ScaleTiling)
    TILING_DATA_FIELD_DEF(uint8_t, rank);
    TILING_DATA_FIELD_DEF(float, factor);
    TILING_DATA_FIELD_DEF_ARR(int64_t, SIDES, sides);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ScaleRows, ScaleTiling)
}
"""
HOST = """
#include "scale_rows_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"
namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2) return ge::GRAPH_FAILED;
    auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
    int64_t sides[] = {shape.GetDim(0), shape.GetDim(1)};
    ScaleTiling tiling;
    tiling.set_rank(2), tiling.set_sides(sides), tiling.set_factor(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(std::min<int64_t>(platform.GetCoreNumAiv(), sides[0]) * (sides[1] / sides[1]));
    context->SetTilingKey(context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT ? 2 : 1);
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 64;
    return ge::GRAPH_SUCCESS;
}
}
namespace ops {
struct ScaleRows : OpDef {
    explicit ScaleRows(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED);
        Attr("factor").AttrType(OPTIONAL).Float(3);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(ScaleRows);
}
"""
KERNEL = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void scale_rows(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    if (block_idx == 0) AscendC::GetUserWorkspace(workspace)[63] = 1;
    AscendC::GlobalTensor<DTYPE_X> xGm;
    AscendC::GlobalTensor<DTYPE_Y> yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x), yGm.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
    AscendC::LocalTensor<DTYPE_X> row(AscendC::TPosition::VECIN, 0, t.sides[1]);
    for (int64_t i = AscendC::GetBlockIdx(); i < t.sides[0]; i += AscendC::GetBlockNum()) {
        AscendC::DataCopy(row, xGm[i * t.sides[1]], t.sides[1]);
        pipe_barrier(PIPE_ALL);
        if (TILING_KEY_IS(1)) AscendC::Muls(row, row, DTYPE_X(t.factor), t.sides[1]);
#if ORIG_DTYPE_X == DT_FLOAT
        if (TILING_KEY_IS(2)) AscendC::Muls(row, row, -t.factor, t.sides[1]);
#endif
        pipe_barrier(PIPE_ALL);
        AscendC::DataCopy(yGm[i * t.sides[1]], row, t.sides[1]);
        pipe_barrier(PIPE_ALL);
    }
}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    files = {
        "op_host/scale_rows_tiling.h": HEADER,
        "op_host/scale_rows.cpp": HOST,
        "op_kernel/scale_rows.cpp": KERNEL,
    }
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    kernel = vtlib.ascendc(root / "op_kernel/scale_rows.cpp", "scale_rows")
    return kernel, vtlib.ascendc(root / "op_host/scale_rows.cpp", "TilingFunc")


def test_a_tiling_function_runs_on_a_shape(project):
    tiling = project[1]((100, 32), dtype="float", chip="910B4", factor=0.5)
    assert (tiling.blocks, tiling.key, tiling.workspace_bytes) == (40, 2, 2**24 + 64)
    assert tiling.fields == {"rank": 2, "factor": 0.5, "sides": [100, 32]}
    assert project[1]((3, 32)).fields["factor"] == 3


@pytest.mark.parametrize(("dtype", "factor"), [(np.float16, 2), (np.float32, -2)])
def test_its_struct_key_and_blocks_drive_the_launch(project, dtype, factor):
    x = np.random.default_rng(0).uniform(-8, 8, (5, 32)).astype(dtype)
    run = vtlib.emulate(project[0].tiled_by(project[1]), x, y := np.zeros_like(x), factor=2)
    assert (run.ok, run.cores) == (True, 5)
    np.testing.assert_array_equal(y, factor * x)
    np.testing.assert_array_equal(run.replay()["y"], y)


def test_the_kernel_alone_takes_bytes_and_a_key(project):
    x, y = np.ones((2, 4, 16), np.float16)
    arguments = (project[0], x, y, np.zeros(64, np.uint8))
    assert vtlib.emulate(*arguments, struct.pack("Bfqq", 2, 5, 4, 16), tiling_key=1).ok
    assert (y == 5).all()
    with pytest.raises(TypeError, match="pass tiling_key="):
        vtlib.emulate(*arguments, bytes(24))
    with pytest.raises(ValueError, match="the tiling struct has 24 B, and tiling holds 8 B"):
        vtlib.emulate(*arguments, bytes(8), tiling_key=1)
    with pytest.raises(CompileError, match="REGISTER_TILING_DEFAULT"):
        vtlib.emulate(vtlib.ascendc(KERNEL, "scale_rows"), *arguments[1:], bytes(24), tiling_key=1)


@pytest.mark.parametrize(
    ("shape", "attributes", "says"),
    [
        (7, {}, "TilingFunc returned GRAPH_FAILED"),
        ((0, 16), {}, "asks for 0 blocks"),
        ((4, 0), {}, "divides by zero at scale_rows.cpp:15"),
        ((4, 16), {"factr": 1}, "no attribute factr"),
    ],
)
def test_a_tiling_function_that_fails(project, shape, attributes, says):
    with pytest.raises(CrashError, match=says):
        project[1](shape, **attributes)


@pytest.mark.parametrize("shape", [(3, 7), (37, 100), (999, 1001)])
def test_the_explorer_draws_the_stores_that_the_kernel_makes(shape):
    operator, (x, y) = loaded(SQUARE_KERNEL + SQUARE_HOST), np.empty((2, *shape), np.float32)
    run = vtlib.emulate(operator, x, y, values=False)
    made = [[it.writes[0].size_bytes // 4 for it in trace.by_pipe[MTE3]] for trace in run.traces]
    assert stores(operator.tiling(x, y)) == made


def tiling_function(declared, value):
    source = f"""#include "register/op_def_registry.h"
    struct Plain {{ int32_t value; }};
    ge::graphStatus Tile(gert::TilingContext* context) {{
        context->GetTilingData<Plain>()->value = {value};
        return context->SetBlockDim(1);
    }}
    namespace ops {{ struct Op : OpDef {{ Op(const char* name) : OpDef(name) {{ {declared} }} }}; OP_ADD(Op); }}"""
    return vtlib.ascendc(source, "Tile")


def test_an_operator_that_works_in_place_has_only_inputs():
    tile = tiling_function('Input("x"); Input("y");', "context->GetInputTensor(1)->GetShapeSize()")
    assert tile(8, 24).fields == {"value": 24}


def test_a_required_attribute_must_be_given_and_may_be_called_dtype():
    tile = tiling_function(
        'Input("x"); Attr("dtype").AttrType(REQUIRED).Int();', "*context->GetAttrs()->GetInt(0)"
    )
    assert tile(8, dtype=3).fields == {"value": 3}
    with pytest.raises(CrashError, match="requires its attribute dtype"):
        tile(8)


@pytest.mark.parametrize(
    "constants", ["#define SIDES 2U", "constexpr int ONE = 1;\nstatic const size_t SIDES = ONE + 1;"]
)
def test_an_arrays_size_may_be_any_constant_of_the_header(tmp_path, constants):
    (tmp_path / "k_tiling.h").write_text(HEADER.replace("constexpr int SIDES = 2;", constants))
    (tmp_path / "k.cpp").write_text(
        "__global__ __aicore__ void k(__gm__ int32_t* z, GM_ADDR tiling) {"
        "GET_TILING_DATA(t, tiling); *z = sizeof t.sides; }"
    )
    vtlib.emulate(vtlib.ascendc(tmp_path / "k.cpp"), z := np.zeros(1, np.int32), bytes(24), cores=1)
    assert z[0] == 16


def operator(body, workspace):
    kernel = f"""using namespace AscendC;
    __global__ __aicore__ void k(GM_ADDR x, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {{
        GlobalTensor<float> xGm, zGm, work;
        xGm.SetGlobalBuffer((__gm__ float*)x); zGm.SetGlobalBuffer((__gm__ float*)z);
        work.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));
        LocalTensor<float> a(TPosition::VECCALC, 0, 32);
        {body.replace(";", "; PipeBarrier<PIPE_ALL>();")}
    }}"""
    host = f"""#include "register/op_def_registry.h"
    ge::graphStatus Tile(gert::TilingContext* context) {{
        auto system = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
        context->GetWorkspaceSizes(1)[0] = {workspace};
        return context->SetBlockDim(1);
    }}"""
    return vtlib.ascendc(kernel).tiled_by(vtlib.ascendc(host))


THROUGH = "DataCopy(a, xGm, 8); DataCopy(work, a, 8); DataCopy(a, work, 8); DataCopy(zGm, a, 8);"


@pytest.mark.parametrize(
    ("body", "workspace", "length", "kinds"),
    [
        (THROUGH, "system + 1024", 8, []),
        (THROUGH, "1024", 8, ["out-of-bounds"]),
        ("DataCopy(a, work, 8); DataCopy(zGm, a, 8);", "system + 1024", 8, ["uninitialized"]),
        ("DataCopy(a, xGm, 8); DataCopy(zGm, a, 8);", "system + 1024", 5, ["padding"]),
        ("DataCopy(a, xGm, 24); DataCopy(zGm, a, 24);", "system + 1024", 5, ["out-of-bounds"]),
    ],
)
def test_its_workspace_is_unwritten_and_follows_the_systems_and_its_tensors_are_padded(
    body, workspace, length, kinds
):
    x, z = np.ones((2, 32), np.float32)[:, :length]
    run = vtlib.emulate(operator(body, workspace), x, z)
    assert [finding.kind for finding in run.findings][:1] == kinds
    assert run.ok == (kinds in ([], ["padding"]))


def test_past_a_declared_size_is_only_a_warning_in_an_operator_s_own_tensor():
    body = "zGm.SetGlobalBuffer((__gm__ float*)z, 8); DataCopy(a, xGm, 16); DataCopy(zGm, a, 16);"
    x, z = np.ones(16, np.float32), np.zeros(16, np.float32)
    run = vtlib.emulate(operator(body, "system"), x, z)
    assert (run.ok, [finding.kind for finding in run.findings], z.min()) == (True, ["out-of-bounds"], 1)
    assert not vtlib.emulate(operator(body.replace("16", "32"), "system"), np.ones(32, np.float32), z).ok


def test_a_workspace_that_was_counted_in_elements_is_told_of_its_size():
    (error, *_) = vtlib.emulate(operator(THROUGH, "system + 8"), *np.ones((2, 8), np.float32)).errors
    assert "Ask GetWorkspaceSizes for more: it takes bytes" in error.message
    assert vtlib.emulate(operator(THROUGH, "system + 8 * 4"), *np.ones((2, 8), np.float32)).ok


def test_a_tiling_function_that_asks_for_ever_is_stopped(monkeypatch):
    monkeypatch.setattr("vtlib.cpp.server.Server.most_idle_calls", 1000)
    tile = tiling_function('Input("x");', "0; while (context->GetInputShape(0)) {}")
    with pytest.raises(vtlib.InstructionLimitError, match=r"The loop at Tile\.cpp:4 "):
        tile(8)


def test_no_blocks_is_told_from_no_call_of_setblockdim():
    source = """#include "register/op_def_registry.h"
    ge::graphStatus Tile(gert::TilingContext* context) {
        int64_t length = context->GetInputShape(0)->GetShapeSize();
        if (length > 1) context->SetBlockDim(length / 64);
        return ge::GRAPH_SUCCESS;
    }"""
    tile = vtlib.ascendc(source, "Tile")
    with pytest.raises(
        CrashError, match=r"Tile asks for 0 blocks at Tile\.cpp:4, .*Round the number of cores up"
    ):
        tile(63)
    with pytest.raises(CrashError, match="Tile never calls context->SetBlockDim"):
        tile(1)


def initialized(value):
    host = f"""#include "register/op_def_registry.h"
    ge::graphStatus Tile(gert::TilingContext* context) {{
        context->SetNeedAtomic(context->GetInputShape(0)->GetShapeSize() > 1);
        return context->SetBlockDim(1);
    }}
    namespace ops {{ struct Op : OpDef {{ Op(const char* name) : OpDef(name) {{
        Input("x"); Output("z").DataType({{ge::DT_FLOAT, ge::DT_INT64}}).InitValue({value});
    }} }}; OP_ADD(Op); }}"""
    kernel = "__global__ __aicore__ void k(GM_ADDR x, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {}"
    return vtlib.ascendc(kernel).tiled_by(vtlib.ascendc(host))


@pytest.mark.parametrize(
    ("value", "as_float", "as_int"),
    [
        ("0", 0, 0),
        ("{ScalarType::INT16, -1}", np.nan, -1),
        ("{{ScalarType::FLOAT32, 1.5}, {ScalarType::INT64, INT64_MAX}}", 1.5, 2**63 - 1),
    ],
)
def test_an_output_starts_as_its_initvalue(value, as_float, as_int):
    op = initialized(value)
    for dtype, expected in ((np.float32, as_float), (np.int64, as_int)):
        x, z = np.full((2, 5), 7, dtype)
        assert vtlib.emulate(op, x, z).ok
        np.testing.assert_array_equal(z, np.full(5, expected, dtype))


def test_an_initvalue_needs_setneedatomic():
    x, z = np.full((2, 1), 7, np.float32)
    with pytest.warns(RuntimeWarning, match="does not call SetNeedAtomic"):
        vtlib.emulate(initialized("0"), x, z)
    assert z[0] == 7
