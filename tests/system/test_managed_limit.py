"""At a limit of 0 nothing touches memory that can migrate, whatever the command or scenario.

The scenarios and the commands come from the program itself, so a new one is covered as it is.
"""

import re
import subprocess

import pytest
from harness import SIM, SOURCE, Sandbox, catalog, read_trace

PERMISSIVE = {"allow_oversubscription": 1, "time_limited": 1, "size": "64KiB"}


def managed_calls(box: Sandbox) -> set[str]:
    return {line["call"] for line in read_trace(box.folder / "trace") if "call" in line}


@pytest.mark.parametrize("machine", ["t4", "h100", "wsl2", "gh200", "gb10", "dual-gpu"])
def test_no_scenario_makes_a_managed_call(box: Sandbox, machine: str) -> None:
    run = box.sim(
        "run", "--format", "json", sim=machine, managed_limit=0, sim_trace="trace", **PERMISSIVE
    )
    assert run.code == 0, run.text
    assert managed_calls(box) == set()
    assert any("range" in line for line in read_trace(box.folder / "trace"))
    for scenario in catalog():
        if "managed" in scenario["labels"]:
            assert "the managed limit is 0" in run.scenario(scenario["name"])["reason"]
        elif "multi-gpu" not in scenario["labels"]:
            assert run.scenario(scenario["name"])["verdict"] in ("pass", "reported")


def test_no_command_makes_a_managed_call(box: Sandbox) -> None:
    overview = subprocess.check_output([SIM, "--help"], text=True)
    commands = re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE)
    assert {"info", "run", "calibrate", "thresholds"} <= set(commands)
    variables = {"managed_limit": 0, "sim_trace": "trace", **PERMISSIVE}
    assert box.sim("calibrate", "--runs", 1, "--output", "c.toml", **variables).code == 0
    for command in commands:
        for operands in ([], [box.latest], [box.latest, box.latest]):
            assert box.sim(command, *operands, **variables).code in (0, 2)
    assert managed_calls(box) == set()


def test_the_flag_reaches_the_measuring_process(box: Sandbox) -> None:
    run = box.sim("run", "cold", "pointer-kinds", "--managed-limit", 0, sim_trace="trace")
    assert "managed pointers were left out" in run.out
    assert managed_calls(box) == set()


def test_the_trace_would_show_every_kind_of_call(box: Sandbox) -> None:
    box.sim("run", "accessed-by", "system-allocated", "discard", sim_trace="trace", **PERMISSIVE)
    box.sim("run", "round-trip", sim="wsl2", sim_trace="trace", **PERMISSIVE)
    seen = " ".join(managed_calls(box))
    # Each hint that the product's source can make, so that a new one cannot go untraced.
    source = "".join(path.read_text() for path in (SOURCE / "bench").rglob("*.cpp"))
    hints = set(re.findall(r"\b(cuda\w*(?:Prefetch|Advise|Discard|Attach|MemRange)\w*)\(", source))
    assert {"cudaMemPrefetchBatchAsync", "cudaMemDiscardAndPrefetchBatchAsync"} < hints
    assert [
        call for call in (*hints, "cudaMallocManaged", "unregistered") if call not in seen
    ] == []


def test_a_limit_skips_what_would_exceed_it(box: Sandbox) -> None:
    over = box.sim("run", "resident", "--size", "4MiB", "--managed-limit", "11MiB")
    assert (over.code, "managed limit of 11.0 MiB" in over.words) == (77, True)
    assert box.sim("run", "resident", "--size", "4MiB", "--managed-limit", "12MiB").code == 0


@pytest.mark.parametrize("limit", ["none", "-1", "0x0", "1.5", "4MB"])
def test_a_limit_that_cannot_be_read_runs_nothing(box: Sandbox, limit: str) -> None:
    run = box.sim("run", managed_limit=limit, sim_trace="trace")
    assert (run.code, "--managed-limit" in run.err) == (2, True)
    assert not (box.folder / "trace").exists()


def test_one_function_allocates_managed_memory() -> None:
    sources = [p for folder in ("bench", "kernels") for p in (SOURCE / folder).rglob("*.*")]
    pattern = re.compile(r"MallocManaged\(|MemAllocManaged\(|AllocationTypeManaged|__managed_[_]")
    assert [p.name for p in sources for _ in pattern.findall(p.read_text())] == ["allocate.cpp"]
