"""`vtlib sample`: the vendor's tiling sample, from its input files to its verdict."""

from argparse import Namespace

from vtlib.kernels.sample import run_sample, sample_data
from vtlib.messages import tr
from vtlib.tiling.vector import tile_vector

from ..verify import compare
from .arguments import Commands, command, path, scenario


def add_commands(commands: Commands) -> None:
    add = command(commands, sample).add_argument
    add("scenario", metavar="N", help=tr("the scenario, 0 to 3"))
    add("--chip", default="dav-2201", help=tr("dav-2201 (the default), dav-3510 or a chip's name"))
    add(
        "--out", type=path, default=".", metavar="DIR", help=tr("where input/ and output/ go (default: here)")
    )


def sample(options: Namespace) -> int:
    """Make the sample's input and golden files, run its Add on the emulator, and check the output."""
    x, y, golden = sample_data(scenario(options.scenario))
    plan = tile_vector(len(x))
    z, run = run_sample(x, y, plan, chip=options.chip)
    files = {
        "input/input_x.bin": x,
        "input/input_y.bin": y,
        "output/golden.bin": golden,
        "output/output.bin": z,
    }
    for name, array in files.items():
        file = options.out / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(array.astype("<f2").tobytes())
    comparison = compare(z, golden, plan)
    wrote = tr("wrote {files} in {folder}", files=", ".join(files), folder=options.out.resolve())
    print(plan, run, wrote, comparison.report, sep="\n")
    return 0 if comparison.passed and run.ok else 1
