import psutil
import pytest

import vtlib


@pytest.fixture
def kernel():
    """Loads `body` as the kernel `k`. Its first line is line 2 of k.cpp."""

    def load(body, parameters="GM_ADDR x", before=""):
        head = f"using namespace AscendC; {before} __global__ __aicore__ void k({parameters}) {{"
        return vtlib.ascendc(f"{head}\n{body.strip()}\n}}", "k")

    return load


@pytest.fixture(autouse=True)
def _no_process_is_left():
    def ours():
        return {it.pid for it in psutil.Process().children(recursive=True)}

    before = ours()
    yield
    assert ours() <= before
