"""`check` on figures typed in, and on other projects' Google Benchmark files."""

import json
from pathlib import Path
from typing import Any

import pytest
from harness import Outcome, Sandbox
from lesson import FIRST_RUN, SECOND_RUN

T4 = ("--gpu", "Tesla T4", "--format", "json")
MINE = 'format = 1\n[ratios]\n"mine" = { numerator = "new", denominator = "old", max = 1.05 }\n'


def entry(name: str, time: object, unit: str = "ms", **more: object) -> dict[str, object]:
    return {"name": name, "real_time": time, "time_unit": unit, **more}


def check_mine(box: Sandbox, *files: list[Any]) -> Outcome:
    paths = [
        box.write(f"{index}.json", json.dumps({"benchmarks": entries}, indent=1))
        for index, entries in enumerate(files)
    ]
    return box.umgate("check", *paths, "--thresholds", box.write("mine.toml", MINE), format="json")


def test_the_lessons_tables_pass(box: Sandbox) -> None:
    for times, expected in ((FIRST_RUN, 87.7), (SECOND_RUN, 105.2)):
        run = box.umgate("check", box.table("table.json", times), *T4)
        assert (run.code, run.json["verdict"]) == (0, "pass")
        assert round(run.ratio("cold/prefetched")["value"], 1) == expected
        assert "too few samples" in run.ratio("cold/prefetched")["note"]
        assert run.ratio("prefetched/explicit")["verdict"] == "pass"
        assert run.ratio("cold/upload")["verdict"] == "not measured"


def test_two_tables_are_two_runs(box: Sandbox) -> None:
    run = box.umgate("check", box.table("1.json", FIRST_RUN), box.table("2.json", SECOND_RUN), *T4)
    values = [r["value"] for r in run.json["ratios"] if r["id"] == "cold/prefetched"]
    assert values == pytest.approx([87.7, 105.2], abs=0.05)


def test_a_failure_reads_as_a_sentence(box: Sandbox) -> None:
    table = box.table("t.json", {"cold:cold": 300, "cold:prefetched": 0.8})
    run = box.umgate("check", table, "--gpu", "nvidia TESLA t4")
    assert run.code == 1
    for part in ("is 375.0", "20.0 to 200.0", "tesla-t4.toml:", "300.0 ms", "0.800 ms", "faults"):
        assert part in run.out
    assert run.out.splitlines()[-1].startswith("verdict: fail")


def test_figures_need_a_gpu(box: Sandbox) -> None:
    run = box.umgate("check", box.table("t.json", FIRST_RUN))
    assert (run.code, "--gpu NAME" in run.err) == (2, True)


def test_nothing_to_judge_is_no_pass(box: Sandbox) -> None:
    (box.folder / "empty").mkdir()
    unrelated = box.table("unrelated.json", {"BM_other": 1})
    unbounded = box.table("unbounded.json", {"serial-pageable": 70, "overlapped-pageable": 17})
    for operand in ("empty", unrelated, unbounded, box.table("none.json", {})):
        run = box.umgate("check", operand, *T4)
        assert (run.code, "nothing to judge" in run.err) == (2, True)


@pytest.mark.parametrize(
    "files",
    [
        [[entry("new", 1020, "us"), entry("old", 1e6, "ns")]],
        [[entry("new", 1.02), entry("both", 1)], [entry("old", 0.001, "s"), entry("both", 1)]],
        [[entry("new", 1.02), entry("new_mean", 9), entry("new_stddev", 0), entry("old", 1)]],
        [[entry("new_mean", 9), entry("new_median", 1.02), entry("old_mean", 1)]],
        [[entry("new", 1.02), entry("old", 1), entry("other", 0, error_occurred=True)]],
        [[entry("new", 1.02), entry("old", 1, counter=float("nan")), {"name": "old_BigO"}]],
    ],
    ids=["units", "two files", "suffixes", "aggregates only", "unused error", "NaN counter"],
)
def test_any_google_benchmark_file_is_gated(box: Sandbox, files: list[list[Any]]) -> None:
    run = check_mine(box, *files)
    assert (run.code, run.ratio("mine")["value"]) == (0, pytest.approx(1.02))


@pytest.mark.parametrize(("slowest", "code"), [(1.02, 0), (1.2, 4)])
def test_repetitions_get_an_interval(box: Sandbox, slowest: float, code: int) -> None:
    run = check_mine(box, [entry("new", 1)] * 9 + [entry("new", slowest)] + [entry("old", 1)] * 10)
    assert (run.code, run.ratio("mine")["interval"]) == (code, pytest.approx([1, slowest]))


@pytest.mark.parametrize("time", [0, -1, float("nan"), float("inf"), "1,02", True])
def test_a_broken_time_is_never_a_pass(box: Sandbox, time: object) -> None:
    run = check_mine(box, [entry("old", 1), entry("new", time)])
    assert (run.code, "0.json:8: " in run.err, "real_time" in run.err) == (2, True, True)


def test_an_errored_entry_is_an_error(box: Sandbox) -> None:
    failed = entry("new", 1, error_occurred=True, error_message="no peer")
    run = check_mine(box, [entry("new", 1), failed, entry("old", 1)])
    assert (run.code, "no peer" in run.ratio("mine")["note"]) == (3, True)


def test_a_missing_entry_is_bad_input(box: Sandbox) -> None:
    run = check_mine(box, [entry("mew", 1), entry("old", 1)])
    assert (run.code, "mine.toml:3" in run.err, "did you mean 'mew'" in run.err) == (2, True, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "bad.json:1: "),
        ('{"benchmarks": [\n{"name": "a",}\n]}', "bad.json:2: "),
        ("[1]", "bad.json: not a Google Benchmark file"),
        ('{"benchmarks": [\n\n{"name": "a", "real_time": 1}]}', 'bad.json:3: "time_unit"'),
        ('{"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "msec"}]}', "mean 'ms'"),
        ('{"benchmarks": [\n{"name": "a", "real_time": 1, "real_time": 2}]}', ':2: "real_time" st'),
        ('{"context": {"umgate": {"format": 99}}, "benchmarks": []}', "use a newer umgate"),
        ("[" * 100_000, "nested more than 32 deep"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_named_with_its_cause(box: Sandbox, text: str, message: str) -> None:
    run = box.umgate("check", box.write("bad.json", text), *T4)
    assert (run.code, message in run.err) == (2, True), run.err


def test_an_endless_file_is_refused(box: Sandbox) -> None:
    run = box.umgate("check", "/dev/zero", *T4)
    assert (run.code, "larger than the limit of 64.0 MiB" in run.err) == (2, True)


def test_files_work_as_people_save_them(box: Sandbox) -> None:
    table = box.table("t.json", {"new": 1.5, "old": 1}).read_text()
    bounds = MINE.replace("max = 1.05", "min = 1, max = 2").rstrip()
    paths = [
        box.write(f"mes résultats/{name}", "\ufeff" + text.replace("\n", "\r\n"))
        for name, text in (("table 1.JSON", table), ("limites é.toml", bounds))
    ]
    run = box.umgate("check", paths[0].parent, "--thresholds", paths[1])
    assert (run.code, "1.50" in run.out, "1.00 to 2.00" in run.out) == (0, True, True)


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="needs locales")
def test_a_decimal_comma_changes_nothing(box: Sandbox) -> None:
    assert box.call("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8").code == 0
    german = {"LOCPATH": box.folder, "LC_ALL": "de_DE.UTF-8"}
    assert box.call("printf", "%.1f", 1, **german).out == "1,0"
    table = box.table("t.json", {"cold": 87.5, "prefetched": 1})
    words = ("--gpu", "Tesla T4", "--tolerance", "0.1", "--output", "c.toml")
    assert box.umgate("calibrate", table, *words, **german).code == 0
    run = box.umgate("check", table, "--thresholds", "c.toml", **german)
    assert (run.code, "87.5 " in run.out, "79.5 to 96.2" in run.out) == (0, True, True)


def test_of_several_bad_files_the_first_is_named(box: Sandbox) -> None:
    box.write("bad/0.json", '{"benchmarks": [' + " " * 5_000_000)
    for number in range(1, 9):
        box.write(f"bad/{number}.json", "{")
    run = box.umgate("check", "bad", *T4)
    assert (run.code, "bad/0.json:1:" in run.err) == (2, True)


def test_a_mistyped_name_does_not_vanish(box: Sandbox) -> None:
    run = box.umgate("check", box.table("t.json", FIRST_RUN | {"Cold:upload ": 9}), *T4)
    assert run.ratio("cold/upload")["denominator"]["seconds"] == pytest.approx(0.009)
    run = box.umgate("check", box.table("t.json", FIRST_RUN | {"cold:uplod": 9}), "--gpu", "T4")
    assert (run.code, "did you mean 'cold:upload'" in run.words) == (0, True)
    assert "no threshold file lists 'T4'" in run.out
