"""Load on the host, which NVML does not show, is no regression. It hides none either."""

import re
from pathlib import Path

import pytest
from harness import Outcome, Sandbox, ctest, gate_tree

SETTINGS = {"size": "1MiB", "max_time": 0}
SLOWER = "the host's memory was 40% slower than calibrated"


@pytest.fixture
def calibration(box: Sandbox) -> Path:
    words = ("--scenarios", "link", "--runs", 1, "--output", "mine.toml")
    assert box.sim("calibrate", *words, **SETTINGS).code == 0
    return box.folder / "mine.toml"


def link(box: Sandbox, calibration: Path, fault: str) -> Outcome:
    return box.sim(
        "run", "link", "--format=json", thresholds=calibration, sim_fault=fault, **SETTINGS
    )


def test_it_is_skipped_under_ctest_and_red_under_strict(box: Sandbox, calibration: Path) -> None:
    gate_tree(box, "link")
    busy = {"thresholds": calibration, "sim_fault": "busy-host:1.4", **SETTINGS}
    done, tests = ctest(box, **busy)
    assert (done.code, tests["link"], SLOWER in done.words) == (0, "Skipped", True)
    done, tests = ctest(box, strict=1, **busy)
    assert (tests["link"], "Likely cause" in done.out) == ("Failed", False)


def test_a_spell_that_passes_leaves_a_pass(box: Sandbox, calibration: Path) -> None:
    assert link(box, calibration, f"busy-host:1.4,once={box.folder}/once").code == 0


@pytest.mark.parametrize(
    ("fault", "ratio"),
    [("slow-link:1.3", "pinned-in/explicit"), ("slow-gpu:1.15", "explicit/dram-floor")],
)
def test_it_excuses_no_more_than_it_explains(
    box: Sandbox, calibration: Path, fault: str, ratio: str
) -> None:
    failed = link(box, calibration, f"busy-host:1.4,{fault}").ratio(ratio)
    assert (failed["verdict"], SLOWER in failed["note"]) == ("fail", True)


@pytest.mark.parametrize("key", ["host.kernel", "host.huge_pages", "numa.bound"])
def test_slower_memory_after_a_change_to_the_host_is_a_regression(
    box: Sandbox, calibration: Path, key: str
) -> None:
    calibration.write_text(re.sub(f'("{key}" = ).*', r'\1"another"', calibration.read_text()))
    failed = link(box, calibration, "busy-host:1.4").ratio("pinned-in/explicit")
    assert (failed["verdict"], SLOWER in failed["note"]) == ("fail", True)


def test_a_calibration_without_the_latency_excuses_nothing(box: Sandbox, calibration: Path) -> None:
    calibration.write_text(re.sub(r", memory_latency_ns = \S+", "", calibration.read_text()))
    run = link(box, calibration, "busy-host:1.4")
    assert (run.code, "host's memory" in run.ratio("pinned-in/explicit")["note"]) == (1, False)


def test_compare_knows_it_too(box: Sandbox) -> None:
    box.sim("run", "link", results="before", **SETTINGS)
    box.sim("run", "link", results="after", sim_fault="busy-host:1.4", **SETTINGS)
    run = box.umgate("compare", "before", "after")
    assert (run.code, SLOWER.replace("calibrated", "before") in run.words) == (4, True)
