"""What only C++ can do wrong: wrap round, crash, never end, or not compile."""

import os
import signal
import threading

import numpy as np
import pytest

import vtlib
from vtlib.asc import NotEmulatedError
from vtlib.cpp import CompileError, CrashError, NoCompilerError, compiler, process

FILL = """
    GlobalTensor<half> zGm;
    zGm.SetGlobalBuffer((__gm__ half*)z);
    LocalTensor<half> local(TPosition::VECOUT, 0, 32768);
    Duplicate(local, half(1), 32768);
    PipeBarrier<PIPE_ALL>();
"""
HELPERS = (
    'extern "C" __aicore__ void _exit(int); __aicore__ void overflow(int n) { char huge[n]; huge[0] = 1; }'
)
MISHAPS = """
    InitSocState();
    if (which == 0) *(volatile int*)8 = 1;
    if (which == 1) x[0] = 7 / x[1];
    if (which == 2) { int few[2] = {}; few[which] = 1; }
    if (which == 3) ascendc_assert(which < 3, "which is %d\\n", which);
    if (which == 4) overflow(1 << 30);
    if (which == 5) _exit(0);
    if (which == 6) for (volatile int i = 0; ; i = 1) {}
    if (which == 7) for (uint32_t i = 3; i >= 0; i--) PipeBarrier<PIPE_V>();
    if (which == 8) while (true) InitSocState();
    if (which == 9) { LocalTensor<half> unset; Exp(unset, unset, 16); }
    if (which == 10) { GlobalTensor<half> none; none.SetGlobalBuffer(nullptr); none.GetValue(0); }
    if (which == 11) { LocalTensor<float> t(TPosition::VECIN, 0, 64); RpSort16<float>(t, t, 1); }
"""


@pytest.fixture
def mishap(kernel):
    loaded = kernel(MISHAPS, "GM_ADDR x, int which", HELPERS)
    return lambda which, **options: vtlib.emulate(loaded, np.zeros(32, np.uint8), which, cores=2, **options)


def test_a_narrowed_offset_wraps_as_on_the_chip(kernel):
    fill = kernel(FILL + "uint16_t at = GetBlockIdx() * 32768; DataCopy(zGm[at], local, 32768);", "GM_ADDR z")
    z = np.zeros(3 * 32768, np.float16)
    run = vtlib.emulate(fill, z, cores=3)
    assert (run.findings[0].kind, run.findings[0].lines) == ("core-overlap", (7,))
    assert z[:65536].all()
    assert not z[65536:].any()


def test_an_unsigned_underflow_is_out_of_bounds_of_the_array_that_it_started_from(kernel):
    moved = "uint32_t back = n - 16; zGm.SetGlobalBuffer((__gm__ half*)z + back); DataCopy(zGm, local, 16);"
    fill = kernel(FILL + moved, "GM_ADDR x, GM_ADDR z, GM_ADDR y, uint32_t n")
    arrays = [np.zeros(64, np.float16) for _ in range(3)]
    assert vtlib.emulate(fill, *arrays, 16, cores=1).ok
    finding = vtlib.emulate(fill, *arrays, 0, cores=1).findings[0]
    assert (finding.kind, finding.region.memory, finding.region.start) == (
        "out-of-bounds",
        "z",
        2 * (2**32 - 16),
    )


@pytest.mark.parametrize(
    ("which", "says"),
    [
        (0, "core 0 of k crashed at k.cpp:3: Segmentation fault"),
        (1, "divides by zero at k.cpp:4"),
        (2, "past the end of a C.. array at k.cpp:5"),
        (3, "fails an assertion at k.cpp:6. which is 3"),
        (4, "crashed at k.cpp:1 from line 7"),
        (5, "ended its process"),
        (6, "Does a loop never end"),
        (9, "k.cpp:12: unset is used before it has a buffer"),
        (10, "k.cpp:13: none points to no array"),
    ],
)
def test_a_crash_is_an_error_with_a_line_and_the_next_launch_works(mishap, which, says, monkeypatch):
    monkeypatch.setattr(process, "IDLE_SECONDS", 0 if which == 6 else 5)
    with pytest.raises(CrashError, match=says):
        mishap(which)
    assert mishap(-1).ok


@pytest.mark.parametrize("which", [7, 8])
def test_an_endless_loop_meets_the_instruction_limit(mishap, which):
    with pytest.raises(vtlib.InstructionLimitError):
        mishap(which, instruction_limit=100)


def test_an_interrupt_leaves_no_process(mishap):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        mishap(6)


def test_a_call_that_we_lack_is_refused_by_name_where_it_is_reached(mishap):
    with pytest.raises(NotEmulatedError, match=r"k\.cpp:14: RpSort16 is not emulated"):
        mishap(11)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("int n = missing + 1;", "missing"),
        (
            "AscendC::DataCpy(a, a, 16);",
            "AscendC::DataCpy is misspelled, or is not emulated. Is it DataCopy?",
        ),
        ("Add(a, a, b, 16);", "conflicting types"),
        ("Muls(a, a, half(2));", "Muls(dst, src, scalar, count)"),
        ("SetFlag<HardEvent::MTE2_V>();", "SetFlag(eventId)"),
        ("TQue<TPosition::VECIN, 1> q; LocalTensor<half> c = q.DeQue();", "as in DeQue<half>()"),
        ("Abs(a, a, 16);  # its size", "starts with //"),
        ("AscendC::LoadData3DParamsV2<half> params;", "LoadData3DParamsV2 is not emulated"),
        ("a.SetValue(0, b);", ""),  # the compiler finds this one inside our header
        ('#include "nowhere.h"', "there is no header nowhere.h"),
        ('#include "acl/acl_rt_compile.h"', "acl/acl_rt_compile.h is not emulated"),
        ("asc_dump_gm<half>(nullptr, 1, 32);", "asc_dump_gm is not emulated"),
        ("struct Op { void Init(aclmdlRI graph) {} };", "aclmdlRI is not emulated"),
        ("void init(Conv3D convolution);", "Conv3D is not emulated"),
        ("SliceInfo info;", "SliceInfo is not emulated"),
        ("struct Matmul { void Process() {} } op; op.Proces();", "no member named 'Proces'"),
        ("struct Op {} op; op.Matmul();", "no member named 'Matmul'"),
        ("void matmul(int m, int n); matmul(1);", "function"),
    ],
)
def test_a_compile_error_starts_with_the_learners_line(kernel, line, says):
    with pytest.raises(CompileError) as caught:
        kernel(f"LocalTensor<half> a; LocalTensor<float> b;\n{line}")
    first, quoted = str(caught.value).splitlines()
    assert first.startswith("k.cpp:3: ")
    assert says in first
    assert "vt::" not in first
    assert quoted.strip() == line


def test_with_no_compiler_the_error_says_what_to_run(kernel, monkeypatch):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(compiler, "find_spec", lambda name: None)
    with pytest.raises(NoCompilerError, match="-m pip install ziglang"):
        kernel("")
    monkeypatch.setenv("CXX", "no-such-compiler -O2")
    with pytest.raises(NoCompilerError, match="CXX is 'no-such-compiler -O2'"):
        kernel("")


LOOPS = """
    for (int outer = 0; which < 5; outer++) {
        for (int inner = 0; inner < 20; inner++) {}
        if (which == 1) PipeBarrier<PIPE_V>();
        if (which == 2) printf("%01000d", outer);
        if (which == 3) { GlobalTensor<half> xGm; xGm.SetGlobalBuffer((__gm__ half*)x); }
    }
"""


@pytest.mark.parametrize(
    ("which", "says"),
    [(0, "without one call"), (1, "instructions"), (2, "printed more than"), (3, "issue nothing")],
)
def test_an_endless_loop_is_named_at_each_limit(kernel, which, says, monkeypatch, capsys):
    monkeypatch.setattr(process, "IDLE_SECONDS", 5 if which else 0)
    endless = kernel(LOOPS, "GM_ADDR x, int which")
    with pytest.raises((CrashError, vtlib.InstructionLimitError), match=rf"{says}.*The loop at k\.cpp:2 "):
        vtlib.emulate(endless, np.zeros(8, np.half), which, instruction_limit=1000)
    assert len(capsys.readouterr().out) <= 2**20


@pytest.mark.parametrize("which", [0, 1])
def test_an_interrupted_loop_is_named(kernel, which):
    endless = kernel(LOOPS, "GM_ADDR x, int which")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt, match=r"interrupted at k\.cpp:\d\. The loop at k\.cpp:2 "):
        vtlib.emulate(endless, None, which)


@pytest.mark.skipif(
    not compiler.takes("-ftrivial-auto-var-init=pattern", *compiler.compiler()), reason="g++ 11"
)
@pytest.mark.parametrize("unset", ["float total;", "Op op; float& total = op.total;"])
def test_a_variable_that_nothing_set_is_no_lucky_zero(kernel, unset):
    before = "struct Op { __aicore__ Op() {} float total; };"
    z = np.zeros(1, np.float32)
    vtlib.emulate(kernel(f"{unset} total += 1; *z = total;", "__gm__ float* z", before), z, cores=1)
    assert not abs(z[0]) < 1e30


@pytest.mark.parametrize(("count", "kinds"), [(5, []), (8, ["uninitialized"])])
def test_a_search_for_the_largest_must_stop_at_what_was_written(kernel, count, kinds):
    body = """
        LocalTensor<float> row(TPosition::VECCALC, 0, 8); Duplicate(row, 3.0f, 5); float most = 0;
        for (int i = 0; i < count; i++) { float value = row.GetValue(i); if (value > most) most = value; }
        *z = most;
    """
    z = np.zeros(1, np.float32)
    run = vtlib.emulate(kernel(body, "__gm__ float* z, int count"), z, count, cores=1)
    assert ([error.kind for error in run.errors], z[0]) == (kinds, 3)
