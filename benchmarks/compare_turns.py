#!/usr/bin/env python3
"""Measures `umgate compare --run` on ten CPU benchmarks, on two cores beside a busy process.

In each trial the head is unchanged, or one benchmark works on 10% or 20% more values. Google
Benchmark's compare.py then gets as much time for the same two programs. It gives no verdict, so it
is taken to be red if it finds a benchmark over 5% slower at the level of its U test, 0.05.

    benchmarks/compare_turns.py build/bin/umgate build/benchmarks/umgate-plain-benchmarks
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# The time of these four grows in step with their size, so they are the ones that are slowed.
LINEAR = ("sum/16384", "sum/131072", "print/512", "print/1920")
OTHERS = ("copy/12288", "copy/65536", "sort/3072", "sort/4352", "insert/256", "insert/1536")
FILTER = f"--benchmark_filter=^({'|'.join(LINEAR + OTHERS)})$"
TOLERANCE = 0.05
VERDICTS = {0: "pass", 1: "red", 4: "inconclusive"}
# The fewest for which compare.py trusts its U test.
REPETITIONS = 9


@dataclass
class Trial:
    verdict: str
    seconds: float
    # Whether it blamed a benchmark that had not changed.
    false_alarm: bool


def side(folder: Path, name: str, program: Path, more_work: str) -> str:
    path = folder / name
    path.write_text(f'#!/bin/sh\nMORE_WORK="{more_work}" exec {shlex.quote(str(program))} "$@"\n')
    path.chmod(0o755)
    return str(path)


def try_umgate(umgate: Path, folder: Path, sides: list[str], slowed: str) -> Trial:
    words = [str(umgate), "compare", "--format=json", f"--results={folder}", "--run", *sides]
    start = time.monotonic()
    done = subprocess.run([*words, "--", FILTER], capture_output=True, text=True, check=False)
    if done.returncode not in VERDICTS:
        sys.exit(done.stderr)
    failed = {row["name"] for row in json.loads(done.stdout)["entries"] if row["verdict"] == "fail"}
    return Trial(VERDICTS[done.returncode], time.monotonic() - start, bool(failed - {slowed}))


@dataclass
class Peer:
    """compare.py, with one run of each program."""

    command: str
    # The real time of both runs over their --benchmark_min_time, as the last trial found it.
    stretch: float = 1000

    def trial(self, folder: Path, sides: list[str], slowed: str, seconds: float) -> Trial:
        least = seconds / self.stretch
        flags = [f"--benchmark_min_time={least:.6f}", f"--benchmark_repetitions={REPETITIONS}"]
        files = [f"{program}.json" for program in sides]
        start = time.monotonic()
        for program, file in zip(sides, files, strict=True):
            words = [program, FILTER, *flags, f"--benchmark_out={file}"]
            subprocess.run(words, capture_output=True, check=True)
        spent = time.monotonic() - start
        self.stretch = spent / least
        report = folder / "peer.json"
        words = [*shlex.split(self.command), "--dump_to_json", str(report), "benchmarks", *files]
        subprocess.run(words, capture_output=True, check=True)
        rows = {row["name"]: row for row in json.loads(report.read_text())}
        failed = {
            name
            for name in LINEAR + OTHERS
            if rows[name]["utest"]["time_pvalue"] < 0.05
            and rows[f"{name}_median"]["measurements"][0]["time"] > TOLERANCE
        }
        return Trial("red" if failed else "pass", spent, bool(failed - {slowed}))


def table_row(tool: str, loss: float, trials: list[Trial]) -> str:
    times = [trial.seconds for trial in trials]
    cells = [
        tool,
        f"{loss:.0%}",
        *(sum(trial.verdict == verdict for trial in trials) for verdict in VERDICTS.values()),
        sum(trial.false_alarm for trial in trials),
        f"{statistics.median(times):.1f}; {max(times):.1f}",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def measure(options: argparse.Namespace, peer: Peer, loss: float, count: int) -> None:
    ours, theirs, loads = [], [], []
    for number in range(count):
        slowed = LINEAR[number % len(LINEAR)] if loss else ""
        more_work = f"{slowed.split('/')[1]} {1 + loss}" if loss else ""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            program = options.program.resolve()
            sides = [side(folder, "base", program, ""), side(folder, "head", program, more_work)]
            ours.append(try_umgate(options.umgate, folder, sides, slowed))
            theirs.append(peer.trial(folder, sides, slowed, ours[-1].seconds))
        loads.append(os.getloadavg()[0])
        print(loss, slowed, ours[-1], theirs[-1], f"load {loads[-1]:.1f}", file=sys.stderr)
    for tool, trials in (("umgate", ours), ("compare.py", theirs)):
        print(f"{table_row(tool, loss, trials)} {statistics.mean(loads):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("umgate", type=Path)
    parser.add_argument("program", type=Path, help="umgate-plain-benchmarks")
    parser.add_argument("--trials", type=int, default=20, help="for each loss; twice for none")
    parser.add_argument("--peer", default="/usr/bin/python3 /usr/share/benchmark/compare.py")
    options = parser.parse_args()
    peer = Peer(options.peer)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print("| Tool | Loss | Pass | Red | Inconclusive | False alarms | Median; most s | Load |")
    print("|---" * 8 + "|")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            for loss, count in ((0, 2), (0.1, 1), (0.2, 1)):
                measure(options, peer, loss, count * options.trials)
        finally:
            neighbour.kill()


if __name__ == "__main__":
    main()
