#!/usr/bin/env python3
"""Measures how far umgate's verdicts can be trusted on this GPU, and what they cost.

It runs only the transfer and addressing groups, and uses no managed memory. docs/accuracy.md gives
the method.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

GROUPS = ["transfer", "addressing"]

# nvbandwidth's cases for each arm of `link`, one for each direction in which the arm copies.
PEER_CASES = {
    "pinned-in": ["host_to_device_memcpy_ce"],
    "pinned-out": ["device_to_host_memcpy_ce"],
    "pinned-both": [
        "host_to_device_bidirectional_memcpy_ce",
        "device_to_host_bidirectional_memcpy_ce",
    ],
    "kernel-in": ["host_to_device_memcpy_sm"],
    "kernel-out": ["device_to_host_memcpy_sm"],
}


@dataclass
class Finished:
    code: int
    output: str
    seconds: float
    peak_mib: float


def call(*words: object, **variables: object) -> Finished:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    start = time.perf_counter()
    with subprocess.Popen(
        [str(w) for w in words], env=environment, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read().decode()
        # The peak covers the measuring processes that it waited for.
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return Finished(process.returncode, output, time.perf_counter() - start, usage.ru_maxrss / 1024)


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.umgate: Path = options.tree / "bin" / "umgate"
        self.folder: Path = options.output.resolve()

    def calibration(self, program: Path, scenarios: list[str]) -> Path:
        file = self.folder / f"{scenarios[0]}.toml"
        if not file.exists():
            done = call(
                *(program, "calibrate", "--output", file),
                # With no list, it also goes through the scenarios that the managed limit skips.
                *([] if scenarios == GROUPS else ["--scenarios", ",".join(scenarios)]),
                UMGATE_RESULTS=self.folder / f"calibration-{scenarios[0]}",
            )
            if done.code != 0:
                raise SystemExit(f"calibrating {scenarios} failed with exit code {done.code}")
            print(f"{done.output}calibrating took {done.seconds:.0f} s")
        return file

    def run(self, program: Path, *words: object, **variables: object) -> tuple[Any, Finished]:
        done = call(program, "run", *words, "--format", "json", **variables)
        return json.loads(done.output), done

    def false_alarms(self) -> None:
        thresholds = self.calibration(self.umgate, GROUPS)
        results = self.folder / "unchanged"
        settings = {"UMGATE_THRESHOLDS": thresholds, "UMGATE_RESULTS": results, "UMGATE_STRICT": 1}
        verdicts: Counter[str] = Counter()
        seconds: list[float] = []
        while len(seconds) < self.options.runs and sum(seconds) < self.options.seconds:
            gate = call(
                *("ctest", "--test-dir", self.options.tree, "-L", "unified-memory"),
                *("--no-tests=error", "--output-on-failure"),
                **settings,
            )
            seconds.append(gate.seconds)
            judged = call(self.umgate, "check", results / "latest", "--format=json", **settings)
            report = json.loads(judged.output)
            # The gate is what ctest said. Checking again tells why it failed.
            agreed = (gate.code == 0) == (report["verdict"] == "pass")
            verdict = report["verdict"] if agreed else "ctest and check disagree"
            verdicts[verdict] += 1
            print(f"run {len(seconds)}: {verdict}, {gate.seconds:.2f} s", flush=True)
            for problem in report["runs"][0]["problems"]:
                if problem["verdict"] != "improved":
                    print(f"  {problem['verdict']}: {problem['text']}")
        print(f"unchanged strict runs: {dict(verdicts)}")
        print(f"under ctest: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")

    def compare(self) -> None:
        runs = sorted(run for run in self.folder.glob("unchanged/*") if not run.is_symlink())
        if not runs:
            raise SystemExit("compare reads the runs of false_alarms, so run that part first")
        for count in (1, 3, 7):
            verdicts: Counter[str] = Counter()
            for first in range(len(runs) - 2 * count + 1):
                sides = [
                    f"--{'before' if place < count else 'after'}={runs[first + place]}"
                    for place in range(2 * count)
                ]
                done = call(self.umgate, "compare", "--format=json", *sides)
                verdicts[json.loads(done.output)["verdict"]] += 1
            print(f"{count} unchanged runs against the next {count}: {dict(verdicts)}")

    def cost(self) -> None:
        programs = {"umgate": self.umgate}
        if self.options.baseline:
            programs["baseline"] = self.options.baseline / "bin" / "umgate"
        for words in (GROUPS, ["cold"]):
            runs: dict[str, list[Finished]] = {name: [] for name in programs}
            for _ in range(3):
                for name, program in programs.items():
                    runs[name].append(self.run(program, *words)[1])
            for name, done in runs.items():
                print(
                    f"{name} run {' '.join(words)}: {median(one.seconds for one in done):.3f} s, "
                    f"{max(one.peak_mib for one in done):.0f} MiB, "
                    f"exit codes {[one.code for one in done]}"
                )

    def slowdown(self) -> None:
        program = self.options.slowdown
        for arm, losses in (("copy", self.options.copy), ("kernel", self.options.kernel)):
            thresholds = self.calibration(program, [f"longer-{arm}"])
            for loss in losses:
                words = (f"longer-{arm}", "--thresholds", thresholds, "--patience", 0)
                verdicts = Counter(
                    self.run(program, *words, EXTRA_WORK=loss)[0]["verdict"] for _ in range(20)
                )
                print(f"{arm} +{loss:.0%}: {dict(verdicts)}", flush=True)

    def patience(self) -> None:
        """The last loss of a copy must still be red after all the waiting."""
        program, copy = self.options.slowdown, self.options.copy[-1]
        thresholds = self.calibration(program, ["longer-copy"])
        report, done = self.run(program, "longer-copy", "--thresholds", thresholds, EXTRA_WORK=copy)
        note = report["ratios"][0]["note"]
        print(f"copy +{copy:.0%}: {report['verdict']} after {done.seconds:.0f} s; {note}")

    def neighbour(self) -> None:
        thresholds = self.calibration(self.umgate, GROUPS)
        # A lock folder of its own makes it a stranger, which the GPU's lock does not keep out.
        other = subprocess.Popen(
            [self.umgate, "run", "link", "--rounds", "10000"],
            env=os.environ | {"UMGATE_LOCK_DIR": str(self.folder)},
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            time.sleep(2)
            for label, words in (("default", []), ("--strict", ["--strict", "--wait", "0.5"])):
                verdicts: Counter[str] = Counter()
                for _ in range(2):
                    report, _ = self.run(self.umgate, *GROUPS, "--thresholds", thresholds, *words)
                    verdicts.update(s["verdict"] for s in report["runs"][0]["scenarios"])
                print(f"scenarios beside a neighbour, {label}: {dict(verdicts)}")
            if other.poll() is not None:
                raise SystemExit("the neighbour ended early, so those runs show nothing")
        finally:
            if other.poll() is None:
                os.killpg(other.pid, signal.SIGKILL)
            other.wait()

    def nvbandwidth(self) -> None:
        command = (self.options.nvbandwidth, "--json", "-b", 64, "-t")
        # It is timed on one case for each arm, so that both programs do the same work.
        timed = [cases[0] for cases in PEER_CASES.values()]
        untimed = [case for cases in PEER_CASES.values() for case in cases[1:]]
        seen: defaultdict[str, list[float]] = defaultdict(list)
        for _ in range(7):
            peer = call(*command, *timed)
            report, done = self.run(self.umgate, "link")
            seen["umgate"].append(done.seconds)
            seen["nvbandwidth"].append(peer.seconds)
            for output in (peer.output, call(*command, *untimed).output):
                for case in json.loads(output)["nvbandwidth"]["testcases"]:
                    seen[case["name"]].append(float(case["bandwidth_matrix"][0][0]))
            arms = {r["numerator"]["name"]: r["numerator"] for r in report["ratios"] if r["value"]}
            for arm, cases in PEER_CASES.items():
                seen[arm].append(arms[arm]["bytes_per_second"] / len(cases) / 1e9)
        rows = [(arm, arm, cases, "GB/s") for arm, cases in PEER_CASES.items()]
        for label, ours, theirs, unit in [*rows, ("time", "umgate", ["nvbandwidth"], "s")]:
            one, others = median(seen[ours]), [median(seen[name]) for name in theirs]
            listed = " and ".join(f"{other:.2f}" for other in others)
            print(
                f"{label}: umgate {one:.2f} {unit}, nvbandwidth {listed} {unit}, "
                f"{one / mean(others):.3f}"
            )


def main() -> None:
    parts = ["nvbandwidth", "false_alarms", "compare", "cost", "slowdown", "patience", "neighbour"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="a build tree or an installed one")
    parser.add_argument("--output", type=Path, required=True, help="folder for all results")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--runs", type=int, default=30, help="unchanged runs under ctest")
    parser.add_argument("--seconds", type=float, default=600, help="start no such run after this")
    parser.add_argument("--copy", nargs="+", type=float, default=[0.08, 0.04], help="losses to try")
    parser.add_argument("--kernel", nargs="+", type=float, default=[0.06, 0.03], help="the same")
    parser.add_argument("--baseline", type=Path, help="another tree, to time beside this one")
    parser.add_argument("--slowdown", type=Path, help="default: TREE/bin/umgate-slowdown")
    parser.add_argument("--nvbandwidth", default=shutil.which("nvbandwidth"))
    options = parser.parse_args()
    options.slowdown = options.slowdown or options.tree / "bin" / "umgate-slowdown"
    if "nvbandwidth" in options.parts and not options.nvbandwidth:
        parser.error("give --nvbandwidth PROGRAM, or leave that out of --parts")
    bench = Bench(options)
    bench.folder.mkdir(parents=True, exist_ok=True)
    os.environ.update(UMGATE_MANAGED_LIMIT="0", UMGATE_RESULTS=str(bench.folder / "other"))
    print(call(bench.umgate, "info").output.partition("\n")[0])
    for part in options.parts:
        print(f"\n== {part}", flush=True)
        getattr(bench, part)()


if __name__ == "__main__":
    main()
