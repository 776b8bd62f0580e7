"""Each row of the table of public regressions in docs/scenarios.md is as the table says."""

import re
from dataclasses import dataclass

import pytest
from harness import SMALL, SOURCE, Outcome, Sandbox, catalog, shipped_bounds_at

RECORDED = SOURCE / "examples" / "h100-drivers"
LIBRARIES = SOURCE / "examples" / "h200-libraries"
Times = dict[str, float]


@dataclass
class Row:
    source: str
    caught_by: str
    calibration: str
    evidence: str

    @property
    def name(self) -> str:
        return self.caught_by.split("`")[1]


def rows(evidence: str | None = None) -> list[Row]:
    text = (SOURCE / "docs" / "scenarios.md").read_text().split("## Public regressions")[1]
    lines = re.findall(r"^\| (.*) \|$", text.split("cannot catch")[0], re.MULTILINE)[1:]
    table = [Row(*line.split(" | ")[1:]) for line in lines]
    return [row for row in table if evidence in (None, row.evidence)]


# By the row's source: what sets the broken machine apart from a healthy T4.
SIMULATED = {
    "eth-cscs/cscs-docs#410, open-mpi/ompi#14337": {"sim_fault": "slow-pointer-query:2"},
    "NVIDIA/nccl#1932": {"sim_fault": "slow-batch:2"},
    "NVIDIA/cccl#1672": {"sim_fault": "slow-within:1.3"},
    "NVIDIA/cuCollections#777": {"sim_fault": "slow-threads:2"},
    "pytorch/pytorch#74419": {"sim_fault": "graph-short"},
    "`uvm_perf_prefetch.c` in NVIDIA/open-gpu-kernel-modules": {"sim_driver": "590.48.01"},
    '"100 Days of GPU", day 19, attributes': {"sim_fault": "hmm-off"},
    "NVIDIA/open-gpu-kernel-modules#901": {"sim": "hmm-broken"},
    "NVIDIA/NV-Kernels#110": {"sim_fault": "pins-kept"},
    "NVIDIA/open-gpu-kernel-modules#1010": {"sim_fault": "link-gen1"},
    "NVIDIA/DCGM#198": {"sim_fault": "slow-peer:2"},
    "NVIDIA/nvbandwidth#34": {"sim_fault": "corrupt"},
    "aws-samples/aws-deep-learning-ami-ubuntu-dcv-desktop#33": {"sim": "fabric-mismatch"},
    "ai-dynamo/nixl#441": {"sim": "driver-mismatch"},
}

# The GPU, and the healthy and the broken times. One over a rate stands for a time.
TYPED: dict[str, tuple[str, Times, Times]] = {
    '"100 Days of GPU", day 19, cold': (
        "Tesla T4",
        {"cold": 69.916, "prefetched": 0.797},
        {"cold": 83.336, "prefetched": 0.792},
    ),
    # The floor is the peak rate of PCIe Gen3 x16.
    "mpicbg-scicomp/gearshifft#82": (
        "Tesla P100-PCIE-16GB",
        {"pinned-in": 1 / 12.1507, "link-floor": 1 / 15.754},
        {"pinned-in": 1 / 3.7834, "link-floor": 1 / 15.754},
    ),
    "NVIDIA/cuda-samples#357": (
        "a discrete GPU",
        {"pinned-in": 1 / 56.17, "pinned-both": 2 / 101.26},
        {"pinned-in": 1 / 56.12, "pinned-both": 2 / 7.25},
    ),
}


def assert_caught(row: Row, run: Outcome) -> None:
    assert run.code == (3 if row.caught_by.startswith("An error") else 1), run.text
    if "/" in row.name:
        assert run.ratio(row.name)["verdict"] == "fail"


def test_every_row_has_a_test() -> None:
    assert [row.source for row in rows("Simulated")] == list(SIMULATED)
    assert [row.source for row in rows("Typed")] == list(TYPED)
    assert len(rows()) == len(SIMULATED) + len(TYPED) + len(rows("Hardware"))


@pytest.mark.parametrize("row", rows("Simulated"), ids=lambda row: row.source)
def test_simulated(box: Sandbox, row: Row) -> None:
    (scenario,) = [s for s in catalog() if row.name in (s["name"], *s["ratios"])]
    healthy = {
        "sim": "dual-gpu" if "multi-gpu" in scenario["labels"] else "t4",
        "size": SMALL,
        "max_time": 0,
        "thresholds": shipped_bounds_at(box, SMALL),
    }
    command = ("run", scenario["name"], "--format", "json")
    assert box.sim(*command, **healthy).code == 0
    baseline = box.latest
    broken = box.sim(*command, **(healthy | SIMULATED[row.source]))
    if row.calibration == "Yes":
        assert broken.code in (0, 77), broken.text
        assert box.sim("calibrate", baseline, "--output", "c.toml").code == 0
        broken = box.sim(*command, **(healthy | SIMULATED[row.source] | {"thresholds": "c.toml"}))
    assert_caught(row, broken)


@pytest.mark.parametrize("row", rows("Typed"), ids=lambda row: row.source)
def test_typed(box: Sandbox, row: Row) -> None:
    gpu, healthy, broken = TYPED[row.source]
    before, after = box.table("before.json", healthy), box.table("after.json", broken)
    options = ["--gpu", gpu, "--format", "json"]
    assert box.umgate("check", before, *options).code == 0
    if row.calibration == "Yes":
        assert box.umgate("check", after, *options).code == 0
        assert box.umgate("calibrate", before, "--gpu", gpu, "--output", "c.toml").code == 0
        options += ["--thresholds", "c.toml"]
    assert_caught(row, box.umgate("check", after, *options))


@pytest.mark.parametrize("row", rows("Hardware"), ids=lambda row: row.source)
def test_hardware(box: Sandbox, row: Row) -> None:
    calibrated = ("--thresholds", LIBRARIES / "calibration.toml", "--format", "json")
    assert (row.calibration, box.umgate("check", LIBRARIES / "595").code) == ("Yes", 0)
    assert box.umgate("check", LIBRARIES / "580", *calibrated).code == 0
    judged = box.umgate("check", LIBRARIES / "595", *calibrated)
    assert_caught(row, judged)
    assert {cause["name"] for cause in judged.json["runs"][0]["causes"]} == {"calls", "copying"}


def test_runs_that_do_not_name_their_library_show_the_pointer_query_too(box: Sandbox) -> None:
    row = rows("Hardware")[0]
    before, after = sorted(RECORDED.glob("580/*")), sorted(RECORDED.glob("595/*"))
    assert (row.calibration, box.umgate("check", after[0]).code) == ("Yes", 0)
    assert box.umgate("calibrate", *before, "--output", "c.toml").code == 0
    for run in before:
        assert box.umgate("check", run, "--thresholds", "c.toml").code == 0
    for run in after:
        judged = box.umgate("check", run, "--thresholds", "c.toml", "--format", "json")
        assert_caught(row, judged)
        assert [cause["name"] for cause in judged.json["runs"][0]["causes"]] == ["calls"]


def test_the_bug_page_names_both_drivers_and_the_call(box: Sandbox) -> None:
    page = box.umgate("compare", RECORDED / "580", RECORDED / "595", "--format", "bug")
    assert page.code == 1
    for fact in (
        "before: NVIDIA H100 80GB HBM3, driver 580.178.04,",
        "after: NVIDIA H100 80GB HBM3, driver 580.178.04 with libcuda for CUDA 13.2,",
        "1,000 calls",
        "cudaPointerGetAttributes",
        "`umgate run pointer-kinds`",
    ):
        assert fact in page.out
