#!/usr/bin/env python3
"""Times `umgate report` over 100 and 1,000 full runs, and takes its peak memory.

The runs are copies of one simulated run of every scenario. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

FORMATS = ["text", "markdown", "html", "svg", "json", "junit", "annotations", "benchmark-action"]
FORMATS += ["prometheus", "csv", "bug"]
MOST_SECONDS = 10
MOST_MIB = 500
# How much more a run may cost in the longer report than in the shorter.
MOST_GROWTH = 1.5
RUNS_A_DRIVER = 40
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


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak resident memory in MiB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, ENVIRONMENT), 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--runs", type=int, nargs=2, default=[100, 1000], metavar=("FEW", "MANY"))
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    options = parser.parse_args()
    bin_folder = options.build.resolve() / "bin"
    missed = []
    print("| report | format | runs | seconds | peak MiB | output KiB |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        seed = simulate(bin_folder, work)
        command = [str(bin_folder / "umgate"), "report", f"{work}/runs", f"--output={work}/out"]
        command.append(f"--thresholds={work}/bounds.toml")
        for kind in ("history", "fleet"):
            cost_a_run: dict[str, float] = {}
            for count in options.runs:
                multiply(seed, work / "runs", count, kind == "fleet")
                for form in options.formats:
                    if (kind, form) == ("fleet", "svg"):
                        continue
                    seconds, mib = measure([*command, f"--format={form}"])
                    kib = (work / "out").stat().st_size / 1024
                    row = f"| {kind} | {form} | {count} | {seconds:.2f} | {mib:.0f} | {kib:.0f} |"
                    print(row, flush=True)
                    growth = seconds / count / cost_a_run.setdefault(form, seconds / count)
                    if seconds > MOST_SECONDS or mib > MOST_MIB or growth > MOST_GROWTH:
                        missed.append(f"{kind} as {form} over {count} runs")
                shutil.rmtree(work / "runs")
    print("\nmissed: " + "; ".join(missed) if missed else "\nevery target was met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
