#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "sinh_tiling.h"

static ge::graphStatus TileSinh(gert::TilingContext* context)
{
    auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
    uint32_t cores = platform.GetCoreNumAiv();
    uint32_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    uint32_t size = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());

    uint32_t block = 32 / size;
    uint32_t share = ((length + cores - 1) / cores + block - 1) / block * block;
    SinhTiling* tiling = context->GetTilingData<SinhTiling>();
    tiling->length = length;
    tiling->share = share;
    tiling->tile = 4096;  // four buffers of the dtype and two of float: at most 96 KiB
    context->SetBlockDim((length + share - 1) / share);
    return ge::GRAPH_SUCCESS;
}
