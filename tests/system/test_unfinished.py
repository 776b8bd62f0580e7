"""The newest run answers, whole or not at all, however it was stopped or moved."""

import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import SIM, Sandbox, ctest, gate_tree, shipped_bounds_at

TINY = {"size": "64KiB", "max_time": 0}

# Stands in for the program. As ctest starts the chosen test, it stops that ctest. The test then
# either dies too, or runs on as an orphan.
STOPPER = f"""#!/bin/sh
case "$1 $2" in "$STOP_AT"*) ;; *) exec "{SIM}" "$@" ;; esac
kill -TERM $PPID
[ "$ORPHAN" = False ] || "{SIM}" "$@" >/dev/null 2>&1
: >"$UMGATE_LOCK_DIR/stopped"
"""


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("test", "orphan"),
    [("info", True)]
    + [
        (test, orphan)
        for test in ("run correctness", "run link", "summary --ctest")
        for orphan in (False, True)
    ],
)
def test_a_stopped_ctest_is_an_error(box: Sandbox, test: str, orphan: bool) -> None:
    assert box.sim("run", "correctness", **TINY).code == 0
    stopper = box.write("stopper", STOPPER)
    stopper.chmod(0o755)
    gate_tree(box, "correctness", "link", program=stopper)
    assert ctest(box, STOP_AT=test, ORPHAN=orphan, **TINY)[0].code != 0
    wait_until((box.folder / "stopped").exists)
    for words in (["check", box.latest], ["summary"], ["report", box.results, "--gate"]):
        run = box.umgate(*words)
        assert (run.code, "unfinished" in run.out) == (3, True), (words, run.text)


def test_repeating_the_tests_leaves_no_unfinished_run(box: Sandbox) -> None:
    gate_tree(box, "correctness")
    assert ctest(box, "--repeat", "until-fail:2", **TINY)[0].code == 0
    assert box.umgate("check", box.results).code == 0


def children_of(pid: int) -> list[int]:
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
    return [child for child, fields in stats.items() if int(fields[1]) == pid]


def is_alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_killed_ctest_leaves_no_process(box: Sandbox) -> None:
    words = ["ctest", "--test-dir", str(gate_tree(box, "link"))]
    variables = box.environment({"sim_fault": "hang", "CUDA_VISIBLE_DEVICES": 0, "timeout": 90})
    with subprocess.Popen(words, env=variables, stdout=subprocess.DEVNULL) as suite:
        wait_until(lambda: list(box.folder.glob("*.lock")))
        (test,) = children_of(suite.pid)
        (measuring,) = children_of(test)
        suite.kill()
    wait_until(lambda: not is_alive(test) and not is_alive(measuring))


def test_a_run_says_that_it_could_not_move_latest(box: Sandbox) -> None:
    assert box.sim("run", "correctness", **TINY).err == ""
    first = box.latest
    (box.results / "latest").unlink()
    shutil.copytree(first, box.results / "latest")
    run = box.sim("run", "correctness", sim_fault="corrupt", **TINY)
    assert "latest, so it still shows an earlier run" in run.err
    assert box.umgate("summary").code == 3
    gate_tree(box, "correctness")
    assert "latest, so it still shows an earlier run" in ctest(box, **TINY)[0].text


def test_a_run_says_that_an_earlier_one_is_dated_after_it(box: Sandbox) -> None:
    box.sim("run", "correctness", **TINY)
    box.latest.rename(box.results / ("2999" + box.latest.name[4:]))
    assert "is dated in the future" in box.sim("run", "correctness", **TINY).err


def test_the_newest_run_is_found_by_time_whatever_its_name(box: Sandbox) -> None:
    box.sim("run", "correctness", **TINY)
    box.latest.rename(box.results / f"before-{box.latest.name}")
    box.sim("run", "correctness", sim_fault="corrupt", **TINY)
    assert box.umgate("summary").code == 3
    box.latest.rename(box.results / "after")
    assert box.umgate("summary").code == 3


@pytest.mark.parametrize("lost", ["link.json", "link.2.json"])
def test_a_run_that_has_lost_a_file_is_an_error(box: Sandbox, lost: str) -> None:
    box.sim("run", "link", "cold", results="before", **TINY)
    box.sim("run", "link", "cold", **TINY)
    run = box.latest
    if lost == "link.2.json":
        gate_tree(box, "link", "cold")
        ctest(box, "--repeat", "until-fail:2", **TINY)
        run = box.latest
    commands = (["check", run], ["report", run, "--gate"], ["compare", "before", run], ["summary"])
    assert 3 not in [box.umgate(*words).code for words in commands]
    (run / lost).unlink()
    for words in commands:
        done = box.umgate(*words)
        assert (done.code, f"has lost {lost}" in " ".join(done.out.split())) == (3, True), words
    assert "has lost" not in box.umgate("check", run / "cold.json").out


def test_a_run_in_between_does_not_answer_for_a_failed_summary(box: Sandbox) -> None:
    gate_tree(box, "cold")
    variables = {"require": "managed", "size": "256KiB"}
    variables["thresholds"] = str(shipped_bounds_at(box, "256KiB", "discrete"))
    assert ctest(box, managed_limit=0, **variables)[1]["summary"] == "Failed"
    assert box.sim("run", "cold", **variables).code == 0
    assert ctest(box, "--rerun-failed", managed_limit=0, **variables)[1] == {"summary": "Failed"}


@pytest.mark.parametrize(("lasting", "summary"), [("managed-refused", "Failed"), ("", "Passed")])
def test_a_flaky_test_does_not_clear_the_summary(box: Sandbox, lasting: str, summary: str) -> None:
    words = ("--scenarios", "resident", "--runs", 1, "--output", "mine.toml")
    assert box.sim("calibrate", *words, **TINY).code == 0
    gate_tree(box, "resident", "host-flags")
    variables = {"thresholds": box.folder / "mine.toml", "strict": 1, **TINY}
    _, tests = ctest(box, sim_fault=f"register-fails,{lasting}", **variables)
    assert (tests["host-flags"], tests["summary"]) == ("Failed", "Failed")
    for _ in range(2 if lasting else 1):
        _, tests = ctest(box, "--rerun-failed", sim_fault=lasting, **variables)
        assert ("resident" in tests, tests["summary"]) == (False, summary)
    assert box.umgate("check", box.latest, **variables).code == (1 if lasting else 0)
