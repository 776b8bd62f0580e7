"""What released versions wrote and offered still works. Nothing here is ever regenerated."""

import shutil
from pathlib import Path

import pytest
from harness import SOURCE, Sandbox, catalog

RECORDED_RUN = SOURCE / "examples" / "h100-run"
FORMAT_1 = Path(__file__).parent / "format-1"
FORMAT_2 = Path(__file__).parent / "format-2"
FORMAT_3 = Path(__file__).parent / "format-3"


def test_results_of_format_1_open_whole(box: Sandbox) -> None:
    run = box.umgate("check", RECORDED_RUN, "--format", "json")
    assert (run.code, run.json["simulated"], len(run.json["ratios"])) == (0, False, 24)
    assert run.ratio("pinned-in/explicit")["value"] == pytest.approx(17.6, abs=0.05)
    assert run.ratio("pinned-in/explicit")["samples"] == 10
    assert "the managed limit is 0" in run.scenario("cold")["reason"]
    assert run.json["runs"][0]["environment"]["link.under_load"] == "PCIe Gen5 x16"


def test_a_calibration_of_format_1_opens_whole_and_finds_its_gpu(box: Sandbox) -> None:
    run = box.umgate("check", RECORDED_RUN, "--thresholds", FORMAT_1, "--format", "json")
    assert run.json["runs"][0]["calibrated_driver"] == "580.178.04"
    listed = box.umgate("thresholds", thresholds=FORMAT_1 / "calibration.toml", format="json")
    assert [bound["basis"] for bound in listed.json["bounds"]] == ["calibrated"] * 24


def test_the_hosts_latency_is_read_from_results_and_calibrations(box: Sandbox) -> None:
    """An H200, calibrated on a quiet host and then measured beside 14 jobs that copied memory."""
    folder = FORMAT_1 / "busy-host"
    run = box.umgate("check", folder, "--thresholds", folder, "--format", "json")
    assert run.code == 4
    assert "memory was 132% slower" in run.ratio("pinned-in/explicit")["note"]


def test_results_and_a_calibration_of_format_2_open_whole(box: Sandbox) -> None:
    """A strict ctest on an H200, in which zero-copy waited out a miss."""
    options = ("--thresholds", FORMAT_2 / "calibration.toml", "--format", "json")
    run = box.umgate("check", FORMAT_2 / "h200-run", "--strict", *options)
    assert (run.code, len(run.json["ratios"])) == (0, 30)
    assert run.ratio("zero-copy/explicit")["fast"] == pytest.approx(55.84, abs=0.01)
    assert run.ratio("zero-copy/explicit")["margin"] == pytest.approx(0.0573, abs=0.0001)
    assert "outside in 1 of 3 processes" in run.ratio("mapped-once/copied-once")["note"]
    assert "kept as a fixture" in run.out and "2027-03-31" in run.out


def test_a_calibration_of_format_3_opens_whole(box: Sandbox) -> None:
    """The calibration of format 2, calibrated again from its run, with one more acceptance."""
    run = box.umgate("check", FORMAT_2 / "h200-run", "--strict", thresholds=FORMAT_3, format="json")
    assert (run.code, run.ratio("pinned-in/explicit")["margin"]) == (0, pytest.approx(0.03, 0.01))
    assert run.ratio("zero-copy/explicit")["bound"]["basis"] == "accepted"
    # Both times are within the margin of the present baseline, and one is past that of the first.
    for milliseconds, code in ((1.90, 0), (1.94, 1)):
        times = box.table("times.json", {"pinned-both": milliseconds, "pinned-in": 1.6})
        assert box.umgate("check", times, thresholds=FORMAT_3 / "calibration.toml").code == code


def test_a_calibration_of_format_1_is_carried_into_format_3(box: Sandbox) -> None:
    file = shutil.copy(FORMAT_1 / "calibration.toml", box.folder)
    assert box.umgate("calibrate", RECORDED_RUN, "--output", file).code == 0
    assert "format = 3\n" in Path(file).read_text()
    assert box.umgate("check", RECORDED_RUN, require="calibration", thresholds=file).code == 0


def test_a_kept_verdict_of_format_1_holds_its_bounds(box: Sandbox) -> None:
    """The run is shown by the calibration that it was judged by, which is not given here."""
    shutil.copytree(FORMAT_2 / "h200-run", box.results / "first")
    shutil.copytree(box.results / "first", box.results / "second")
    report = box.umgate("report", box.results, "--format", "json")
    assert report.json["runs"][0]["calibrated_driver"] == "580.178.04"


def test_released_names_remain() -> None:
    present = {
        f"{scenario['name']} {word}"
        for scenario in catalog()
        for word in scenario["labels"] + scenario["ratios"]
    }
    lines = [line.split() for line in (FORMAT_1 / "names.txt").read_text().splitlines()]
    assert len(lines) == 28
    assert {f"{name} {word}" for name, *words in lines for word in words} <= present
