"""A program that is ready to run. As the vendor does, it compiles a kernel once for each kind of core."""

from functools import cache, lru_cache, partial
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from clang.cindex import Cursor, CursorKind

from vtlib.emulator import BLOCKS
from vtlib.hardware import Chip

from .binaries import RejectedError, binary
from .diagnostics import Errors, errors_in, explain_output, narrowings, quoted
from .errors import CompileError
from .marks import Statement
from .reach import Reach
from .rewrite import launch_at, rewritten
from .sites import Site
from .sources import Variants
from .template_keys import selected_types
from .unit import Unit

_MATMUL_LAUNCHES = {"vt_matmul_is_served": "MIX_AIC_1_2", "vt_matmul_is_on_cube": "AIC_ONLY"}


class BuiltKernel(NamedTuple):
    parameters: list[str]
    keys: set[int]
    kernel_types: dict[int, str]  # names of `asc.KernelType`, by tiling key, and -1 for any other

    def kernel_type(self, key: int) -> str:
        return self.kernel_types.get(key, self.kernel_types[-1])


class Build:
    """`main` is the body of a main function, which joins the first source. With `entry`, only that kernel is run."""

    def __init__(self, sources: tuple[Variants, ...], chip: Chip, main: str = "", entry: str = "") -> None:
        self.chip = chip
        self._statements: list[Statement] = []
        self.site = cache(partial(Site, statements=self._statements))
        self.kernels: dict[str, BuiltKernel] = {}
        self._entry = entry
        self._refusals: Errors = {}
        self.chip_refusals: Errors = {}  # they wait for a launch, which may be on another chip
        for source in sources:
            named = {kernel.name: kernel.parameters for unit in source for kernel in unit.kernels}
            for name, parameters in named.items():
                if entry in ("", name):
                    vector = self._reaches(source.vector, name)
                    cube = vector if source.cube is source.vector else self._reaches(source.cube, name)
                    self.kernels[name] = _built_kernel([*parameters], vector, cube)
                if entry == name:
                    self.kernels[name].kernel_types.update(selected_types(source.vector))
        kernel_types = (name for kernel in self.kernels.values() for name in kernel.kernel_types.values())
        kinds = {is_cube for name in kernel_types for is_cube in BLOCKS[name]}
        self.units = [source.cube if kinds == {True} else source.vector for source in sources]
        builds = [self.units]
        if {True, False} <= kinds and any(source.cube is not source.vector for source in sources):
            builds.append([source.cube for source in sources])
        self._builds = [(units, self._rewritten(units, main)) for units in builds]
        self._files: dict[Path, object] = {}  # each with its stamp
        self.files()
        if self._refusals:
            raise CompileError(quoted(self._refusals))

    def files(self) -> list[Path]:
        """The program, and any library that its Cube cores run. They are made again if the cache has lost them."""
        if not self._files or any(_stamp(file) != stamp for file, stamp in self._files.items()):
            self._files = {file: _stamp(file) for file in starmap(self._compiled, self._builds)}
        return [*self._files]

    def _compiled(self, units: list[Unit], texts: list[bytes]) -> Path:
        try:  # the vendor links a host's files into several libraries, so they may repeat a definition
            return binary(texts, is_library=units is not self.units, may_repeat=not self.kernels)
        except RejectedError as rejected:
            said = str(rejected)
        for unit in units:
            if any(f"{file}:" in said for file in unit.lines.files) and (errors := errors_in(unit, said)):
                raise CompileError(quoted(errors))
        raise CompileError(explain_output(said, [file for unit in units for file in unit.lines.files]))

    def _reaches(self, unit: Unit, name: str) -> list[Reach]:
        """One for each instance of the kernel that the source has."""
        uses = [launch_at(unit, end) for end in unit.launches if not self._entry]
        uses += [part for node in unit.instances for part in node.walk_preorder()]
        instances: list[Cursor] = [node.referenced for node in uses]
        instances += [kernel.node for kernel in unit.kernels]
        instances = [node for node in instances if node and node.spelling == name and node.is_definition()]
        concrete = {node.hash: node for node in instances if node.kind == CursorKind.FUNCTION_DECL}
        reaches = [Reach(unit, node, self.chip) for node in concrete.values() or instances]
        for reach in reaches:
            self._refusals |= reach.refusals
            self.chip_refusals |= reach.chip_refusals
        self.chip_refusals |= narrowings(unit)
        return reaches

    def _rewritten(self, units: list[Unit], main: str) -> list[bytes]:
        launched = {
            name for name in self.kernels for unit in units if f"vt_launch_{name}(".encode() in unit.text
        }
        texts = [rewritten(unit, self._statements, launched, bool(self._entry)) for unit in units]
        if main:
            texts[0] += f'\n# 1 "<ours>"\nint main() {{ {main}; }}\n'.encode()
        return texts


built = lru_cache(maxsize=32)(Build)


def _stamp(file: Path) -> object:
    return file.is_file() and (file.stat().st_mtime_ns, file.stat().st_size)


def _built_kernel(parameters: list[str], vector: list[Reach], cube: list[Reach]) -> BuiltKernel:
    """A kernel that names no type has the kinds of core that it gives work to. With one build, the engine decides."""
    kernel_types = {-1: ""}
    if cube is not vector:
        kernel_types[-1] = "MIX_AIV_1_0"
        if any(reach.uses_cube for reach in cube):
            kernel_types[-1] = "MIX_AIC_1_2" if any(reach.calls for reach in vector) else "AIC_ONLY"
    keys: set[int] = set()
    for reach in cube + vector:
        for call in reach.calls & _MATMUL_LAUNCHES.keys():
            kernel_types[-1] = _MATMUL_LAUNCHES[call]
        kernel_types |= reach.kernel_types
        keys |= reach.keys
    return BuiltKernel(parameters, keys, kernel_types)
