#include "register/op_def_registry.h"
#include "sinh_tiling.h"

static ge::graphStatus TileQuickly(gert::TilingContext* context)
{
    uint32_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    uint32_t tile = 3072, cores = 48;
    uint32_t share = ((length + cores - 1) / cores + 15) / 16 * 16;
    if (length <= tile) share = length;  // a small tensor is not worth sharing

    SinhTiling* tiling = context->GetTilingData<SinhTiling>();
    tiling->length = length;
    tiling->share = share;
    tiling->tile = tile;
    context->SetBlockDim(length > tile ? (length + share - 1) / share : 1);
    return ge::GRAPH_SUCCESS;
}
