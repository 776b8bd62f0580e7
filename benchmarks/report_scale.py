#!/usr/bin/env python3
"""Times `umgate report` on long histories, and takes its peak memory and their size on disk.

First over 100 and 1,000 run folders, which are copies of one simulated run of every scenario. Then
over a packed history of 12 runners and 180 nights, which are drawn from 12 such runs. Exits 1 if a
target is missed.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

FORMATS = ["text", "markdown", "html", "svg", "json", "junit", "annotations", "benchmark-action"]
FORMATS += ["prometheus", "csv", "bug"]
KINDS = ["history", "fleet", "packed"]
MOST_SECONDS = 10
MOST_MIB = 500
# How much more a run may cost in the longer report than in the shorter.
MOST_GROWTH = 1.5
RUNS_A_DRIVER = 40
RUNNERS = 12
MOST_MB = 50
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("UMGATE_")}


def simulate(bin_folder: Path, work: Path) -> Path:
    """Returns the folder of one full run, and leaves a calibration that bounds all its ratios."""
    options = ["--runs=1", "--rounds=10", "--size=1MiB", f"--results={work}/seed"]
    subprocess.run(
        [bin_folder / "umgate-sim", "calibrate", *options, f"--output={work}/bounds.toml"],
        env={**ENVIRONMENT, "UMGATE_LOCK_DIR": str(work), "CUDA_VISIBLE_DEVICES": "0"},
        capture_output=True,
        check=True,
    )
    return work / "seed" / "latest"


def multiply(seed: Path, folder: Path, count: int, fleet: bool) -> None:
    texts = {path.name: path.read_text() for path in seed.glob("*.json")}
    contexts = {name: json.loads(text)["context"] for name, text in texts.items()}
    for number in range(count):
        run = folder / f"run-{number:05}"
        run.mkdir(parents=True)
        date = datetime(2024, 1, 1, tzinfo=timezone.utc) + timedelta(days=number)
        for name, text in texts.items():
            facts = contexts[name]["umgate"]["environment"]
            changes = {contexts[name]["date"]: date.strftime("%Y-%m-%dT%H:%M:%S.000Z")}
            if fleet:
                changes[facts["gpu.uuid"]] = f"GPU-{number:08x}"
            else:
                changes[facts["driver.release"]] = f"{500 + number // RUNS_A_DRIVER}.10"
            for old, new in changes.items():
                text = text.replace(old, new)
            (run / name).write_text(text)


def pack_some_runs(bin_folder: Path, work: Path) -> Path:
    """Returns a folder of packed runs that differ by their noise, and kept their verdicts."""
    folder = work / "packed"
    options = ["--size=1MiB", f"--results={folder}", f"--thresholds={work}/bounds.toml"]
    variables = {**ENVIRONMENT, "UMGATE_LOCK_DIR": str(work), "CUDA_VISIBLE_DEVICES": "0"}
    for seed in range(12):
        command = [str(bin_folder / "umgate-sim"), "run", *options]
        variables["UMGATE_SIM_SEED"] = str(seed)
        subprocess.run(command, env=variables, capture_output=True, check=False)
    (folder / "latest").unlink()
    subprocess.run([bin_folder / "umgate", "prune", folder, "--pack"], check=True, stdout=2)
    return folder


def fill_nights(packed: Path, fleet: Path, nights: int) -> None:
    """Every runner has the same UUID, so that one calibration serves. --expect tells them apart."""
    packs = [json.loads(path.read_text()) for path in sorted(packed.glob("*.pack"))]
    rng = random.Random(0)
    for runner in range(RUNNERS):
        home = fleet / f"node{runner}"
        shutil.copytree(packed, home, ignore=shutil.ignore_patterns("*.pack"))
        for night in range(nights):
            date = datetime(2024, 1, 1, tzinfo=timezone.utc) + timedelta(days=night)
            pack = rng.choice(packs)
            pack["run"] = f"{date:%Y%m%dT%H%M%S}.000Z-{runner:08x}"
            pack["environment"]["driver.release"] = f"{580 + night // RUNS_A_DRIVER}.10"
            for result in pack["results"]:
                result["date"] = f"{date:%Y-%m-%dT%H:%M:%S}.000Z"
            (home / f"{pack['run']}.pack").write_text(json.dumps(pack, separators=(",", ":")))


def measure(command: list[str]) -> tuple[float, float, float]:
    """Seconds, the CPU's seconds, and the peak resident memory in MiB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, ENVIRONMENT), 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--runs", type=int, nargs=2, default=[100, 1000], metavar=("FEW", "MANY"))
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--nights", type=int, nargs=2, default=[45, 180], metavar=("FEW", "MANY"))
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    options = parser.parse_args()
    bin_folder = options.build.resolve() / "bin"
    missed = []
    print("| report | format | runs | MB on disk | seconds | CPU seconds | peak MiB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        runs = work / "runs"
        seed = simulate(bin_folder, work)
        for kind in options.kinds:
            command = [str(bin_folder / "umgate"), "report", str(runs), f"--output={work}/out"]
            command.append(f"--thresholds={work}/bounds.toml")
            packed = pack_some_runs(bin_folder, work) if kind == "packed" else None
            command += [f"--expect=node{runner}" for runner in range(RUNNERS if packed else 0)]
            cost_a_run: dict[str, float] = {}
            for count in [RUNNERS * n for n in options.nights] if packed else options.runs:
                if packed:
                    fill_nights(packed, runs, count // RUNNERS)
                else:
                    multiply(seed, runs, count, kind == "fleet")
                mb = sum(path.stat().st_blocks for path in runs.rglob("*")) * 512 / 1e6
                if packed and mb > MOST_MB:
                    missed.append(f"the size of {count} packed runs")
                for form in options.formats:
                    if kind != "history" and form == "svg":
                        continue
                    seconds, cpu, mib = measure([*command, f"--format={form}"])
                    figures = f"{mb:.0f} | {seconds:.2f} | {cpu:.2f} | {mib:.0f}"
                    print(f"| {kind} | {form} | {count} | {figures} |", flush=True)
                    growth = cpu / count / cost_a_run.setdefault(form, cpu / count)
                    if seconds > MOST_SECONDS or mib > MOST_MIB or growth > MOST_GROWTH:
                        missed.append(f"{kind} as {form} over {count} runs")
                shutil.rmtree(runs)
    print("\nmissed: " + "; ".join(missed) if missed else "\nevery target was met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
