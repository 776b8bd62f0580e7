#!/usr/bin/env python3
"""Measures how often `umgate compare` raises a false alarm, and which slowdowns it catches.

Every trial compares 200 benchmarks with themselves. The times of a few are multiplied by known
factors on the side after; a verdict against any of the others is a false alarm. The times come from
seeded models of noise and, with --runs, from real runs of one Google Benchmark program:

    c++ -O2 benchmarks/plain_benchmarks.cpp -lbenchmark -o plain && mkdir runs
    for run in $(seq -w 30); do
      ./plain --benchmark_repetitions=5 --benchmark_min_time=0.001 --benchmark_out=runs/$run.json
    done
    benchmarks/compare_accuracy.py build/bin/umgate --runs runs
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

ENTRIES = 200
FACTORS = (1.07, 1.1, 1.15, 1.2, 1.3, 1.5, 2.0)
# Runs a side, and repetitions in a run.
LAYOUTS = ((1, 1), (1, 5), (3, 3), (5, 3))

# For each entry, its repetitions.
Run = list[list[float]]
Source = Callable[[random.Random, int, int], list[Run]]


def modelled(rng: random.Random, count: int, repetitions: int, *, uneven: bool) -> list[Run]:
    """Each entry varies by its own amount between runs, and by as much between repetitions.

    Even noise is 1% for all. Uneven noise is 1.5% for the typical entry and over 6% for the
    noisiest; a whole run drifts by 1%; and one time in a hundred stalls, for up to 2.7 times as
    long.
    """
    noises = [0.015 * rng.lognormvariate(0, 0.7) if uneven else 0.01 for _ in range(ENTRIES)]

    def times(noise: float, drift: float) -> list[float]:
        level = drift + rng.gauss(0, noise)
        stalls = [
            rng.uniform(0.1, 1) * (uneven and rng.random() < 0.01) for _ in range(repetitions)
        ]
        return [math.exp(rng.gauss(level, noise) + stall) for stall in stalls]

    drifts = [rng.gauss(0, 0.01) * uneven for _ in range(count)]
    return [[times(noise, drift) for noise in noises] for drift in drifts]


def recorded(rng: random.Random, count: int, repetitions: int, *, runs: list[Run]) -> list[Run]:
    """Consecutive runs from anywhere in the series, forwards or backwards."""
    start = rng.randrange(len(runs) - count + 1)
    window = runs[start : start + count][:: rng.choice([1, -1])]
    return [[times[:repetitions] for times in run] for run in window]


def read_run(path: Path) -> Run:
    times: dict[str, list[float]] = {}
    for entry in json.loads(path.read_text())["benchmarks"]:
        if entry["run_type"] == "iteration":
            times.setdefault(entry["name"], []).append(entry["real_time"])
    return list(times.values())


def verdicts(umgate: Path, runs: list[Run], slowed: dict[int, float]) -> dict[int, str]:
    """The runs go to the two sides in turn."""
    with tempfile.TemporaryDirectory() as name:
        sides = [Path(name, "before"), Path(name, "after")]
        for number, run in enumerate(runs):
            factors = slowed if number % 2 else {}
            rows = [
                {"name": str(index), "real_time": time * factors.get(index, 1), "time_unit": "ns"}
                for index, times in enumerate(run)
                for time in times
            ]
            sides[number % 2].mkdir(exist_ok=True)
            (sides[number % 2] / f"{number:02}.json").write_text(json.dumps({"benchmarks": rows}))
        words = [str(word) for word in (umgate, "compare", *sides, "--format=json")]
        output = subprocess.run(words, stdout=subprocess.PIPE, check=False).stdout
    return {int(entry["name"]): entry["verdict"] for entry in json.loads(output)["entries"]}


def table_row(umgate: Path, source: Source, layout: tuple[int, int], trials: int) -> list[str]:
    rng = random.Random(1)
    seen: Counter[object] = Counter()
    for _ in range(trials):
        runs = source(rng, 2 * layout[0], layout[1])
        slowed = dict(zip(rng.sample(range(len(runs[0])), len(FACTORS)), FACTORS, strict=True))
        found = verdicts(umgate, runs, slowed)
        others = {verdict for index, verdict in found.items() if index not in slowed}
        seen[next((worst for worst in ("fail", "inconclusive") if worst in others), "pass")] += 1
        seen.update((factor, found[index]) for index, factor in slowed.items())
        green = {"pass", "improved"}
        seen["green with a doubling"] += set(found.values()) <= green
    caught = [factor for factor in FACTORS if seen[factor, "fail"] >= 0.9 * trials]
    return [
        str(seen["fail"]),
        str(seen["inconclusive"]),
        f"{caught[0] - 1:.0%}" if caught else "none",
        str(seen[2.0, "pass"] + seen[2.0, "improved"]),
        str(seen["green with a doubling"]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("umgate", type=Path)
    parser.add_argument(
        "--runs", type=Path, help="use these ten or more runs in place of the models"
    )
    parser.add_argument("--trials", type=int, default=100)
    options = parser.parse_args()
    sources: dict[str, Source] = {
        "even": partial(modelled, uneven=False),
        "uneven": partial(modelled, uneven=True),
    }
    if options.runs:
        runs = [read_run(path) for path in sorted(options.runs.glob("*.json"))]
        sources = {"recorded": partial(recorded, runs=runs)}
        scatters = [
            statistics.stdev(math.log(statistics.median(times)) for times in entry)
            for entry in zip(*runs, strict=True)
        ]
        print(f"The typical entry varies by {statistics.median(scatters):.1%} between runs.")
    print(f"Counts are of {options.trials} trials.\n")
    print(
        "| Noise | Runs a side | Repetitions | False fail | False inconclusive "
        "| Fails 9 times in 10 | Doubled entry passed | Comparison passed with it |"
    )
    print("|---" * 8 + "|")
    for name, source in sources.items():
        for layout in LAYOUTS:
            cells = [
                name,
                *map(str, layout),
                *table_row(options.umgate, source, layout, options.trials),
            ]
            print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
