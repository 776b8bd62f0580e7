"""Failures that people have met in the field, one test each."""

import fcntl
import json
import subprocess
from typing import Any

import pytest
from harness import SIM, SMALL, Sandbox, ctest, gate_tree, shipped_bounds_at


def small(box: Sandbox) -> dict[str, object]:
    return {"size": SMALL, "thresholds": shipped_bounds_at(box, SMALL), "format": "json"}


def calibrated(box: Sandbox, scenarios: str) -> dict[str, object]:
    words = ("--scenarios", scenarios, "--runs", 1, "--rounds", 10, "--output", "mine/t4.toml")
    assert box.sim("calibrate", *words, size="1MiB").code == 0
    return {"size": "1MiB", "thresholds": box.folder / "mine", "max_time": 0}


def environment(box: Sandbox, **variables: object) -> Any:
    return box.sim("info", "--format", "json", **variables).json["environment"]


def test_no_driver_is_a_skip_unless_strict(box: Sandbox) -> None:
    assert box.sim("run", "link", sim="no-driver").code == 77
    assert box.sim("run", "link", sim="no-driver", strict="0").code == 77
    assert box.sim("run", "link", "--strict", sim="no-driver").code == 3


@pytest.mark.parametrize(
    ("machine", "cure"),
    [
        ("stale-module", "reboot or reload the module"),
        ("hmm-broken", "uvm_disable_hmm=1"),
        ("fabric-mismatch", "nvidia-fabricmanager"),
        ("driver-mismatch", "cuda-compat"),
        ("old-driver", "upgrade the driver"),
    ],
)
def test_a_broken_driver_is_red_with_its_cure(box: Sandbox, machine: str, cure: str) -> None:
    for command in (["info"], ["run", "link"]):
        run = box.sim(*command, sim=machine)
        assert (run.code, cure in run.words) == (3, True)


def test_hmm_turned_off_fails_the_summary(box: Sandbox) -> None:
    gate_tree(box, "resident", "system-allocated")
    done, tests = ctest(box, sim_fault="hmm-off", **calibrated(box, "resident"))
    assert (tests["resident"], tests["system-allocated"]) == ("Passed", "Skipped")
    assert tests["summary"] == "Failed"
    assert "lost capability: HMM is off (pageableMemoryAccess went from 1 to 0)" in done.words


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash-at-exit", "after it had measured: signal 11"),
        ("sticky-error", "cudaErrorIllegalAddress"),
        ("hang", "timed out after 2"),
    ],
)
def test_a_process_that_dies_leaves_a_red_file(box: Sandbox, fault: str, cause: str) -> None:
    timeout = 2 if fault == "hang" else 300
    run = box.sim("run", "resident", size="64KiB", sim_fault=fault, timeout=timeout)
    assert (run.code, cause in run.words) == (3, True), run.text
    assert box.umgate("check", box.latest).code == 3


def test_a_link_that_trained_down_is_read_under_load(box: Sandbox) -> None:
    healthy = box.sim("run", "link", **small(box)).json["runs"][0]
    assert healthy["environment"]["link.under_load"] == "PCIe Gen3 x16"
    run = box.sim("run", "link", sim_fault="link-gen1", max_time=0, **small(box))
    (cause,) = run.json["runs"][0]["causes"]
    assert (run.code, cause["name"]) == (1, "link")
    assert "ran at PCIe Gen1 x16, and its best is PCIe Gen3 x16" in cause["headline"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("register-fails", "cudaHostRegister"), ("pinned-is-pageable", "not pinned")],
)
def test_pinning_that_fails_is_an_error(box: Sandbox, fault: str, cause: str) -> None:
    run = box.sim("run", "host-flags", size="64KiB", sim_fault=fault)
    assert (run.code, cause in run.words) == (3, True)


@pytest.mark.parametrize(
    ("fault", "cause"), [("pin-leak", "is not given back"), ("pool-hoards", "an empty pool kept")]
)
def test_memory_that_never_comes_back_is_an_error(box: Sandbox, fault: str, cause: str) -> None:
    run = box.sim("run", "memory-pool", sim_fault=fault)
    assert (run.code, cause in run.words) == (3, True), run.text


def test_slow_pointer_queries_are_caught(box: Sandbox) -> None:
    variables = calibrated(box, "pointer-kinds")
    run = box.sim(
        "run", "pointer-kinds", "--format=json", sim_fault="slow-pointer-query", **variables
    )
    assert (run.code, run.ratio("pageable-query/device-query")["verdict"]) == (1, "fail")


def test_refused_managed_memory_is_a_skip(box: Sandbox) -> None:
    run = box.sim("run", "cold", "correctness", sim_fault="managed-refused")
    assert (run.code, "refuses cudaMallocManaged" in run.words) == (77, True)
    assert box.sim("run", "pointer-kinds", sim_fault="managed-refused").code == 0


def test_one_bad_process_does_not_fail_a_healthy_node(box: Sandbox) -> None:
    fault = f"slow-link:6,once={box.folder}/once"
    run = box.sim("run", "link", sim_fault=fault, max_time=0, **small(box))
    assert run.code == 0
    assert (
        run.ratio("pinned-in/explicit")["note"] == "outside in 1 of 3 processes, so not confirmed"
    )


def test_two_runs_never_share_a_gpu(box: Sandbox) -> None:
    with open(box.folder / f"umgate-{environment(box)['gpu.uuid']}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run = box.sim("run", "resident", size="64KiB", wait=0.1)
        assert (run.code, "another umgate held" in run.words) == (4, True)
        assert box.sim("run", "resident", size="64KiB", wait=0.1, sim_node="other").code == 0
        words = [str(SIM), "run", "resident", "--size", "64KiB"]
        waiting = subprocess.Popen(words, env=box.environment({}), stdout=subprocess.DEVNULL)
    assert waiting.wait() == 0


def test_a_gpu_is_known_by_its_uuid(box: Sandbox) -> None:
    first, second = (environment(box, sim="dual-gpu", device=number) for number in (0, 1))
    assert first["gpu.uuid"] != second["gpu.uuid"]
    for name in (second["gpu.uuid"], "0000" + second["gpu.pci"].upper()):
        run = box.sim("run", "link", sim="dual-gpu", device=name, size="64KiB", format="json")
        seen = run.json["runs"][0]["environment"]
        # Only the card that did the work has its link up, so NVML was asked about the right one.
        assert (seen["gpu.uuid"], seen["link.under_load"]) == (
            second["gpu.uuid"],
            seen["link.best"],
        )
    run = box.sim("run", "link", sim="dual-gpu", device=2)
    assert (run.code, "--device '2' names no GPU" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("fault", "note"), [("neighbour", "another process"), ("throttle", "thermal")]
)
def test_a_disturbed_run_is_never_a_regression(box: Sandbox, fault: str, note: str) -> None:
    run = box.sim("run", "link", sim_fault=fault, **calibrated(box, "link"))
    assert (run.code, f"disturbed: {note}" in run.out) == (4, True), run.text


def test_a_neighbour_is_noted_or_under_strict_inconclusive(box: Sandbox) -> None:
    run = box.sim("run", "cold", sim_fault="neighbour", **small(box))
    assert (run.code, run.scenario("cold")["disturbances"]) == (
        0,
        ["another process is using the GPU: trainer (pid 4194305)"],
    )
    assert box.sim("check", box.latest, "--strict", **small(box)).code == 4
    assert box.sim("run", "cold", "--strict", sim_fault="neighbour", **small(box)).code == 4


def test_a_power_cap_excuses_nothing(box: Sandbox) -> None:
    run = box.sim("run", "link", sim_fault="power-cap,slow-gpu:1.3", **calibrated(box, "link"))
    assert (run.code, "power cap" in run.words) == (1, True)


def test_google_benchmarks_variables_do_not_leak_in(box: Sandbox) -> None:
    leaks = {"BENCHMARK_FILTER": "none", "BENCHMARK_REPETITIONS": 3, "BENCHMARK_OUT": "leak"}
    assert box.sim("run", "resident", size="64KiB", **leaks).code == 0
    entries = json.loads((box.latest / "resident.json").read_text())["benchmarks"]
    assert [entry["round"] for entry in entries] == [index // 2 for index in range(20)]
    assert not (box.folder / "leak").exists()


def test_rounds_are_shuffled(box: Sandbox) -> None:
    box.sim("run", "resident", size="64KiB", rounds=60)
    entries = json.loads((box.latest / "resident.json").read_text())["benchmarks"]
    assert {entry["name"] for entry in entries[::2]} == {"resident:resident", "resident:explicit"}


def test_a_neighbour_on_the_peer_disturbs_only_what_uses_the_peer(box: Sandbox) -> None:
    variables = {"sim": "dual-gpu", "sim_fault": "second-gpu-busy", "size": "64KiB", "strict": 1}
    assert box.sim("run", "peer-access", **variables).code == 4
    assert box.sim("run", "link", **variables).code == 0


def test_confidential_computing_is_a_skip(box: Sandbox) -> None:
    run = box.sim("run", "link", sim_fault="confidential")
    assert (run.code, "confidential computing" in run.words) == (77, True)
