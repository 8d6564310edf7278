"""Writes the C++ declaration of each enum, struct and call from its description in `vtlib.asc`."""

from collections.abc import Collection, Iterator, Mapping
from enum import Enum
from functools import cache
from itertools import combinations, product
from typing import Any, TypeVar, get_args

from vtlib.asc.adv.params import Tiling
from vtlib.asc.adv.routines import ROUTINES
from vtlib.asc.calls import CALLS, Call, Form
from vtlib.asc.enums import Enumeration, KernelType
from vtlib.asc.marks import STATIC, Alias, In, InCpp, S, T, U, V, Whole
from vtlib.asc.operands import View
from vtlib.asc.parameters import NO_DEFAULT, Parameter, parameters_of
from vtlib.asc.params import Params
from vtlib.hardware import DType, PerChip

from .spelling import call_names, enum_name, field_name, structs

# Calls that compile, and are refused where a core reaches one.
LACKING_CALLS = """
    AddDeqRelu AdjustSoftMaxRes AscendAntiQuant AscendDequant AscendQuant AtomicAdd AtomicCas AtomicExch AtomicMax
    AtomicMin BatchNorm BilinearInterpolation CastDeq CastDequant DataCachePreload DeepNorm DropOut Gatherb
    IBSet IBWait InitDetermineComputeWorkspace LayerNormGrad LoadDataWithSparse MmadWithSparse MrgSort4 Normalize
    NotifyNextBlock Pad ProposalConcat ProposalExtract RpSort16 Scatter SelectWithBytesMask SetFixPipeConfig
    SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetFmatrix SetHF32Mode SetHF32TransMode SetLoadDataBoundary
    SetLoadDataPaddingValue SetLoadDataRepeat SetMMLayoutTransform SetNextTaskStart SoftmaxFlashV3 TopK UnPad
    WaitPreBlock WaitPreTaskEnd
""".split()  # noqa: SIM905

# Types, namespaces and constants that are refused as they are compiled.
LACKING_NAMES = """
    BatchMatmulTiling Conv3D DataCopyCO12DstParams DataCopyEnhancedParams GroupBarrier ListTensorDesc
    LoadData3DParamsV1 LoadData3DParamsV2 LoadData3DParamsV2Pro MatmulCallBackFunc MatmulPolicy MicroAPI
    Mutex Reg Simt SliceInfo SparseMatmulType __simd_vf__ __simt_vf__
""".split()  # noqa: SIM905
LACKING_FAMILIES = ("asc_", "aclmdl", "aclrtc")  # the C API, captured graphs, and run-time compilation
_NUMBERS = {int: "int64_t", bool: "bool", float: "float"}


@cache
def generated_headers() -> dict[str, str]:
    enums = [kind for kind in Enumeration.__subclasses__() if kind is not KernelType]
    tilings = Tiling.__subclasses__()
    calls = {path: call for path, call in CALLS.items() if path.removeprefix("adv.") == call.name.lower()}
    methods = {f".{call.name}": call for path, call in CALLS.items() if path.startswith("Matmul.")}
    headers = {
        "types": [*map(_enum, enums), *(_struct(kind) for kind in structs() if kind not in tilings)],
        "tilings": ["#pragma once", *map(_tiling, tilings)],
        "calls": [*_functions(calls), *(f"VT_LACKS({name})" for name in LACKING_CALLS)],
        "matmul": [*_functions(methods)],
        "sizes": [
            f'VT_SIZES({name}, "{routine}")'
            for routine in ROUTINES
            for name in call_names(calls[f"adv.{routine}"])
            if not name.startswith("Clamp")  # these share GetClampMaxMinTmpSize
        ],
    }
    return {f"vt/described_{name}.h": "\n".join(lines) for name, lines in headers.items()}


def usage(name: str) -> list[str]:
    """The forms of the call that has this name, if one has."""
    forms = (form for call in CALLS.values() if name in call_names(call) for form in call.forms)
    return [f"{name}({', '.join(field_name(each.name) for each in _taken(form, ()))})" for form in forms]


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


def _tiling(kind: type[Tiling]) -> str:
    """The host and the kernel know it by one name, in several namespaces."""
    accessors = "".join(
        f"void set_{name}({_type(field)} value) {{ {name} = value; }} auto get_{name}() const {{ return {name}; }}"
        for field in parameters_of(kind)
        for name in [_member(kind, field.name)]
    )
    saving = "size_t GetDataSize() const { return sizeof *this; } void SaveToBuffer(void* to, size_t) const { __builtin_memcpy(to, this, sizeof *this); }"  # noqa: E501
    aliases = "".join(f"using {name} = AscendC::{kind.__name__};" for name in (kind.__name__, *kind.aliases))
    spaces = "".join(f"namespace {space} {{ {aliases} }}" for space in ("optiling", "AscendC::tiling"))
    return _struct(kind, accessors + saving) + aliases + spaces


def _struct(kind: type[Params], methods: str = "") -> str:
    """A field is as narrow as the vendor's, so that a value too large for it wraps here as well."""
    fields = parameters_of(kind)
    positional = " ".join(
        field.name for field in fields if not field.is_keyword_only and field.kind is not DType
    )
    constructors = [_constructor(kind, names.split()) for names in kind.constructors or [positional]]
    python_names = " ".join(field.name for field in fields)
    values = ", ".join(_member(kind, field.name) for field in fields)
    return f"""namespace AscendC {{ {"template <class T>" if _has_element(kind) else ""} struct {kind.__name__} {{
    {" ".join(_field(field, _member(kind, field.name)) for field in fields)}
    {kind.__name__}() = default;
    {" ".join(constructors)} {methods}
    void vt_put() const {{ vt::put_list("{kind.__name__} {python_names}", {values}); }}
}}; }}"""


def _member(kind: type[Params], name: str) -> str:
    return getattr(kind, "cpp_names", {}).get(name) or field_name(name)


def _field(field: Parameter, name: str) -> str:
    if field.kind is DType:
        return "static constexpr vt::Name dtype = vt::dtype<T>;"
    declaration = f"{_type(field)} {name}{_default(field) or '{}'}"
    alias = field.mark(Alias)
    return f"union {{ {declaration}, {field_name(alias.name)}; }};" if alias else f"{declaration};"


def _constructor(kind: type[Params], python_names: list[str]) -> str:
    names = [_member(kind, name) for name in python_names]
    types = {
        _member(kind, field.name): _type(field) for field in parameters_of(kind) if field.kind is not DType
    }
    parameters = ", ".join(f"{types[name]} {name}In" for name in names)
    assignments = " ".join(f"{name} = {name}In;" for name in names)
    return f"constexpr {kind.__name__}({parameters}) {{ {assignments} }}"


def _has_element(kind: type[Params]) -> bool:
    return any(field.mark(InCpp) == InCpp("T") for field in parameters_of(kind))


def _functions(calls: Mapping[str, Call]) -> Iterator[str]:
    """C++ has an overload without each choice of the parameters that may be None."""
    for path, call in calls.items():
        for name, form in product(call_names(call), call.forms if call.is_declared else ()):
            optional = [each for each in form.parameters if each.default is None and each.kind is not DType]
            for count in range(len(optional) + 1):
                yield from (
                    _function(name, path, form, left_out) for left_out in combinations(optional, count)
                )


def _taken(form: Form, left_out: Collection[Parameter]) -> list[Parameter]:
    """What stands between the brackets, in C++'s order."""
    taken = [
        parameter
        for parameter in form.parameters
        if parameter.name != "self"
        and STATIC not in parameter.marks
        and parameter.kind is not DType
        and parameter not in left_out
    ]
    for moved in taken.copy():
        if follows := _in_cpp(moved).follows:
            taken.remove(moved)
            places = [
                place for place, other in enumerate(taken, 1) if other.kind is View or other.name == follows
            ]
            taken.insert(places[-1], moved)
    return taken


def _function(name: str, path: str, form: Form, left_out: Collection[Parameter]) -> str:
    template = ", ".join(_template_parameters(form))
    parameters = [
        f"{_parameter_type(parameter, form)} {field_name(parameter.name)}{_default(parameter)}"
        for parameter in _taken(form, left_out)
    ]
    sent = _sent(path, form, left_out)
    returned = "void"
    body = f"vt::send({sent});"
    if form.returns in _NUMBERS:
        returned = _NUMBERS[form.returns]
        body = f"return vt::ask({sent});"
    elif form.returns is not None:  # through a last parameter
        parameters.append(f"{get_args(form.returns)[1].type} result")
        body = f"result = vt::ask({sent});"
    head = f"template <{template}>" if template else "inline"
    return f"{head} {returned} {name}({', '.join(parameters)}) {{ {body} }}"


def _template_parameters(form: Form) -> Iterator[str]:
    """A method's element types are all deduced, so they come last."""
    variables = {part for parameter in form.parameters for part in (parameter.kind, parameter.element)}
    leading = set() if form.parameters and form.parameters[0].name == "self" else {S, T, U}
    yield from sorted(f"class {variable.__name__}" for variable in variables & leading)
    for parameter in form.parameters:
        name = field_name(parameter.name)
        if parameter.kind is DType:
            yield "class Dtype"
        elif STATIC in parameter.marks and issubclass(parameter.kind, Params):
            yield f"{_parameter_type(parameter, form)} {name} = vt::DEFAULT<{parameter.kind.__name__}>"
        elif STATIC in parameter.marks:
            yield f"{_type(parameter)} {name}{_default(parameter)}"
    yield from (f"class {variable.__name__}" for variable in variables & {T, V} - leading)


def _sent(path: str, form: Form, left_out: Collection[Parameter]) -> str:
    """In Python's order: by place up to a switch or a gap, and from there on by the names that follow the path."""
    values = []
    by_name = False
    for parameter in form.parameters:
        by_name |= parameter in left_out or (STATIC in parameter.marks and parameter.kind is bool)
        if parameter not in left_out:
            name = "vt_self()" if parameter.name == "self" else field_name(parameter.name)
            value = _in_cpp(parameter).sent.format(name=name)
            values.append("vt::dtype<Dtype>" if parameter.kind is DType else value)
            path += f" {parameter.name}" * by_name
    return ", ".join([f'"{path}"', *values])


def _in_cpp(parameter: Parameter) -> InCpp:
    return parameter.mark(InCpp) or InCpp()


def _parameter_type(parameter: Parameter, form: Form) -> str:
    kind = parameter.kind
    if kind is View:
        place = parameter.mark(In)
        element = parameter.element.__name__ + ("" if isinstance(parameter.element, TypeVar) else "_t")
        tensor = "LocalTensor" if place and "GM" not in place.memories + place.unemulated else "vt::Tensor"
        return f"const {tensor}<{element}>&"
    if isinstance(kind, TypeVar):  # a tensor decides it, if there is one
        is_decided = any(other.element is kind for other in form.parameters)
        return f"const vt::Scalar<{kind.__name__}>&" if is_decided else kind.__name__
    if kind in structs():
        return f"const {kind.__name__}{'<T>' if _has_element(kind) else ''}&"
    return _type(parameter)


def _type(parameter: Parameter) -> str:
    if given := _in_cpp(parameter).type:
        return given
    if by_chip := parameter.mark(PerChip):
        return f"std::conditional_t<__NPU_ARCH__ == 3510, {by_chip.on_3510.cpp}, {by_chip.on_2201.cpp}>"
    if whole := parameter.mark(Whole):
        return whole.cpp
    return enum_name(parameter.kind) if issubclass(parameter.kind, Enum) else _NUMBERS[parameter.kind]


def _default(parameter: Parameter) -> str:
    given = _in_cpp(parameter).default
    value = parameter.default if given is None else given
    return "" if value is NO_DEFAULT or value is None else f" = {_literal(value)}"


def _literal(value: Any) -> str:
    if isinstance(value, Params):
        return "{}"
    return f"{enum_name(type(value))}::{value.name}" if isinstance(value, Enum) else str(value).lower()
