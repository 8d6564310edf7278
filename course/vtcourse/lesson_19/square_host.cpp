#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "square_tiling.h"

static ge::graphStatus TileSquare(gert::TilingContext* context)
{
    auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
    uint32_t cores = platform.GetCoreNumAiv();
    uint32_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    uint32_t size = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());

    uint32_t block = 32 / size;
    uint32_t share = ((length + cores - 1) / cores + block - 1) / block * block;  // round up, twice
    SquareTiling* tiling = context->GetTilingData<SquareTiling>();
    tiling->length = length;
    tiling->share = share;
    tiling->tile = 16384 / size;
    context->SetBlockDim((length + share - 1) / share);  // only the cores that have work
    context->SetTilingKey(length % block == 0 ? 1 : 2);
    return ge::GRAPH_SUCCESS;
}
