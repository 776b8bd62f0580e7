"""The shipped bounds themselves, at the size that they hold for."""

import re

import pytest
from harness import SOURCE, Sandbox, ctest, gate_tree


def test_every_scenario_passes_on_a_t4(box: Sandbox) -> None:
    gate_tree(box)
    done, tests = ctest(box, strict=1, require="managed,transfer")
    assert done.code == 0, done.out
    skipped = {name for name, status in tests.items() if status != "Passed"}
    assert skipped == {"oversubscription", "peer-access", "peer-migration"}
    assert "SIMULATED" in done.out
    # This T4 faults at the published rate. Two cold arms at the whole size take it 2.2 s.
    assert set(re.findall(r"(\S+) runs long", done.words)) == {"preferred-location"}


def test_oversubscription_is_short_on_a_t4(box: Sandbox) -> None:
    run = box.sim("run", "oversubscription", "--allow-oversubscription", "--format", "json")
    assert (run.code, run.scenario("oversubscription")["notes"]) == (0, [])


def test_the_transfers_pass_on_an_h100(box: Sandbox) -> None:
    run = box.sim("run", "transfer", "addressing", "--format", "json", sim="h100")
    assert (run.code, run.ratio("serial/overlapped")["bound"]["basis"]) == (0, "measured")


@pytest.mark.parametrize("thresholds", ["", SOURCE / "thresholds" / "discrete.toml"])
def test_a_prefetch_that_does_nothing_is_red(box: Sandbox, thresholds: object) -> None:
    gate_tree(box, "cold", "prefetched")
    done, tests = ctest(box, sim_fault="prefetch-ignored", thresholds=thresholds, max_time=0)
    assert (tests["cold"], tests["prefetched"]) == ("Failed", "Failed")
    assert "Likely cause: Pages are not where prefetch" in done.out
