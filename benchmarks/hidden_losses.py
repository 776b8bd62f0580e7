#!/usr/bin/env python3
"""Counts the losses that one pair of processes would have passed, in stored runs. It needs no GPU.

Give it unchanged runs of `umgate run --against`, such as those that side_by_side.py keeps. Each is
cut down to its first pair, the times of the judged side are multiplied, and `umgate check` judges
the rest. The kinds of arm that pass then are those that umgate has to give a second pair.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

LOSSES = (0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3)

# A few pairs pass an arm only if they rule out this many times its margin.
RULED_OUT = 1.5


def slowed_first_pair(result: Any, loss: float) -> Any:
    processes = result["context"]["umgate"]["processes"]
    del processes[1:]
    result["benchmarks"] = [entry for entry in result["benchmarks"] if entry["process"] == 0]
    for entry in result["benchmarks"]:
        if not entry["name"].startswith("against:"):
            entry["real_time"] *= 1 + loss
    return result


def judged_arms(umgate: Path, run: Path, loss: float) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        for path in run.glob("*.json"):
            result = json.loads(path.read_text())
            if "against" in result["context"]["umgate"]:
                Path(folder, path.name).write_text(json.dumps(slowed_first_pair(result, loss)))
        command = [str(umgate), "check", folder, "--format", "json"]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1, 4):
        raise SystemExit(f"{run}: could not be judged as a run of --against")
    rows = json.loads(done.stdout)["ratios"]
    return [row for row in rows if row["bound"] and row["bound"]["source"] == "the other side"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("umgate", type=Path)
    parser.add_argument("runs", type=Path, nargs="+", help="run folders")
    options = parser.parse_args()
    print("| Loss | Margin | Arms | Passed | |")
    print("|---" * 5 + "|")
    for loss in LOSSES:
        by_margin: dict[float, list[Any]] = {}
        for run in options.runs:
            for arm in judged_arms(options.umgate.resolve(), run, loss):
                by_margin.setdefault(round(arm["bound"]["max"] - 1, 6), []).append(arm)
        for margin, arms in sorted(by_margin.items()):
            if loss < round(RULED_OUT * margin, 6):
                continue
            passed = Counter(arm["id"] for arm in arms if arm["verdict"] in ("pass", "improved"))
            names = ", ".join(f"{name} ({count})" for name, count in passed.most_common())
            print(f"| {loss:.1%} | {margin:.1%} | {len(arms)} | {passed.total()} | {names} |")


if __name__ == "__main__":
    main()
