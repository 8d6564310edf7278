"""Writes the C++ declaration of each enum, struct and call from its description in `vtlib.asc`."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import Any, TypeVar, get_args

from vtlib.asc.calls import CALLS, Call, Form
from vtlib.asc.enums import Enumeration, KernelType
from vtlib.asc.marks import STATIC, Alias, In, InCpp, S, T, U, V, Whole
from vtlib.asc.operands import View
from vtlib.asc.parameters import NO_DEFAULT, Parameter, parameters_of
from vtlib.asc.params import Params
from vtlib.cpp.spelling import call_names, enum_name, field_name
from vtlib.hardware import DType, PerChip

# Calls that compile, and are refused where a core reaches one.
LACKING_CALLS = """
    Acos Acosh AddDeqRelu AscendAntiQuant AscendDequant AscendQuant Asin Asinh Atan Atanh AtomicAdd AtomicCas
    AtomicExch AtomicMax AtomicMin BatchNorm BilinearInterpolation BroadCast Broadcast CastDeq CastDequant ClampMax
    ClampMin Concat Cos Cosh CumSum DataCachePreload DeepNorm Digamma DropOut Erf Erfc Extract FasterGelu
    FasterGeluV2 Floor Fmod Frac Gatherb GeGLU Gelu
    GetSystemCycle IBSet IBWait InitDetermineComputeWorkspace
    InitGlobalMemory InitOutput LayerNorm Lgamma LoadDataWithSparse Log Log10 Log2 LogSoftMax Mean MmadWithSparse
    MrgSort MrgSort4 NotifyNextBlock PopStackBuffer Power ProposalConcat ProposalExtract ReGlu RmsNorm Round
    RpSort16 Scatter SelectWithBytesMask SetFixPipeConfig SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetFmatrix
    SetLoadDataBoundary SetLoadDataPaddingValue SetLoadDataRepeat SetMMLayoutTransform
    SetHF32Mode SetHF32TransMode SetNextTaskStart Sigmoid Sign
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
    enums = [kind for kind in Enumeration.__subclasses__() if kind is not KernelType]
    functions = [
        call for path, call in CALLS.items() if path == call.name and path.islower() and call.is_declared
    ]
    declarations = [
        *(
            _function(name, call, form)
            for call in functions
            for name in call_names(call)
            for form in call.forms
        ),
        *(f"VT_LACKS({name})" for name in LACKING_CALLS),
    ]
    return {
        "vt/described_types.h": "\n".join([*map(_enum, enums), *map(_struct, Params.__subclasses__())]),
        "vt/described_calls.h": "\n".join(declarations),
    }


def _enum(kind: type[Enumeration]) -> str:
    """A member is sent by its name in Python. The compiler's own enums, which have no class, stand in no namespace."""
    members = list(kind)
    values = (f"{name.lstrip('_')} = {members.index(member)}" for name, member in kind.__members__.items())
    paths = (f'"{kind.__name__}.{member.name.lstrip("_")}"' for member in members)
    name = enum_name(kind)
    declaration = f"""{kind.__cpp__.format(name=name)} {{ {", ".join(values)} }};
inline void vt_put({name} member) {{
    static const char* paths[] = {{{", ".join(paths)}}};
    vt::put(unsigned(member) < {len(members)} ? paths[int(member)] : "{kind.__name__}.Unknown");
}}"""
    return f"namespace AscendC {{ {declaration} }}" if "class" in kind.__cpp__ else declaration


def _struct(kind: type[Params]) -> str:
    """A field is as narrow as the vendor's, so that a value too large for it wraps here as well."""
    fields = parameters_of(kind)
    positional = " ".join(
        field.name for field in fields if not field.is_keyword_only and field.kind is not DType
    )
    constructors = [_constructor(kind.__name__, names.split()) for names in kind.constructors or [positional]]
    python_names = ", ".join(field.name for field in fields)
    values = ", ".join(field_name(field.name) for field in fields)
    return f"""namespace AscendC {{ {"template <class T>" if _has_element(kind) else ""} struct {kind.__name__} {{
    {" ".join(map(_field, fields))}
    {kind.__name__}() = default;
    {" ".join(constructors)}
    void vt_put() const {{ vt::put_struct("{kind.__name__}", "{python_names}", {values}); }}
}}; }}"""


def _field(field: Parameter) -> str:
    if field.kind is DType:
        return "static constexpr vt::Name dtype = vt::dtype<T>;"
    declaration = f"{_type(field)} {field_name(field.name)}{_default(field) or '{}'}"
    alias = field.mark(Alias)
    return f"union {{ {declaration}, {field_name(alias.name)}; }};" if alias else f"{declaration};"


def _constructor(struct: str, python_names: list[str]) -> str:
    names = list(map(field_name, python_names))
    types = ", ".join(f"class {name}Type" for name in names)
    parameters = ", ".join(f"{name}Type {name}In" for name in names)
    assignments = " ".join(f"{name} = decltype({name})({name}In);" for name in names)
    return f"template <{types}> constexpr {struct}({parameters}) {{ {assignments} }}"


def _has_element(kind: type[Params]) -> bool:
    return any(field.mark(InCpp) == InCpp("T") for field in parameters_of(kind))


def _function(name: str, call: Call, form: Form) -> str:
    template = ", ".join(_template_parameters(form))
    taken = [
        parameter
        for parameter in form.parameters
        if STATIC not in parameter.marks and parameter.kind is not DType
    ]
    parameters = [
        f"{_parameter_type(parameter, form)} {field_name(parameter.name)}{_default(parameter)}"
        for parameter in taken
    ]
    sent = ", ".join([f'"{call.name}"', *map(_sent, form.parameters)])
    returned = "void"
    body = f"vt::send({sent});"
    if form.returns is int:
        returned = "int64_t"
        body = f"return vt::ask({sent});"
    elif form.returns is not None:  # through a last parameter
        parameters.append(f"{get_args(form.returns)[1].type} result")
        body = f"result = vt::ask({sent});"
    head = f"template <{template}>" if template else "inline"
    return f"{head} {returned} {name}({', '.join(parameters)}) {{ {body} }}"


def _template_parameters(form: Form) -> Iterator[str]:
    variables = {part for parameter in form.parameters for part in (parameter.kind, parameter.element)}
    yield from sorted(f"class {variable.__name__}" for variable in variables & {S, T, U})
    for parameter in form.parameters:
        if parameter.kind is DType:
            yield "class Dtype"
        elif STATIC in parameter.marks:
            yield f"{_type(parameter)} {field_name(parameter.name)}{_default(parameter)}"
    if V in variables:
        yield "class V"


def _sent(parameter: Parameter) -> str:
    name = field_name(parameter.name)
    if STATIC in parameter.marks and parameter.kind is bool:
        return f'vt::keyword("{parameter.name}", {name}, {name} != {_literal(parameter.default)})'
    return "vt::dtype<Dtype>" if parameter.kind is DType else name


def _parameter_type(parameter: Parameter, form: Form) -> str:
    kind = parameter.kind
    if kind is View:
        place = parameter.mark(In)
        element = parameter.element.__name__ + ("" if isinstance(parameter.element, TypeVar) else "_t")
        return f"const {'LocalTensor' if place and 'GM' not in place.memories else 'vt::Tensor'}<{element}>&"
    if isinstance(kind, TypeVar):  # a tensor decides it, if there is one
        is_decided = any(other.element is kind for other in form.parameters)
        return f"const vt::Scalar<{kind.__name__}>&" if is_decided else kind.__name__
    if issubclass(kind, Params):
        return f"const {kind.__name__}{'<T>' if _has_element(kind) else ''}&"
    return _type(parameter)


def _type(parameter: Parameter) -> str:
    if (given := parameter.mark(InCpp)) and given.type:
        return given.type
    if by_chip := parameter.mark(PerChip):
        return f"std::conditional_t<__NPU_ARCH__ == 3510, {by_chip.on_3510.cpp}, {by_chip.on_2201.cpp}>"
    if whole := parameter.mark(Whole):
        return whole.cpp
    return (
        enum_name(parameter.kind)
        if issubclass(parameter.kind, Enum)
        else {int: "int64_t", bool: "bool"}[parameter.kind]
    )


def _default(parameter: Parameter) -> str:
    given = parameter.mark(InCpp)
    value = given.default if given and given.default is not None else parameter.default
    return "" if value is NO_DEFAULT else f" = {_literal(value)}"


def _literal(value: Any) -> str:
    return f"{enum_name(type(value))}::{value.name}" if isinstance(value, Enum) else str(value).lower()
