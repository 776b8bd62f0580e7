"""How a run spends its processes and its time: sharing, skipping, waiting and giving up."""

import json
import struct
from pathlib import Path
from typing import Any

import pytest
from harness import Sandbox, ctest, gate_tree

QUICK = {"size": "64KiB", "max_time": 0}
CALIBRATED = {"sim": "h100", "size": "1MiB", "max_time": 0, "thresholds": "mine.toml"}
SHARED = "went on to another scenario"


def stored(box: Sandbox, scenario: str) -> Any:
    return json.loads((box.latest / f"{scenario}.json").read_text())["context"]["umgate"]


def ends(box: Sandbox, scenario: str) -> list[str]:
    return [process["end"] for process in stored(box, scenario)["processes"]]


def waited(box: Sandbox, scenario: str) -> float:
    return sum(float(one.get("waited_s", 0)) for one in stored(box, scenario)["processes"])


def test_only_scenarios_that_leave_no_state_share_a_process(box: Sandbox) -> None:
    alone, together = ("resident", "prefetched", "copies"), ("link", "pageable", "host-flags")
    run = box.sim("run", *alone, *together, **QUICK)
    assert (run.code, "another process" in run.text) == (0, False)
    assert [ends(box, name) for name in alone] == [["exit 0"]] * 3
    assert sorted(ends(box, name) for name in together) == [["exit 0"], [SHARED], [SHARED]]


@pytest.mark.parametrize("fault", ["hang", "sticky-error", "crash-at-exit"])
def test_one_bad_process_is_red_for_one_scenario(box: Sandbox, fault: str) -> None:
    names = ("link", "pageable", "host-flags")
    once = f"{fault},once={box.folder}/once"
    run = box.sim("run", *names, sim_fault=once, timeout=3 if fault == "hang" else 300, **QUICK)
    statuses = sorted(stored(box, name)["status"] for name in names)
    assert (run.code, statuses) == (3, ["complete", "complete", "error"])


def test_a_crash_at_exit_is_pinned_on_each_scenario_that_has_it(box: Sandbox) -> None:
    assert box.sim("run", "link", "pageable", sim_fault="crash-at-exit", **QUICK).code == 3
    for name in ("link", "pageable"):
        assert "after it had measured: signal 11" in stored(box, name)["reason"]


def test_a_skip_that_is_already_known_starts_no_process(box: Sandbox) -> None:
    assert box.sim("run", "cold", managed_limit=0).code == 77
    assert (stored(box, "cold")["status"], ends(box, "cold")) == ("left-out", [])
    gate_tree(box, "peer-access")
    assert ctest(box)[1]["peer-access"] == "Skipped"
    skipped = stored(box, "peer-access")
    assert (skipped["status"], skipped["processes"]) == ("skipped", [])
    assert skipped["environment"]["gpu.uuid"] == stored(box, "info")["environment"]["gpu.uuid"]


def test_strict_misses_the_gpu_even_if_all_is_left_out(box: Sandbox) -> None:
    assert box.sim("run", "cold", managed_limit=0, strict=1, sim="no-driver").code == 3


@pytest.mark.parametrize("under_ctest", [False, True])
def test_two_timeouts_end_the_suite(box: Sandbox, under_ctest: bool) -> None:
    names = ("cold", "resident", "link", "pageable")
    hung = {"sim_fault": "hang", "timeout": 1, **QUICK}
    gate_tree(box, *names)
    done = ctest(box, **hung)[0] if under_ctest else box.sim("run", *names, **hung)
    assert (done.code != 0, "probably hung" in done.words) == (True, True)
    assert sorted(ends(box, name) for name in names) == [[], []] + [["timed out after 1 s"]] * 2
    assert {stored(box, name)["status"] for name in names} == {"error"}


def calibrate(box: Sandbox, scenarios: str) -> None:
    words = ("--scenarios", scenarios, "--runs", 1, "--output", "mine.toml")
    run = box.sim("calibrate", *words, **{**CALIBRATED, "thresholds": ""})
    assert run.code == 0, run.text


def slow_spell(box: Sandbox, seconds: float) -> Path:
    """A recording in which the link is 15% slower for that long from now on."""
    (clock,) = box.folder.glob("*.clock")
    (now,) = struct.unpack("d", clock.read_bytes())
    return box.write("spell.csv", f"seconds,pinned-in\n0,1.15\n{now + seconds},1\n1e9,1\n")


def test_a_spell_is_waited_out_and_a_green_run_waits_for_nothing(box: Sandbox) -> None:
    calibrate(box, "link")
    green = box.sim("run", "link", patience=60, **CALIBRATED)
    assert (green.code, green.err, ends(box, "link")) == (0, "", ["exit 0"])
    run = box.sim("run", "link", patience=60, sim_replay=slow_spell(box, 6), **CALIBRATED)
    assert run.code == 0, run.text
    assert "slower than calibrated; waiting up to 60 s" in run.err
    assert 3 < waited(box, "link") < 20
    assert box.umgate("check", box.latest, thresholds="mine.toml").code == 0
    hasty = box.sim("run", "link", patience=0, sim_replay=slow_spell(box, 6), **CALIBRATED)
    assert (hasty.code, hasty.err, waited(box, "link")) == (1, "", 0)


@pytest.mark.parametrize("under_ctest", [False, True])
def test_one_patience_serves_the_whole_run(box: Sandbox, under_ctest: bool) -> None:
    names = ("link", "zero-copy")
    calibrate(box, ",".join(names))
    gate_tree(box, *names)
    slow = {**CALIBRATED, "thresholds": box.folder / "mine.toml", "patience": 3}
    slow["sim_replay"] = slow_spell(box, 1000)
    done = ctest(box, **slow)[0] if under_ctest else box.sim("run", *names, **slow)
    assert done.code != 0
    assert 3 <= sum(waited(box, name) for name in names) < 4
    for name in names:
        assert len(ends(box, name)) >= 2
        assert box.umgate("check", box.latest / f"{name}.json", thresholds="mine.toml").code == 1
