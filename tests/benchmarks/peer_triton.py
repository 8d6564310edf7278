"""Scenario 3's tiles under Triton's interpreter, which has no checks."""

import os

os.environ["TRITON_INTERPRET"] = "1"

import torch
import triton
import triton.language as tl


@triton.jit
def add_tile(x, y, z, length, tile: tl.constexpr, lanes: tl.constexpr):
    lane = tl.arange(0, lanes)
    index = tl.program_id(0) * tile + lane
    mask = (lane < tile) & (index < length)
    tl.store(z + index, tl.load(x + index, mask=mask) + tl.load(y + index, mask=mask), mask=mask)


def adder(x, y, plan):
    def add():
        z = torch.empty(len(x), dtype=torch.float16)
        grid = (triton.cdiv(len(x), plan.tile),)
        add_tile[grid](
            torch.from_numpy(x), torch.from_numpy(y), z, len(x), plan.tile, triton.next_power_of_2(plan.tile)
        )
        return z.numpy()

    return add
