"""`vtlib verify`: an output against its golden file."""

from argparse import Namespace

from vtlib.messages import tr
from vtlib.tiling.vector import SAMPLE_LENGTHS, tile_vector

from ..arrays import open_pair
from ..verify import compare
from .arguments import Commands, command, given_sizes, path, scenario, size


def add_commands(commands: Commands) -> None:
    parser = command(commands, verify)
    add = parser.add_argument
    add("output", type=path, metavar="OUTPUT", help=tr("a raw little-endian .bin file, or a .npy file"))
    add("golden", type=path, metavar="GOLDEN", help=tr("likewise"))
    add("--dtype", help=tr("of a raw file (default: that of the other file's .npy, or float16)"))
    add("--vendor", action="store_true", help=tr("use the tolerance of the vendor's sample"))
    add("--show", default="100", metavar="N", help=tr("list at most N differences (default: 100)"))
    add = parser.add_argument_group(
        tr("the tiling"), tr("Give any of these to learn where the differences lie.")
    ).add_argument
    add("--cores", help=tr("default: 8"))
    add("--tile", help=tr("the main tile, in elements (default: 3200)"))
    add("--scenario", metavar="N", help=tr("the tiling of the sample's scenario N"))


def verify(options: Namespace) -> int:
    """Compare an output with its golden file, exactly by default. Exits with 1 if they differ."""
    output, golden = open_pair(options.output, options.golden, options.dtype)
    if options.scenario and (length := SAMPLE_LENGTHS[scenario(options.scenario)]) != output.size:
        raise ValueError(
            tr(
                "scenario {scenario} has {length} elements, and the files {files}",
                scenario=options.scenario,
                length=length,
                files=output.size,
            )
        )
    tiling = given_sizes(options, "cores", "tile")
    plan = tile_vector(output.size, dtype=output.dtype.name, **tiling) if tiling or options.scenario else None
    comparison = compare(output, golden, plan, options.vendor, size("show", options.show, least=0))
    print(comparison.report)
    return 0 if comparison.passed else 1
