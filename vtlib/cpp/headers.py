"""The headers that are written from lists of names, and the macros that tell all headers of the chip."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from vtlib.hardware import SYSTEM_WORKSPACE_BYTES, Chip

from .declarations import generated_headers
from .dtypes import DATA_TYPES

INCLUDE = Path(__file__).parent / "include"

# Headers that serve host code which we leave out.
FRAMEWORKS = ("torch/", "torch_npu/", "ATen/", "c10/", "pybind11/", "ge/", "graph/")
_KERNEL_FOLDERS = ("adv_api/", "basic_api/", "impl/", "lib/", "kernel_operator_")
# What the generator of the vendor's repositories includes in each new operator, whether it is used or not.
_HOST_UTILITIES = """
    op_common/ op_host/tiling_ op_host/util/ op_host/infershape_ util/ tiling_base/ tiling/tiling_ exe_graph/
    error_util.h error_log.h op_log.h op_util.h register/op_compile_info_base.h
"""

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
        tiling/broadcast/broadcast_tiling.h tiling/math/log_tiling.h
    """,
    "vt/host_utilities.h": """
        error/ops_error.h log/log.h log/ops_log.h util/math_util.h util/platform_util.h toolchain/slog.h
    """,
}

_FORMATS = """
    NCHW=0 NHWC ND NC1HWC0 FRACTAL_Z HWCN=16 C1HWNCoC0=25 NDHWC=27 FRACTAL_NZ=29 NCDHW DHWCN NDC1HWC0 FRACTAL_Z_3D
"""

# Each header is a line for each of some names, or pairs of names.
_LISTS = {
    "vt/ignored_qualifiers.h": {
        "#define {}": """
            __gm__ __ubuf__ __cbuf__ __ca__ __cb__ __cc__ __fbuf__ __host__ __local_mem__ __kfc_workspace__
            __BLOCK_LOCAL__ __sync_alias__ __tiling_data_ptr__ REGISTER_NONE_TILING
        """,
        "#define {}(...)": "__inout_pipe__ __in_pipe__ __out_pipe__ __schedmode__ REGISTER_TILING_FOR_TILINGKEY",
    },
    "vt/other_names.h": {  # the vendor has both, and here they come to the same
        "#define {} {}": """
            CalcTschBlockDim=CalcTschNumBlocks GetInputsNum=GetComputeNodeInputNum GetOutputsNum=GetComputeNodeOutputNum
            GetIrInputInstanceInfo=GetInputInstanceInfo GetSimdNumBlocks=GetBlockDim SetSimdNumBlocks=SetBlockDim
            GetReduceRepeatSumSpr=GetAccVal GetReduceRepeatMaxMinSpr=GetReduceMaxMinCount GetTaskRation=GetSubBlockNum
            ScalarCountLeadingZero=CountLeadingZero ScalarGetCountOfValue=GetBitCount ScalarGetSFFValue=GetSFFValue
            GetTaskRatio=GetSubBlockNum GetCompileInfo=GetCompiledInfo GetSortOffset=GetSortLen
            GetOriginShape=GetStorageShape GetOriginFormat=GetStorageFormat GetNodeType=GetNodeName
        """
    },
    "vt/ignored_calls.h": {  # for the compiler, the profiler, the instruction cache and the runtime
        "inline void {}(...) {{}}": """
            Barrier ICachePreLoad MetricsProfStart MetricsProfStop PrintTimeStamp SetKernelMode SetSysWorkspace
            SetSysWorkSpace
        """
    },
    "vt/lacking_methods.h": {
        "VT_LACKS({})": """
            GetBatchTensorC IterateBatch IterateNBatch SetBatchNum SetQuantScalar SetQuantVector SetSparseIndex
        """
    },
    "vt/matmul_setters.h": {
        "VT_ASKS({}, {})": """
            SetAType=set_a_type SetBType=set_b_type SetCType=set_c_type SetBiasType=set_bias_type SetShape=set_shape
            SetOrgShape=set_org_shape SetBias=enable_bias EnableBias=enable_bias SetFixSplit=set_fix_split
            SetSplitRange=set_split_range SetTraverse=set_traverse SetBufferSpace=set_buffer_space
        """
    },
    "vt/multi_core_setters.h": {
        "VT_ASKS({}, {})": """
            SetDim=set_dim SetSingleShape=set_single_shape SetSingleRange=set_single_range
            SetAlignSplit=set_align_split EnableMultiCoreSplitK=enable_multi_core_split_k
        """
    },
    "vt/runtime_calls.h": {
        "VT_SUCCEEDS({})": """
            aclInit aclFinalize aclrtSetDevice aclrtResetDevice aclrtSetCurrentContext aclrtDestroyContext
            aclrtRecordEvent aclrtStreamWaitEvent aclrtDestroyEvent aclrtGetLastError
        """,
        "VT_GIVES({}, {})": "aclrtEventElapsedTime=0 aclrtGetDevice=0 aclrtGetDeviceCount=1 aclrtGetRunMode=ACL_HOST",
        "VT_GIVES({}, new char)": "aclrtCreateStream aclrtCreateContext aclrtCreateEvent aclrtCreateEventExWithFlag",
        "VT_WAITS({})": "aclrtSynchronizeStream aclrtSynchronizeStreamWithTimeout aclrtDestroyStream",
        "VT_WAITS_FOR_ALL({})": "aclrtSynchronizeDevice aclrtSynchronizeDeviceWithTimeout aclrtSynchronizeEvent",
    },
    "vt/host_library.h": {  # host code counts on the vendor's headers to bring these
        "#include <{}>": """
            algorithm cmath cstring cxxabi.h functional iostream limits map memory numeric securec.h set sstream
            string typeinfo unordered_map vector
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
            FormatList UnknownShapeFormat InputsDataDependency TilingInputsDataDependency DataTypeForBinQuery
            FormatForBinQuery SetOpSelectFormat SetOpSupportInfo SetOpSpecInfo SetParamGeneralize PrivateAttr
        """,
    },
    "vt/tensor_calls.h": {
        'VT_TENSOR(GetInput{}, "given")': "Tensor Shape Desc",
        'VT_TENSOR(GetRequiredInput{}, "inputs")': "Tensor Shape Desc",
        'VT_TENSOR(GetOptionalInput{}, "inputs")': "Tensor Shape Desc",
        'VT_TENSOR(GetDynamicInput{}, "inputs")': "Tensor Shape Desc",
        'VT_TENSOR(GetOutput{}, "outputs")': "Shape Desc",
    },
    "vt/inferred_shapes.h": {
        "Shape* Get{}Shape(...) const {{ return nullptr; }}": "Input OptionalInput RequiredInput DynamicInput Output",
        "ge::DataType Get{}DataType(...) const {{ return ge::DT_UNDEFINED; }}": """
            Input OptionalInput RequiredInput DynamicInput Output
        """,
    },
    "vt/log_names.h": {
        "#define {}(...) 0": "OP_LOGD OP_LOGI OP_LOGW OPS_LOG_D OPS_LOG_I OPS_LOG_W OPS_LOG_D_FULL CheckLogLevel",
        "#define {} OP_LOGE": "OPS_LOG_E OPS_REPORT_VECTOR_INNER_ERR VECTOR_INNER_ERR_REPORT_TILIING",
        "#define OP_LOGE_FOR_INVALID_{} VT_LOG_INVALID": """
            DTYPE DTYPE_WITH_REASON DTYPES_WITH_REASON SHAPE SHAPE_WITH_REASON SHAPES_WITH_REASON SHAPEDIM
            SHAPEDIM_WITH_REASON SHAPESIZE VALUE VALUE_WITH_REASON
        """,
        "#define {} OP_CHECK_IF": "OP_TILING_CHECK OPS_CHECK OPS_ERR_IF",
        "#define {} OP_CHECK_NULL_WITH_CONTEXT": "OPS_CHECK_NULL_WITH_CONTEXT",
    },
    "vt/lacking_intrinsics.h": {
        "VT_LACKS({})": """
            copy_ubuf_to_ubuf dcci scatter_vnchwconv_b16 set_va_reg_sb vector_dup vor vtranspose DuplicateImpl
            TransDataTo5HDImpl
        """
    },
    "vt/template_names.h": {
        "#define ASCENDC_TPL_{0}_BW {0}": "1 2 4 8",
        "#define ASCENDC_TPL_UI_{} {}": "RANGE=0 LIST=1 MIX=2",
        # A declaration is its bits, its kind and its values; a selection has no bits.
        "#define ASCENDC_TPL_{}(name, ...) {{__VA_ARGS__}}": "UINT_DECL UINT_SEL",
        "#define ASCENDC_TPL_{}_DECL(...) {{{}, 3}}": "BOOL=1 DTYPE=8 DATATYPE=8 FORMAT=8 KERNEL_TYPE=8",
        "#define ASCENDC_TPL_{}_SEL(name, ...) {{1, __VA_ARGS__}}": "BOOL DTYPE DATATYPE FORMAT",
        "#define ASCENDC_TPL_{}_SEL(...) {{}}": "DETERMINISTIC TILING_STRUCT",
        "#define ASCENDC_TPL_{} {}": """
            AIV_ONLY=0 AIC_ONLY=1 MIX_AIV_1_0=4 MIX_AIC_1_0=5 MIX_AIC_1_1=6 MIX_AIC_1_2=7 AICORE=8 MIX_AICORE=10
        """,
    },
}


@cache
def written_headers() -> dict[str, str]:
    headers = generated_headers() | {
        header: "".join(
            f"{line.format(*name.split('='))}\n" for line, names in lines.items() for name in names.split()
        )
        for header, lines in _LISTS.items()
    }
    dtypes = [f"{kind.name} = {number}" for number, kind in DATA_TYPES.items()]
    formats = [f"FORMAT_{each}" for each in _FORMATS.split()]
    headers["vt/data_types.h"] = (
        f"enum DataType {{ {', '.join(dtypes)} }}; enum Format {{ {', '.join(formats)} }};\n"
    )
    headers["vt/template_names.h"] += f"enum {{ C_{', C_'.join(dtypes + formats)} }};\n"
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
    if header.startswith(tuple(_HOST_UTILITIES.split())):
        return '#include "vt/host_utilities.h"\n'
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
