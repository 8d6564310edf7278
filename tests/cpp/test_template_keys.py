"""A template kernel, whose arguments the tiling key stands for."""

import numpy as np
import pytest

import vtlib

KEYS = """
#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Tell,
    ASCENDC_TPL_UINT_DECL(mode, 2, ASCENDC_TPL_UI_LIST, 10, 20, 30),
    ASCENDC_TPL_UINT_DECL(step, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 2, 1, 2, 5, 6, 9),
    ASCENDC_TPL_BOOL_DECL(flag, 0, 1),
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16, ASCENDC_TPL_INPUT(0)),
);
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(
        ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
        ASCENDC_TPL_UINT_SEL(mode, ASCENDC_TPL_UI_LIST, 10, 30),
        ASCENDC_TPL_UINT_SEL(step, ASCENDC_TPL_UI_RANGE, 1, 1, 2),
        ASCENDC_TPL_BOOL_SEL(flag, 0), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT)),
    ASCENDC_TPL_ARGS_SEL(
        ASCENDC_TPL_UINT_SEL(mode, ASCENDC_TPL_UI_LIST, 20), ASCENDC_TPL_UINT_SEL(step, ASCENDC_TPL_UI_LIST, 9),
        ASCENDC_TPL_BOOL_SEL(flag, 1), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16)),
)
"""
FILES = {
    "op_kernel/tell_key.h": KEYS,
    "op_kernel/tell.cpp": """
#include "tell_key.h"
#include "tell_key.h"
template <int mode, int step, bool flag, class T>
__global__ __aicore__ void tell(GM_ADDR told, GM_ADDR workspace, GM_ADDR tiling) {
    auto out = (__gm__ DTYPE_Y*)told;
    out[0] = mode, out[1] = step, out[2] = flag, out[3] = sizeof(T);
}
""",
    "op_host/tell_def.cpp": """
#include "register/op_def_registry.h"
struct Tell : ops::OpDef {
    explicit Tell(const char* name) : OpDef(name) {
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_NDC1HWC0});
        Attr("choices").ListInt();
    }
};
OP_ADD(Tell);
""",
    "op_host/arch35/tell_tiling.cpp": "#error only for a 950",
    "op_host/arch22/tell_tiling.cpp": """
#include "error_util.h"
#include "op_common/log/log.h"
#include "op_host/tiling_templates_registry.h"
#include "op_host/tiling_util.h"
#include "tiling/broadcast/broadcast_tiling.h"
#include "../../op_kernel/tell_key.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& shape = Ops::NN::OpTiling::EnsureNotScalar(context->GetOutputShape(0)->GetStorageShape());
    if (shape.GetShapeSize() != 4) {
        OP_LOGE_FOR_INVALID_SHAPE("Tell", "y", "", "");
        OP_LOGE(context, "it is %s", Ops::Base::ToString(shape).c_str());
        return ge::GRAPH_FAILED;
    }
    auto list = context->GetAttrs()->GetListInt(0);
    auto given = list->GetData();
    if (list->GetSize() == 1) context->SetTilingKey(given[0]);
    if (list->GetSize() == 4) ASCENDC_TPL_SEL_PARAM(context, given[0], given[1], given[2], given[3]);
    return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Tell).Tiling(Tile);
""",
}
LAST = 1 | 4 << 2 | 1 << 6 | 1 << 7  # the second mode, the fifth step, true and DT_FLOAT16


def load(root, files=FILES):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return vtlib.ascendc(root)


def edited(old, new):
    return {name: text.replace(old, new) for name, text in FILES.items()}


@pytest.fixture(scope="module")
def op(tmp_path_factory):
    return load(tmp_path_factory.mktemp("Tell"))


@pytest.mark.parametrize(
    ("choices", "key", "told"),
    [
        ([], 0, [10, 1, 0, 4]),
        ([6], 6, [30, 2, 0, 4]),
        ([30, 2, 0, 0], 6, [30, 2, 0, 4]),
        ([20, 9, 1, 1], LAST, [20, 9, 1, 2]),
    ],
)
def test_a_key_chooses_the_instance_however_it_was_made(op, choices, key, told):
    y = np.zeros(4, np.int32)
    run = vtlib.emulate(op, y, choices=choices)
    assert (run.tiling.key, y.tolist()) == (key, told)


@pytest.mark.parametrize("choices", [[20, 1, 0, 0], [11, 1, 0, 0], [3]])
def test_an_instance_that_is_not_selected_does_not_exist(op, choices):
    with pytest.raises(ValueError, match=f"has a branch only for 0, 2, 4, 6, {LAST}"):
        vtlib.emulate(op, np.zeros(4, np.int32), choices=choices)


def test_the_keys_are_those_that_are_selected(op):
    assert op.keys({"y": "int32"}) == {0, 2, 4, 6, LAST}


@pytest.mark.parametrize(("shape", "said"), [((), r"\[1\]"), ((2, 3), r"\[2, 3\]")])
def test_the_headers_that_the_generator_includes_need_no_folder(op, shape, said):
    with pytest.raises(vtlib.cpp.CrashError, match=f"y is not valid\nit is {said}"):
        op.tiling(shape, dtype="int32", choices=[])


@pytest.mark.parametrize(
    ("kind", "cores", "told"),
    [
        ("AIC_ONLY", [True], {0: 1}),
        ("MIX_AIC_1_1", [True, False], {0: 1, 16: 2}),
        ("MIX_AIC_1_2", [True, False, False], {0: 1, 16: 2, 32: 2}),
        ("AICORE", [False], {16: 2}),
    ],
)
def test_each_selection_is_launched_as_the_type_that_it_names(tmp_path, kind, cores, told):
    last = "ASCENDC_TPL_BOOL_SEL(flag, 1),"
    files = edited(last, f"{last} ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_{kind}),")
    files["op_host/arch22/tell_tiling.cpp"] = files["op_host/arch22/tell_tiling.cpp"].replace("!= 4", "!= 48")
    files["op_kernel/tell.cpp"] = FILES["op_kernel/tell.cpp"].partition("    out[0]")[0] + (
        "if ASCEND_IS_AIC { out[0] = 1; } else { out[16 + 16 * AscendC::GetBlockIdx()] = 2; } }"
    )
    op = load(tmp_path, files)
    for key, expected in (LAST, (cores, told)), (0, ([False], {16: 2})):
        run = vtlib.emulate(op, y := np.zeros(48, np.int32), choices=[key])
        written = {int(place): y[place] for place in y.nonzero()[0]}
        assert ([trace.is_cube for trace in run.traces], written) == expected


def test_a_type_that_is_a_template_argument_too_is_refused_by_name(tmp_path):
    files = edited("KERNEL_TYPE_SEL(", "SHARED_KERNEL_TYPE_SEL(kind, ")
    with pytest.raises(vtlib.cpp.CompileError, match=r"SHARED_KERNEL_TYPE_SEL is not .* not emulated"):
        vtlib.emulate(load(tmp_path, files), np.zeros(4, np.int32), choices=[])


@pytest.mark.parametrize("start", ["tell", "index/tell"])
def test_its_own_header_may_be_named_from_a_folder_above(tmp_path, start):
    op = load(tmp_path / "index/tell", edited('"../../op_kernel/', f'"{start}/op_kernel/'))
    assert op.tiling((4,), dtype="int32", choices=[30, 2, 0, 0]).key == 6


def test_a_header_that_no_folder_above_has_is_missing(tmp_path):
    with pytest.raises(vtlib.cpp.CompileError, match="there is no header other/op_kernel/tell_key"):
        load(tmp_path / "tell", edited('"../../op_kernel/', '"other/op_kernel/'))
