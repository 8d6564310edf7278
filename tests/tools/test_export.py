"""Export, and the proof that every reference kernel and every kernel solution translates."""

import ast
import inspect
import json
import os
import pkgutil
import re
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import vtlib.kernels
from vtcourse import catalog
from vtcourse.grading import KernelExercise
from vtlib.tools.cli import main
from vtlib.tools.export import find_kernel, pyasc, pyasc_module, specialise, unportable
from vtlib.tools.export.parameters import Parameter, kinds
from vtlib.tools.sources import definitions

LESSON = catalog.NOTEBOOKS / "14-onto-hardware.ipynb"
SCRIPT = """\
import numpy as np
import vtlib
from vtlib import asc
from neighbour import scale

TILE = vtlib.max_tile(4096, tensors=1, buffers=1)  # 中文
LOADED = asc.HardEvent.MTE2_V
raise SystemExit("the rest of the file must not run")

@asc.jit
def scaled(x: asc.GlobalAddress, factor: float, count: asc.ConstExpr[int]):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, TILE)
    asc.data_copy(local, x_gm, count)
    asc.set_flag(LOADED)
    asc.wait_flag(LOADED)
    scale(local, factor, count)
"""
NEIGHBOUR = """\
import asc

@asc.jit
def scale(local, factor, count):
    asc.muls(local, local, factor, count)
"""


@pytest.fixture
def _pyasc():
    if not pyasc.is_ready():
        (pytest.fail if os.environ.get("VTLIB_REQUIRE_PYASC") else pytest.skip)(
            "pyasc is not set up: run `vtlib export --setup`"
        )


needs_pyasc = pytest.mark.usefixtures("_pyasc")


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("neighbour.py").write_text(NEIGHBOUR)
    Path("我的 kernel.py").write_text(SCRIPT, encoding="utf-8")
    return "我的 kernel.py"


def reference_kernels():
    """The jit functions of vtlib.kernels that no other calls."""
    jitted = {
        value
        for found in pkgutil.walk_packages(vtlib.kernels.__path__, "vtlib.kernels.")
        for value in vars(import_module(found.name)).values()
        if isinstance(value, vtlib.Kernel)
    }
    called = {name for each in jitted for name in each.function.__code__.co_names}
    kernels = [
        each for each in jitted if each.__name__ not in called and "GlobalAddress" in kinds(each).values()
    ]
    return sorted(kernels, key=lambda kernel: kernel.__name__)


def assert_translates(kernel, settings, folder):
    module = folder / "module.py"
    module.write_text(pyasc_module(kernel), encoding="utf-8")
    source = pyasc.translate(module, kernel.__name__, specialise(kernel, settings=settings))
    assert re.search(rf"__aicore__ void {kernel.__name__}\(", source)
    assert "AscendC::" in source
    assert not unportable(pyasc_module(kernel))


@needs_pyasc
@pytest.mark.parametrize("kernel", reference_kernels(), ids=lambda kernel: kernel.__name__)
def test_reference_kernels_translate(kernel, tmp_path):
    """pyasc reads only the branch that a ConstExpr selects, so each switch is tried both ways."""
    constants = [name for name, kind in kinds(kernel).items() if kind == "ConstExpr"]
    switches = [
        name for name in constants if re.search(rf"\b(if|not|and) {name}(:| else)", pyasc_module(kernel))
    ]
    choices = dict.fromkeys(switches, (0, 1)) | {"arch": (2201, 3510), "buffers": (1, 2)}
    usual = {name: choices.get(name, [64])[0] for name in constants}
    floats = {"sum": ("x", "z", "workspace"), "matmul_leaky_relu": ("bias", "c")}
    usual |= {it: "float32" for start in floats if kernel.__name__.startswith(start) for it in floats[start]}
    for change in [{}, *({name: choices[name][1]} for name in constants if name in choices)]:
        assert_translates(kernel, usual | change, tmp_path)


@needs_pyasc
@pytest.mark.parametrize(
    "exercise",
    [
        each
        for _, each in catalog.exercises()
        if type(each) is KernelExercise and each.comments is KernelExercise.comments
    ],
    ids=lambda e: e.name,
)
def test_kernel_solutions_translate(exercise, tmp_path):
    """Once for each set of dtypes and each chip that the exercise launches with."""
    kernel, *helpers = exercise.solution if isinstance(exercise.solution, tuple) else [exercise.solution]
    variants = {}
    for case in exercise.cases:
        launch = exercise.launch(np.random.default_rng(0), *helpers, **case)
        arguments = dict(zip(kinds(kernel), launch.fresh_arguments(), strict=True))
        dtypes = {
            name: value.dtype.name for name, value in arguments.items() if isinstance(value, np.ndarray)
        }
        constants = {name: arguments[name] for name, kind in kinds(kernel).items() if kind == "ConstExpr"}
        if "bfloat16" not in dtypes.values():
            variants[launch.chip, *dtypes.values()] = dtypes | constants
    assert variants
    for settings in variants.values():
        lacking = exercise.pyasc_lacks
        with pytest.raises(pyasc.RefusedError, match=lacking) if lacking else nullcontext():
            assert_translates(kernel, settings, tmp_path)


@needs_pyasc
def test_a_script_is_exported_with_what_it_needs(script, capsys):
    assert main(["export", script, "--dtype", "float", "--set", "count=1,024"]) == 0
    assert "not the same as compiled or run" in capsys.readouterr().out
    source = Path("scaled.cpp").read_text()
    for expected in ("__gm__ float*", "1024", "2048", "AscendC::Muls", "HardEvent::MTE2_V"):
        assert expected in source


@needs_pyasc
def test_the_lesson_quotes_what_is_really_written(tmp_path):
    assert (
        main(["export", str(LESSON), "twice", "--dtype", "half", "--set", "tile=128", "--out", str(tmp_path)])
        == 0
    )
    prose = "".join("".join(cell["source"]) for cell in json.loads(LESSON.read_bytes())["cells"])
    (quoted,) = re.findall(r"```cpp\n(.*?)```", prose, re.DOTALL)
    assert " ".join(quoted.split()) in " ".join((tmp_path / "twice.cpp").read_text().split())


@needs_pyasc
def test_a_refusal_names_the_line(tmp_path, capsys):
    assert main(["export", str(LESSON), "twice_all", "--set", "tile=128", "--out", str(tmp_path)]) == 1
    assert "`break`: pyasc has no `break`" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["twice_all_pyasc.py"]


@needs_pyasc
@pytest.mark.parametrize(
    "body",
    [
        "for i in range(n): break",
        "for i in range(n): continue",
        "for i in range(n): return",
        "if n > 1: return",
        "for i in (1, 2): pass",
        "m = min(n, 1)",
        "print(n)",
        "m = 0 < n < 4",
        "m = n > 0 and n < 4 and n != 2",
        "a = b = n",
        "f = lambda: 1",
        "m = [i for i in range(2)]",
        "raise ValueError",
        "m = n\n    if m > 64: m = 64",
        "m = 0\n    for i in range(n): m += i",
        "if n > 1: m = 1\n    k = m",
        "for i in range(n): m = i\n    k = m",
    ],
)
def test_what_we_call_unportable_pyasc_refuses(tmp_path, body):
    module = f"import asc\n@asc.jit\ndef kernel(n: int):\n    {body}\n"
    assert unportable(module)
    (tmp_path / "module.py").write_text(module)
    with pytest.raises(pyasc.RefusedError):
        pyasc.translate(tmp_path / "module.py", "kernel", [Parameter("n", "int")])


@needs_pyasc
def test_pyascs_crash_is_worked_around_and_explained(script, capsys):
    store = "    asc.data_copy(x_gm, local, count if factor > 0 else count - asc.get_block_idx())\n"
    Path(script).write_text(SCRIPT + store, encoding="utf-8")
    assert main(["export", script, "--set", "count=16"]) == 0
    assert "one pass left out" in capsys.readouterr().out
    assert Path("scaled.cpp").read_text().count("AscendC::DataCopy") == 2


@needs_pyasc
@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("i = n * 2\n    while i < 9:\n        i += 1", "only once"),
        ("i = n\n    for _ in range(9):\n        i += n", "would change both"),
        ("wait(0)\n    wait(1)", "different ConstExpr values"),
    ],
)
def test_what_pyasc_would_get_wrong_is_refused(script, capsys, body, says):
    head = "import asc\n@asc.jit\ndef wait(slot: asc.ConstExpr[int]):\n    asc.wait_flag(asc.HardEvent.V_MTE2, slot)\n"
    for text, status in (("wait(1)\n    wait(1)", 0), (body, 1)):
        Path("loop.py").write_text(f"{head}@asc.jit\ndef kernel(n: int):\n    {text}\n")
        assert main(["export", "loop.py", "kernel"]) == status
        assert "wait(1)\n    wait(1)" in Path("kernel_pyasc.py").read_text()
        assert "WaitFlag" in Path("kernel.cpp").read_text()
    err = capsys.readouterr().err
    assert says in err
    assert "kernel.cpp is from an earlier export" in err


def test_without_pyasc_the_module_is_still_written(script, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("VTLIB_PYASC", str(tmp_path / "none"))
    assert main(["export", script, "--set", "count=16"]) == 0
    assert "vtlib export --setup" in capsys.readouterr().out
    module = Path("scaled_pyasc.py").read_text(encoding="utf-8")
    assert [ast.unparse(each.node) for each in definitions(module)][:3] == [
        "import asc",
        "LOADED = asc.HardEvent.MTE2_V",
        "TILE = 2048",
    ]
    assert inspect.getsource(find_kernel(Path("neighbour.py")).function) in module
    monkeypatch.setattr("sys.platform", "darwin")
    assert main(["export", "--setup"]) == 1
    assert "cannot be installed here" in capsys.readouterr().err


def test_an_edited_export_is_kept(script, monkeypatch, tmp_path):
    monkeypatch.setenv("VTLIB_PYASC", str(tmp_path / "none"))
    for addition in ("", "# mine\n", ""):
        main(["export", script, "--set", "count=16"])
        with open("scaled_pyasc.py", "a") as file:
            file.write(addition)
    (kept,) = Path().glob("*.mine-*")
    assert kept.read_text(encoding="utf-8").endswith("# mine\n")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ([], "name the .py file"),
        (["nowhere.py"], "does not exist"),
        (["broken.py"], "not valid Python"),
        (["broken.ipynb"], "nor a notebook"),
        (["empty.py"], "defines no kernel"),
        ([str(LESSON)], "name one of twice, twice_all"),
        ([str(LESSON), "triple"], "no kernel named 'triple'"),
        ([str(LESSON), "twice", "--set", "tile=big"], "tile must be"),
        ([str(LESSON), "twice", "--set", "size=1"], "no parameter 'size'"),
        ([str(LESSON), "twice", "--set", "tile=1", "--dtype", "f8"], "dtype must be"),
    ],
)
def test_bad_input_is_one_line(script, capsys, arguments, says):
    for name, text in {"broken.py": "def (", "broken.ipynb": "[]", "empty.py": ""}.items():
        Path(name).write_text(text)
    assert main(["export", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert says in line
