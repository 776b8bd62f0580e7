"""After a calibration, a 15% loss anywhere on the chain is red, with one right headline."""

import pytest
from harness import Sandbox, catalog, ctest, gate_tree

SCENARIOS = [s["name"] for s in catalog() if s["sized"] and "multi-gpu" not in s["labels"]]
SETTINGS = {"size": "2MiB", "max_time": 0}


@pytest.fixture(scope="module")
def thresholds(tmp_path_factory: pytest.TempPathFactory) -> object:
    box = Sandbox(tmp_path_factory.mktemp("calibration"))
    words = ("--scenarios", ",".join(SCENARIOS), "--runs", 1, "--output", "mine/t4.toml")
    assert box.sim("calibrate", *words, **SETTINGS).code == 0
    return box.folder / "mine"


def test_a_new_driver_that_changes_nothing_is_green(box: Sandbox, thresholds: object) -> None:
    gate_tree(box, *SCENARIOS)
    variables = {"sim_driver": "580.200", "sim_seed": "another", "require": "calibration"}
    done, _ = ctest(box, thresholds=thresholds, strict=1, **variables, **SETTINGS)
    assert done.code == 0, done.out
    assert "calibrated on driver 580.173.02, now on 580.200" in done.out


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("slow-fault", "faults"),
        ("slow-prefetch", "migration"),
        ("slow-link", "link"),
        ("slow-gpu", "gpu"),
        ("slow-within", "copying"),
        ("slow-all", "everything"),
        ("slow-staging:2,slow-fault", "staging faults"),
        ("slow-link:1.3,slow-peer", "link"),
    ],
)
def test_each_cause_has_one_headline(
    box: Sandbox, thresholds: object, fault: str, cause: str
) -> None:
    gate_tree(box, *SCENARIOS)
    done, _ = ctest(box, thresholds=thresholds, sim_fault=f"{fault}:1.15", **SETTINGS)
    assert done.code != 0
    report = box.sim("check", box.latest, "--format", "json", thresholds=thresholds).json
    causes = report["runs"][0]["causes"]
    assert [found["name"] for found in causes] == cause.split(), causes
    assert causes[0]["headline"] in done.words
