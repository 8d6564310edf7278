"""The headers that are written from lists of names, and the macros that tell all headers of the chip."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from vtlib.cpp.declarations import generated_headers
from vtlib.cpp.dtypes import DATA_TYPES
from vtlib.hardware import SYSTEM_WORKSPACE_BYTES, Chip

INCLUDE = Path(__file__).parent / "include"

# Headers that serve host code which we leave out.
FRAMEWORKS = ("torch/", "torch_npu/", "ATen/", "c10/", "pybind11/", "ge/", "graph/")
_KERNEL_FOLDERS = ("adv_api/", "basic_api/", "impl/", "lib/", "kernel_operator_")

# The vendor's other headers, each of which is one of ours.
_ALIASES = {
    "kernel_operator.h": """
        basic_api/kernel_basic_intf.h cpu_debug_launch.h kernel_basic_intf.h kernel_common.h kernel_log.h
        kernel_operator_intf.h kernel_operator_list_tensor_intf.h kernel_tensor.h kernel_tiling/kernel_tiling.h
        kernel_tpipe.h kernel_type.h kernel_utils.h tikicpulib.h utils/debug/asc_assert.h
        utils/debug/asc_dump.h utils/debug/asc_printf.h impl/dav_c220/kernel_operator_reg_others_impl.h
        kernel_operator_dump_tensor_intf_impl.h
    """,
    "vt/matmul.h": "adv_api/matmul_intf.h lib/matmul_intf.h",
    "acl/acl.h": "acl/acl_base.h acl/acl_rt.h",
    "vt/platform.h": """
        platform/platform_ascendc.h platform/platform_info.h platform/platform_infos_def.h
        tiling/platform/platform_ascendc.h platform/soc_spec.h
    """,
    "vt/template_argument.h": "ascendc/host_api/tiling/template_argument.h",
    "register/op_def_registry.h": """
        exe_graph/runtime/infer_shape_context.h exe_graph/runtime/storage_shape.h graph/types.h
        exe_graph/runtime/tiling_context.h graph/utils/type_utils.h register/device_op_impl_registry.h
        exe_graph/runtime/infer_datatype_context.h exe_graph/runtime/tiling_parse_context.h graph/tensor.h
        register/op_impl_registry.h register/tilingdata_base.h tiling/tiling_api.h
    """,
    "vt/host_utilities.h": """
        error/ops_error.h log/log.h log/ops_log.h util/math_util.h util/platform_util.h toolchain/slog.h
    """,
}


# Each header is a line for each of some names.
_LISTS = {
    "vt/ignored_qualifiers.h": {
        "#define {}": """
            __gm__ __ubuf__ __cbuf__ __ca__ __cb__ __cc__ __fbuf__ __host__ __local_mem__ __kfc_workspace__
            __BLOCK_LOCAL__ __sync_alias__ __tiling_data_ptr__ REGISTER_NONE_TILING
        """,
        "#define {}(...)": "__inout_pipe__ __in_pipe__ __out_pipe__ __schedmode__ REGISTER_TILING_FOR_TILINGKEY",
    },
    "vt/runtime_calls.h": {
        "VT_SUCCEEDS({})": """
            aclInit aclFinalize aclrtSetDevice aclrtResetDevice aclrtSetCurrentContext aclrtDestroyContext
            aclrtRecordEvent aclrtStreamWaitEvent aclrtDestroyEvent aclrtGetLastError
        """,
        "VT_CREATES({})": "aclrtCreateStream aclrtCreateContext aclrtCreateEvent aclrtCreateEventExWithFlag",
        "VT_WAITS({})": "aclrtSynchronizeStream aclrtSynchronizeStreamWithTimeout aclrtDestroyStream",
        "VT_WAITS_FOR_ALL({})": "aclrtSynchronizeDevice aclrtSynchronizeDeviceWithTimeout aclrtSynchronizeEvent",
    },
    "vt/host_library.h": {  # host code counts on the vendor's headers to bring these
        "#include <{}>": """
            algorithm cmath cstring cxxabi.h functional iostream limits map memory numeric securec.h set sstream
            string typeinfo vector
        """
    },
    "vt/builder_calls.h": {
        "VT_NOTES({})": """
            ParamType AttrType Int Float Bool String Scalar ScalarList ValueDepend Follow OutputShapeDependOnCompute
        """,
        "VT_IGNORES({})": """
            To AutoContiguous IgnoreContiguous Version Comment DynamicCompileStaticFlag
            DynamicFormatFlag DynamicRankSupportFlag DynamicShapeSupportFlag NeedCheckSupportFlag
            PrecisionReduceFlag ExtendCfgInfo InferShape InferDataType InferShapeRange SetCheckSupport
            Format FormatList UnknownShapeFormat InputsDataDependency TilingInputsDataDependency
        """,
    },
    "vt/tensor_calls.h": {
        'VT_TENSOR(GetInput{}, "given")': "Tensor Shape Desc",
        'VT_TENSOR(GetRequiredInput{}, "inputs")': "Tensor Shape Desc",
        'VT_TENSOR(GetOptionalInput{}, "inputs")': "Tensor Shape Desc",
        'VT_TENSOR(GetDynamicInput{}, "inputs")': "Tensor Shape Desc",
        'VT_TENSOR(GetOutput{}, "outputs")': "Shape Desc",
    },
    "vt/log_names.h": {
        "#define {}(...) 0": "OP_LOGD OP_LOGI OP_LOGW OPS_LOG_D OPS_LOG_I OPS_LOG_W OPS_LOG_D_FULL CheckLogLevel",
        "#define {} OP_LOGE": "OPS_LOG_E OPS_REPORT_VECTOR_INNER_ERR VECTOR_INNER_ERR_REPORT_TILIING",
        "#define {} OP_CHECK_IF": "OP_TILING_CHECK OPS_CHECK OPS_ERR_IF",
        "#define {} OP_CHECK_NULL_WITH_CONTEXT": "OPS_CHECK_NULL_WITH_CONTEXT",
    },
    "vt/template_names.h": {
        "#define {}(...) static_assert(true)": "ASCENDC_TPL_ARGS_DECL ASCENDC_TPL_SEL",
    },
}


@cache
def written_headers() -> dict[str, str]:
    headers = generated_headers() | {
        header: "".join(f"{line.format(name)}\n" for line, names in lines.items() for name in names.split())
        for header, lines in _LISTS.items()
    }
    members = [f"{kind.name} = {number}" for number, kind in DATA_TYPES.items()]
    headers["vt/data_types.h"] = f"enum DataType {{ {', '.join(members)} }};\n"
    headers["vt/template_names.h"] += f"enum {{ C_{', C_'.join(members)} }};\n"
    return headers | {
        name: f'#include "{ours}"\n' for ours, names in _ALIASES.items() for name in names.split()
    }


def write_headers(folder: Path, more: Mapping[str, str]) -> None:
    for name, text in {**written_headers(), **more}.items():
        write_file(folder / name, text.encode())


def write_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def stand_in(header: str, is_program: bool) -> str | None:
    """The text for a header that is missing, if its name says what it is for."""
    if header.startswith("aclrtlaunch_"):  # the vendor's build writes one for each kernel
        return f'#include "vt/launcher.h"\nVT_LAUNCHER({Path(header).stem.removeprefix("aclrtlaunch_")})\n'
    if header.startswith(_KERNEL_FOLDERS):
        return '#include "vt/matmul.h"\n' if "matmul" in header else '#include "kernel_operator.h"\n'
    return "" if header.startswith(FRAMEWORKS) and not is_program else None


def chip_macros(chip: Chip, on_cube: bool = False) -> dict[str, object]:
    is_910b = chip.arch == 2201
    version = 220 if is_910b else 310
    kind = "CUBE" if on_cube else "VEC"
    ub_bytes = chip.ub_bytes if is_910b else chip.ub_usable_bytes
    sizes = {"L0A": chip.l0a_bytes, "L0B": chip.l0b_bytes, "L0C": chip.l0c_bytes, "L1": chip.l1_bytes}
    sizes |= {"L2": chip.l2_bytes, "UB": ub_bytes}
    return {f"VT_{memory}_BYTES": size for memory, size in sizes.items()} | {
        "__NPU_ARCH__": chip.arch,
        "__CCE_AICORE__": version,
        f"__DAV_C{version}_{kind}__": 1,
        f"__DAV_{kind}__": 1,
        "VT_CHIP_NAME": f'"Ascend{chip.name}"',
        "VT_SOC_VERSION": "ASCEND910B" if is_910b else "ASCEND950",
        "VT_MEMORY_BYTES": ",".join(map(str, sizes.values())),
        "VT_HELD_BACK_BYTES": 256 if is_910b else 0,  # of UB and L1, by GetCoreMemSize
        "VT_VECTOR_CORES": chip.vector_cores,
        "VT_CUBE_CORES": chip.cube_cores,
        "VT_SYSTEM_WORKSPACE_BYTES": SYSTEM_WORKSPACE_BYTES,
    }
