"""Folders whose files all compile, and which the vendor's build refuses all the same."""

import numpy as np
import pytest

import vtlib

HOST = """
#include "register/op_def_registry.h"
BEGIN_TILING_DATA_DEF(Plan)
TILING_DATA_FIELD_DEF(int32_t, length);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(FillOnes, Plan)
ge::graphStatus tile(gert::TilingContext* context) {
    Plan plan;
    plan.set_length(context->GetInputShape(0)->GetShapeSize());
    plan.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(plan.GetDataSize());
    return context->SetBlockDim(1);
}
namespace ops {
struct FillOnes : OpDef {
    explicit FillOnes(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").DataType({ge::DT_INT32, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        AICore().SetTiling(tile).AddConfig("ascend910b");
    }
};
OP_ADD(FillOnes);
}
"""
KERNEL = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void fill_ones(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    for (int32_t i = 0; i < plan.length; i++) ((__gm__ int32_t*)y)[i] = 1;
}
"""


@pytest.fixture
def findings_after(tmp_path):
    def findings(edits):
        for name, text in {"op_host": HOST, "op_kernel": KERNEL}.items():
            for old, new in edits.items():
                text = text.replace(old, new)
            (tmp_path / name).mkdir()
            (tmp_path / name / "fill_ones.cpp").write_text(text)
        y = np.zeros(3, np.int32)
        run = vtlib.emulate(vtlib.ascendc(tmp_path), y.copy(), y)
        assert y.tolist() == [1, 1, 1]
        return [finding for finding in run.findings if finding.severity != "advice"]

    return findings


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("ge::FORMAT_ND, ge::FORMAT_ND", "ge::FORMAT_ND", "2 in x.DataType and 1 in x.Format"),
        ("ge::DT_INT32, ge::DT_INT32", "ge::DT_INT32", "1 in y.DataType"),
        ("void fill_ones", "void ones_kernel", "under the name fill_ones, and this one is ones_kernel"),
        ("CLASS(FillOnes,", "CLASS(AddCustom,", "Put REGISTER_TILING_DATA_CLASS(FillOnes, Plan)"),
    ],
)
def test_it_runs_and_has_one_error_that_gives_the_mend(findings_after, old, new, says):
    [error] = findings_after({old: new})
    assert error.severity == "error"
    assert says in error.message


def test_an_op_def_with_no_chip_gets_a_warning(findings_after):
    [warning] = findings_after({'.AddConfig("ascend910b")': ""})
    assert warning.severity == "warning"
    assert "names no chip" in warning.message


def test_the_sound_twin_has_none(findings_after):
    assert findings_after({}) == []


def test_an_op_def_may_name_its_kernel(findings_after):
    config = 'OpAICoreConfig().ExtendCfgInfo("opInterface.value", "ones_kernel")'
    assert (
        findings_after({"void fill_ones": "void ones_kernel", '"ascend910b"': f'"ascend910b", {config}'})
        == []
    )


def test_a_loaded_operator_follows_its_files_as_they_are_spoilt_and_mended(findings_after, tmp_path):
    findings_after({})
    operator = vtlib.ascendc(tmp_path)
    x = np.zeros(3, np.int32)
    for text, is_ok in (HOST.replace("CLASS(FillOnes,", "CLASS(AddCustom,"), False), (HOST, True):
        (tmp_path / "op_host/fill_ones.cpp").write_text(text)
        assert vtlib.emulate(operator, x, x.copy()).ok == is_ok
