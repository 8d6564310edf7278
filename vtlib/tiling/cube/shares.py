"""Deals C out to the cores, and finds the tiles of the busiest one, since the kernel ends when it does.

C is cut into shares, and each share into tiles. Shares are numbered row by row, and core i takes shares
i, i + cores, and so on. Every argument is an array with one entry for each candidate split.
"""

from typing import NamedTuple

import numpy as np

from vtlib.hardware import Numbers, ceil_div

from .problem import Problem


class Work(NamedTuple):
    """The busiest core's tiles. The first three fields have a row for each size, the largest first."""

    rows: Numbers
    columns: Numbers
    counts: Numbers
    cores: Numbers  # those that have work
    opening_rows: Numbers  # of A, that all the cores' first tiles touch
    opening_across: Numbers  # how many of those tiles lie side by side
    read_length: Numbers  # the rows of A and the columns of B that all tiles read, with repeats
    in_step: Numbers = 1  # how often cores side by side reach a new row of tiles together

    def take(self, candidates: Numbers) -> "Work":
        return Work(*(field[..., candidates] for field in self))


def tile_count(length: Numbers, share: Numbers, base: Numbers) -> Numbers:
    """The tiles along one side of C. Each share starts a new one."""
    return length // share * ceil_div(share, base) + ceil_div(length % share, base)


def busiest_work(
    problem: Problem, base_m: Numbers, base_n: Numbers, share_m: Numbers, share_n: Numbers, cores: Numbers
) -> Work:
    m, n = problem.m, problem.n
    share_m, share_n = np.minimum(share_m, m), np.minimum(share_n, n)
    down = ceil_div(m, share_m)
    across = ceil_div(n, share_n)
    cores = np.minimum(cores, down * across)
    heights, tiles_down = _cut(m, share_m, base_m)
    widths, tiles_across = _cut(n, share_n, base_n)

    # The busiest core is the one with the most to multiply and to load; 128 balances the two, roughly.
    tall = (tiles_down * heights).sum(1)
    wide = (tiles_across * widths).sum(1)
    loaded = tall[:, None] * tiles_across.sum(1) + tiles_down.sum(1)[:, None] * wide
    held = _shares_held(down, across, cores)
    busiest = np.einsum("ijc,ijcp->cp", tall[:, None] * wide / 128 + loaded, held).argmax(1)
    held = held[:, :, np.arange(len(cores)), busiest]
    counts = np.einsum("iac,ibc->abc", tiles_down, np.einsum("ijc,jbc->ibc", held, tiles_across))

    sizes = np.stack(np.broadcast_arrays(heights[:, None], widths, counts)).reshape(3, 9, -1)
    largest_first = np.argsort(-sizes[0] * sizes[1] * (sizes[2] > 0), axis=0, kind="stable")
    in_use = (sizes[2] > 0).sum(0).max()
    rows, columns, counts = np.take_along_axis(sizes, largest_first[None, :in_use], axis=1).astype(float)
    opening_rows = np.minimum(ceil_div(cores, across) * rows[0], m)
    read = tile_count(n, share_n, base_n) * float(m) + tile_count(m, share_m, base_m) * float(n)
    inner, last = tiles_across.sum(1)
    wraps = (down * across > cores) & (cores % across > 0) & (across % cores > 0)  # a round splits a row
    in_step = (inner == last) / (1 + wraps)
    return Work(rows, columns, counts, cores, opening_rows, np.minimum(cores, across), read, in_step)


def _cut(length: int, share: Numbers, base: Numbers) -> tuple[Numbers, Numbers]:
    """Three sizes of tile along one side, and how many of each an inner share and the last share have."""
    last = (length - 1) % share + 1
    none = np.zeros_like(share)
    sizes = np.stack([base, share % base, last % base])
    counts = [[share // base, sizes[1] > 0, none], [last // base, none, sizes[2] > 0]]
    return sizes, np.array(counts)


def _shares_held(down: Numbers, across: Numbers, cores: Numbers) -> Numbers:
    """Each core's shares, indexed by [in the last row, in the last column, candidate, core]."""
    down, across, cores = down[:, None], across[:, None], cores[:, None]
    core = np.arange(cores.max())
    exists = core < cores
    total = ceil_div(down * across - core, cores) * exists
    above = ceil_div((down - 1) * across - core, cores) * exists
    corner = core == (down * across - 1) % cores
    # Row r's last share goes to the same core as row r + cores's, so the first `cores` rows tell all.
    owners = ((core + 1) * across - 1) % cores + len(core) * np.arange(len(cores))[:, None]
    repeats = ceil_div(down - 1 - core, cores) * exists
    right = np.bincount(owners.ravel(), repeats.ravel(), owners.size).reshape(owners.shape)
    return np.array([[above - right, right], [total - above - corner, corner]])
