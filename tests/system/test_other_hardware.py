"""What a first run meets on machines other than a GPU alone in a wide slot."""

import json
from pathlib import Path

import pytest
from harness import SMALL, SOURCE, Sandbox, shipped_bounds_at


def small(box: Sandbox) -> dict[str, object]:
    return {"size": SMALL, "thresholds": shipped_bounds_at(box, SMALL), "format": "json"}


def test_a_driver_that_maps_only_on_a_fault_is_red(box: Sandbox) -> None:
    run = box.sim("run", "accessed-by", sim_fault="lazy-mapping", **small(box))
    assert run.ratio("accessed-by/zero-copy")["value"] > 6
    assert run.code == 1


def test_overlap_still_shows_on_a_single_lane(box: Sandbox) -> None:
    run = box.sim("run", "overlap", "busy-stream", sim="x1", **small(box))
    for ratio in ("copy-behind/copy-beside", "prefetch-behind/prefetch-beside"):
        assert run.ratio(ratio)["value"] == pytest.approx(1.25, abs=0.02)
    assert box.sim("run", "overlap", sim="x1", sim_fault="no-overlap", **small(box)).code == 1


def test_a_narrow_slot_is_noted_and_can_be_calibrated(box: Sandbox) -> None:
    run = box.sim("run", "link", sim="x4", **small(box))
    assert run.code == 0, run.text
    assert "the link is x4, and the GPU can do x16" in " ".join(run.scenario("link")["notes"])
    bounds = box.folder / "bounds"
    assert box.sim("calibrate", box.latest, "--output", "c.toml", thresholds=bounds).code == 0
    assert box.sim("run", "link", **small(box)).scenario("link")["notes"] == []


@pytest.mark.parametrize("machine", ["gb10", "thor"])
def test_what_never_migrated_does_not_satisfy_require_managed(box: Sandbox, machine: str) -> None:
    run = box.sim("run", "cold", "--require", "managed", sim=machine, **small(box))
    assert (run.code, "migrates nothing" in run.out) == (3, True), run.text
    assert box.sim("run", "resident", "--require", "managed", sim=machine, **small(box)).code == 0


def test_an_older_calibration_of_what_never_migrated_is_no_loss(box: Sandbox) -> None:
    box.sim("run", "cold", "resident", size="64KiB")
    assert box.sim("calibrate", box.latest, "--output", "c.toml").code == 0
    # Without its UUID and its model, it stands in for a calibration of the other GPU.
    lines = (box.folder / "c.toml").read_text().splitlines(keepends=True)
    text = "".join(line for line in lines if not line.startswith(("uuid =", "gpus =")))
    box.write("c.toml", text)
    integrated = box.write("integrated-c.toml", text.replace('"discrete"', '"integrated"'))
    assert box.sim("run", "cold", sim="gb10", size="64KiB").code == 77
    lost = "no longer measured"
    assert lost in box.sim("check", box.latest, thresholds="c.toml").text
    assert lost not in box.sim("check", box.latest, thresholds=integrated).text


def test_a_gb10s_memory_floor_is_its_real_peak(box: Sandbox) -> None:
    floor = box.sim("run", "link", sim="gb10", **small(box)).ratio("explicit/dram-floor")
    assert 3 * (4 << 20) / floor["denominator"]["seconds"] == pytest.approx(273e9, rel=0.01)


def test_a_corrected_floor_is_no_loss(box: Sandbox) -> None:
    box.sim("run", "link", sim="gb10", size="64KiB")
    result = json.loads((box.latest / "link.json").read_text())
    for entry in result["benchmarks"]:
        if entry["name"] == "link:dram-floor":
            entry["real_time"] /= 2
    old = box.write("old/link.json", json.dumps(result))
    assert box.sim("calibrate", old.parent, "--output", "c.toml").code == 0
    assert box.sim("check", box.latest, thresholds="c.toml").code == 0


def test_a_full_page_cache_does_not_shrink_the_managed_limit(box: Sandbox) -> None:
    assert box.sim("run", "resident", sim="gb10", sim_fault="page-cache", size=SMALL).code == 0


@pytest.mark.parametrize(("machine", "blame"), [("gb10", "share"), ("gh200", "NVLink")])
def test_a_slowdown_is_not_blamed_on_a_link_that_is_not_there(
    box: Sandbox, machine: str, blame: str
) -> None:
    run = box.sim("run", "link", sim=machine, sim_fault="slow-link:10", **small(box))
    (cause,) = run.json["runs"][0]["causes"]
    assert (run.code, blame in cause["headline"], "PCIe" in cause["headline"]) == (1, True, False)


def test_staged_registered_memory_is_red_on_a_card_with_no_file(box: Sandbox) -> None:
    run = box.sim("run", "host-flags", sim="desktop", sim_fault="flagged-staged", **small(box))
    assert (run.code, run.ratio("registered-in/pinned-in")["verdict"]) == (1, "fail")


def test_a_gh200_has_bounds_on_queries(box: Sandbox) -> None:
    run = box.sim("run", "pointer-kinds", sim="gh200", sim_fault="slow-pointer-query")
    assert run.code == 1


@pytest.mark.parametrize(
    ("machine", "fault", "code"),
    [
        ("triple-gpu", "second-gpu-busy", 0),
        ("triple-gpu", "display-gpu", 0),
        ("dual-gpu", "second-gpu-reserved", 4),
        ("dual-gpu", "display-gpu", 77),
    ],
)
def test_the_peer_is_one_that_can_be_used(
    box: Sandbox, machine: str, fault: str, code: int
) -> None:
    run = box.sim("run", "multi-gpu", "--strict", sim=machine, sim_fault=fault, size="64KiB")
    assert run.code == code, run.text


def test_no_gpu_with_the_module_loaded_names_hmm_among_the_cures(box: Sandbox) -> None:
    assert "uvm_disable_hmm=1" in box.sim("info", sim="stale-module").text


@pytest.mark.parametrize(("processor", "has_orin"), [("aarch64", True), ("x86_64", False)])
def test_an_arm_build_has_code_for_a_jetson(box: Sandbox, processor: str, has_orin: bool) -> None:
    # The list is plain CMake, so it can be run with no compiler for that processor.
    text = Path(SOURCE / "cmake" / "package" / "UmgateCuda.cmake").read_text()
    script = text.rpartition("enable_language(CUDA)")[2] + 'message("${CMAKE_CUDA_ARCHITECTURES}")'
    done = box.call(
        *("cmake", f"-DCMAKE_SYSTEM_PROCESSOR={processor}", "-DCMAKE_CUDA_COMPILER_VERSION=12.6"),
        *("-P", box.write("list.cmake", script)),
    )
    assert (done.code, "87-real" in done.err, "80-real" in done.err) == (0, has_orin, True)


def test_a_scenario_that_runs_long_says_so(box: Sandbox) -> None:
    def notes(fault: str) -> str:
        run = box.sim("run", "cold", size="256KiB", sim_fault=fault, format="json")
        return " ".join(run.scenario("cold")["notes"])

    assert "runs long" in notes("slow-fault:2000")
    assert "runs long" not in notes("")


def test_a_run_records_what_a_bug_report_needs(box: Sandbox) -> None:
    def facts(machine: str) -> dict[str, str]:
        run = box.sim("run", "pointer-kinds", sim=machine, format="json")
        return dict(run.json["runs"][0]["environment"])

    expected = {
        "host.cpu": "Simulated CPU",
        "gpu.vbios": "90.04.00.00.01",
        "gpu.ecc": "on",
        "gpu.max_sm_clock": "1590 MHz",
        "gpu.max_memory_clock": "5001 MHz",
        "gpu.power_limit": "70 W",
    }
    assert expected.items() <= facts("t4").items()
    assert facts("gh200")["host.cpu"] == "Arm 0x41 part 0xd4f"
