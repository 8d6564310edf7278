"""What the vendor's build refuses in an operator's folder, though each of its files compiles."""

import re
from collections.abc import Iterator

from vtlib.emulator import Finding
from vtlib.hardware import Chip
from vtlib.messages import tr

from .definition import Definition
from .host import TilingFunction
from .kernel import CppKernel
from .tiling_data import unregistered_struct

_WORD_BREAK = re.compile("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def packaging_findings(
    kernel: CppKernel, tiling: TilingFunction, definition: Definition, chip: Chip
) -> Iterator[Finding]:
    for words in *_uneven_lists(definition), *_unmatched_names(kernel, tiling, definition.name, chip):
        yield Finding("unsupported", "error", words)
    if not definition.chips:  # a file that we do not compile may yet register one
        words = tr(
            "{name}'s OpDef names no chip, so the vendor builds it for none. Add this->AICore().AddConfig(...), "
            'with "ascend910b" or "ascend950".',
            name=definition.name,
        )
        yield Finding("unsupported", "warning", words)


def _unmatched_names(kernel: CppKernel, tiling: TilingFunction, name: str, chip: Chip) -> Iterator[str]:
    """The build finds the kernel and the tiling struct by the operator's name."""
    names_its_kernel = any(host.mentions("opInterface") for host in tiling.sources)
    if not (is_same_name(kernel.__name__, name) or names_its_kernel):
        yield tr(
            "the vendor's build looks for {name}'s kernel under the name {wanted}, and this one is {kernel}. "
            "Rename it, and its file.",
            name=name,
            wanted=_WORD_BREAK.sub("_", name).lower(),
            kernel=kernel.__name__,
        )
    struct = unregistered_struct(tuple(host.unit(chip) for host in tiling.sources), name)
    if struct and not kernel.sources.mentions("REGISTER_TILING_DEFAULT"):
        yield tr(
            "no tiling struct is registered for {name}, so the vendor's build gives its kernel none. "
            "Put REGISTER_TILING_DATA_CLASS({name}, {struct}) after the struct.",
            name=name,
            struct=struct,
        )


def _uneven_lists(definition: Definition) -> Iterator[str]:
    lists = {
        length: f"{parameter.name}.{call}"
        for parameter in reversed(definition.inputs + definition.outputs)
        if not (parameter.is_scalar or parameter.follows)
        for call, length in parameter.list_lengths.items()
    }
    if len(lists) > 1:
        yield tr(
            "{name}'s OpDef lists {most} in {long} and {least} in {short}, which the vendor's build refuses. "
            "Each place in those lists is one combination, so repeat entries until all are equally long.",
            name=definition.name,
            most=max(lists),
            long=lists[max(lists)],
            least=min(lists),
            short=lists[min(lists)],
        )


def is_same_name(first: str, second: str) -> bool:
    """The operator `AddCustom` has the kernel `add_custom`."""
    return first.replace("_", "").lower() == second.replace("_", "").lower()
