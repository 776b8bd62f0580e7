"""`umgate benchmark`: the built-in arms as ordinary Google Benchmarks."""

import fcntl
import json
from typing import Any

import pytest
from harness import Outcome, Sandbox, catalog, read_trace


def benchmark(box: Sandbox, *words: object, **variables: object) -> Outcome:
    return box.sim("benchmark", *words, **{"size": "256KiB", **variables})


def rows(run: Outcome) -> dict[str, Any]:
    return {row["name"].split("/")[0]: row for row in run.json["benchmarks"]}


def test_listing_has_every_arm_and_needs_no_gpu(box: Sandbox) -> None:
    listed = benchmark(box, "--benchmark_list_tests", sim="no-driver")
    assert listed.code == 0, listed.text
    arms = {
        f"{scenario['name']}:{arm}"
        for scenario in catalog()
        for ratio in scenario["ratios"]
        for arm in (ratio["id"] if isinstance(ratio, dict) else ratio).split("/")
    }
    assert len(arms) > 50
    assert arms <= {line.split("/")[0] for line in listed.out.splitlines()}


def test_times_agree_with_the_gate(box: Sandbox) -> None:
    run = benchmark(box, "link", "--benchmark_filter=pinned-in|explicit", "--benchmark_format=json")
    assert run.code == 0, run.text
    assert run.json["context"]["simulated"] == "true"
    found = rows(run)
    assert set(found) == {"link:pinned-in", "link:explicit"}
    copy = found["link:pinned-in"]
    assert copy["bytes_per_second"] * copy["real_time"] / 1e6 == pytest.approx(256 * 1024)
    gate = box.sim("run", "link", "--format", "json", size="256KiB").ratio("pinned-in/explicit")
    quotient = copy["real_time"] / found["link:explicit"]["real_time"]
    assert quotient == pytest.approx(gate["value"], rel=0.03)


def test_its_own_flags_and_a_sweep_apply(box: Sandbox) -> None:
    run = benchmark(
        box,
        *("--benchmark_filter=^link:pinned-in", "--benchmark_repetitions=2"),
        *("--benchmark_min_time=0.0001", "--benchmark_out=out.json"),
        size="64KiB,256KiB",
    )
    assert run.code == 0, run.text
    saved = json.loads((box.folder / "out.json").read_text())["benchmarks"]
    assert [row["name"] for row in saved if row.get("aggregate_name") == "median"] == [
        f"link:pinned-in/{size}/manual_time_median" for size in (65536, 262144)
    ]


def test_two_gpus_can_be_set_up_twice(box: Sandbox) -> None:
    words = ("peer-access", "--benchmark_filter=peer-copy")
    run = benchmark(box, *words, sim="dual-gpu", size="64KiB,128KiB")
    assert run.code == 0, run.text


def test_a_managed_limit_of_zero_allows_no_managed_call(box: Sandbox) -> None:
    run = benchmark(box, "managed", managed_limit=0, sim_trace="trace")
    assert run.code == 77
    assert "skipped cold: the managed limit is 0" in run.err
    assert benchmark(box, "pointer-kinds", managed_limit=0, sim_trace="trace").code == 0
    assert not [line for line in read_trace(box.folder / "trace") if "call" in line]


def test_it_takes_the_lock(box: Sandbox) -> None:
    words = ("link", "--benchmark_filter=explicit", "--wait", 0)
    assert benchmark(box, *words).code == 0
    (lock,) = box.folder.glob("umgate-*.lock")
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        run = benchmark(box, *words)
    assert (run.code, "another umgate held" in run.err) == (3, True)


def test_wrong_data_is_an_error(box: Sandbox) -> None:
    words = ("link", "--benchmark_filter=pinned-in", "--benchmark_repetitions=3")
    run = benchmark(box, *words, sim_fault="corrupt")
    assert (run.code, "wrong data" in run.err) == (3, True)


@pytest.mark.parametrize(
    ("word", "complaint"),
    [
        ("--benchmark_filter=nothing", "no arm matches"),
        ("--benchmark_filter=(", "no arm matches"),
        ("--benchmark_repetition=2", "--benchmark_repetition=2"),
        ("lnk", "'link'"),
        ("--device=7", "7"),
    ],
)
def test_bad_usage(box: Sandbox, word: str, complaint: str) -> None:
    run = benchmark(box, word)
    assert (run.code, complaint in run.err) == (2, True)
