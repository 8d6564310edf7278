"""`signatures.txt` has the parameters of release 0.1.0's functions, classes and methods.

`name?` has a default, and `*name` is given by keyword only.
"""

import inspect
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

import vtlib
from vtlib.hardware.cube_rates import CubeRates
from vtlib.hardware.rates import Rates
from vtlib.kernels.matmul import run_matmul
from vtlib.kernels.sample import run_sample, sample_data

LINES = [line.split() for line in Path(__file__).with_name("signatures.txt").read_text().splitlines()]
RELEASED = {path: parameters for path, *parameters in LINES}

# A released parameter, and the newer one in its place that takes its values too.
SHARED_PLACES = {
    "vtlib.asc:GlobalTensor.get_value": {"offset": "index"},
    "vtlib.asc:GlobalTensor.set_value": {"offset": "index"},
    "vtlib.asc:mmad": {"params": "bias"},
    "vtlib.views.explore:cube_search": {"search": "m"},
}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_call_gives_each_argument_to_the_same_parameter(path):
    signature, parameters = inspect.signature(resolve_name(path)), RELEASED[path]
    in_order = [
        SHARED_PLACES.get(path, {}).get(it.strip("?"), it.strip("?")) for it in parameters if it[0] != "*"
    ]
    assert list(signature.bind_partial(*in_order).arguments) == in_order

    by_place = [it.name for it in signature.parameters.values() if it.kind is it.POSITIONAL_ONLY]
    for given in (parameters, [it for it in parameters if not it.endswith("?")]):
        signature.bind(*by_place, **{it.strip("*?"): None for it in given if it not in by_place})


def test_a_chip_with_only_the_released_rates_is_timed():
    chip = vtlib.chip()
    rates, cube_rates = (
        kind(*(getattr(today, it) for it in RELEASED[f"{kind.__module__}:{kind.__name__}"]))
        for kind, today in [(Rates, chip.rates), (CubeRates, chip.cube_rates)]
    )
    own = replace(chip, rates=rates, cube_rates=cube_rates)
    x, y, _ = sample_data(3)
    square = np.ones((256, 256), np.float16)

    def durations_us(chip):
        tiling = vtlib.CubeTiling(256, 256, 256, chip=chip)
        added = run_sample(x, y, vtlib.tile_vector(len(x)), chip)[1]
        return np.array(
            [added.duration_us, tiling.duration_us, run_matmul(square, square, tiling)[1].duration_us]
        )

    assert all(chip.rates.launch_us.value < durations_us(own))
    assert all(durations_us(own) < durations_us(chip))  # it lacks the finer costs
