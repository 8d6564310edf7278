"""One add, with its operands wherever they are put."""

from vtlib import asc


@asc.jit
def add_at(y_addr: int, z_addr: int, length: int) -> None:
    x, y, z = (asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, at, length) for at in (0, y_addr, z_addr))
    asc.add(z, x, y, length)
