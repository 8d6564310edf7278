"""Which headers are ours, and the macros that tell them of the chip."""

from functools import cache
from pathlib import Path

from vtlib.cpp.declarations import generated_headers
from vtlib.hardware import Chip

INCLUDE = Path(__file__).parent / "include"
SYSTEM_WORKSPACE_BYTES = 16 << 20

# The vendor's other headers, each of which is one of ours.
_ALIASES = {
    "kernel_operator.h": """
        basic_api/kernel_basic_intf.h cpu_debug_launch.h kernel_basic_intf.h kernel_common.h kernel_log.h
        kernel_operator_intf.h kernel_operator_list_tensor_intf.h kernel_tensor.h kernel_tiling/kernel_tiling.h
        kernel_tpipe.h kernel_type.h kernel_utils.h lib/matmul_intf.h tikicpulib.h utils/debug/asc_assert.h
        utils/debug/asc_dump.h utils/debug/asc_printf.h impl/dav_c220/kernel_operator_reg_others_impl.h
        lib/matrix/matmul/tiling.h
    """,
    "acl/acl.h": "acl/acl_base.h acl/acl_rt.h",
    "vt/platform.h": """
        platform/platform_ascendc.h platform/platform_info.h platform/platform_infos_def.h
        tiling/platform/platform_ascendc.h
    """,
    "vt/template_argument.h": "ascendc/host_api/tiling/template_argument.h",
    "register/op_def_registry.h": """
        exe_graph/runtime/infer_shape_context.h exe_graph/runtime/storage_shape.h graph/types.h
        exe_graph/runtime/tiling_context.h graph/utils/type_utils.h register/device_op_impl_registry.h
        register/op_impl_registry.h register/tilingdata_base.h tiling/tiling_api.h
    """,
}


@cache
def written_headers() -> dict[str, str]:
    aliases = {name: f'#include "{ours}"\n' for ours, names in _ALIASES.items() for name in names.split()}
    return generated_headers() | aliases


def is_our_header(name: str) -> bool:
    return name in _ALIASES or name in written_headers()


def chip_macros(chip: Chip) -> dict[str, object]:
    memories = {
        f"VT_{it.upper()}_BYTES": getattr(chip, f"{it}_bytes")
        for it in ("ub", "l1", "l0a", "l0b", "l0c", "l2")
    }
    return memories | {
        "__NPU_ARCH__": chip.arch,
        "__CCE_AICORE__": 220 if chip.arch == 2201 else 310,
        "VT_CHIP_NAME": f'"Ascend{chip.name}"',
        "VT_VECTOR_CORES": chip.vector_cores,
        "VT_CUBE_CORES": chip.cube_cores,
        "VT_SYSTEM_WORKSPACE_BYTES": SYSTEM_WORKSPACE_BYTES,
    }
