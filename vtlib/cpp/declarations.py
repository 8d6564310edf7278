"""The headers that are written from tables: the vector calls, and the calls that we lack."""

from functools import cache

from vtlib.emulator.vector import table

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


@cache
def generated_headers() -> dict[str, str]:
    rows = [
        f'VT_{"MIXED_" * bool(row.converts)}{_MACROS[row.form]}({name}, "{row.name}")\n'
        for row in table.ROWS.values()
        for name in row.cpp
    ]
    lacking = [f"VT_LACKS({name})\n" for name in LACKING_CALLS]
    return {"vt/rows.h": "".join(rows), "vt/lacking_calls.h": "".join(lacking)}
