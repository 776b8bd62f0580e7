"""Runs the built programs as a user would, each test in a folder of its own."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD_DIR", SOURCE / "build"))
UMGATE = BUILD / "bin" / "umgate"
SIM = BUILD / "bin" / "umgate-sim"

# Simulating the default size takes sixteen times as long.
SMALL = "4MiB"


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)

    @property
    def text(self) -> str:
        return self.out + self.err

    @property
    def words(self) -> str:
        """The output with its wrapped lines joined again, to look for a long sentence in."""
        return re.sub(r"(?: \\)?\n {2,4}(?=\S)", " ", self.out)

    def ratio(self, name: str) -> Any:
        (found,) = [ratio for ratio in self.json["ratios"] if ratio["id"] == name]
        return found

    def scenario(self, name: str) -> Any:
        (found,) = [s for s in self.json["runs"][0]["scenarios"] if s["name"] == name]
        return found


@dataclass
class Sandbox:
    """Keyword arguments are environment variables without their prefix: sim_fault="corrupt"."""

    folder: Path

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def latest(self) -> Path:
        return (self.results / "latest").resolve()

    def environment(self, variables: Mapping[str, object]) -> dict[str, str]:
        clean = {k: v for k, v in os.environ.items() if not k.startswith(("UMGATE_", "GITHUB_"))}
        # Each simulated process costs real time, and the usual patience is good for fifty of them.
        own = {"results": self.results, "lock_dir": self.folder, "patience": 1, **variables}
        # Hidden, so that the real program finds no GPU even on a machine that has one.
        return {
            **clean,
            "CUDA_VISIBLE_DEVICES": "",
            **{k if k.isupper() else f"UMGATE_{k.upper()}": str(v) for k, v in own.items()},
        }

    def call(self, *words: object, **variables: object) -> Outcome:
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=self.environment(variables),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
            check=False,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def umgate(self, *words: object, **variables: object) -> Outcome:
        return self.call(UMGATE, *words, **variables)

    def sim(self, *words: object, **variables: object) -> Outcome:
        return self.call(SIM, *words, **{"CUDA_VISIBLE_DEVICES": "0,1", **variables})

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def table(self, name: str, times: Mapping[str, float]) -> Path:
        """A minimal result file, from names and milliseconds."""
        rows = [{"name": k, "real_time": v, "time_unit": "ms"} for k, v in times.items()]
        return self.write(name, json.dumps({"benchmarks": rows}, indent=1))


def catalog() -> list[Any]:
    listing = subprocess.check_output([SIM, "list", "--format", "json"])
    return list(json.loads(listing)["scenarios"])


def read_trace(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def shipped_files() -> list[Path]:
    """A checkout may also hold calibrations of its own machine there."""
    paths = (SOURCE / "thresholds").glob("*.toml")
    return [path for path in paths if "[calibration]" not in path.read_text()]


def shipped_bounds_at(box: Sandbox, size: str, *names: str) -> Path:
    """A folder of shipped threshold files, restated for a size that is quick to simulate."""
    for name in names or ("discrete", "coherent", "integrated", "tesla-t4", "tesla-v100"):
        text = (SOURCE / "thresholds" / f"{name}.toml").read_text()
        box.write(f"bounds/{name}.toml", text.replace("format = 1", f'format = 1\nsize = "{size}"'))
    return box.folder / "bounds"


def ctest_file(results: str, *scenarios: str, program: Path = SIM) -> str:
    """A CTestTestfile.cmake that finds the gate's tests as a build tree's does."""
    return (
        f'include("{SOURCE}/cmake/package/UmgateDiscover.cmake")\n'
        f'set(umgate_program "{program}")\n'
        f"umgate_select(SCENARIOS {' '.join(scenarios)})\n"
        f"umgate_discover(RESULTS {results})\n"
    )


def gate_tree(box: Sandbox, *scenarios: str, program: Path = SIM) -> Path:
    """A folder in which ctest runs the gate and prints its summary."""
    box.write("gate/CTestTestfile.cmake", ctest_file("unused", *scenarios, program=program))
    box.write(
        "gate/CTestCustom.cmake", f'set(CTEST_CUSTOM_POST_TEST [["{program}" summary --reprint]])'
    )
    return box.folder / "gate"


def ctest(box: Sandbox, *words: object, **variables: object) -> tuple[Outcome, dict[str, str]]:
    """Runs the gate of `gate_tree`. Also gives each test's last status: Passed, Failed..."""
    done = box.call(
        *("ctest", "--test-dir", "gate", "-L", "unified-memory"),
        *("--no-tests=error", "--output-on-failure", *words),
        **{"CUDA_VISIBLE_DEVICES": "0,1", **variables},
    )
    statuses = re.findall(r"Test +#\d+: umgate\.(\S+) \.+[ *]+([A-Z]\w+(?: Run)?)", done.out)
    return done, dict(statuses)
