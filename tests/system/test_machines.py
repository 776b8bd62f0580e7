"""Every scenario on every simulated machine passes, or is skipped for the right reason."""

from typing import Any

import pytest
from harness import SMALL, Sandbox, catalog, shipped_bounds_at

ONE_GPU = {"second-gpu": "needs a second GPU"}
NO_HMM = {"system-memory": "needs HMM or ATS"}
PAGING = ("paging", "system-memory", "discard", "oversubscription", "migration")
LIMITED = dict.fromkeys(PAGING, "concurrentManagedAccess is 0") | ONE_GPU
INTEGRATED = dict.fromkeys(("oversubscription", "migration"), "an integrated GPU") | ONE_GPU

# For each machine, the needs that it does not meet, with the reason that it must give.
UNMET = {
    "t4": ONE_GPU,
    "h100": ONE_GPU | NO_HMM,
    "gh200": ONE_GPU,
    "gb10": INTEGRATED,
    "thor": INTEGRATED,
    "orin": LIMITED,
    "desktop": ONE_GPU,
    "x4": ONE_GPU,
    "x1": ONE_GPU,
    "dual-gpu": NO_HMM,
    "wsl2": LIMITED,
    "no-managed": dict.fromkeys(("managed", *PAGING), "managedMemory is 0") | ONE_GPU,
}

# A vGPU has no memory pools either, which no need declares.
OTHER_SKIPS = {("no-managed", "memory-pool"): "memoryPoolsSupported is 0"}

# Every managed scenario has a limit, except where docs/scenarios.md says why it cannot.
NO_LIMIT = {("gh200", "accessed-by")}


def assert_as_needs_say(report: Any, machine: str) -> None:
    unmet = UNMET[machine]
    judged = {scenario["name"]: scenario for scenario in report["runs"][0]["scenarios"]}
    for scenario in catalog():
        outcome = judged[scenario["name"]]
        reasons = [unmet[need] for need in scenario["needs"] if need in unmet]
        if other := OTHER_SKIPS.get((machine, scenario["name"])):
            reasons.append(other)
        if reasons:
            assert outcome["verdict"] == "skipped", outcome
            assert reasons[0] in outcome["reason"]
        elif "transfer" in scenario["labels"] or (machine, scenario["name"]) in NO_LIMIT:
            assert outcome["verdict"] in ("pass", "reported"), outcome
        else:
            assert outcome["verdict"] == "pass", outcome


@pytest.mark.parametrize("machine", UNMET)
def test_every_scenario_passes_or_is_skipped(box: Sandbox, machine: str) -> None:
    run = box.sim(
        *("run", "--format", "json", "--time-limited", "--allow-oversubscription", "--strict"),
        sim=machine,
        size=SMALL,
        thresholds=shipped_bounds_at(box, SMALL),
    )
    assert (run.code, run.json["verdict"]) == (0, "pass"), run.text
    assert "can starve other work" in run.err
    assert_as_needs_say(run.json, machine)


@pytest.mark.parametrize("size", [4096, 70_004])
def test_odd_sizes_keep_their_data(box: Sandbox, size: int) -> None:
    sized = [scenario["name"] for scenario in catalog() if scenario["sized"]]
    run = box.sim("run", *sized, sim="dual-gpu", size=size)
    assert run.code == 0, run.text


def test_a_limited_platform_checks_data_and_times_nothing(box: Sandbox) -> None:
    run = box.sim("run", "--format", "json", sim="wsl2", size="64KiB")
    assert (run.code, run.json["ratios"]) == (0, [])
    assert run.scenario("correctness")["verdict"] == "pass"
    assert "concurrentManagedAccess is 0" in run.scenario("link")["reason"]
    assert box.sim("run", "link", sim="wsl2", size="64KiB", sim_fault="corrupt").code == 3


def test_oversubscription_is_off_unless_asked_for(box: Sandbox) -> None:
    run = box.sim("run", "oversubscription")
    assert (run.code, "needs --allow-oversubscription" in run.words) == (77, True)


def test_oversubscription_checks_host_memory_first(box: Sandbox) -> None:
    run = box.sim(
        "run", "oversubscription", "--allow-oversubscription", size="64GiB", sim_trace="t"
    )
    assert (run.code, "of free host memory" in run.words) == (77, True)
    assert not (box.folder / "t").exists()


def test_too_little_memory_is_a_skip(box: Sandbox) -> None:
    run = box.sim("run", "resident", "--size", "9GiB")
    assert (run.code, "managed limit" in run.words) == (77, True)


def test_a_sweep_has_a_result_a_size_and_no_bound_from_another(box: Sandbox) -> None:
    run = box.sim("run", "cold", "pointer-kinds", "--size", "64KiB,1MiB", "--format", "json")
    cold = [ratio for ratio in run.json["ratios"] if ratio["id"] == "cold/prefetched"]
    assert [(r["size"], r["verdict"]) for r in cold] == [(65536, "reported"), (1 << 20, "reported")]
    assert cold[1]["numerator"]["seconds"] > 8 * cold[0]["numerator"]["seconds"]
    assert "hold for a size of 64.0 MiB" in run.words
    names = {path.name for path in box.latest.glob("*.json")}
    assert names == {"cold@65536.json", "cold@1048576.json", "pointer-kinds.json"}


def test_what_nvml_cannot_tell_is_unknown(box: Sandbox) -> None:
    run = box.sim("run", "link", "--format", "json", "--strict", size="64KiB", sim_fault="no-nvml")
    assert run.code == 0
    assert run.json["runs"][0]["environment"]["link.under_load"] == "unknown"
    assert "other processes on the GPU: unknown" in run.scenario("link")["notes"]
    assert run.ratio("pinned-in/link-floor")["verdict"] == "not measured"


def test_a_module_that_cannot_discard_is_a_skip(box: Sandbox) -> None:
    driver = {"sim_driver": "570.172.08", "sim_library": "580.95.05"}
    run = box.sim("run", "discard", "--format", "json", size="64KiB", **driver)
    assert (run.code, "580.65" in run.scenario("discard")["reason"]) == (77, True)


@pytest.mark.parametrize(
    ("scenario", "fault", "ratio"),
    [
        ("copies", "batch-refused", "batch-in/pieces-in"),
        ("memory-pool", "host-pool-fails", "host-pool-warm/pool-warm"),
    ],
)
def test_a_call_that_is_missing_is_red_only_if_it_was_calibrated(
    box: Sandbox, scenario: str, fault: str, ratio: str
) -> None:
    run = box.sim("run", scenario, "--format", "json", size="64KiB", sim_fault=fault)
    assert (run.code, run.ratio(ratio)["verdict"]) == (0, "not measured")
    words = ("--scenarios", scenario, "--runs", 1, "--output", "c.toml")
    assert box.sim("calibrate", *words, size="64KiB").code == 0
    assert box.sim("run", scenario, size="64KiB", thresholds="c.toml", sim_fault=fault).code == 1


@pytest.mark.parametrize(("fault", "seen"), [("clock-change", 0), ("hardware-slowdown", 1)])
def test_a_hardware_slowdown_disturbs_only_if_it_lasts(box: Sandbox, fault: str, seen: int) -> None:
    run = box.sim("run", "link", "--format", "json", size="64KiB", sim_fault=fault)
    assert run.scenario("link")["disturbances"] == ["hardware slowdown"] * seen
