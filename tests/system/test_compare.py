"""`compare`: before against after."""

import json

import pytest
from harness import Outcome, Sandbox
from lesson import FIRST_RUN, SECOND_RUN


def measure(box: Sandbox, side: str, *scenarios: str, **variables: object) -> None:
    box.sim("run", *(scenarios or ("cold", "link")), size="1MiB", results=side, **variables)


def compared(box: Sandbox, *words: str) -> Outcome:
    return box.umgate("compare", "before", "after", "--format", "json", *words)


def test_a_regression_is_shown_with_its_cause_and_what_changed(box: Sandbox) -> None:
    measure(box, "before")
    measure(box, "after", sim_fault="slow-fault:1.2", sim_driver="590.1")
    run = compared(box)
    assert (run.code, run.json["simulated"]) == (1, True)
    ratio = run.ratio("cold/upload")
    assert ratio["value"] / ratio["before"]["value"] == pytest.approx(1.2, abs=0.02)
    assert [cause["name"] for cause in run.json["causes"]] == ["faults"]
    assert [change["key"] for change in run.json["changes"]] == ["driver.release"]
    assert compared(box, "--tolerance", "0.3").code == 0
    assert box.umgate("compare", "before", "after", tolerance=0.3).code == 0
    assert box.umgate("compare", "after", "before").code == 0


def test_several_runs_outvote_one(box: Sandbox) -> None:
    for seed in "abc":
        measure(box, "before", "cold", sim_seed=seed)
        measure(box, "after", "cold", sim_fault="slow-fault:1.2" if seed == "a" else "")
    run = compared(box)
    assert (run.code, "outside in 1 of 3" in run.ratio("cold/upload")["note"]) == (0, True)


@pytest.mark.parametrize(("fault", "code"), [("hmm-off", 1), ("neighbour", 4), ("corrupt", 3)])
def test_more_than_times_can_go_wrong(box: Sandbox, fault: str, code: int) -> None:
    measure(box, "before")
    measure(box, "after", sim_fault=fault)
    assert compared(box).code == code


def test_what_is_no_longer_measured_is_said(box: Sandbox) -> None:
    measure(box, "before")
    measure(box, "after", managed_limit=0)
    assert "measured before and not after: cold/prefetched" in compared(box).json["notes"][0]
    assert compared(box, "--strict").code == 1


def test_runs_with_nothing_in_common_are_bad_input(box: Sandbox) -> None:
    measure(box, "before", "cold")
    measure(box, "after", "link")
    assert compared(box).code == 2


def test_typed_tables_compare_too(box: Sandbox) -> None:
    run = box.umgate(
        "compare", box.table("1.json", FIRST_RUN), box.table("2.json", SECOND_RUN), verbose=1
    )
    assert (run.code, "+19.9%" in run.out) == (1, True)


def test_a_side_is_of_one_driver(box: Sandbox) -> None:
    for side, driver in (("before", "580"), ("after", "580"), ("after", "590")):
        measure(box, side, "cold", sim_driver=driver)
    run = compared(box)
    assert (run.code, "differ in driver.release" in run.err) == (2, True)


def test_a_busy_gpu_is_no_regression(box: Sandbox) -> None:
    measure(box, "before")
    measure(box, "after", sim_fault="neighbour", strict=1)
    assert compared(box).code == compared(box, "--strict").code == 4


def test_a_disturbed_baseline_hides_no_regression(box: Sandbox) -> None:
    for seed in "abc":
        measure(box, "before", "link", sim_fault="neighbour", sim_seed=seed)
    measure(box, "after", "link", sim_fault="slow-all:1.4")
    run = compared(box)
    assert {ratio["verdict"] for ratio in run.json["ratios"]} == {"inconclusive"}
    assert "before, another process" in run.ratio("pinned-in/link-floor")["note"]

    measure(box, "before", "link")
    run = compared(box)
    assert (run.code, run.ratio("explicit/dram-floor")["verdict"]) == (1, "fail")
    assert any("link: disturbed runs before are left out" in note for note in run.json["notes"])


def test_strict_is_inconclusive_on_a_stored_run_that_had_a_neighbour(box: Sandbox) -> None:
    measure(box, "before", "link")
    measure(box, "after", "link")
    (result,) = (box.folder / "after" / "latest").glob("link*.json")
    stored = json.loads(result.read_text())
    stored["context"]["umgate"]["processes"][0]["neighbour"] = True
    result.write_text(json.dumps(stored))
    assert (compared(box).code, compared(box, "--strict").code) == (0, 4)


def test_a_failed_bound_does_not_hide_a_ratio_that_is_gone(box: Sandbox) -> None:
    times = {"link:pinned-in": 5.5, "link:explicit": 0.8, "link:pinned-out": 5.5}
    box.table("before/t.json", times)
    del times["link:pinned-out"]
    box.table("after/t.json", times)
    box.write("low.toml", 'format = 1\n[ratios]\n"pinned-in/explicit" = { max = 2 }\n')
    run = compared(box, "--strict", "--thresholds", "low.toml")
    assert (run.code, "not after: pinned-out/pinned-in" in run.words) == (1, True)


def test_a_wide_margin_is_pointed_out_and_hides_no_loss_of_an_entry(box: Sandbox) -> None:
    before = [box.table(f"{t}.json", {"cold": t, "prefetched": 1}) for t in (98, 100, 102)]
    after = box.table("after.json", {"cold": 120, "prefetched": 1})
    run = box.umgate("compare", *(f"--before={path}" for path in before), "--after", after)
    assert (run.code, "cold/prefetched (26%)" in run.out) == (1, True)


def test_a_run_is_left_out_of_its_own_baseline(box: Sandbox) -> None:
    for seed in "ab":
        measure(box, "d", "cold", sim_seed=seed)
    measure(box, "d", "cold", sim_fault="slow-all:3", sim_driver="590.1")
    run = box.umgate("compare", "d", "d/latest")
    assert (run.code, "given for both sides" in run.out) == (1, True), run.text
    assert box.umgate("compare", "d", "d").code == 2


def test_requirements_count_as_they_do_for_check(box: Sandbox) -> None:
    measure(box, "before")
    measure(box, "after", managed_limit=0)
    for group, code in (("managed", 3), ("nonsense", 2)):
        assert box.umgate("check", "after", "--require", group).code == code
        assert compared(box, "--require", group).code == code


def test_benchmarks_are_compared_by_name(box: Sandbox) -> None:
    box.table("before/t.json", {"BM_copy": 50, "BM_sort": 5, "BM_gone": 1})
    box.table("after/t.json", {"BM_copy": 100, "BM_sort": 5.1})
    assert compared(box).code == 1
    assert compared(box, "--filter", "sort|gone").code == compared(box, "--filter=-copy").code == 0
    assert compared(box, "--filter", "sort|gone", "--strict").code == 1
    assert compared(box, "--filter", "sort", "--tolerance", "1%").code == 1
    for expression, cause in (("srot", "selects no entry"), ("(", "not a regular expression")):
        run = compared(box, "--filter", expression)
        assert (run.code, cause in run.err) == (2, True)


def test_entries_that_double_together_do_not_hide_behind_their_ratio(box: Sandbox) -> None:
    box.table("before/t.json", {"new": 1, "old": 1})
    box.table("after/t.json", {"new": 2, "old": 2})
    box.write(
        "a.toml", 'format = 1\n[ratios]\na = { numerator = "new", denominator = "old", max = 2 }'
    )
    assert compared(box, "--thresholds", "a.toml").code == 1


def test_a_folder_of_benchmark_files_counts_as_that_many_runs(box: Sandbox) -> None:
    for side in ("old", "new"):
        for run in range(5):
            box.table(f"{side}/{run}.json", {"BM_sort": 1 + run / 1000})
    assert box.umgate("compare", "old", "new").out.count("(5 runs)") == 2
