"""`compare` on files of Google Benchmark and nvbench: like with like, and every format."""

import json
import shutil
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

import pytest
from harness import Outcome, Sandbox

COLD_MEAN = "nv/cold/time/gpu/mean"
COLD_MEDIAN = "nv/cold/time/gpu/median"
BATCH_MEAN = "nv/batch/time/gpu/mean"


def row(name: str, time: float, **more: object) -> dict[str, object]:
    return {"name": name, "real_time": time, "cpu_time": time, "time_unit": "ms", **more}


def google(box: Sandbox, name: str, *rows: Mapping[str, object], **context: object) -> None:
    date = "2026-01-02T10:00:00+00:00" if name.startswith("new") else "2026-01-01T10:00:00+00:00"
    box.write(name, json.dumps({"context": {"date": date, **context}, "benchmarks": rows}))


def nvbench(
    box: Sandbox,
    name: str,
    summaries: Mapping[str, float],
    gpus: Sequence[str] = ("H100",),
    device: int = 0,
    program: str = "bench",
) -> None:
    state = {
        "name": f"Device={device} T=I32",
        "device": device,
        "is_skipped": False,
        "summaries": [
            {"tag": tag, "data": [{"name": "value", "value": str(value)}]}
            for tag, value in summaries.items()
        ],
    }
    root = {
        "meta": {"argv": [program], "version": {"json": {"major": 1}, "nvbench": {}}},
        "devices": [{"id": device + index, "name": gpu} for index, gpu in enumerate(gpus)],
        "benchmarks": [{"name": "copy", "states": [state]}],
    }
    box.write(name, json.dumps(root))


def compared(box: Sandbox, *words: str) -> Outcome:
    return box.umgate("compare", "old", "new", "--format", "json", *words)


def verdicts(run: Outcome) -> dict[str, str]:
    return {entry["name"]: entry["verdict"] for entry in run.json["entries"]}


def notes(run: Outcome) -> str:
    return "\n".join(run.json["notes"])


@pytest.mark.parametrize("place", ["gpu", "program"])
def test_each_gpu_and_program_is_compared_with_itself(box: Sandbox, place: str) -> None:
    for side, factor in (("old", 1), ("new", 1.01)):
        for name, time in (("a", 1.0), ("b", 2.0), ("c", 3.9 if side == "new" else 3.0)):
            where: Any = {"gpus": [name]} if place == "gpu" else {"program": f"{side}/{name}/sum"}
            nvbench(box, f"{side}/{name}.json", {COLD_MEAN: time * factor}, **where)
    run = compared(box)
    assert (run.code, list(verdicts(run).values())) == (1, ["pass", "pass", "fail"])


def test_merged_files_keep_two_benchmarks_of_one_name_apart(box: Sandbox) -> None:
    for side, first in (("old", 100), ("new", 135)):
        times = [(time + index / 10, index) for time in (first, 120) for index in range(3)]
        google(box, f"{side}/t.json", *(row("a", t, repetition_index=i) for t, i in times))
    assert verdicts(compared(box)) == {"a": "fail", "a #2": "pass"}


@pytest.mark.parametrize(
    ("old", "new", "statistic", "code"),
    [
        ({COLD_MEAN: 1}, {COLD_MEAN: 1.25, COLD_MEDIAN: 0.96}, "cold mean", 1),
        ({COLD_MEAN: 2, BATCH_MEAN: 1}, {BATCH_MEAN: 1.5}, "batch mean", 1),
        ({COLD_MEAN: 2}, {BATCH_MEAN: 1.5}, "", 4),
        # A median hides stalls, and the mean beside it does not.
        ({COLD_MEAN: 1, COLD_MEDIAN: 1}, {COLD_MEAN: 1.5, COLD_MEDIAN: 1}, "cold median", 4),
    ],
)
def test_only_one_statistic_is_compared(
    box: Sandbox, old: dict[str, float], new: dict[str, float], statistic: str, code: int
) -> None:
    nvbench(box, "old/t.json", old)
    nvbench(box, "new/t.json", new)
    run = compared(box)
    assert (run.code, run.json["entries"][0]["statistic"]) == (code, statistic)


def test_recorded_noise_is_no_failure(box: Sandbox) -> None:
    noise = {"nv/cold/time/gpu/stdev/relative": 0.43, "nv/cold/sample_size": 12}
    nvbench(box, "old/t.json", {COLD_MEAN: 1, **noise})
    for time, code in ((1.08, 4), (3, 1)):
        nvbench(box, "new/t.json", {COLD_MEAN: time, **noise})
        assert compared(box).code == code


def test_a_device_may_change_its_number_and_another_gpu_is_named(box: Sandbox) -> None:
    nvbench(box, "old/t.json", {COLD_MEAN: 1}, ["A100", "H100"], device=4)
    nvbench(box, "new/t.json", {COLD_MEAN: 1.3}, ["H100", "A100"])
    run = compared(box)
    assert (run.code, "A100" in notes(run), "H100" in notes(run)) == (1, True, True)


def test_undated_runs_count_in_the_order_of_their_numbers(box: Sandbox) -> None:
    for number in range(1, 11):
        nvbench(box, f"old/run{number}.json", {COLD_MEAN: 1 + number / 1000})
        nvbench(box, f"new/run{number}.json", {COLD_MEAN: 3 if number == 10 else 1.0001})
    assert compared(box).code == 4
    (box.folder / "new/run10.json").rename(box.folder / "new/run0.json")
    assert compared(box).code == 0


def test_a_copy_of_the_baseline_is_bad_input(box: Sandbox) -> None:
    nvbench(box, "old/t.json", {COLD_MEAN: 1})
    shutil.copytree(box.folder / "old", box.folder / "new")
    assert compared(box).code == 2


def test_what_else_differs_is_named(box: Sandbox) -> None:
    google(box, "old/t.json", row("a", 2), library_build_type="debug", num_cpus=4)
    google(box, "new/t.json", row("a", 1), library_build_type="release", num_cpus=4)
    said = notes(compared(box))
    assert ("debug" in said, "num_cpus" in said) == (True, False)


def test_less_work_an_iteration_is_no_gain(box: Sandbox) -> None:
    google(box, "old/t.json", row("a", 100, bytes_per_second=1600))
    google(box, "new/t.json", row("a", 75, bytes_per_second=1067))
    assert compared(box).code == 4
    assert compared(box, "--metric", "bytes_per_second").code == 1


@pytest.mark.parametrize(
    "odd", [row("odd", 0), row("odd", 1, skipped=3), row("odd", 0, error_occurred=True)]
)
def test_one_odd_entry_never_refuses_the_rest(box: Sandbox, odd: dict[str, object]) -> None:
    google(box, "old/t.json", odd, row("sort", 1))
    for time, code in ((1.01, 0), (2, 1)):
        google(box, "new/t.json", odd, row("sort", time))
        run = compared(box)
        assert (run.code, "odd" in run.out) == (code, True)


def test_an_older_run_does_not_answer_for_the_newest(box: Sandbox) -> None:
    for number in range(3):
        rows = [row("sort", 1 + number / 1000), row("scan", 1)]
        google(box, f"old/{number}.json", *rows)
        google(box, f"new/{number}.json", *rows[: 1 if number else 2])
    run = compared(box)
    assert (verdicts(run), "scan" in notes(run)) == ({"sort": "pass"}, True)
    assert compared(box, "--strict").code == 1


def test_benchmarks_named_as_arms_are_compared_by_name_too(box: Sandbox) -> None:
    google(box, "old/t.json", row("serial", 7), row("overlapped", 5))
    google(box, "new/t.json", row("serial", 8.4), row("overlapped", 6))
    assert verdicts(compared(box)) == {"serial": "fail", "overlapped": "fail"}


@pytest.mark.parametrize(
    ("metric", "code"),
    [
        ("real_time", 1),
        ("cpu_time", 0),
        ("allocations", 1),
        ("allocations:higher", 0),
        ("items_per_second", 0),
        ("items_per_second:lower", 1),
        ("cpu-time", 2),
    ],
)
def test_a_metric_has_a_direction(box: Sandbox, metric: str, code: int) -> None:
    google(box, "old/t.json", row("a", 1, allocations=0, items_per_second=10))
    google(box, "new/t.json", row("a", 3, cpu_time=1, allocations=2, items_per_second=20))
    run = compared(box, "--metric", metric)
    assert (run.code, "cpu_time" in run.text) == (code, "time" in metric)


@pytest.mark.parametrize(
    ("counter", "code"),
    [
        ("default_throughput", 1),
        ("lossless_bytes_per_second", 1),
        ("CacheMissRate", 0),
        ("pagefaults_per_second", 0),
        ("dropped/s", 0),
    ],
)
def test_whole_words_say_that_a_rate_is_of_something_bad(
    box: Sandbox, counter: str, code: int
) -> None:
    google(box, "old/t.json", row("a", 1, **{counter: 10}))
    google(box, "new/t.json", row("a", 1, **{counter: 5}))
    assert compared(box, "--metric", counter).code == code


def test_a_negative_count_elsewhere_makes_no_counter_a_rate(box: Sandbox) -> None:
    google(box, "old/t.json", row("a", 1, err=1), row("b", 1, err=-1))
    google(box, "new/t.json", row("a", 1, err=9), row("b", 1, err=2))
    assert verdicts(compared(box, "--metric", "err"))["a"] == "fail"


def test_a_loss_in_a_few_repetitions_of_every_run_is_no_pass(box: Sandbox) -> None:
    for run in range(5):
        usual = [row("a", 1 + run / 1000)] * 6
        google(box, f"old/{run}.json", *usual, *[row("a", 1)] * 4)
        google(box, f"new/{run}.json", *usual, *[row("a", 1.9)] * 4)
    assert compared(box).code == 4


def test_threshold_files_set_one_benchmarks_terms(box: Sandbox) -> None:
    google(box, "old/t.json", row("sort/8", 1), row("sort/9", 1), row("disk", 1))
    google(box, "new/t.json", row("sort/8", 1.1), row("sort/9", 1.1), row("disk", 2))
    head = "format = 1\n[benchmarks]\n"
    rules = '"sort/8" = { tolerance = 0.2 }\ndisk = { gate = false }\nsrot = { gate = false }'
    box.write("t.toml", head + rules)
    run = compared(box, "--thresholds", "t.toml")
    assert verdicts(run) == {"sort/8": "pass", "sort/9": "fail", "disk": "reported"}
    assert "t.toml:5" in notes(run)
    box.write("t.toml", head + '"*" = { gate = false }')
    run = compared(box, "--thresholds", "t.toml")
    assert (run.code, run.json["verdict"]) == (0, "reported")
    box.write("t.toml", head + '"*" = { gate = false }\ndisk = { tolerance = 0.5 }')
    assert compared(box, "--thresholds", "t.toml").code == 1


def test_a_pass_says_what_it_could_miss(box: Sandbox) -> None:
    google(box, "old/t.json", *(row("a", time) for time in (0.99, 1, 1.01)))
    google(box, "new/t.json", row("a", 1))
    run = compared(box)
    assert 0.05 < run.json["entries"][0]["could_miss"] == run.json["coverage"]["could_miss"] <= 0.1
    assert [compared(box, "--must-catch", loss).code for loss in ("6%", "10%")] == [4, 0]


@pytest.mark.parametrize(("times", "code"), [((1, 1), 0), ((2, 2), 1), ((1, 2), 4)])
def test_every_format_gives_one_verdict(box: Sandbox, times: tuple[int, int], code: int) -> None:
    name = "a<b>|c\n::error::d"
    for number, time in enumerate(times):
        others = [row(f"other/{index}", 1 + number / 1e4) for index in range(30)]
        google(box, f"old/{number}.json", row(name, 1), *others)
        google(box, f"new/{number}.json", row(name, time), *others)
    forms = ("text", "markdown", "html", "json", "junit", "annotations")
    runs = {form: box.umgate("compare", "old", "new", format=form) for form in forms}
    assert {run.code for run in runs.values()} == {code}
    suites = ElementTree.fromstring(runs["junit"].out)
    assert (suites.get("tests"), suites.get("failures")) == ("31", "1" if code else "0")
    levels = [line.split()[0] for line in runs["annotations"].out.splitlines()]
    assert levels == {0: [], 1: ["::error"], 4: ["::warning"]}[code] + ["::notice"]
    assert sum(line.startswith("| ") for line in runs["markdown"].out.splitlines()) == 32
    assert "<b>|c" not in runs["html"].out + runs["markdown"].out


def test_words_agree_with_their_numbers(box: Sandbox) -> None:
    google(box, "old/t.json", row("a", 0.245, items_per_second=100))
    google(box, "new/t.json", row("a", 0.127, items_per_second=193))
    assert "48% faster than before: 0.127 ms, was 0.245" in box.umgate("compare", "old", "new").out
    run = box.umgate("compare", "new", "old", "--metric", "items_per_second")
    assert "48% lower than before: 100.0, was 193.0" in run.words
