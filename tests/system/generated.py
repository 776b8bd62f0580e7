"""Seeded runs and threshold files for the property tests.

They are written in format 1, so that the same properties can be tried on any released umgate by
pointing TEST_BUILD_DIR at its build.
"""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

# Each part with the slowdown past which a calibrated arm is red even if its ratios hold still.
BERTHS = {"gpu": 1.1, "link": 1.25, "migration": 1.25, "remote": 1.25, "faults": 2.5, "calls": 2.5}
GROUPS = ["transfer", "managed", "addressing"]
WIDEST_MARGIN = 1.1


@dataclass
class Scenario:
    """A chain of arms, with a ratio between each and the next."""

    name: str
    group: str
    parts: dict[str, str]

    @property
    def ratios(self) -> list[str]:
        return [f"{top}/{bottom}" for top, bottom in pairwise(self.parts)]


@dataclass
class Machine:
    """A made-up GPU with a suite of scenarios. The first one's chain ends at a constant."""

    rng: random.Random
    folder: Path
    scenarios: list[Scenario] = field(default_factory=list)
    times: dict[str, float] = field(default_factory=dict)
    runs_made: int = 0

    def __post_init__(self) -> None:
        for number, group in enumerate(GROUPS):
            arms = [f"arm{number}{letter}" for letter in "abc"[: self.rng.randint(2, 3)]]
            parts = {arm: self.rng.choice(list(BERTHS)) for arm in arms}
            if number == 0:
                parts["floor"] = "constant"
            self.scenarios.append(Scenario(f"made{number}", group, parts))
            self.times |= {arm: 10 ** self.rng.uniform(-1, 2) for arm in parts}

    @property
    def parts(self) -> dict[str, str]:
        """Of every arm that can slow."""
        arms = (item for scenario in self.scenarios for item in scenario.parts.items())
        return {arm: part for arm, part in arms if part != "constant"}

    def some(self, items: Sequence[str]) -> list[str]:
        return self.rng.sample(items, self.rng.randint(1, len(items)))

    def run(
        self,
        slow: Mapping[str, float] | None = None,
        *,
        into: str = "runs",
        only: Sequence[str] | None = None,
        skipped: Sequence[str] = (),
    ) -> Path:
        """Writes a run, later than all before it, in which the arms of `slow` take longer."""
        self.runs_made += 1
        name = f"20260101T00{self.runs_made:02}00.000Z-00000000"
        folder = self.folder / into / name
        folder.mkdir(parents=True)
        for scenario in self.scenarios:
            if only is None or scenario.name in only:
                result = self._result(scenario, name, slow or {}, scenario.name in skipped)
                (folder / f"{scenario.name}.json").write_text(json.dumps(result))
        return folder

    def baseline(self, into: str, slow: Mapping[str, float] | None = None) -> Path:
        for _ in range(5):
            self.run(slow, into=into)
        return self.folder / into

    def limits(self, path: str) -> None:
        """Bounds some ratios around their healthy values, with a basis of any kind."""
        lines = ['format = 1\ngpus = ["Made GPU"]\n[ratios]']
        for scenario in self.scenarios:
            for ratio in self.some(scenario.ratios):
                top, bottom = ratio.split("/")
                value, room = self.times[top] / self.times[bottom], self.rng.uniform(1.2, 2)
                basis = self.rng.choice(["measured", "published", "reasoned"])
                lines.append(
                    f'"{ratio}" = {{ min = {value / room}, max = {value * room}, '
                    f'basis = "{basis}", source = "made up" }}'
                )
        file = self.folder / path
        file.parent.mkdir(exist_ok=True)
        file.write_text("\n".join(lines))

    def _result(
        self, scenario: Scenario, run: str, slow: Mapping[str, float], skipped: bool
    ) -> dict[str, object]:
        rows = [
            {
                "name": f"{scenario.name}:{arm}",
                "real_time": self.times[arm] * slow.get(arm, 1) * self.rng.uniform(1, 1.001),
                "time_unit": "ms",
                "process": process,
                "round": number,
            }
            for process in range(0 if skipped else 2)
            for number in range(10)
            for arm in scenario.parts
        ]
        own = {
            "format": 1,
            "simulated": False,
            "run": run,
            "scenario": scenario.name,
            "group": scenario.group,
            "revision": 1,
            "sized": True,
            "size": 67111308,
            "status": "skipped" if skipped else "complete",
            "reason": "it cannot run" if skipped else "",
            "notes": [],
            "omitted": {},
            "suite": [],
            "ratios": [
                {"numerator": a, "denominator": b, "parts": [scenario.parts[a], scenario.parts[b]]}
                for a, b in pairwise(scenario.parts)
            ],
            "processes": [{"end": "exit 0", "disturbances": [], "neighbour": False}] * 2,
            "environment": {"gpu.name": "Made GPU", "gpu.uuid": "GPU-1", "gpu.class": "discrete"},
        }
        date = f"2026-01-01T00:{self.runs_made:02}:00.000Z"
        return {"context": {"date": date, "umgate": own}, "benchmarks": rows}
