"""`vtlib run`."""

import json
from pathlib import Path

import pytest

from vtlib.tools.cli import main

PROGRAM = str(Path(__file__).with_name("double.asc"))


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["run", *words]), *capfd.readouterr())


def test_output_and_summaries_come_in_order(run):
    status, out, err = run(PROGRAM, "--trace", "t.json", "--", "2")
    assert (status, err) == (0, "")
    lines = [it for it in out.splitlines() if it.startswith(("launching", "twice", "the last"))]
    summary = "twice on 4 cores of a 910B1: ok"
    assert lines == ["launching with <<<4>>>", summary, summary, "the last is 1020, on line 44, on 2201"]
    assert all(json.loads(Path(it).read_text())["traceEvents"] for it in ("t.json", "t-2.json"))


def test_a_finding_is_status_1(run):
    status, out, _ = run("-DCARELESS", "--chip", "950PR", PROGRAM)
    assert status == 1
    for part in ("race", "double.asc:15", "double.asc:20", "xLocal", "SetFlag<HardEvent::MTE2_V>", "on 3510"):
        assert part in out


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        (["--", "0"], 1, "ended with status 3"),
        (["--", "-1"], 1, "crashed: Abort"),
        (["--instruction-limit", "5"], 1, "passed 5 instructions"),
        (["-D", "share=1"], 2, "double.asc:8: "),
        (["-I", "nowhere"], 2, "not a folder"),
        (["missing.cpp"], 2, "missing.cpp: No such file"),
        (["--chip", "z80"], 2, "z80"),
    ],
)
def test_failures(run, words, status, says):
    outcome = run(PROGRAM, *words)
    assert outcome[0] == status
    assert says in outcome[2]


def test_a_host_and_its_kernel_in_two_files(run):
    Path("hello.cpp").write_text(
        '#include "kernel_operator.h"\n'
        'extern "C" __global__ __aicore__ void hello(int n) {'
        'AscendC::printf("%d of %d\\n", n, AscendC::GetBlockNum()); }'
    )
    Path("main.cpp").write_text(
        '#include "acl/acl.h"\n#include "aclrtlaunch_hello.h"\n'
        "int main() { ACLRT_LAUNCH_KERNEL(hello)(2, nullptr, 7); }"
    )
    status, out, _ = run("main.cpp", "-DX", "hello.cpp")
    assert (status, out.splitlines()[:2]) == (0, ["7 of 2", "7 of 2"])
    assert "there is no main" in run("hello.cpp")[2]


WAIT = "    aclrtSynchronizeStream(stream);\n"
COPY = "    aclrtMemcpy(values, sizeof values, device, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);\n"
QUEUED = COPY.replace("Memcpy", "MemcpyAsync").replace(");", ", stream);")


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        (COPY, 1),
        (COPY + WAIT, 1),
        (QUEUED, 1),
        ("aclrtStream other; aclrtCreateStream(&other); aclrtSynchronizeStream(other);" + COPY, 1),
        (QUEUED + WAIT, 0),
        ("aclrtSynchronizeDevice();" + COPY, 0),
    ],
)
def test_a_host_must_wait_for_a_launch_before_it_reads_the_result(run, steps, status):
    Path("host.asc").write_text(Path(PROGRAM).read_text().replace(WAIT + COPY, steps))
    outcome = run("host.asc")
    assert outcome[0] == status
    assert ("host.asc:41: the host copies x while twice may still be writing it" in outcome[2]) == bool(
        status
    )


def test_what_aclrtmalloc_gives_is_unwritten(run):
    lines = Path(PROGRAM).read_text().splitlines()
    Path("host.asc").write_text("\n".join(line for line in lines if "HOST_TO_DEVICE" not in line))
    status, out, _ = run("host.asc")
    assert (status, "uninitialized" in out) == (1, True)


@pytest.mark.parametrize(("name", "is_told"), [("y", True), ("workspace", False), ("workSpaceGm", False)])
def test_a_workspace_need_not_be_filled(run, name, is_told):
    Path("host.asc").write_text(f"""#include "acl/acl.h"
    __global__ __vector__ void first(GM_ADDR {name}) {{ {name}[0] = 1; }}
    int main() {{
        uint8_t* device;
        aclrtMalloc((void**)&device, 16 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
        first<<<1, nullptr, nullptr>>>(device);
    }}""")
    status, out, _ = run("host.asc")
    assert (status, "output-gap" in out) == (0, is_told)
