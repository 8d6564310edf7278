"""Scenario 3's tiles under JAX Pallas's TPU interpreter, with race detection. Compiling is not timed."""

import jax
import numpy as np
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu


def add_tile(x, y, z):
    z[...] = x[...] + y[...]


def adder(x, y, plan):
    tiles = pl.cdiv(len(x), plan.tile)
    padded = [np.pad(array, (0, tiles * plan.tile - len(x))) for array in (x, y)]
    block = pl.BlockSpec((plan.tile,), lambda i: (i,))
    call = pl.pallas_call(
        add_tile,
        out_shape=jax.ShapeDtypeStruct(padded[0].shape, x.dtype),
        grid=(tiles,),
        in_specs=[block, block],
        out_specs=block,
        interpret=pltpu.InterpretParams(detect_races=True),
    )
    compiled = jax.jit(call)
    return lambda: np.asarray(compiled(*padded))[: len(x)]
