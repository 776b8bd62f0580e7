"""A driver is a kernel module and a library, and a simulated machine has a date and a name."""

import json
from typing import Any

import pytest
from harness import SMALL, Sandbox

MODULE = "580.173.02"


def context(box: Sandbox) -> Any:
    return json.loads((box.latest / "link.json").read_text())["context"]


def test_results_and_calibrations_carry_the_simulated_date_and_host(box: Sandbox) -> None:
    machine = {"sim_date": "2025-03-04", "sim_host": "node7", "size": SMALL}
    assert (
        box.sim("calibrate", "--scenarios=link", "--runs=1", "--output=own.toml", **machine).code
        == 0
    )
    calibration = (box.folder / "own.toml").read_text()
    assert ("2025-03-04T" in calibration, '"node7"' in calibration) == (True, True)
    box.sim("run", "link", **{**machine, "sim_date": "2025-03-05T08:15:00Z"})
    assert box.latest.name.startswith("20250305T081")
    assert (context(box)["date"][:15], context(box)["host_name"]) == ("2025-03-05T08:1", "node7")
    bad = box.sim("run", "link", sim_date="yesterday")
    assert (bad.code, "UMGATE_SIM_DATE" in bad.err) == (2, True)


@pytest.mark.parametrize(
    ("machine", "library", "forgotten", "name"),
    [
        ("t4", MODULE, False, MODULE),
        ("t4", "595.45.04", False, f"{MODULE} with libcuda 595.45.04"),
        ("t4", "595.45.04", True, f"{MODULE} with libcuda for CUDA 13.2"),
        ("t4", "580.200", True, MODULE),
        ("wsl2", "580.200", False, MODULE),
    ],
)
def test_a_driver_is_named_by_its_module_and_a_foreign_library(
    box: Sandbox, machine: str, library: str, forgotten: bool, name: str
) -> None:
    box.sim("run", "link", size=SMALL, sim=machine, sim_library=library)
    if forgotten:
        result = box.latest / "link.json"
        result.write_text(result.read_text().replace(f'"driver.library": "{library}",', ""))
    assert f'driver="{name}"' in box.sim("report", box.latest, "--format", "prometheus").out


def test_what_an_older_result_did_not_record_is_no_change(box: Sandbox) -> None:
    box.sim("run", "link", size=SMALL, sim_library="595.45.04")
    old = box.latest
    assert context(box)["umgate"]["environment"]["nvidia.EnableMSI"] == "1"
    lines = (old / "link.json").read_text().splitlines()
    kept = [line for line in lines if '"driver.library"' not in line and '"nvidia.' not in line]
    (old / "link.json").write_text("\n".join(kept))

    def changed(before: object, **driver: object) -> list[str]:
        box.sim("run", "link", size=SMALL, **driver)
        found = box.sim("compare", before, box.latest, "--format", "json").json["changes"]
        return [change["key"] for change in found]

    assert changed(old, sim_library="595.45.04") == []
    assert changed(box.latest, sim_library="595.58.03") == ["driver.library"]
    assert changed(old) == ["driver.cuda"]
    assert changed(box.latest, sim_driver="580.200") == ["driver.release"]
