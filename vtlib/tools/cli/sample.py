"""`vtlib sample`: the vendor's tiling sample, from its input files to its verdict."""

from argparse import Namespace
from pathlib import Path

from vtlib import hardware
from vtlib.messages import tr
from vtlib.tiling.vector import tile_vector
from vtlib.tools.arrays import open_pair
from vtlib.tools.cli.arguments import Commands, command, scenario
from vtlib.tools.verify import compare


def add_commands(commands: Commands) -> None:
    parser = command(commands, sample)
    parser.add_argument("scenario", metavar="N", help=tr("the scenario, 0 to 3"))
    parser.add_argument(
        "--chip", default="dav-2201", help=tr("dav-2201 (the default), dav-3510 or a chip's name")
    )
    parser.add_argument(
        "--out", default=".", metavar="DIR", help=tr("where input/ and output/ go (default: here)")
    )


def sample(options: Namespace) -> int:
    """Make the sample's input and golden files, run its Add on the emulator, and check the output."""
    from vtlib.kernels.sample import run_sample, sample_data

    chip, out = hardware.chip(options.chip), Path(options.out).expanduser()
    x, y, golden = sample_data(scenario(options.scenario))
    plan = tile_vector(len(x))
    z, run = run_sample(x, y, plan, chip=chip)
    files = {
        "input/input_x.bin": x,
        "input/input_y.bin": y,
        "output/golden.bin": golden,
        "output/output.bin": z,
    }
    for name, array in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(array.astype("<f2").tobytes())
    comparison = compare(*open_pair(out / "output/output.bin", out / "output/golden.bin"), plan)
    print(
        plan,
        run,
        tr("wrote {files} in {folder}", files=", ".join(files), folder=out.resolve()),
        comparison,
        sep="\n",
    )
    return 0 if comparison.passed and run.ok else 1
