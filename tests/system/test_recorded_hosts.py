"""The judge on real noise: unchanged runs pass, and injected losses do not.

Each file in recorded/ is a few minutes of unchanged runs on one shared host, thinned to five arms
and their first rounds. umgate-replay plays them to the judge; docs/accuracy.md has the method.
"""

import csv
import json
import subprocess
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest
from harness import BUILD

# With the time of each GPU's `dram-floor`, in microseconds. Every link is PCIe Gen5 x16.
HOSTS = {"h200-steady": 41.8, "h100-bursts": 60.1, "h100-steps": 60.1}
LINK_FLOOR = 1065.0
RATIOS = {
    "link": [
        ("pinned-in", "explicit", "link", "gpu"),
        ("explicit", "dram-floor", "gpu", "constant"),
        ("pinned-out", "pinned-in", "link", "link"),
        ("pinned-in", "link-floor", "link", "constant"),
    ],
    "pageable": [("pageable-in", "pinned-in", "staging", "link")],
}


def write_result(folder: Path, host: str, scenario: str, rows: list[dict[str, str]]) -> None:
    times = {row["entry"]: [float(t) for t in row["microseconds"].split()] for row in rows}
    rounds = min(map(len, times.values()))
    if scenario == "link":
        times["link:dram-floor"] = [HOSTS[host]] * rounds
        times["link:link-floor"] = [LINK_FLOOR] * rounds
    date = datetime(2026, 1, 1) + timedelta(seconds=int(rows[0]["seconds"]))
    run = date.strftime("%Y%m%dT%H%M%S.000Z-00000000")
    process = {"end": "exit 0", "disturbances": [], "neighbour": False}
    own = {
        **{"format": 1, "simulated": False, "run": run, "scenario": scenario, "group": "transfer"},
        **{"revision": 1, "sized": True, "size": 67111308, "status": "complete", "reason": ""},
        **{"notes": [], "omitted": {}, "suite": []},
        "ratios": [
            {"numerator": top, "denominator": bottom, "parts": parts}
            for top, bottom, *parts in RATIOS[scenario]
        ],
        "processes": [{**process, "memory_latency_ns": float(rows[0]["latency_ns"])}],
        "environment": {"gpu.name": host, "gpu.uuid": "GPU-1", "gpu.class": "discrete"},
    }
    samples = [
        {"name": name, "real_time": series[number], "time_unit": "us", "round": number}
        | {"process": 0}
        for number in range(rounds)
        for name, series in times.items()
    ]
    context = {"date": date.strftime("%Y-%m-%dT%H:%M:%S.000Z"), "umgate": own}
    (folder / run).mkdir(exist_ok=True)
    (folder / run / f"{scenario}.json").write_text(
        json.dumps({"context": context, "benchmarks": samples})
    )


@pytest.fixture(scope="module", params=HOSTS)
def figures(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Any:
    folder = tmp_path_factory.mktemp(request.param)
    lines = (Path(__file__).parent / "recorded" / f"{request.param}.csv").read_text().splitlines()
    results = groupby(csv.DictReader(lines), lambda row: row["entry"].split(":")[0])
    for scenario, rows in results:
        write_result(folder, request.param, scenario, list(rows))
    replay = BUILD / "benchmarks" / "umgate-replay"
    return json.loads(subprocess.check_output([replay, "--no-losses", folder]))


def share(counts: dict[str, int], verdict: str) -> float:
    return counts.get(verdict, 0) / sum(counts.values())


def test_unchanged_runs_pass(figures: Any) -> None:
    assert share(figures["unchanged"], "fail") == 0
    assert share(figures["unchanged"], "pass") >= 0.95
    assert share(figures["compared_unchanged"], "fail") == 0


def test_a_slower_copy_or_kernel_is_red(figures: Any) -> None:
    assert share(figures["pinned-in times 1.3"], "fail") == 1
    assert share(figures["explicit times 1.05"], "fail") == 1
    assert (figures["compared_copies"], figures["compared_pageable"]) == ("fail", "fail")


def test_stalls_and_a_loss_past_could_miss_seldom_pass(figures: Any) -> None:
    assert share(figures["stalls"], "fail") >= 0.8
    assert share(figures["past_could_miss"], "pass") <= 0.2
