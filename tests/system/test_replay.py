"""The simulator's clock runs on across processes, and its link can follow a recording."""

import json
import statistics

import pytest
from harness import SMALL, SOURCE, Sandbox


def copy_time(box: Sandbox, **variables: object) -> float:
    box.sim("run", "link", "--size", SMALL, **variables)
    entries = json.loads((box.latest / "link.json").read_text())["benchmarks"]
    return float(statistics.median(e["real_time"] for e in entries if "pinned-in" in e["name"]))


def test_a_later_process_meets_a_later_part_of_the_recording(box: Sandbox) -> None:
    # Making a context takes 0.22 virtual seconds, so only the first process measures before 0.4.
    series = box.write("series.csv", "seconds,pinned-in\n0,1\n0.4,1.1\n1000,1\n")
    first = copy_time(box, sim_replay=series)
    assert copy_time(box, sim_replay=series) / first == pytest.approx(1.1, abs=0.01)
    restarted = copy_time(box, sim_replay=series, sim_clock=box.folder / "new.clock")
    assert restarted / first == pytest.approx(1, abs=0.01)


def test_a_recording_starts_at_its_offset_and_repeats(box: Sandbox) -> None:
    series = box.write("series.csv", "seconds,pinned-in\n0,1\n100,1.1\n200,1\n")
    plain, slow, again = (
        copy_time(box, sim_replay=series, sim_replay_start=start) for start in (0, 100, 200)
    )
    assert (slow / plain, again / plain) == pytest.approx((1.1, 1), abs=0.01)


@pytest.mark.parametrize("name", ["h100-steps", "h100-bursts"])
def test_the_recorded_hosts_slow_the_link(box: Sandbox, name: str) -> None:
    series = SOURCE / "tests" / "simulator" / "series" / f"{name}.csv"
    assert 1.01 < copy_time(box, sim_replay=series, sim_replay_start=100) / copy_time(box) < 1.6


def test_a_broken_recording_is_named_with_its_line(box: Sandbox) -> None:
    series = box.write("series.csv", "seconds,pinned-in\n0,1\n5,fast\n")
    done = box.sim("run", "link", "--size", SMALL, sim_replay=series)
    assert done.code != 0
    assert "series.csv:3: 'fast' is not a number" in done.text
