"""What clangd needs to read a folder of Ascend C."""

from pathlib import Path

from vtlib.hardware import Chip
from vtlib.messages import tr

from .compiler import DIALECT
from .headers import INCLUDE, chip_macros, write_headers
from .project import load_project

_OURS = "-DVT_EDITOR"  # marks a file of flags that we may replace


def write_flags(folder: Path, chip: Chip) -> list[Path]:
    """An operator's kernel gets a file of its own, with its tiling structs and its OpDef's first row of dtypes."""
    written = folder.resolve(strict=True) / ".vtlib-headers"
    flags = [_OURS, "-xc++", DIALECT[0], f"-I{INCLUDE}", f"-I{written}", "-includevt/relay.h"]
    flags += [f"-D{name}={value}" for name, value in chip_macros(chip).items()]
    files = {folder / "compile_flags.txt": flags}
    more = {}
    if (folder / "op_kernel").is_dir():
        operator = load_project(folder.resolve(), "", {}, [], None)
        more = {"vt_structs.h": operator.kernel.structs(chip, 0), **operator.kernel.sources.stand_ins}
        macros = operator.kernel.macros(operator.definition.rows[0], 0)
        files[folder / "op_kernel/compile_flags.txt"] = [
            *flags,
            *(f"-D{name}={value}" for name, value in macros.items()),
            "-includekernel_operator.h",
            "-includevt_structs.h",
        ]
    for file in files:
        if file.exists() and not file.read_bytes().startswith(_OURS.encode()):
            raise ValueError(
                tr("{file} is there already, and is not vtlib's. Move it away first.", file=file)
            )
    write_headers(written, more)
    for file, lines in files.items():
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return list(files)
