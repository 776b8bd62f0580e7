"""The gate as CTest runs it: fixtures, skips, repeats and the summary."""

import json
import shutil

import pytest
from harness import SIM, SOURCE, UMGATE, Sandbox, catalog, ctest, gate_tree, shipped_bounds_at

TINY = "256KiB"


def small(box: Sandbox) -> dict[str, object]:
    return {"size": TINY, "thresholds": shipped_bounds_at(box, TINY, "discrete")}


def test_each_scenario_is_one_test_with_its_labels(box: Sandbox) -> None:
    listing = box.call("ctest", "--test-dir", gate_tree(box), "--show-only=json-v1").out
    tests = {
        test["name"]: {item["name"]: item["value"] for item in test["properties"]}
        for test in json.loads(listing[listing.index("{") :])["tests"]
    }
    assert tests.pop("umgate.info")["FIXTURES_SETUP"] == ["umgate"]
    assert tests.pop("umgate.summary")["FIXTURES_CLEANUP"] == ["umgate"]
    labels = {name: sorted(test["LABELS"]) for name, test in tests.items()}
    assert labels == {f"umgate.{s['name']}": sorted(s["labels"]) for s in catalog()}
    for test in tests.values():
        assert (test["RUN_SERIAL"], test["SKIP_RETURN_CODE"], test["TIMEOUT"]) == (True, 77, 1200)


def test_no_gpu_is_a_skip_unless_strict(box: Sandbox) -> None:
    gate_tree(box, "quick", program=UMGATE)
    done, tests = ctest(box, CUDA_VISIBLE_DEVICES="")
    assert (done.code, set(tests.values())) == (0, {"Skipped"})
    assert "skipped: no " in done.out
    done, tests = ctest(box, CUDA_VISIBLE_DEVICES="", strict=1)
    assert done.code != 0
    assert (tests["info"], tests["cold"], tests["summary"]) == ("Failed", "Not Run", "Failed")


def test_wsl2_checks_data_and_says_why_it_times_nothing(box: Sandbox) -> None:
    gate_tree(box)
    done, tests = ctest(box, sim="wsl2", size=TINY, strict=1, require="managed")
    assert done.code == 0
    passed = {name for name, status in tests.items() if status != "Skipped"}
    assert passed == {"info", "correctness", "summary"}
    assert "managedMemory 1, concurrentManagedAccess 0" in done.out
    assert "concurrentManagedAccess is 0, so timing is skipped" in done.words


def test_each_ctest_has_a_folder_of_its_own(box: Sandbox) -> None:
    gate_tree(box, "cold", "resident")
    assert ctest(box, **small(box))[0].code == 0
    first = box.latest
    done, _ = ctest(box, "-R", "cold", **small(box))
    assert (done.code, "partial run: 1 scenario did not run [resident]" in done.out) == (0, True)
    assert {path.name for path in first.glob("*.json")} == {
        "info.json",
        "cold.json",
        "resident.json",
    }
    assert {path.name for path in box.latest.glob("*.json")} == {"info.json", "cold.json"}


def test_the_worst_attempt_counts(box: Sandbox) -> None:
    gate_tree(box, "cold")
    fault = f"corrupt,once={box.folder}/once"
    done, tests = ctest(box, "--repeat", "until-pass:2", sim_fault=fault, **small(box))
    assert (tests["cold"], tests["summary"]) == ("Passed", "Failed")
    assert (done.code != 0, "the worst of 2 attempts counts" in done.out) == (True, True)


def test_a_failed_summary_fails_again_by_itself(box: Sandbox) -> None:
    gate_tree(box, "cold")
    variables = {"managed_limit": 0, "require": "managed"}
    assert ctest(box, **variables)[1]["summary"] == "Failed"
    done, tests = ctest(box, "--rerun-failed", **variables)
    assert (done.code != 0, tests) == (True, {"summary": "Failed"})


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"require": "managed", "managed_limit": 0}, "the managed limit is 0"),
        ({"require": "managed", "size": "64KiB"}, "the bounds hold for another size"),
        ({"require": "calibration", "size": "64KiB"}, "no calibration applied"),
    ],
)
def test_require_fails_the_summary(box: Sandbox, variables: dict[str, object], cause: str) -> None:
    # fault-latency is judged at any size, and must not stand in for its group.
    gate_tree(box, "cold", "fault-latency")
    done, tests = ctest(box, **variables)
    assert (tests["summary"], cause in done.words) == ("Failed", True), done.out


def test_require_is_met_by_a_judged_ratio_and_by_an_unsupported_group(box: Sandbox) -> None:
    gate_tree(box, "cold")
    assert ctest(box, require="managed,multi-gpu", **small(box))[0].code == 0


def test_inconclusive_is_a_skip_unless_strict(box: Sandbox) -> None:
    gate_tree(box, "prefetched")
    bounds = f'format = 1\nsize = "{TINY}"\n[ratios]\n"prefetched/explicit" = {{ max = 1.0 }}\n'
    variables = {"size": TINY, "thresholds": box.write("edge.toml", bounds), "max_time": 0}
    done, tests = ctest(box, sim_fault="noisy:0.2", **variables)
    assert (done.code, tests["prefetched"], "inconclusive" in done.out) == (0, "Skipped", True)
    assert ctest(box, sim_fault="noisy:0.2", strict=1, **variables)[1]["prefetched"] == "Failed"


def test_a_program_that_cannot_start_is_red(box: Sandbox) -> None:
    gate_tree(box, program=box.folder / "absent")
    assert ctest(box)[0].code != 0


@pytest.mark.parametrize(
    ("variables", "seconds"),
    [({"patience": 3600}, 4620), ({"patience": "0", "timeout": "0900.5"}, 2820)],
)
def test_ctest_outlasts_the_programs_own_limits(
    box: Sandbox, variables: dict[str, object], seconds: int
) -> None:
    listing = box.call("ctest", "--test-dir", gate_tree(box), "--show-only=json-v1", **variables)
    test = json.loads(listing.out[listing.out.index("{") :])["tests"][1]
    assert {"name": "TIMEOUT", "value": seconds} in test["properties"]


@pytest.mark.parametrize("name", ["a;b", "a[b", "a]b [c];"])
def test_an_installed_tree_may_have_any_path(box: Sandbox, name: str) -> None:
    tree = box.folder / name
    for file in ("CTestTestfile.cmake", "CTestCustom.cmake"):
        template = (SOURCE / "cmake/installed" / f"{file}.in").read_text()
        box.write(f"{name}/{file}", template.replace("@program_name@", SIM.name))
    shutil.copytree(SOURCE / "cmake/package", tree / "lib/cmake/umgate")
    (tree / "bin").mkdir()
    (tree / "bin" / SIM.name).symlink_to(SIM)
    shutil.copy(SOURCE / "cmake/installed/umgate-ctest", tree / "bin")
    done = box.call("bash", tree / "bin/umgate-ctest", "-R", "correctness", size="64KiB")
    assert (done.code, "verdict: pass" in done.out) == (0, True), done.text
    assert box.call("bash", tree / "bin/umgate-ctest", "-R", "no-such-test").code != 0
