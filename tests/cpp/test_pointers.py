"""A load or a store through a pointer is a scalar access like GetValue and SetValue, which every check sees."""

import numpy as np
import pytest

import vtlib
from vtlib.cpp import CrashError

BODY = """
    GlobalTensor<float> xGm, zGm; xGm.SetGlobalBuffer(x, 16); zGm.SetGlobalBuffer(z);
    LocalTensor<float> a(TPosition::VECCALC, 0, 16), b(TPosition::VECCALC, 64, 16);
    DataCopy(a, xGm, 16);
"""
WAIT = "PipeBarrier<PIPE_ALL>();"
STORE = f"{WAIT} DataCopy(zGm, a, 16);"
UB = "__ubuf__ float* p = (__ubuf__ float*)a.GetPhyAddr();"

# The wrong step, its finding, and its correct twin, with the z[0] that the twin gives.
CASES = {
    "a store under a copy": ("x[0] = 99;", "race", f"{WAIT} x[0] = 99;", 1),
    "past an array": (f"{WAIT} a(0) = x[32];", "out-of-bounds", f"{WAIT} a(0) = x[31];", 32),
    "a store past an array": (f"{WAIT} x[32] = 0;", "out-of-bounds", f"{WAIT} x[31] = 0;", 1),
    "past a declared size": (f"{WAIT} a(0) = xGm(16);", "out-of-bounds", f"{WAIT} a(0) = xGm(15);", 16),
    "into the next tensor": (f"{WAIT} b(0) = 0; a(16) = 5;", "out-of-bounds", f"{WAIT} a(0) = a(15);", 16),
    "UB under a copy": (f"{UB} p[0] += p[1];", "race", f"{WAIT} {UB} p[0] += p[1];", 3),
    "past UB": (f"{WAIT} {UB} p[16] = 0;", "out-of-bounds", f"{WAIT} {UB} p[0] = p[15];", 16),
    "unwritten UB": (f"{WAIT} a(0) = b(3);", "uninitialized", f"{WAIT} b(3) = 7; a(0) = b(3);", 7),
    "a reference": ("float& r = a(0); r *= 5;", "race", f"{WAIT} float& r = a(0); r *= 5;", 5),
    "a struct": (
        "*(Wide*)x = ((Wide*)x)[1];",
        "race",
        f"{WAIT} {UB} *(Wide*)p = ((Wide*)x)[1];",
        13,
    ),
}


@pytest.fixture(scope="module")
def launch():
    steps = [step for wrong, _, right, _ in CASES.values() for step in (wrong, right)]
    branches = "\n".join(f"if (which == {number}) {{ {step} }}" for number, step in enumerate(steps))
    source = f"""using namespace AscendC; struct Wide {{ float all[12]; }};
    __global__ __aicore__ void k(__gm__ float* x, __gm__ float* z, int which) {{ {BODY} {branches}\n{STORE} }}"""
    kernel = vtlib.ascendc(source, auto_sync=False)

    def run(step):
        z = np.zeros(16, np.float32)
        return vtlib.emulate(kernel, np.arange(1, 33, dtype=np.float32), z, steps.index(step), cores=1), z

    return run


@pytest.mark.parametrize("case", CASES)
def test_a_wrong_access_is_found_at_its_line_and_its_twin_passes(launch, case):
    wrong, kind, right, first = CASES[case]
    finding = launch(wrong)[0].findings[0]
    assert finding.kind == kind
    assert 6 + 2 * list(CASES).index(case) in finding.lines
    run, z = launch(right)
    assert run.ok
    assert z[0] == first


def test_a_store_that_a_copy_came_before_does_not_change_what_it_copied(launch):
    assert launch("x[0] = 99;")[1][0] == 1


def test_a_pointer_to_nothing_is_named(kernel):
    with pytest.raises(CrashError, match=r"k\.cpp:2: a pointer points to no array"):
        vtlib.emulate(kernel("x[1l << 40] = 1;"), np.zeros(8, np.uint8))


def test_bool_and_complex_arrays(kernel):
    swap = kernel("if (*flag) { z[1] = z[0]; *flag = false; }", "__gm__ bool* flag, __gm__ float* z")
    flag = np.array(True)
    z = np.complex64([2 + 3j])
    assert vtlib.emulate(swap, flag, z, cores=1).ok
    assert (flag, z[0]) == (False, 2 + 2j)


def test_a_half_may_be_an_argument_or_take_a_result(kernel):
    body = "z[0] = same(z[1]); GlobalTensor<half> zGm; zGm.SetGlobalBuffer(z); z[2] = zGm.GetValue(3);"
    z = np.float16([0, 1, 2, 3])
    vtlib.emulate(kernel(body, "__gm__ half* z", "__aicore__ half same(half h) { return h; }"), z, cores=1)
    assert z.tolist() == [1, 1, 3, 3]


def test_vcadd_takes_pointers_and_may_accumulate(kernel):
    body = """
        LocalTensor<float> a(TPosition::VECCALC, 0, 128), b(TPosition::VECCALC, 512, 8);
        CreateVecIndex(a, 0.f, 128);
        AscendCUtils::SetMask<float>(4);
        vcadd((__ubuf__ float*)b.GetPhyAddr(1), (__ubuf__ float*)a.GetPhyAddr(), 2, 1, 1, 8, false);
        vcadd(nullptr, (__ubuf__ float*)a[8].GetPhyAddr(), 2, 1, 1, 8, true);
        uint64_t bits = GetAccVal();
        z[0] = b(1); z[1] = b(2); z[2] = *reinterpret_cast<float*>(&bits);
    """
    z = np.zeros(3, np.float32)
    assert vtlib.emulate(kernel(body, "__gm__ float* z"), z, cores=1).ok
    assert z.tolist() == [6, 262, 332]


def test_cores_may_hand_over_past_the_cache_but_not_wait_for_a_later_one(kernel):
    body = """if (block_idx == first) WriteGmByPassDCache(z, 7);
        else { while (ReadGmByPassDCache(z) != 7) {} WriteGmByPassDCache(z + 1, 8); }"""
    hand_over = kernel(body, "__gm__ int* z, int first")
    z = np.zeros(2, np.int32)
    assert vtlib.emulate(hand_over, z, 0, cores=2).ok
    assert z.tolist() == [7, 8]
    with pytest.raises(vtlib.asc.NotEmulatedError, match=r"k\.cpp:3: this core polls GM"):
        vtlib.emulate(hand_over, z * 0, 1, cores=2)
    assert vtlib.emulate(hand_over, z[:1], 0, cores=2).findings[0].kind == "out-of-bounds"
