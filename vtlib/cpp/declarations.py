"""The headers that are written from tables: the vector calls, the calls that we lack, and a chip's figures."""

from functools import cache
from pathlib import Path

from vtlib.emulator.vector import table
from vtlib.hardware import Chip

INCLUDE = Path(__file__).parent / "include"
SYSTEM_WORKSPACE_BYTES = 16 << 20

# The macro of include/vt/vector.h that declares the calls of each form.
_MACROS = {
    table.UNARY: "UNARY",
    table.BINARY: "BINARY",
    table.WITH_SCALAR: "SCALAR",
    table.SHIFT: "SHIFT",
    table.CAST: "CAST",
    table.FILL: "FILL",
    table.COPY: "COPY",
    table.COMPARE: "COMPARE",
    table.COMPARE_SCALAR: "COMPARE_SCALAR",
    table.SELECT: "SELECT",
    table.SUM: "REDUCE",
    table.EXTREME: "REDUCE",
    table.WHOLE_SUM: "WHOLE_REDUCE",
    table.WHOLE_EXTREME: "WHOLE_REDUCE",
    table.BLOCKS: "BLOCK_REDUCE",
    table.PAIRS: "BLOCK_REDUCE",
    table.BRCB: "BRCB",
    table.GATHER: "GATHER",
    table.GATHER_MASK: "GATHER_MASK",
    table.TRANSPOSE: "TRANSPOSE",
}

# Calls that compile, and are refused where a core reaches one.
LACKING_CALLS = """
    Acos Acosh AddDeqRelu AscendAntiQuant AscendDequant AscendQuant Asin Asinh Atan Atanh AtomicAdd AtomicCas
    AtomicExch AtomicMax AtomicMin BatchNorm BilinearInterpolation BroadCast Broadcast CastDeq CastDequant ClampMax
    ClampMin Concat Cos Cosh CumSum DataCachePreload DeepNorm Digamma DropOut Erf Erfc Extract FasterGelu
    FasterGeluV2 Floor Fmod Frac Gatherb GeGLU Gelu GetAccVal GetReduceMaxMinCount GetReduceRepeatMaxMinSpr
    GetReduceRepeatSumSpr GetSystemCycle IBSet IBWait InitDetermineComputeWorkspace
    InitGlobalMemory InitOutput LayerNorm Lgamma LoadDataWithSparse Log Log10 Log2 LogSoftMax Mean MmadWithSparse
    MrgSort MrgSort4 NotifyNextBlock PopStackBuffer Power ProposalConcat ProposalExtract ReGlu RmsNorm Round
    RpSort16 Scatter SelectWithBytesMask SetFixPipeConfig SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetFmatrix
    SetLoadDataBoundary SetLoadDataPaddingValue SetLoadDataRepeat SetMMLayoutTransform SetNextTaskStart Sigmoid Sign
    Silu SimpleSoftMax Sin Sinh SoftMax SoftmaxFlashV2 Sort Sort32 Sum SwiGLU Swish Tan Tanh TopK TransDataTo5HD
    Trunc WaitPreBlock WaitPreTaskEnd Xor
""".split()  # noqa: SIM905

# Types, namespaces and constants that are refused as they are compiled.
LACKING_NAMES = """
    DataCopyCO12DstParams DataCopyEnhancedParams GroupBarrier ListTensorDesc LoadData3DParamsV1 LoadData3DParamsV2
    LoadData3DParamsV2Pro Matmul MatmulApiTiling MatmulConfig MatmulImpl MatmulType MicroAPI MrgSort4Info
    MrgSortSrcList MultiCoreMatmulTiling Mutex REGIST_MATMUL_OBJ Reg Simt SliceInfo SoftMaxTiling TCubeTiling
    CFG_MDL CFG_NORM __simd_vf__ __simt_vf__ matmul matmul_tiling
""".split()  # noqa: SIM905
LACKING_FAMILIES = ("asc_", "aclmdl", "aclrtc")  # the C API, captured graphs, and run-time compilation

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
    rows = [
        f'VT_{"MIXED_" * bool(row.converts)}{_MACROS[row.form]}({name}, "{row.name}")\n'
        for row in table.ROWS.values()
        for name in row.cpp
    ]
    lacking = [f"VT_LACKS({name})\n" for name in LACKING_CALLS]
    aliases = {name: f'#include "{ours}"\n' for ours, names in _ALIASES.items() for name in names.split()}
    return {"vt/rows.h": "".join(rows), "vt/lacking_calls.h": "".join(lacking), **aliases}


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
