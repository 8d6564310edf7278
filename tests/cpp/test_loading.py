"""Sources as people save them, and arguments as people pass them."""

import re
import struct
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

import vtlib
from tests.translations.messages import messages
from vtlib.cpp import CompileError, compiler
from vtlib.cpp.loading import load_ipython_extension
from vtlib.cpp.spelling import CPP
from vtlib.messages import Message
from vtlib.tools.cli import main

# In GBK, 乗 ends in the byte of a backslash, which would make the next line a part of the comment.
STORE = """#include "value.h"  // 加法 <<<1>>>
__global__ __aicore__ void store(__gm__ int32_t* z) {  // 乗
    z[0] = VALUE + EXTRA;
    AscendC::SetFlag<AscendC::HardEvent::V_MTE2>(EVENT_ID0);
}
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r\n")])
def test_files_in_any_usual_encoding(tmp_path, encoding, newline):
    (tmp_path / "头 文件").mkdir()
    (tmp_path / "头 文件/value.h").write_text("// 乗\n#define VALUE 40", encoding=encoding, newline=newline)
    (tmp_path / "算子 1.asc").write_text(STORE, encoding=encoding, newline=newline)
    store = vtlib.ascendc(
        tmp_path / "算子 1.asc", "store", defines={"EXTRA": 2}, includes=[tmp_path / "头 文件"]
    )
    z = np.zeros(1, np.int32)
    run = vtlib.emulate(store, z, cores=1)
    assert z[0] == 42
    assert "算子 1.asc:4" in run.findings[0].message


def test_an_edited_header_is_built_again_and_an_unchanged_source_is_not(tmp_path, monkeypatch):
    (tmp_path / "store.cpp").write_text(STORE, encoding="utf-8")
    steps, run, z = [], compiler.run, np.zeros(1, np.int32)
    monkeypatch.setattr(
        compiler, "run", lambda arguments, *rest: steps.append(arguments) or run(arguments, *rest)
    )
    for value in (1, 2, 1):
        steps.clear()
        (tmp_path / "value.h").write_text(f"#define VALUE {value}")
        vtlib.emulate(vtlib.ascendc(tmp_path / "store.cpp", "store", {"EXTRA": 0}), z, cores=1)
        assert z[0] == value
    assert ["-E" in it for it in steps] == [True]


def test_bad_sources_are_named(tmp_path):
    (tmp_path / "wide.cpp").write_text(STORE, encoding="utf-16")
    with pytest.raises(ValueError, match="save it as UTF-8"):
        vtlib.ascendc(tmp_path / "wide.cpp", "store")
    with pytest.raises(FileNotFoundError):
        vtlib.ascendc("nowhere/add.cpp", "add")
    with pytest.raises(CompileError, match=r"no kernel or tiling function called add\. It has: sub"):
        vtlib.ascendc("__global__ void sub() {}", "add")
    with pytest.raises(ValueError, match="cannot be defined"):
        vtlib.ascendc("__global__ void sub() {}", "sub", {"N -O2": 1})


def test_kernels_from_macros_templates_and_namespaces_with_host_code_that_cannot_be_built():
    source = """
        #include <torch/extension.h>
        namespace ops { namespace {
        template <typename T, int scale = 1>
        __global__ __vector__ void put(__gm__ T* z, float value) { *z = value * scale; }
        #define DECLARE(T) __global__ __aicore__ void put_##T(__gm__ T* z) { *z = 7; }
        DECLARE(half)
        }
        at::Tensor host(at::Tensor z) { put<half><<<1, nullptr, stream()>>>(z.data(), 1); }
        }"""
    z = np.zeros(1, ml_dtypes.bfloat16)
    for name, expected in (("put", 1.5), ("ops::put<bfloat16_t, 4>", 6)):
        vtlib.emulate(vtlib.ascendc(source, name), z, 1.5, cores=1)
        assert z[0] == expected
    vtlib.emulate(vtlib.ascendc(source, "put_half"), z := np.zeros(1, np.float16), cores=1)
    assert z[0] == 7


def test_arguments(kernel, capsys):
    show = kernel(
        'AscendC::printf("%d %lld %.2f %u %d %d\\n", z[0], (long long)big, small, t.b, flag, none == nullptr);',
        "__gm__ int16_t* z, int64_t big, half small, const Two t, bool flag, GM_ADDR none",
        "struct Two { uint32_t a, b; };",
    )
    good = {
        "z": np.int16([5]),
        "big": -(2**40),
        "small": 0.25,
        "t": struct.pack("II", 1, 2),
        "flag": True,
        "none": None,
    }
    vtlib.emulate(show, **good, cores=2)
    assert capsys.readouterr().out == 2 * f"5 {-(2**40)} 0.25 2 1 1\n"
    for change, says in [
        ({"z": 3}, "z is a pointer"),
        ({"big": 2**63}, "big must be"),
        ({"big": 1.5}, "big must be"),
        ({"small": good["z"]}, "small must be a number"),
        ({"t": b"1234"}, "t is a struct of 8 B, and is given 4 B"),
        ({"t": 1}, "t is a struct"),
        ({"other": 1}, r"show|C\+\+ kernel k\(z, big"),
    ]:
        with pytest.raises((TypeError, ValueError), match=says):
            vtlib.emulate(show, **good | change)


@pytest.mark.parametrize(("name", "dtype"), [("half", np.float16), ("bfloat16_t", ml_dtypes.bfloat16)])
def test_short_floats_round_as_numpy_does(tmp_path, monkeypatch, name, dtype):
    monkeypatch.chdir(tmp_path)
    Path("convert.cpp").write_text(f"""#include "acl/acl.h"
    int main() {{
        FILE *given = fopen("given", "rb"), *narrows = fopen("narrow", "wb"), *wides = fopen("wide", "wb");
        for (float wide; fread(&wide, 4, 1, given);) {{
            {name} narrow = wide;
            wide = narrow;
            fwrite(&narrow, 2, 1, narrows);
            fwrite(&wide, 4, 1, wides);
        }}
    }}""")
    every = np.arange(2**16, dtype=np.uint16).view(dtype).astype(np.float32)
    with np.errstate(all="ignore"):
        wide = np.concatenate(
            [every, every[:-1] / 2 + every[1:] / 2, every * np.float32(1.0003), [65520, 1e-9]], dtype="f4"
        )
        expected = wide.astype(dtype).astype(np.float32)
        wide.tofile("given")
        assert main(["run", "convert.cpp"]) == 0
        np.testing.assert_array_equal(np.fromfile("narrow", dtype).astype(np.float32), expected)
    np.testing.assert_array_equal(np.fromfile("wide", np.float32), expected)


def test_each_core_has_its_own_globals_and_one_array_may_be_passed_twice(kernel):
    count = kernel("z[16 * block_idx] = x[64] + ++calls;", "__gm__ int* x, __gm__ int* z", "int calls = 0;")
    z = np.int32([0] * 64 + [10])
    count[4](z, z)
    assert z[::16].tolist() == [11, 11, 11, 11, 10]


def test_cells(monkeypatch):
    shell = InteractiveShell()
    monkeypatch.setattr("vtlib.tracebacks.shell", lambda: shell)
    load_ipython_extension(shell)
    z = np.zeros(1, np.int32)
    shell.run_cell_magic("ascendc", "value.h", "#define VALUE 1\n#define EXTRA 0")
    shell.run_cell_magic("ascendc", "store", STORE)
    shell.run_cell_magic("ascendc", "value.h", "#define VALUE 2\n#define EXTRA 0")
    assert vtlib.emulate(shell.user_ns["store"], z, cores=1).findings[0].lines == (5,)  # the magic is line 1
    assert z[0] == 2
    with pytest.raises(CompileError, match=r"store\.cpp:4"):
        shell.run_cell_magic("ascendc", "store", STORE.replace("VALUE +", "VALUE 1"))
    assert "store" not in shell.user_ns
    with pytest.raises(CompileError, match="takes one name"):
        shell.run_cell_magic("ascendc", "", STORE)


@pytest.mark.parametrize(
    ("text", "python", "cpp"),
    [
        (
            "Call {api[free_tensor]} after {last_use}.",
            "Call free_tensor after my_var.",
            "Call FreeTensor after my_var.",
        ),
        ("{api[deque]}, {api[pipe.init_buffer]}", "deque, pipe.init_buffer", "DeQue, pipe.InitBuffer"),
        ("Add {api[pipe_barrier(PIPE_V)]}.", "Add pipe_barrier(PIPE_V).", "Add PipeBarrier<PIPE_V>()."),
        (
            "{api[asc.cast]} converts; a cast does",
            "asc.cast converts; a cast does",
            "Cast converts; a cast does",
        ),
        ("{api[TPosition.GM]}", "TPosition.GM", "TPosition::GM"),
        (
            "{api[block_len]}, or instruction_limit=",
            "block_len, or instruction_limit=",
            "blockLen, or instruction_limit=",
        ),
    ],
)
def test_spelling(text, python, cpp):
    message = Message(text, last_use="my_var")
    assert (message.worded(), message.worded(CPP)) == (python, cpp)


def test_every_name_in_a_message_has_a_spelling_in_cpp():
    texts = (text for catalogue in messages().values() for text in catalogue)
    assert {name for text in texts for name in re.findall(r"{api\[([^]]*)]", text)} <= CPP.keys()


@pytest.mark.parametrize("kind", ["float", "half", "int32_t"])
@pytest.mark.parametrize(
    ("lines", "result"),
    [
        ("auto t = a(0); a(0) = a(1); a(1) = t;", [2, 6]),
        ("auto t = a(0); a.SetValue(0, 9); a(1) = t;", [9, 6]),
        ("auto t = a(0); t = 1; t += 2; a(1) = t;", [6, 3]),
        ("a(0) /= a(1); a(1) *= 4;", [3, 8]),
        ("float f = a(0)++; a(1) = f;", [7, 6]),
        ("if (a(1) < a(0)) a(0) = a(1) = 5;", [5, 5]),
    ],
)
def test_an_element_behaves_as_a_reference_and_auto_copies_it(kernel, kind, lines, result):
    body = f"""LocalTensor<{kind}> a(TPosition::VECCALC, 0, 16); a(0) = 6; a(1) = 2;
    {lines} z[0] = float(a(0)); z[1] = float(a(1));"""
    z = np.zeros(2, np.float32)
    chip = "950PR" if kind == "half" else "910B1"  # the 910B has no arithmetic on halves
    assert vtlib.emulate(kernel(body, "__gm__ float* z"), z, cores=1, chip=chip).ok
    assert z.tolist() == result


def test_spellings_that_the_vendors_compiler_takes():
    source = """__global__ __aicore__ void k(__gm__ float* z) {
        if (GetSysWorkSpacePtr() == nullptr) return;
        tik2::LocalTensor<float> a(tik2::TPosition::VECCALC, 0, 64);
        if constexpr (g_coreType == AscendC::AIV) Duplicate<float>(a, 2, 64);
        ReduceSum<float>(a, a, a, 64);
        z[0] = a.GetValue(0);
    }"""
    vtlib.emulate(vtlib.ascendc(source, "k"), z := np.zeros(1, np.float32), cores=1)
    assert z[0] == 128


def test_a_source_may_spell_out_what_the_compiler_has_built_in():
    source = """
#define __aicore__ [aicore]
__aicore__ static inline float twice(__fp16 x) { return 2 * float(x); }
extern "C" __global__ __aicore__ void k(__gm__ float* z) {
    int aicore = 1;
    int64_t start = AscendC::GetSystemCycle();
    while (AscendC::GetSystemCycle() - start < 50) AscendC::Barrier();
    z[aicore] = twice(1.5) + std::is_same_v<__bf16, bfloat16_t>;
}
"""
    z = np.zeros(2, np.float32)
    vtlib.emulate(vtlib.ascendc(source), z, cores=1)
    assert z.tolist() == [0, 4]


def test_an_and_of_whole_tensors_takes_all_their_bits(kernel):
    body = """
    GlobalTensor<int32_t> gm;
    gm.SetGlobalBuffer((__gm__ int32_t*)x);
    LocalTensor<int32_t> a(TPosition::VECIN, 0, 8), b(TPosition::VECIN, 32, 8);
    DataCopy(a, gm, 8), DataCopy(b, gm[8], 8), PipeBarrier<PIPE_ALL>();
    a = a & b;
    PipeBarrier<PIPE_ALL>(), DataCopy(gm, a, 8);
    """
    x = np.arange(16, dtype=np.int32) * 0x1234567
    expected = x[:8] & x[8:]
    run = vtlib.emulate(kernel(body), x, cores=1)
    assert run.ok
    assert "unsupported" not in [finding.kind for finding in run.findings]
    assert (x[:8] == expected).all()


def test_each_struct_is_declared_once_though_nothing_is_collected():
    code = "import gc; gc.disable(); from vtlib.cpp.spelling import structs; print(*(k.__name__ for k in structs()))"
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert len(names) == len(set(names))
