#!/usr/bin/env python3
"""Measures how far `umgate run --against` can be trusted on this GPU, and what it costs.

It runs only the transfer and addressing groups, uses no managed memory, and prints a Markdown
table.
"""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median

GROUPS = ("transfer", "addressing")

# The extra work, and the tolerance at which it is looked for. The first is the default.
LOSSES = ((0.03, 0.02), (0.02, 0.01), (0.01, 0.005))


@dataclass
class Trial:
    verdict: str
    failed: list[str]
    seconds: float
    simulated: bool


def run(program: Path, *words: object, **variables: object) -> Trial:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    with tempfile.TemporaryDirectory() as results:
        options = ("--managed-limit", 0, "--format", "json", "--results", results)
        start = time.perf_counter()
        done = subprocess.run(
            [str(word) for word in (program, "run", *words, *options)],
            env=environment,
            stdout=subprocess.PIPE,
            check=False,
        )
        seconds = time.perf_counter() - start
    if done.returncode not in (0, 1, 4):
        raise SystemExit(f"{program} could not measure, and exited with {done.returncode}")
    report = json.loads(done.stdout)
    failed = [row["id"] for row in report["ratios"] if row["verdict"] == "fail"]
    return Trial(report["verdict"], failed, seconds, report["simulated"])


def wrapper(path: Path, program: Path, *variables: str) -> Path:
    command = shlex.join(["env", *variables, str(program.resolve())])
    path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    path.chmod(0o755)
    return path


def print_row(title: str, trials: list[Trial], remark: str = "") -> None:
    verdicts = Counter(trial.verdict for trial in trials)
    failed = Counter(name for trial in trials for name in trial.failed)
    seconds = [trial.seconds for trial in trials]
    cells = (
        title + " (SIMULATED)" * trials[0].simulated,
        *(verdicts[name] for name in ("pass", "inconclusive", "fail")),
        f"{median(seconds):.1f}, {max(seconds):.1f}",
        ", ".join(f"{name} ({count})" for name, count in failed.most_common()),
        remark,
    )
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def measure(options: argparse.Namespace, scratch: Path) -> None:
    umgate, slowdown = options.umgate.resolve(), options.slowdown.resolve()
    print("| | Pass | Inconclusive | Red | Median and longest, in s | Red rows | |")
    print("|---" * 7 + "|")
    plain, paired = [], []
    for _ in range(options.runs):
        plain.append(run(umgate, *GROUPS))
        paired.append(run(umgate, *GROUPS, "--against", umgate))
    cost = median(t.seconds for t in paired) / median(t.seconds for t in plain)
    print_row("A plain run", plain)
    print_row("Against itself", paired, f"{cost:.1f} times a plain run")

    usual = wrapper(scratch / "usual", slowdown, "EXTRA_COPY=0", "EXTRA_KERNEL=0")
    for work in ("copy", "kernel"):
        for loss, tolerance in LOSSES:
            words = ("slowdown", "--against", usual, "--tolerance", tolerance)
            extra = {f"EXTRA_{work.upper()}": loss}
            trials = [run(slowdown, *words, **extra) for _ in range(options.trials)]
            print_row(f"A {work} with {loss:.0%} more work", trials, f"tolerance {tolerance:.1%}")

    if options.library:
        other = wrapper(scratch / "other", umgate, f"LD_LIBRARY_PATH={options.library.resolve()}")
        trials = [run(umgate, "pointer-kinds", "--against", other) for _ in range(options.trials)]
        print_row(f"Pointer queries against {options.library.name}", trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("umgate", type=Path)
    parser.add_argument("slowdown", type=Path, help="the program umgate-slowdown")
    parser.add_argument("--library", type=Path, help="a folder with another driver's libcuda.so.1")
    parser.add_argument("--runs", type=int, default=60, help="runs with nothing changed")
    parser.add_argument("--trials", type=int, default=20, help="runs for each loss")
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
