import pickle
import tracemalloc
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import vtlib
from vtlib.tools import verify

GOLDEN = np.random.default_rng(0).uniform(1, 8, 258_112).astype(np.float16)
PLAN = vtlib.tile_vector(GOLDEN.size)


@pytest.fixture
def spoiled(vtlib_command):
    def run(indices, *options):
        output = GOLDEN.copy()
        output[indices] = 0
        output.tofile("输出 1.bin")
        GOLDEN.tofile("golden.bin")
        return vtlib_command("verify", "输出 1.bin", "golden.bin", *options)

    return run


def last_block(core):
    end = PLAN.spans[core].offset + PLAN.spans[core].length
    return list(range(end - 16, end))


def test_equal_files_pass(spoiled):
    status, out, _ = spoiled([])
    assert status == 0
    assert out.endswith("test pass!\n")


def test_a_lost_block_fails_exactly_and_passes_the_vendors_rule(spoiled):
    status, out, _ = spoiled(last_block(3), "--cores", "8", "--tile", "3,200")
    assert status == 1
    assert "all 16 are in core 3's tail tile" in out
    assert str(last_block(3)[0]) in out
    assert "test pass" not in out
    assert spoiled(range(25), "--vendor").status == 0
    assert spoiled(range(26), "--vendor").status == 1


@pytest.mark.parametrize("chunk", [1 << 20, 1009])
@pytest.mark.parametrize(
    ("indices", "says"),
    [
        (range(3200, 6400), "all 3200 are in core 0's main tile 1"),
        ([32272], "it is in core 1's main tile 0"),
        (
            [*last_block(0), *last_block(7)],
            "in tail tiles, on 2 cores:\n  16 in core 0's tail tile\n  16 in core 7's",
        ),
        (range(32272), "on core 0:\n  32000 in core 0's main tiles 0 to 9\n  272 in core 0's tail tile"),
    ],
)
def test_it_says_where(spoiled, monkeypatch, chunk, indices, says):
    monkeypatch.setattr(verify, "_CHUNK_LENGTH", chunk)
    out = spoiled(indices, "--scenario", "3").out
    assert says in out
    assert out.count("\n") < 110


@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.int64, ml_dtypes.bfloat16])
def test_npy_against_raw(vtlib_command, dtype):
    array = np.arange(12).reshape(3, 4).astype(dtype)
    np.save("golden.npy", np.asfortranarray(array))
    array.tofile("output.bin")
    assert vtlib_command("verify", "output.bin", "golden.npy").status == 0
    array[2, 3] = 0
    array.tofile("output.bin")
    assert "1 of 12" in vtlib_command("verify", "output.bin", "golden.npy").out


def test_exactly_means_the_bits_but_for_nan(vtlib_command):
    np.save("golden.npy", np.array([np.nan, 0.0, np.inf], ">f4"))
    np.save("output.npy", np.array([-np.nan, -0.0, np.inf], "<f4"))
    assert "1 of 3" in vtlib_command("verify", "output.npy", "golden.npy").out
    assert vtlib_command("verify", "output.npy", "golden.npy", "--vendor").status == 0


def test_bad_files(refusal, monkeypatch):
    monkeypatch.setattr(pickle, "load", pytest.fail)
    for name, size in [("empty.bin", 0), ("odd.bin", 7), ("four.bin", 8), ("five.bin", 10), ("junk.npy", 99)]:
        Path(name).write_bytes(bytes(size))
    np.save("objects.npy", np.array([{}], object))
    np.save("floats.npy", np.zeros(4, np.float32))
    Path("cut.npy").write_bytes(Path("floats.npy").read_bytes()[:-1])
    causes = {
        "nowhere.bin": "does not exist",
        ".": "is not a file",
        "empty.bin": "is empty",
        "odd.bin": "not a whole number of float16",
        "five.bin": "sizes differ",
        "junk.npy": "not a valid .npy",
        "objects.npy": "pickled",
        "cut.npy": "cut short",
    }
    for name, cause in causes.items():
        assert cause in refusal("verify", name, "four.bin")
    assert "dtypes differ" in refusal("verify", "floats.npy", "four.bin", "--dtype", "half")
    assert "258112" in refusal("verify", "four.bin", "four.bin", "--scenario", "3")
    assert "nearest legal value is 96" in refusal("verify", "four.bin", "four.bin", "--tile", "100")


def test_memory_does_not_grow_with_the_files(vtlib_command):
    for name in ("a.bin", "b.bin"):
        with open(name, "wb") as file:
            file.truncate(128 << 20)
    tracemalloc.start()
    try:
        assert vtlib_command("verify", "a.bin", "b.bin").status == 0
        assert tracemalloc.get_traced_memory()[1] < 32 << 20
    finally:
        tracemalloc.stop()


def test_archives_and_text_are_not_read_as_halves(refusal, vtlib_command):
    np.savez("a.npz", np.zeros(8))
    np.savetxt("a.dat", np.zeros(8))
    Path("a.csv").write_text("名称,值\n", encoding="utf-8")
    Path("a.out").write_text("1 2\n3 4\n", encoding="utf-16")
    for name in ("gbk.dat", "gbk"):
        Path(name).write_text("输出 1 2\n输出 3 4 \n\n", encoding="gbk")
    for name in ("a.npz", "a.dat", "a.csv", "a.out", "gbk.dat", "gbk"):
        assert "if it is text or an archive" in refusal("verify", name, name)
    assert "text" in refusal("verify", "a.csv", "a.csv", "--dtype", "int8")
    assert vtlib_command("verify", "a.dat", "a.dat", "--dtype", "int8").status == 0
    Path("a.bin").write_text("1 2\n3 4\n")
    assert vtlib_command("verify", "a.bin", "a.bin", "--dtype", "int8").status == 0
    np.full(64, 0.1, np.float16).tofile("printable.bin")
    assert vtlib_command("verify", "printable.bin", "printable.bin").status == 0
