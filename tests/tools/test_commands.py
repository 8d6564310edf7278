import json
import os
import re
import shlex
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import vtlib
from vtcourse import catalog


@pytest.mark.parametrize("chip", ["dav-2201", "dav-3510"])
@pytest.mark.parametrize(("scenario", "length"), list(enumerate([256_000, 260_096, 256_064, 258_112])))
def test_the_sample_is_bit_exact(vtlib_command, scenario, length, chip):
    status, out, _ = vtlib_command("sample", scenario, "--chip", chip, "--out", "a b")
    assert status == 0
    assert f"scenario {scenario}" in out
    assert out.endswith("test pass!\n")
    rng = np.random.default_rng(2026 + scenario)
    x, y = (rng.uniform(-8, 8, length).astype("<f2") for _ in "xy")
    for name, array in {
        "input/input_x": x,
        "input/input_y": y,
        "output/golden": x + y,
        "output/output": x + y,
    }.items():
        assert Path(f"a b/{name}.bin").read_bytes() == array.tobytes()


@pytest.mark.parametrize("length", ["258112", "258,112", "258_112", "16x16,132", "16 × 16132"])
def test_sizes_as_people_type_them(vtlib_command, length):
    plan = json.loads(vtlib_command("plan", length, "--json").out)
    assert plan["fields"] == vtlib.tile_vector(258_112).fields
    assert len(plan["spans"]) == 8


def test_a_plan_as_cpp_and_as_bytes(vtlib_command):
    out = vtlib_command("plan", "260096", "--cpp", "--bin", "tiling.bin").out
    assert "struct MainTileWithTailBlockTiling" in out
    assert Path("tiling.bin").read_bytes() == struct.pack("<3I", 32512, 10, 512)


@pytest.mark.parametrize(
    "shape", [["cube", "16x4096x512"], ["16", "4,096", "512"], ["--cube", "16x4096x512"]]
)
def test_a_cube_plan(vtlib_command, shape):
    assert (
        json.loads(vtlib_command("plan", *shape, "--json").out)["fields"]
        == vtlib.best_cube(16, 4096, 512).fields
    )
    assert "base 16 x 32 x 32" in vtlib_command("plan", *shape, "--search", "greedy").out


def test_a_cube_plan_as_cpp_and_as_bytes(vtlib_command):
    arguments = ("plan", "cube", "100x200x300", "--search", "greedy")
    out = vtlib_command(*arguments, "--cpp", "--bin", "tiling.bin").out
    assert out.startswith("struct MatmulTiling {\n    uint32_t usedCoreNum;\n    uint32_t M;\n")
    assert "MatmulTiling tiling = {1, 100, 200, 300, 300, " in out
    packed = Path("tiling.bin").read_bytes()
    assert struct.unpack("<20I", packed)[:5] == (1, 100, 200, 300, 300)
    assert json.loads(vtlib_command(*arguments, "--json").out)["bytes"] == packed.hex()


def test_a_huge_plan_is_short(vtlib_command):
    assert vtlib_command("plan", "1,000,000x1,000,000", "--cores", "1_000_000").out.count("\n") < 120


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("plan 0", "length must be at least 1"),
        ("plan -5", "length must be at least 1"),
        ("plan 10.5", "nearest legal value is 10"),
        ("plan 7,83", "length must be a whole number"),
        ("plan 7x", "length must be a whole number"),
        ("plan 7 83", "one length or shape"),
        ("plan 64 --cores 0", "cores must be at least 1"),
        ("plan 64 --tile 3201", "nearest legal value is 3200"),
        ("plan 64 --dtype double", "dtype must be"),
        ("plan 64 --chip H100", "chip must be"),
        ("plan 99999999999999", "uint32"),
        ("plan cube 8x8", "three sizes"),
        ("plan cube 8x8x8 --tile 16", "does not apply"),
        ("plan 64 --bin no/such/folder", "no/such/folder"),
        ("plan 64 --fast", "unrecognized"),
        ("plan", "SHAPE"),
        ("sample 4", "nearest legal value is 3"),
        ("sample -1", "nearest legal value is 0"),
        ("sample two", "scenario must be"),
        ("sample 0 --chip dav-1", "chip must be"),
    ],
)
def test_bad_input_is_one_line(refusal, arguments, says):
    assert says in refusal(*arguments.split())


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
def test_a_console_that_is_not_utf8(tmp_path, encoding):
    environment = os.environ | {
        "PYTHONIOENCODING": encoding,
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-m", "vtlib", "sample", "0", "--out", tmp_path / "样例 𝛑"]
    done = subprocess.run(command, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_doctor_passes_a_sound_seat(vtlib_command):
    status, out, _ = vtlib_command("doctor")
    assert (status, out.count("ok    ")) == (0, 8), out


def test_the_doctor_says_how_to_mend(vtlib_command, monkeypatch, tmp_path):
    monkeypatch.setattr("vtcourse.commands.doctor._PACKAGES", ["not-installed"])
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda *_: [str(tmp_path)])
    monkeypatch.setattr("jupyter_client.manager.start_new_kernel", lambda *_, **__: 1 / 0)
    status, out, _ = vtlib_command("doctor")
    assert status == 1
    for mend in (
        "pip install --force-reinstall .",
        "ipykernel install",
        "--force-reinstall jupyterlab_widgets",
    ):
        assert mend in out


def test_the_manuals_examples_run(vtlib_command):
    manual = (catalog.COURSE / "reference/cli.md").read_text(encoding="utf-8")
    examples = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)).splitlines()
    assert examples
    for example in examples:
        assert vtlib_command(*shlex.split(example)[1:]).status == 0, example


def test_plan_says_how_it_read_a_length(vtlib_command, refusal):
    assert "write 4096" in refusal("plan", "0x1000")
    assert "Read 8x2048 as a vector of 16384" in vtlib_command("plan", "8", "x", "2048").out
    assert "the one number 128128. For a shape, write 128x128" in vtlib_command("plan", "128,128").out
    assert "Read" not in vtlib_command("plan", "128128").out
    assert json.loads(vtlib_command("plan", "8x2048", "--json").out)["length"] == 16384


def test_a_command_speaks_the_language_of_its_folder(vtlib_command, refusal, monkeypatch):
    vtlib_command("init", "课程", "--lang", "zh")
    assert re.search(
        "[\u4e00-\u9fff]{2}", refusal("export", "课程/14-onto-hardware.ipynb").replace("课程", "")
    )
    assert "must be at least" in refusal("plan", "0")
    monkeypatch.chdir("课程")
    assert "must be at least" not in refusal("plan", "0")
    monkeypatch.setenv("VTLIB_LANG", "en")
    assert "must be at least" in refusal("plan", "0")
