"""Result files: other tools read them, and no accident loses one or leaves a pass."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import SIM, UMGATE, Sandbox
from lesson import FIRST_RUN

COMPARE = Path("/usr/share/benchmark/compare.py")

# A limit on the size of files fails writes as a full disk does, and for root too.
FULL_DISK = ("sh", "-c", 'ulimit -f 0; exec "$@"', "sh")


@pytest.mark.skipif(not COMPARE.exists(), reason="needs Debian's libbenchmark-tools")
def test_google_benchmarks_compare_reads_results(box: Sandbox) -> None:
    for side, fault in (("before", ""), ("after", "slow-fault:2")):
        box.sim("run", "cold", size="1MiB", results=side, sim_fault=fault)
    files = ("before/latest/cold.json", "after/latest/cold.json")
    tool = ("/usr/bin/python3", COMPARE, "--no-color", "benchmarks")
    run = box.call(*tool, *files)
    assert run.code == 0, run.text
    change = next(line for line in run.out.splitlines() if line.startswith("cold:cold ")).split()[1]
    assert 0.9 < float(change) < 1.1


def test_a_killed_run_is_an_error_and_spares_the_last(box: Sandbox) -> None:
    box.sim("run", "correctness", size="64KiB")
    earlier = box.latest
    variables = box.environment({"sim_fault": "hang", "results": "killed"})
    with subprocess.Popen([SIM, "run", "cold", "link"], env=variables, cwd=box.folder) as run:
        while run.poll() is None and not (box.folder / "killed/latest/link.json").exists():
            time.sleep(0.01)
        run.send_signal(signal.SIGKILL)
    judged = box.umgate("check", "killed")
    assert (judged.code, "never finished [cold, link]" in judged.words) == (3, True)
    assert box.umgate("check", earlier).code == 0


def test_a_full_disk_keeps_the_old_calibration(box: Sandbox) -> None:
    words = (
        "calibrate",
        box.table("t.json", FIRST_RUN),
        "--gpu",
        "Tesla T4",
        "--output",
        "c/c.toml",
    )
    box.umgate(*words)
    old = (box.folder / "c/c.toml").read_text()
    run = box.call(*FULL_DISK, UMGATE, *words, "--tolerance", 0.5)
    assert (run.code, "cannot write" in run.err) == (3, True)
    assert [path.read_text() for path in (box.folder / "c").iterdir()] == [old]


def test_a_run_that_cannot_record_is_an_error(box: Sandbox) -> None:
    run = box.call(*FULL_DISK, SIM, "run", "correctness")
    assert (run.code, "correctness.json: cannot write" in run.err) == (3, True)
    assert box.umgate("check", box.results).code == 3
    run = box.sim("run", "correctness", results=box.write("a-file", "") / "results")
    assert (run.code, "cannot write results there" in run.err) == (3, True)


def test_a_result_with_entries_cut_out_is_no_pass(box: Sandbox) -> None:
    box.sim("run", "fault-latency")
    file = box.latest / "fault-latency.json"
    result = json.loads(file.read_text())
    del result["benchmarks"][0]
    file.write_text(json.dumps(result))
    run = box.umgate("check", file)
    assert (run.code, "entries are missing" in run.err) == (2, True)


def test_a_moved_run_is_judged_the_same_with_no_gpu(box: Sandbox) -> None:
    live = box.sim("run", "fault-latency", "--format", "json").ratio("chase-cold/chase-resident")
    shutil.move(box.latest, box.folder / "elsewhere")
    stored = box.umgate("check", "elsewhere", "--format", "json")
    assert stored.json["simulated"]
    assert abs(stored.ratio(live["id"])["value"] / live["value"] - 1) < 1e-9


def test_closed_standard_streams_spoil_no_result(box: Sandbox) -> None:
    closed = ("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh")
    assert box.call(*closed, SIM, "run", "correctness", size="64KiB").code == 0
    assert box.umgate("check", box.latest).code == 0
