"""docs/scenarios.md describes the scenarios as they are declared."""

import re

from harness import SOURCE, catalog


def test_scenarios_are_described_as_they_are_declared() -> None:
    described = {}
    for section in (SOURCE / "docs" / "scenarios.md").read_text().split("\n## ")[1:]:
        for line in re.findall(r"^\| (`.*) \|$", section, re.MULTILINE):
            title, work, ratios, hardware = (cell.strip() for cell in line.split("|"))
            assert work and hardware, title
            described[title.split("`")[1]] = (
                ["unified-memory", section.split("\n")[0]] + ["quick"] * ("quick" in title),
                [(ratio, bool(mark)) for ratio, mark in re.findall(r"`(\S+)`([†‡]?)", ratios)],
                "unsized" not in title,
            )
    assert described == {
        s["name"]: (
            s["labels"],
            [(r, r in s["host_bound_ratios"]) for r in s["ratios"]],
            s["sized"],
        )
        for s in catalog()
    }
