"""Random legal Cube tilings, good and bad, for the tests and the benchmark."""

import math

import vtlib


def random_tiling(chance, least=512, most=2048, most_steps=math.inf):
    while True:
        chip = vtlib.chip(chance.choice(["910B1", "950PR"]))
        m, n, k = (chance.choice([least, most // 2, chance.randint(least, most)]) for _ in "mnk")
        dtype = chance.choice(["float16"] * 4 + ["bfloat16", "int8", "float32"])
        b_transposed = dtype in ("int8", "float32") or chance.random() < 0.5
        base_m, base_n, base_k = (
            chance.choice([32, 64, 128, 256, 16 * chance.randint(1, 20)]) for _ in "mnk"
        )
        cores = chance.choice([1, chip.cube_cores, chip.cube_cores, chance.randint(1, chip.cube_cores)])
        down = chance.randint(1, min(cores, 8))
        shares = chance.choice(
            [
                (math.ceil(m / down), math.ceil(n / (cores // down))),
                (base_m * chance.randint(1, 3), base_n * chance.randint(1, 3)),
                (chance.randint(m // 16 + 1, m), chance.randint(n // 16 + 1, n)),
            ]
        )
        step_ka = chance.choice([1, 1, 2, 3, 4, 8, 16])
        steps = (step_ka, chance.choice([step_ka, 1, 2, 3, 4, 8]))
        buffers = (chance.randint(1, 2) for _ in range(3))
        tiling = vtlib.CubeTiling(
            m, n, k, base_m, base_n, base_k, dtype, chip, b_transposed, cores, *shares, *steps, *buffers
        )
        if not tiling.violations and math.prod(tiling.tiles) <= most_steps:
            return tiling
