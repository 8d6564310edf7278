"""When a source is built again, and for which cores."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import vtlib
from vtlib.tools.cli import main


def stored(kernel, count=1, **options):
    z = np.zeros(16 * count, np.int32)
    run = vtlib.emulate(kernel, z, **{"cores": 1} | options)
    assert run.ok
    return z[::16].tolist()


def test_a_kernel_follows_its_file_and_its_headers(tmp_path):
    source = """#if __has_include("v.h")
        #include "v.h"
        #endif
        __global__ __aicore__ void k(__gm__ int* z) { *z = VALUE + 1; }"""
    (tmp_path / "k.cpp").write_text(source)
    (tmp_path / "v.h").write_text("#define VALUE 10")
    kernel = vtlib.ascendc(tmp_path / "k.cpp")
    assert stored(kernel) == [11]
    (tmp_path / "v.h").write_text("#define VALUE 20")
    assert stored(kernel) == [21]
    (tmp_path / "k.cpp").write_text(source.replace("+ 1", "+ 2"))
    assert stored(kernel) == stored(pickle.loads(pickle.dumps(kernel))) == [22]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2]])
def test_a_damaged_cache_is_built_again(kernel, tmp_path, monkeypatch, damage):
    monkeypatch.setattr("vtlib.cpp.binaries.user_cache_path", lambda *_, **__: tmp_path)
    loaded = kernel(f"*z = 5; // {tmp_path.name}", "__gm__ int* z")  # a build of its own, in this cache
    assert stored(loaded) == [5]
    for file in (tmp_path / "cpp").iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert stored(loaded) == [5]


SPLIT = """
#ifdef __DAV_C220_CUBE__
constexpr int KIND = 100;
#elif defined(__DAV_C220_VEC__)
constexpr int KIND = 200;
#endif
template <int more>
static __global__ QUALIFIER void k(__gm__ int* z) {
    int place = 0;
    if ASCEND_IS_AIV place = 1 + AscendC::GetSubBlockIdx();
    z[16 * place] = KIND + more;
}
"""


@pytest.mark.parametrize(
    ("qualifier", "expected"),
    [("__mix__(1, 2)", [101, 201, 201]), ("__cube__", [101, 0, 0]), ("__aicore__", [0, 201, 0])],
)
def test_each_kind_of_core_runs_its_own_build(qualifier, expected):
    assert stored(vtlib.ascendc(SPLIT.replace("QUALIFIER", qualifier), "k<1>"), 3) == expected


def test_so_it_does_in_a_whole_program(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    host = """int main() {
        int* z;
        aclrtMalloc((void**)&z, 192, ACL_MEM_MALLOC_HUGE_FIRST);
        for (int i = 0; i < 2; i++) {
            if (i) k<2><<<1, nullptr, nullptr>>>(z);
            else k<1><<<1, nullptr, nullptr>>>(z);
            aclrtSynchronizeDevice();
            printf("got %d %d %d\\n", z[0], z[16], z[32]);
        }
    }"""
    Path("split.asc").write_text('#include "acl/acl.h"' + SPLIT.replace("QUALIFIER", "__mix__(1, 2)") + host)
    assert main(["run", "split.asc"]) == 0
    lines = [line for line in capfd.readouterr().out.splitlines() if line.startswith("got")]
    assert lines == ["got 101 201 201", "got 102 202 202"]


def test_the_word_mmad_decides_nothing(kernel):
    body = "int Mmad = 3;\n#ifdef __DAV_C220_VEC__\n*z = Mmad;\n#endif"
    assert stored(kernel(body, "__gm__ int* z")) == [3]


def test_a_mark_may_stand_before_any_statement(kernel):
    body = """
        int sum = three();
        if (int n = sum) sum += n; else return;
        if (sum > 99) if (sum > 999) return; else sum = 0; else sum++;
        #pragma unroll
        for (int i = 0; i < 2; i++) sum += 10;
        do{ sum += 100; }while(false);
        for (int each : values) switch (each) { case 1: sum += 1000; [[fallthrough]]; case 2: default: break; }
        auto add = [&](int more) { sum += more; return sum; };
        while (auto rest = 20000 - add(0) > 10000) add(10000);
        struct { __aicore__ int f() { return 0; } } local;
        *z = sum + local.f();
    """
    before = "__aicore__ constexpr int three() { int n = 0; while (n < 3) n++; return n; }"
    before += "static_assert(three() == 3); constexpr int values[] = {1, 2};"
    assert stored(kernel(body, "__gm__ int* z", before)) == [11127]


def test_a_finding_in_a_function_keeps_its_callers():
    source = """using namespace AscendC;
    __aicore__ void fill(LocalTensor<half> local) { Exp(local, local, 16); }
    __global__ __aicore__ void k(GM_ADDR) {
        LocalTensor<half> local(TPosition::VECCALC, 0, 16);
        fill(local);
        fill(local);
    }"""
    assert not vtlib.emulate(vtlib.ascendc(source), None, cores=1).findings
    finding = vtlib.emulate(vtlib.ascendc(source, auto_sync=False), None, cores=1).findings[0]
    assert finding.kind == "race"
    assert {(each.line, each.helper, each.caller.line) for each in finding.sources} == {
        (2, "fill", 5),
        (2, "fill", 6),
    }


def test_a_call_may_be_passed_as_a_pointer(kernel):
    before = """using Local = const LocalTensor<int>&;
    template <void (*counted)(Local, Local, const int&, const int32_t&),
              void (*masked)(Local, Local, Local, uint64_t, uint8_t, const BinaryRepeatParams&)>
    __aicore__ void both(Local a) { counted(a, a, 2, 8); masked(a, a, a, 8, 1, {}); }"""
    body = "LocalTensor<int> a(TPosition::VECCALC, 0, 8); Duplicate(a, 3, 8); both<Adds, Mul>(a); *z = a(0);"
    assert stored(kernel(body, "__gm__ int* z", before)) == [25]
