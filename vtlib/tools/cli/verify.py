"""`vtlib verify`: an output against its golden file."""

from argparse import Namespace
from pathlib import Path

from vtlib.messages import tr
from vtlib.messages.tools import Arrays
from vtlib.tiling.vector import SAMPLE_LENGTHS, VectorPlan, tile_vector
from vtlib.tools.arrays import ArrayFile, open_pair
from vtlib.tools.cli.arguments import Commands, command, given_sizes, scenario, size
from vtlib.tools.verify import compare


def add_commands(commands: Commands) -> None:
    parser = command(commands, verify)
    parser.add_argument("output", metavar="OUTPUT", help=tr("a raw little-endian .bin file, or a .npy file"))
    parser.add_argument("golden", metavar="GOLDEN", help=tr("likewise"))
    parser.add_argument(
        "--dtype", help=tr("of a raw file (default: that of the other file's .npy, or float16)")
    )
    parser.add_argument("--vendor", action="store_true", help=tr("use the tolerance of the vendor's sample"))
    parser.add_argument(
        "--show", default="100", metavar="N", help=tr("list at most N differences (default: 100)")
    )
    tiling = parser.add_argument_group(
        tr("the tiling"), tr("Give any of these to learn where the differences lie.")
    )
    tiling.add_argument("--cores", help=tr("default: 8"))
    tiling.add_argument("--tile", help=tr("the main tile, in elements (default: 3200)"))
    tiling.add_argument("--scenario", metavar="N", help=tr("the tiling of the sample's scenario N"))


def verify(options: Namespace) -> int:
    """Compare an output with its golden file, exactly by default. Exits with 1 if they differ."""
    show = size("show", options.show, least=0)
    output, golden = open_pair(
        Path(options.output).expanduser(), Path(options.golden).expanduser(), options.dtype
    )
    comparison = compare(output, golden, _plan(options, output), options.vendor, show)
    print(comparison)
    return 0 if comparison.passed else 1


def _plan(options: Namespace, output: ArrayFile) -> VectorPlan | None:
    tiling = given_sizes(options, "cores", "tile")
    if options.scenario is not None:
        length = SAMPLE_LENGTHS[scenario(options.scenario)]
        if length != output.length:
            raise ValueError(Arrays.SCENARIO(scenario=options.scenario, length=length, files=output.length))
    elif not tiling:
        return None
    return tile_vector(output.length, dtype=output.dtype.name, **tiling)
