"""An operator's folder, in the layout of the vendor's repositories. test_operators.py has the generator's."""

import shutil
import subprocess

import numpy as np
import pytest

import vtlib
from vtlib.cpp import CompileError, CrashError, compiler
from vtlib.tools.cli import main

# y[i] = clip(x[i] * gamma + shift, lo, hi), for a list of tensors.
FILES = {
    "CMakeLists.txt": "# OPTIONS --cce-auto-sync=off\n",
    "op_host/aclnn_scale_clip.cpp": '#include "opdev/op_executor.h"\n',
    "op_host/scale_clip_def.cpp": """
#include "register/op_def_registry.h"
namespace ops {
struct ScaleClip : OpDef {
    explicit ScaleClip(const char* name) : OpDef(name) {
        std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        Input("x").ParamType(DYNAMIC).DataType(types).Format({ge::FORMAT_ND, ge::FORMAT_ND}).AutoContiguous();
        Input("gamma").ParamType(OPTIONAL).DataType(types);
        Input("shift").Scalar().DataTypeList({ge::DT_FLOAT});
        Output("y").ParamType(DYNAMIC).Follow("x");
        Attr("hi").AttrType(OPTIONAL).Float(6);
        Attr("lo").AttrType(OPTIONAL).Float(-6);
        Attr("mode").AttrType(OPTIONAL).String("clip");
        Attr("axes").AttrType(OPTIONAL).ListInt({1, 2});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(ScaleClip);
}
""",
    "op_host/scale_clip_infer.cpp": """
#include "register/op_impl_registry.h"
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(ScaleClip).InferShape(Infer);
""",
    "op_host/scale_clip_tiling.cpp": """
#include "log/log.h"
#include "util/math_util.h"
#include "../op_kernel/scale_clip_data.h"
struct Info { uint64_t ub, l1; uint32_t blocks, too_many; };
static ge::graphStatus Parse(gert::TilingParseContext* context) {
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    auto info = context->GetCompiledInfo<Info>();
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, info->ub);
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::L1, info->l1);
    info->blocks = platform.CalcTschNumBlocks(47, 24, 48);
    info->too_many = platform.CalcTschBlockDim(49, 24, 48);
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    auto data = context->GetTilingData<Data>();
    OP_CHECK_IF(memcpy_s(&data->chip, sizeof data->chip, context->GetCompileInfo(), sizeof(Info)) != EOK,
                OP_LOGE(context, "no room"), return ge::GRAPH_FAILED);
    auto attributes = context->GetAttrs();
    data->hi = *attributes->GetFloat(0);
    data->lo = *attributes->GetFloat(1);
    data->axis = attributes->GetListInt(3)->GetData()[1];
    OP_CHECK_IF(data->lo > data->hi, OP_LOGE(context->GetNodeName(), "lo is %g", data->lo), return ge::GRAPH_FAILED);
    OP_LOGD(context, "nobody reads this");
    size_t count = 0;
    while (context->GetDynamicInputShape(0, count)) count++;
    context->SetBlockDim(Ops::Base::CeilDiv<size_t>(2 * count, 2));
    context->SetTilingKey(strcmp(attributes->GetStr(2), "clip") ? 7 : context->GetOptionalInputDesc(1) ? 2 : 1);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(ScaleClip).Tiling(Tile).TilingParse<Info>(Parse);
""",
    "op_kernel/scale_clip_data.h": """
struct Data { struct { uint64_t ub, l1; uint32_t blocks, too_many; } chip; float hi, lo; int64_t axis; };
""",
    "op_kernel/scale_clip.cpp": """
#include "lib/math/kernel_operator_sin_intf.h"
#include "scale_clip_data.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void scale_clip(GM_ADDR x, GM_ADDR g, GM_ADDR shift, GM_ADDR y,
                                                 GM_ADDR, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Data);
    GET_TILING_DATA(data, tiling);
    TensorDesc<DTYPE_X> desc;
    ListTensorDesc(x).GetDesc(desc, GetBlockIdx());
    GlobalTensor<DTYPE_X> xGm = desc.GetDataObj(), yGm;
    yGm.SetGlobalBuffer(ListTensorDesc(y).GetDataPtr<DTYPE_Y>(GetBlockIdx()));
    int32_t count = desc.GetShape(desc.GetDim() - 1);
    LocalTensor<DTYPE_X> row(TPosition::VECCALC, 0, count);
    DataCopy(row, xGm, count);
    PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(2)) Muls(row, row, *(__gm__ DTYPE_GAMMA*)g, count);
    else if (!TILING_KEY_IS(1)) return;
    Adds(row, row, DTYPE_X(*(__gm__ float*)shift), count);
    Mins(row, row, DTYPE_X(data.hi), count);
    Maxs(row, row, DTYPE_X(data.lo), count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, row, count);
}
""",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("算子") / "ScaleClip"
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(scope="module")
def op(folder):
    return vtlib.ascendc(folder)


def tensors(dtype=np.float16):
    xs = [np.arange(-8, 8, dtype=dtype), np.arange(-16, 16, dtype=dtype).reshape(1, 32)]
    return xs, [np.zeros_like(x) for x in xs]


@pytest.mark.parametrize(("dtype", "gamma"), [(np.float16, None), (np.float32, 2)])
def test_the_opdef_rules_the_launch(op, dtype, gamma):
    xs, ys = tensors(dtype)
    run = vtlib.emulate(op, xs, gamma and np.array([gamma], dtype), 1, ys, lo=-2, hi=3)
    assert (run.ok, run.cores) == (True, 2)
    for x, y in zip(xs, ys, strict=True):
        np.testing.assert_array_equal(y, np.clip(x * (gamma or 1) + 1, -2, 3))


def test_a_second_shape_and_key_compile_nothing(op, monkeypatch):
    xs, ys = tensors()
    vtlib.emulate(op, xs, None, 0, ys)
    monkeypatch.setattr(compiler, "run", None)
    assert vtlib.emulate(op, xs[:1], np.float16([1]), 0, ys[:1]).cores == 1


def test_it_describes_itself(op):
    assert list(op.signature.parameters) == ["x", "gamma", "shift", "y"]
    assert [list(row.values()) for row in op.definition.rows] == [
        ["float16", "float16", "float32", "float16"],
        ["float32"] * 4,
    ]
    assert op.keys(op.definition.rows[0]) == {1, 2}
    chip = {"ub": 196352, "l1": 524032, "blocks": 24, "too_many": 0}
    assert op.tiling([16, 16], None, 1, [16, 16]).fields == {"chip": chip, "hi": 6, "lo": -6, "axis": 2}


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (
            {"gamma": np.float32([1])},
            "ScaleClip does not take x float16, gamma float32, y float16. Its OpDef has",
        ),
        ({"x": tensors(np.int32)[0]}, "does not take x int32"),
        ({"x": tensors()[0][0]}, "x takes a list of arrays"),
        ({"shift": None}, "shift takes an array"),
        ({"lo": "low"}, "the attribute lo is of the kind Float"),
        ({"axes": 1}, "the attribute axes is of the kind ListInt"),
        ({"low": 1}, "no attribute low"),
        ({"lo": 9}, "GRAPH_FAILED, not GRAPH_SUCCESS\nlo is 9$"),
        ({"mode": "other"}, "the tiling key is 7, and scale_clip has a branch only for 1, 2"),
    ],
)
def test_what_it_does_not_take(op, change, says):
    xs, ys = tensors()
    with pytest.raises((TypeError, ValueError, CrashError), match=says):
        vtlib.emulate(op, **{"x": xs, "gamma": None, "shift": 0, "y": ys} | change)


def test_a_tiling_function_finds_the_opdef_beside_it(folder):
    tile = vtlib.ascendc(folder / "op_host/scale_clip_tiling.cpp", "Tile")
    op = vtlib.ascendc(folder / "op_kernel/scale_clip.cpp").tiled_by(tile)
    xs, ys = tensors()
    assert vtlib.emulate(op, xs, None, 0, ys, lo=-2, hi=3).ok
    assert (ys[0].min(), ys[0].max()) == (-2, 3)


def test_with_no_opdef_it_cannot_tell_two_attributes_apart(folder):
    text = FILES["op_host/scale_clip_tiling.cpp"]
    tile = vtlib.ascendc(text, "Tile", includes=folder / "op_host")
    with pytest.raises(TypeError, match="nothing says which of lo, hi comes first"):
        tile(16, lo=-2, hi=3)


def test_cmake_turns_the_automatic_sync_off(folder):
    xs, ys = tensors()
    (folder / "op_kernel/CMakeLists.txt").write_text(
        "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)"
    )
    try:
        assert vtlib.emulate(vtlib.ascendc(folder), xs, None, 0, ys).findings[0].kind == "race"
        assert vtlib.emulate(vtlib.ascendc(folder, auto_sync=True), xs, None, 0, ys).ok
    finally:
        (folder / "op_kernel/CMakeLists.txt").unlink()


def test_an_ambiguous_folder_says_how_to_choose(folder):
    with pytest.raises(ValueError, match="Choose one of those inside it: ScaleClip"):
        vtlib.ascendc(folder.parent)
    other = folder / "op_host/other.cpp"
    other.write_text(
        FILES["op_host/scale_clip_def.cpp"].replace("ScaleClip", "Other")
        + "ge::graphStatus f(gert::TilingContext*) { return 0; } IMPL_OP_OPTILING(Other).Tiling(f);"
    )
    try:
        with pytest.raises(CompileError, match=r"several operators.*: Other, ScaleClip\. Choose one"):
            vtlib.ascendc(folder)
        assert vtlib.ascendc(folder, "scale_clip").definition.name == "ScaleClip"
    finally:
        other.unlink()


def test_a_slip_that_hides_the_kernel_is_named(folder):
    file = folder / "op_kernel/scale_clip.cpp"
    file.write_text("void before() {" + FILES["op_kernel/scale_clip.cpp"].split('intf.h"')[1])
    try:
        with pytest.raises(CompileError, match=r"^scale_clip\.cpp:\d"):
            vtlib.ascendc(folder)
    finally:
        file.write_text(FILES["op_kernel/scale_clip.cpp"])


def test_the_flags_for_clangd_compile_each_file(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert main(["clangd", str(copy)]) == main(["clangd", str(copy)]) == 0
    for flags, file in (("", "op_host/scale_clip_tiling.cpp"), ("op_kernel", "op_kernel/scale_clip.cpp")):
        options = (copy / flags / "compile_flags.txt").read_text().splitlines()
        subprocess.run([*compiler.compiler(), *options, "-w", "-c", copy / file], check=True, cwd=tmp_path)
    (copy / "compile_flags.txt").write_text("-DMINE")
    assert main(["clangd", str(copy)]) == 2
    assert (copy / "compile_flags.txt").read_text() == "-DMINE"
