"""Writes the runs of made-up runners, a night each, far faster than the simulator could."""

import json
import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from pathlib import Path

# Each scenario's two arms, with their parts and their healthy times in milliseconds.
SCENARIOS = {
    "paging": [("fault", "faults", 8.0), ("upload", "link", 1.1)],
    "copying": [("copy", "link", 1.0), ("kernel", "gpu", 0.1)],
}
FIRST_DAY = date(2026, 1, 1)


def night_of(stamp: str) -> int:
    return (date.fromisoformat(stamp[:10]) - FIRST_DAY).days


@dataclass
class Runner:
    """Change `facts` between nights to upgrade it. `folder` may hold {night} and {uuid}."""

    folder: Path
    name: str = "node"
    noise: float = 0.003
    nights: int = 0
    gap: timedelta = timedelta(days=1)
    facts: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rng = random.Random(self.name)
        self.facts = {
            "gpu.name": "Made GPU",
            "gpu.uuid": f"GPU-{self.name}",
            "gpu.class": "discrete",
            "gpu.pci": "0000:01:00.0",
            "host.name": self.name,
            "driver.release": "580.1",
        } | self.facts

    def run(self, nights: int = 1, only: str = "", **slow: float) -> Path:
        """Each keyword is a part, with the factor by which its arms take longer."""
        for _ in range(nights):
            now = datetime.combine(FIRST_DAY, time(2)) + self.nights * self.gap
            self.nights += 1
            home = str(self.folder).format(night=now.date(), uuid=self.facts["gpu.uuid"])
            run = Path(home) / f"{now:%Y%m%dT%H%M%S}.000Z-0a1b2c3d"
            run.mkdir(parents=True)
            for scenario in [only] if only else SCENARIOS:
                context = {"date": f"{now.isoformat()}.000Z", "umgate": self._own(scenario, run)}
                result = {"context": context, "benchmarks": self._samples(scenario, slow)}
                (run / f"{scenario}.json").write_text(json.dumps(result))
        return run

    def _own(self, scenario: str, run: Path) -> dict[str, object]:
        (top, top_part, _), (bottom, bottom_part, _) = SCENARIOS[scenario]
        return {
            "format": 2,
            "simulated": False,
            "run": run.name,
            "scenario": scenario,
            "group": "transfer",
            "revision": 1,
            "sized": True,
            "status": "complete",
            "reason": "",
            "notes": [],
            "omitted": {},
            "ratios": [{"numerator": top, "denominator": bottom, "parts": [top_part, bottom_part]}],
            "processes": [{"end": "exit 0", "disturbances": [], "neighbour": False}] * 2,
            "environment": self.facts,
        }

    def _samples(self, scenario: str, slow: Mapping[str, float]) -> list[dict[str, object]]:
        tonight = {
            arm: usual * slow.get(part, 1) * self.rng.lognormvariate(0, self.noise)
            for arm, part, usual in SCENARIOS[scenario]
        }
        return [
            {
                "name": f"{scenario}:{arm}",
                "real_time": taken * self.rng.uniform(1, 1.002),
                "time_unit": "ms",
                "process": process,
                "round": number,
            }
            for process in range(2)
            for number in range(10)
            for arm, taken in tonight.items()
        ]
