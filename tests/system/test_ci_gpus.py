"""The scripts that visit each GPU of one machine."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from ci_harness import (
    BROKEN,
    CI,
    RATIO,
    Stop,
    find_tool,
    make_gate,
    patiences,
    run_script,
    runs_in,
    spy_on_patience,
    write_program,
)
from harness import SIM, UMGATE, Sandbox, ctest_file


def uuids(box: Sandbox) -> list[str]:
    info = box.sim("info", "--format", "json", sim="dual-gpu").json
    return str(info["environment"]["gpu.all"]).split()


def test_each_gpu_is_gated_with_results_of_its_own(box: Sandbox) -> None:
    tree = make_gate(box)
    done = run_script(box, CI / "gate-gpus", tree.name, "out", sim="dual-gpu", format="json")
    assert done.code == 0, done.text
    for uuid in uuids(box):
        (run,) = runs_in(box.folder / "out" / uuid)
        context = json.loads((run / "cold.json").read_text())["context"]
        assert context["umgate"]["environment"]["gpu.uuid"] == uuid
        assert f"green  {uuid}" in done.out
    # The summaries, which CTest hides by itself.
    assert done.out.count(RATIO) >= 2
    # So the tree may be read-only.
    assert sorted(path.name for path in tree.iterdir()) == ["CTestTestfile.cmake", "bin"]


def test_a_tree_of_the_real_program_rehearses_with_the_simulator(box: Sandbox) -> None:
    tree = make_gate(box)
    (tree / "CTestTestfile.cmake").write_text(ctest_file("unused", "cold", program=UMGATE))
    for fault, code in (("", 0), (BROKEN, 1)):
        done = run_script(box, CI / "gate-gpus", tree, "out", program=SIM, sim_fault=fault)
        assert done.code == code, done.text
    contexts = [json.loads((run / "cold.json").read_text()) for run in runs_in(box.folder / "out")]
    assert [each["context"]["umgate"]["simulated"] for each in contexts] == [True, True]


def test_a_red_gpu_neither_stops_the_next_nor_is_forgotten(box: Sandbox) -> None:
    first, second = uuids(box)
    tree = make_gate(box)
    wrapper = write_program(
        box,
        "faulty",
        f'[[ $UMGATE_DEVICE == {first} ]] && export UMGATE_SIM_FAULT={BROKEN}\nexec {SIM} "$@"\n',
    )
    tests = tree / "CTestTestfile.cmake"
    tests.write_text(tests.read_text().replace(str(SIM), str(wrapper)))
    done = run_script(box, CI / "gate-gpus", tree, sim="dual-gpu")
    assert done.code == 1
    assert f"red    {first}\ngreen  {second}" in done.out


def test_a_named_device_is_the_only_one(box: Sandbox) -> None:
    done = run_script(box, CI / "gate-gpus", make_gate(box), "out", sim="dual-gpu", device=1)
    assert done.code == 0, done.text
    assert [path.name for path in (box.folder / "out").iterdir()] == uuids(box)[1:]


@pytest.mark.parametrize(
    ("variables", "code", "words"),
    [
        ({"sim": "no-driver"}, 0, "no GPU was gated"),
        ({"sim": "no-driver", "strict": 1}, 3, "no NVIDIA driver is installed"),
        ({"sim": "no-driver", "gpu_count": 1}, 3, "no NVIDIA driver is installed"),
        ({"sim": "stale-module"}, 3, "reload the module"),
        ({"gpu_count": 2}, 3, "should have 2 GPUs, and CUDA sees 1"),
        ({"gpu_count": "two"}, 2, "not a number of GPUs"),
        ({"label": "no-such-label"}, 1, "No tests were found"),
        ({"thresholds": "bounds:absent"}, 2, "'absent' does not exist"),
        ({"deadline": "soon"}, 2, "not a time in seconds"),
        ({"device": 5}, 2, "names no GPU"),
    ],
)
def test_what_cannot_be_gated_says_why(
    box: Sandbox, variables: dict[str, object], code: int, words: str
) -> None:
    done = run_script(box, CI / "gate-gpus", make_gate(box), **variables)
    assert (done.code, words in done.text) == (code, True), done.text


@pytest.mark.parametrize(
    ("label", "fault", "code"), [("quick", "", 0), ("quick", BROKEN, 1), ("no-such-label", "", 1)]
)
def test_an_old_ctest_is_green_only_for_a_gate_that_passed(
    box: Sandbox, label: str, fault: str, code: int
) -> None:
    # CI installs CTest 3.16. Any other is made as lenient as that one.
    lenient = f'exec "{find_tool("ctest")}" "${{@/--no-tests=error/--no-tests=ignore}}"\n'
    path = f"{write_program(box, 'old/ctest', lenient).parent}:{os.environ['PATH']}"
    words = [CI / "gate-gpus", make_gate(box)]
    done = run_script(box, *words, PATH=path, label=label, sim_fault=fault)
    assert (done.code, "green  GPU" in done.out) == (code, code == 0), done.text


def test_the_gpus_share_half_of_the_time_that_is_left_for_waiting(box: Sandbox) -> None:
    make_gate(box)
    words = [CI / "gate-gpus", spy_on_patience(box)]
    done = run_script(box, *words, sim="dual-gpu", patience="", deadline=int(time.time()) + 600)
    assert done.code == 0, done.text
    # The first GPU did not wait, which leaves the second more than it asks for.
    first, second = patiences(box)
    assert (100 < int(first) <= 150, second) == (True, "default")
    assert f"from 180 s to {first} s" in done.out
    shown = re.search(r"--patience.*?default (\d+)", box.sim("run", "--help").out, re.DOTALL)
    assert shown and shown[1] == "180"


def test_fetching_calibrations_again_takes_the_newest(box: Sandbox) -> None:
    # Like gh, it refuses to overwrite a file.
    gh = write_program(
        box,
        "path/gh",
        '[[ -z $(ls "${@: -1}") ]] && cp -r "run-$3"/. "${@: -1}"\n',
    )
    for run, attempt in [(1, 1), (2, 1), (2, 2), (2, 10)]:
        box.write(f"run-{run}/umgate-calibration-a-attempt-{attempt}/g.toml", f"{run} {attempt}")
    box.write("run-3/umgate-calibration-a-attempt-1/results/cold.json", "")
    file = box.write(".github/umgate/g.toml", "")
    for run, code, text in [(1, 0, "1 1"), (2, 0, "2 10"), (3, 3, "2 10"), (4, 3, "2 10")]:
        done = box.call(CI / "fetch-calibrations", run, PATH=f"{gh.parent}:{os.environ['PATH']}")
        assert (done.code, file.read_text()) == (code, text), done.text


def test_a_pool_gets_one_calibration_for_gpus_of_one_name(box: Sandbox) -> None:
    words = [CI / "calibrate-gpus", make_gate(box), "bounds", "--scenarios", "cold", "--runs", 1]
    done = run_script(box, *words, sim="dual-gpu", machine="cloud/a")
    assert done.code == 0, done.text
    assert sorted(path.name for path in (box.folder / "bounds").iterdir()) == [
        "cloud-a-Tesla-V100-SXM2-16GB.toml",
        "tiny.toml",
    ]


def build_with(box: Sandbox, name: str, fault: str = "") -> Path:
    script = f'[[ $1 == run ]] && echo {name} >>order\nUMGATE_SIM_FAULT={fault} exec {SIM} "$@"\n'
    write_program(box, f"{name}/bin/umgate", script)
    return box.write(f"{name}/CTestTestfile.cmake", "").parent


def test_builds_take_turns_and_old_runs_are_refused(box: Sandbox) -> None:
    make_gate(box)
    words = [CI / "compare-builds", build_with(box, "a"), build_with(box, "b"), "out", "cold"]
    done = run_script(box, *words, turns=3)
    assert done.code == 0, done.text
    (run,) = box.folder.glob("out/*/after/latest/cold.json")
    assert run.read_text().count('"end"') == 3
    assert "cold:cold" in (run.parents[2] / "comparison.md").read_text()
    again = run_script(box, *words, turns=3)
    assert (again.code, "is not empty" in again.err) == (2, True)


def test_after_is_judged_even_if_before_has_the_newer_library(box: Sandbox) -> None:
    make_gate(box)
    before = build_with(box, "a", " UMGATE_SIM_LIBRARY=595.58.03")
    after = build_with(box, "b", "slow-pointer-query:2")
    done = run_script(box, CI / "compare-builds", before, after, "out", "pointer-kinds")
    assert (done.code, "595.58.03" in done.out) == (1, True), done.text


def test_a_build_too_old_to_take_turns_is_compared_run_by_run(box: Sandbox) -> None:
    make_gate(box)
    before, after = build_with(box, "a"), build_with(box, "b")
    old = after / "bin/umgate"
    old.write_text(old.read_text().replace("[[", "[[ $2 == --help ]] && exit\n[[", 1))
    done = run_script(box, CI / "compare-builds", before, after, "out", "cold", turns=3)
    assert done.code == 0, done.text
    assert (box.folder / "order").read_text().split() == list("abbaab")


def test_a_stopped_script_ends_even_a_process_that_ignores_the_signal(box: Sandbox) -> None:
    make_gate(box)
    before, after = build_with(box, "a"), build_with(box, "b")
    write_program(box, "a/bin/umgate", "(trap '' TERM; touch started; sleep 600) &\nwait\n")
    stop = Stop(signal.SIGTERM, (box.folder / "started").exists)
    done = run_script(box, CI / "compare-builds", before, after, "out", stop)
    assert (done.code, "stopped by SIGTERM" in done.text) == (3, True), done.text


def test_a_build_that_cannot_measure_is_not_compared(box: Sandbox) -> None:
    make_gate(box)
    before, after = build_with(box, "a"), build_with(box, "b", "corrupt")
    done = run_script(box, CI / "compare-builds", before, after, "out", "cold")
    assert (done.code, "after: could not measure" in done.err) == (3, True)


def test_a_build_is_not_compared_with_itself(box: Sandbox) -> None:
    tree = make_gate(box)
    done = run_script(box, CI / "compare-builds", tree, tree, "out")
    assert (done.code, "the same build" in done.err) == (2, True)
