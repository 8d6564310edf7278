"""Export writes the kernel that ran, with the values that Python would have, or refuses."""

import re
from pathlib import Path

import nbformat
import pytest

from tests.tools.test_export import _pyasc, needs_pyasc  # noqa: F401
from vtlib.tools.export import find_kernel, pyasc_module, unportable

FIRST = 'import os\nTILE = 128\ncfg = {"tile": 0, "inner": [0]}'
KERNEL = """\
SIZE = TILE + cfg["tile"] + cfg["inner"][0] + int(os.environ.get("MORE_TILE", 0))
@asc.jit
def kernel(n: int):
    asc.LocalTensor(asc.half, asc.TPosition.VECIN, 0, SIZE)
"""


def notebook(folder, cell):
    cells = [nbformat.v4.new_code_cell(it) for it in (FIRST, cell, KERNEL)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "k.ipynb")
    return folder / "k.ipynb"


@pytest.mark.parametrize(
    ("cell", "size"),
    [
        ("if TILE < 200:\n    TILE = 256", 256),
        ("if TILE > 200:\n    TILE = 256", 128),
        ("while TILE < 200:\n    TILE *= 2", 256),
        ("for TILE in (64, 256): pass", 256),
        ("try:\n    TILE = 256\nexcept ValueError:\n    pass", 256),
        ("TILE += 64; TILE += 64", 256),
        ("print(TILE := 256)", 256),
        ("globals()['TILE'] = 256", 256),
        ("def grow():\n    global TILE\n    TILE *= 2\ngrow()", 256),
        ("def grow():\n    global TILE\n    TILE *= 2", 128),
        ("n = 2\ndef size():\n    return 128 * n\nTILE = size()\nn = 3", 256),
        ('cfg["tile"] = 128', 256),
        ("cfg.update(tile=128)", 256),
        ('inner = cfg["inner"]\ninner[0] = 128', 256),
        ('def grow(it):\n    it["tile"] = 128\ngrow(cfg)', 256),
        ('for i, it in enumerate([cfg]):\n    it["tile"] = 128', 256),
        ('def get():\n    return cfg\nget()["tile"] = 128', 256),
        ("grow = lambda: cfg.update(tile=128)\ngrow()", 256),
        ('both = dict(a=cfg)\nboth["a"]["tile"] = 128', 256),
        ('same = cfg if TILE else None\nsame["tile"] = 128', 256),
        ('list(map(cfg["inner"].insert, [0], [128]))', 256),
        ("[TILE := it for it in [256]]", 256),
        ("def launch(tile):\n    raise SystemExit\nlaunch(TILE)", 128),
        ("files = !ls\nTILE = 256", 256),
        ("TILE = 256\nasc.add?", 256),
        ("%time TILE = 256", 256),
        ("TILE = %time 2 * TILE", 256),
        ("%timeit TILE = 256", 128),
        ("%%time\nTILE = 256", 256),
        ("%%writefile other.py\nTILE = 256", 128),
        ("%%bash\nTILE=256", 128),
    ],
)
def test_a_value_is_the_one_that_python_would_have(tmp_path, cell, size):
    assert f"SIZE = {size}\n" in pyasc_module(find_kernel(notebook(tmp_path, cell)))


@pytest.mark.parametrize(
    "cell", ["TILE = !echo 256", "%run other.py", "%env MORE_TILE=128", "%store -r TILE"]
)
def test_a_value_from_a_magic_is_refused(tmp_path, refusal, cell):
    assert "set it in Python" in refusal("export", notebook(tmp_path, cell))


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["k.py", "k.ipynb"])
def test_another_encoding_is_named(refusal, encoding, name):
    Path(name).write_text(f"{FIRST}\n\n# 中文\n{KERNEL}", encoding=encoding)
    assert refusal("export", name) == f"vtlib: {name} is not UTF-8 text; save it as UTF-8\n"


@pytest.mark.parametrize("name", ["int", "register", "uint8_t"])
def test_a_name_that_cpp_has_taken_is_refused(refusal, name):
    Path("k.py").write_text(f"@asc.jit\ndef {name}(): pass\n@asc.jit\ndef kernel(): {name}()\n")
    for kernel in (name, "kernel"):
        assert f"cannot be named {name}" in refusal("export", "k.py", kernel)


SOURCE = """\
@asc.jit
def fill(local):
    asc.duplicate(local, 1, 8)
@asc.jit{options}
def kernel(x: asc.GlobalAddress, n: int, tile: asc.ConstExpr[int]):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    t = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 64)
    u = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 512, 64)
    {body}
"""


@pytest.fixture
def export(vtlib_command):
    def run(body, options=""):
        Path("k.py").write_text(SOURCE.format(body=body, options=options))
        return vtlib_command("export", "k.py", "kernel", "--set", "tile=64", "--dtype", "float32")

    return run


@needs_pyasc
@pytest.mark.parametrize(
    ("wrong", "says", "right"),
    [
        ("t.set_value(0, -t.get_value(0))", "* -1.0", "t.set_value(0, t.get_value(0) * -1.0)"),
        ("fill(t)\n    fill(u)", "one helper for each dtype", "fill(t)\n    fill(t[8:])"),
        (
            "p = asc.MmadParams()\n    p.m = 16",
            "would ignore the assignment to `p.m`",
            "p = asc.MmadParams(m=16)",
        ),
        ("if n > tile: n = tile", "one expression", "n = tile if n > tile else n"),
        (
            "i = n * 2\n    for i in range(i, n, tile): asc.data_copy(x_gm, t, i)",
            "a name of its own",
            "i = n * 2\n    for j in range(i, n, tile): asc.data_copy(x_gm, t, j)",
        ),
    ],
)
def test_a_refusal_has_a_mend_that_works(export, wrong, says, right):
    status, _, err = export(wrong)
    assert status == 1
    assert says in err
    assert export(right).status == 0
    assert not unportable(Path("kernel_pyasc.py").read_text())


@needs_pyasc
@pytest.mark.parametrize("given", ["16, 32, 48", "k=48, m=16, n=32", "16, 32, 48, 0, False, True"])
def test_mmad_keeps_its_sizes(export, given):
    assert export(f"asc.mmad(t, u, u, asc.MmadParams({given}))").status == 0
    source = Path("kernel.cpp").read_text()
    (fields,) = (it.split(", ") for it in re.findall(r"MmadParams \w+\{(.*)\}", source))
    assert len(fields) == 6
    assert [re.search(rf" {it} = \D*(?:uint16_t\D*)?(\d+)", source)[1] for it in fields[:3]] == [
        "16",
        "32",
        "48",
    ]


@pytest.mark.parametrize(
    ("cell", "error"), [("TILE = 1 // 0", "ZeroDivisionError"), ("TILE = exit_now()", "SystemExit")]
)
def test_a_definition_that_raises_is_quoted(tmp_path, refusal, cell, error):
    said = refusal("export", notebook(tmp_path, f"from sys import exit as exit_now\n{cell}"))
    assert f"raised {error}" in said
    assert f"`{cell}`" in said
