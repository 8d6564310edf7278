import numpy as np
import pytest

import vtlib

CALLS = {
    "best": lambda n: vtlib.best_cube(n(4096), n(4096), n(4096), cores=n(20)),
    "repaired": lambda n: vtlib.repaired_cube(n(4096), n(4096), n(4096), step_k=n(32)).tiling,
    "greedy": lambda n: vtlib.greedy_cube(n(4096), n(4096), n(4096), n(32)).tiling,
    "comparison": lambda n: vtlib.compare_cube({"one": (n(4096),) * 3}),
    "pipeline": lambda n: vtlib.ideal_pipeline(n(4), n(32000), n(32000), n(32000)),
    "span": lambda n: vtlib.tile_vector(10**10, n(8), n(3200)).span(n(7)),
    "layout": lambda n: vtlib.layout_ub({"x": n(32767), "y": n(32767)}, n(2)),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("kind", [np.int16, np.uint32])
def test_numpys_integers_give_what_pythons_do(call, kind):
    assert call(kind) == call(int)


@pytest.mark.parametrize("core", [8, -1, 0.5])
def test_a_core_that_is_not_in_the_plan_has_no_span(core):
    with pytest.raises(ValueError, match="core must be"):
        vtlib.tile_vector(256_000).span(core)
