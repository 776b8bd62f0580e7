#!/usr/bin/env python3
"""Measures how far `umgate run --against` can be trusted on this GPU, and what it costs.

It runs only the transfer and addressing groups, uses no managed memory, and prints a Markdown
table. docs/accuracy.md gives the method.
"""

import argparse
import json
import os
import shlex
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

GROUPS = ("transfer", "addressing")
WORKS = ("kernel", "copy")

# The tolerance at which each share of extra work is looked for. The first is the default, and
# the last shows whether the tightest raises false alarms.
TOLERANCES = {0.03: 0.02, 0.02: 0.01, 0.01: 0.005, 0.0: 0.005}


@dataclass
class Trial:
    verdict: str
    unpassed: list[str]
    seconds: float


def print_row(title: str, trials: list[Trial], remark: str = "") -> None:
    verdicts = Counter(trial.verdict for trial in trials)
    unpassed = Counter(name for trial in trials for name in trial.unpassed)
    seconds = [trial.seconds for trial in trials]
    cells = (
        title,
        *(verdicts[name] for name in ("pass", "inconclusive", "fail")),
        f"{median(seconds):.1f}, {max(seconds):.1f}",
        ", ".join(f"{name} ({count})" for name, count in unpassed.most_common()),
        remark,
    )
    print("|", " | ".join(map(str, cells)), "|", flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.umgate: Path = options.umgate.resolve()
        self.folder: Path = options.output.resolve()
        self.simulated = False

    def run(
        self, part: str, program: Path, *words: object, **variables: object
    ) -> tuple[Any, float]:
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        options = ("--managed-limit", 0, "--format", "json", "--results", self.folder / part)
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
        self.simulated |= report["simulated"]
        return report, seconds

    def trial(self, part: str, *words: object) -> Trial:
        report, seconds = self.run(part, self.umgate, *words)
        unpassed = [
            f"{row['id']} {row['verdict']}"
            for row in report["ratios"]
            if row["verdict"] in ("fail", "inconclusive", "improved")
        ]
        return Trial(report["verdict"], unpassed, seconds)

    def wrapper(self, program: Path, variable: str) -> Path:
        path = self.folder / "other-side"
        path.write_text(f'#!/bin/sh\nexec {shlex.join(["env", variable, str(program)])} "$@"\n')
        path.chmod(0o755)
        return path

    def repeat(self, count: int, measure: Callable[[int], list[Trial]]) -> list[Trial]:
        """Calls `measure` with the number of trials so far, until they or the time are spent.

        No trial is cut short, since those that end early are the easy ones.
        """
        trials: list[Trial] = []
        end = time.perf_counter() + self.options.seconds
        while len(trials) < count and time.perf_counter() < end:
            trials += measure(len(trials))
        return trials

    def unchanged(self) -> None:
        plain: list[Trial] = []

        def measure(done: int) -> list[Trial]:
            # A few are enough to tell what a plain run costs.
            if done < 3:
                plain.append(self.trial("plain", *GROUPS))
            return [self.trial("unchanged", *GROUPS, "--against", self.umgate)]

        paired = self.repeat(self.options.runs, measure)
        cost = median(t.seconds for t in paired) / median(t.seconds for t in plain)
        print_row("A plain run", plain)
        print_row("Against itself", paired, f"{cost:.1f} times a plain run")

    def sweep(self, work: str, loss: float, done: int) -> list[Trial]:
        """Each trial is one size, so a sweep's trials share the cost of starting CUDA."""
        program = self.umgate.with_name("umgate-slowdown")
        trials = range(done, min(done + self.options.sweep, self.options.trials))
        sizes = ",".join(f"{64 + trial}MiB" for trial in trials)
        words = (f"longer-{work}", "--against", self.wrapper(program, "EXTRA_WORK=0"))
        options = ("--size", sizes, "--tolerance", TOLERANCES[loss])
        report, seconds = self.run(f"{work}-{loss}", program, *words, *options, EXTRA_WORK=loss)
        return [
            Trial(row["verdict"], [], seconds / len(trials))
            for row in report["ratios"]
            if row["id"].endswith(f":longer-{work}")
        ]

    def slowdown(self) -> None:
        for loss in self.options.losses:
            for work in self.options.works:
                trials = self.repeat(self.options.trials, partial(self.sweep, work, loss))
                remark = f"tolerance {TOLERANCES[loss]:.1%}"
                print_row(f"A {work} with {loss:.0%} more work", trials, remark)

    def library(self) -> None:
        folder = self.options.library.resolve()
        search = ":".join(filter(None, (str(folder), os.environ.get("LD_LIBRARY_PATH"))))
        other = self.wrapper(self.umgate, f"LD_LIBRARY_PATH={search}")
        trial = self.trial("library", "pointer-kinds", "--against", other)
        print_row(f"Pointer queries against {folder.name}", [trial])


def main() -> None:
    parts = ["library", "unchanged", "slowdown"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("umgate", type=Path, help="with umgate-slowdown beside it")
    parser.add_argument("--output", type=Path, required=True, help="folder for all results")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--library", type=Path, help="a folder with another driver's libcuda.so.1")
    parser.add_argument("--runs", type=int, default=60, help="runs with nothing changed")
    parser.add_argument("--seconds", type=float, default=3600, help="no row starts a run later")
    parser.add_argument("--losses", nargs="+", type=float, choices=TOLERANCES, default=TOLERANCES)
    parser.add_argument("--trials", type=int, default=20, help="trials for each loss")
    parser.add_argument("--sweep", type=int, default=5, help="trials that share their processes")
    parser.add_argument("--works", nargs="+", choices=WORKS, default=WORKS)
    options = parser.parse_args()
    if "library" in options.parts and not options.library:
        parser.error("give --library FOLDER, or leave that out of --parts")
    bench = Bench(options)
    bench.folder.mkdir(parents=True, exist_ok=True)
    print("| | Pass | Inconclusive | Red | Median and longest, in s | Other than a pass | |")
    print("|---" * 7 + "|")
    for part in options.parts:
        getattr(bench, part)()
    if bench.simulated:
        print("\nSIMULATED: these times measure no GPU")


if __name__ == "__main__":
    main()
