#!/usr/bin/env python3
"""Turns a folder of runs of `link` and `pageable` into a file for UMGATE_SIM_REPLAY."""

import argparse
import csv
import json
import sys
from datetime import datetime
from pathlib import Path

ARMS = {
    "link": ("pinned-in", "pinned-out", "pinned-both", "kernel-in", "kernel-out"),
    "pageable": ("pageable-in", "pageable-out"),
}


def read_run(folder: Path) -> tuple[float, dict[str, list[float]]]:
    """When the run measured its link, and each arm's times in the order of its rounds."""
    files = {name: json.loads((folder / f"{name}.json").read_text()) for name in ARMS}
    times = {
        arm: [e["real_time"] for e in files[name]["benchmarks"] if e["name"] == f"{name}:{arm}"]
        for name, arms in ARMS.items()
        for arm in arms
    }
    context = files["link"]["context"]
    times["memory-latency"] = [context["umgate"]["processes"][0]["memory_latency_ns"]]
    return datetime.strptime(context["date"], "%Y-%m-%dT%H:%M:%S.%f%z").timestamp(), times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--rounds", type=int, default=40, help="how many to keep of each run")
    options = parser.parse_args()
    folders = [path.parent for path in options.results.glob("2*/link.json")]
    runs = sorted((read_run(folder) for folder in folders), key=lambda run: run[0])
    columns = list(runs[0][1])
    best = {column: min(min(times[column]) for _, times in runs) for column in columns}

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["seconds", *columns])
    first, last = runs[0][0], runs[-1][0]
    for start, times in runs:
        for index in range(min(options.rounds, len(times["pinned-in"]))):
            factors = [times[c][index % len(times[c])] / best[c] for c in columns]
            writer.writerow([f"{start - first:.1f}", *(f"{factor:.3f}" for factor in factors)])
    # The last run lasts as long as the others did on average.
    writer.writerow([f"{(last - first) * len(runs) / (len(runs) - 1):.1f}", *[1] * len(columns)])


if __name__ == "__main__":
    main()
