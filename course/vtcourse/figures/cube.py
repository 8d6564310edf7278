"""The controls that the explorers of the Cube share."""

from typing import Any

from vtcourse.explorer import slider, steps

STEPS = (1, 2, 4, 8, 16)
_SIDES = (1, 8, 16, 32, 64, 100, 128, 256, 512, 999, 1024, 2048, 4096, 8192, 11008, 16384, 32768, 65536)


def side_slider(label: str, value: object) -> Any:
    return steps(label, value, _SIDES, limits=(1, 2**20))


def base_sliders(base_m: int, base_n: int, base_k: int) -> dict[str, Any]:
    return {
        "base_m": slider("base_m", base_m, 16, 512, 16, up_to=4096),
        "base_n": slider("base_n", base_n, 16, 512, 16, up_to=4096),
        "base_k": slider("base_k", base_k, 16, 256, 16, up_to=4096),
    }
