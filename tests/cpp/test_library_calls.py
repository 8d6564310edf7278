"""The high-level calls and the Matmul object, through their C++ and their host functions."""

import numpy as np
import pytest

import vtlib
from tests.snippets import alarms, floats
from vtlib import asc

HOST = """
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
struct Plan { TCubeTiling cube; SoftMaxTiling softmax; uint32_t most, least; };
using namespace matmul_tiling;
ge::graphStatus plan(gert::TilingContext* context) {
    Plan* plan = context->GetTilingData<Plan>();
    const gert::Shape &a = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape &b = context->GetInputShape(1)->GetStorageShape();
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    MultiCoreMatmulTiling api(platform);
    api.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    api.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    api.SetCType(TPosition::VECIN, CubeFormat::ND, DataType::DT_FLOAT);
    api.SetShape(a[0], b[1], a[1]);
    api.SetDim(2);
    api.SetFixSplit(16, b[1], -1);
    if (api.GetTiling(plan->cube) == -1) return ge::GRAPH_FAILED;
    ge::Shape block({16, b[1]});
    plan->most = AscendC::GetSoftMaxMaxTmpSize(block, sizeof(float), false);
    uint32_t most = 0;
    AscendC::GetSinMaxMinTmpSize(block, sizeof(float), false, most, plan->least);
    AscendC::SoftMaxTilingFunc(block, sizeof(float), plan->most, plan->softmax);
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = a[1] == 48 ? 0 : platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}
"""
KERNEL = """
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;
struct Plan { TCubeTiling cube; SoftMaxTiling softmax; uint32_t most, least; };
extern "C" __global__ __aicore__ void attend(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(Plan, plan, tiling);
    TPipe pipe;
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    matmul::Matmul<Half, Half, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &plan.cube);
    int32_t top = GetBlockIdx() * plan.cube.singleCoreM, size = 16 * plan.cube.N;
    GlobalTensor<half> aGm, bGm;
    GlobalTensor<float> cGm;
    aGm.SetGlobalBuffer((__gm__ half*)a + top * plan.cube.Ka);
    bGm.SetGlobalBuffer((__gm__ half*)b);
    cGm.SetGlobalBuffer((__gm__ float*)c + top * plan.cube.N);
    TQue<TPosition::VECOUT, 1> queue;
    TBuf<> scores;
    pipe.InitBuffer(queue, 1, size * sizeof(float));
    pipe.InitBuffer(scores, size * sizeof(float));
    product.SetTensorA(aGm);
    product.SetTensorB(bGm);
    for (int i = 0; product.Iterate(); i++) {
        LocalTensor<float> block = queue.AllocTensor<float>(), raw = scores.Get<float>();
        product.GetTensorC(raw, 0, true);
        Sin(block, raw, size);
        SoftMax(block, block, plan.softmax);
        queue.EnQue(block);
        DataCopy(cGm[i * size], queue.DeQue<float>(), size);
        queue.FreeTensor(block);
    }
    product.End();
}
"""


@pytest.fixture(scope="module")
def operator():
    return vtlib.ascendc(KERNEL, "attend").tiled_by(vtlib.ascendc(HOST, "plan"))


def attend(operator, k):
    a, b = (
        floats(rows * columns, "float16").reshape(rows, columns) / 8 for rows, columns in ((64, k), (k, 32))
    )
    c = np.zeros((64, 32), np.float32)
    exps = np.exp(np.sin(a.astype(float) @ b.astype(float)))
    return vtlib.emulate(operator, a, b, c), c, exps / exps.sum(1, keepdims=True)


def test_a_matmul_with_library_calls_behind_it(operator):
    run, c, expected = attend(operator, 40)
    assert alarms(run) == []
    assert [trace.is_cube for trace in run.traces] == [True, False, False]
    np.testing.assert_allclose(c, expected, rtol=1e-4)


def test_the_host_s_sizes_are_python_s(operator):
    fields = operator.tiling((64, 40), (40, 32), (64, 32)).fields
    assert fields["most"] == asc.adv.scratch_bytes(asc.adv.softmax, (16, 32), "float32").most
    assert fields["least"] == asc.adv.scratch_bytes(asc.adv.sin, (16, 32), "float32").least


def test_a_host_that_asks_for_no_system_workspace(operator):
    run, _, _ = attend(operator, 48)
    assert "REGIST_MATMUL_OBJ (attend.cpp:11) has no system workspace" in run.findings[0].message


def test_cube_only_launches_cube_cores(kernel):
    body = """
        #define ASCENDC_CUBE_ONLY
        using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float>;
        constexpr static auto config = GetMatmulApiTiling<Floats, Floats, Floats, Floats>(
            GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{20, 20, 20, 32, 32, 16}));
        TPipe pipe; Matmul<Floats, Floats, Floats, Floats, config> mm; GlobalTensor<float> in, out;
        in.SetGlobalBuffer((__gm__ float*)x); out.SetGlobalBuffer((__gm__ float*)z);
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm);
        mm.SetOrgShape(20, 20, 20); mm.SetTensorA(in); mm.SetTensorB(in, true); mm.IterateAll(out); mm.End();
    """
    x, z = floats(400).reshape(20, 20), np.zeros((20, 20), np.float32)
    run = vtlib.emulate(
        kernel(body, "GM_ADDR x, GM_ADDR z", '\n#include "lib/matmul_intf.h"\n'), x, z, cores=1
    )
    assert (alarms(run), [trace.is_cube for trace in run.traces]) == ([], [True])
    np.testing.assert_allclose(z, x @ x.T, atol=1e-3)


def test_the_matmul_s_names_come_only_with_its_header(kernel):
    assert kernel("Matmul own; (void)own;", before="struct Matmul {}; struct MatmulConfig {};")
    with pytest.raises(ValueError, match='needs #include "lib/matmul_intf'):
        kernel("TPipe pipe; MatmulType<TPosition::GM, CubeFormat::ND, half> type;")
