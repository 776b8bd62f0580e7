"""The promises of docs/gating.md, over generated runs, limits and calibrations."""

import random

import pytest
from generated import BERTHS, WIDEST_MARGIN, Machine
from harness import Sandbox


@pytest.fixture(params=range(8))
def machine(request: pytest.FixtureRequest, box: Sandbox) -> Machine:
    return Machine(random.Random(request.param), box.folder)


def calibrate(box: Sandbox, runs: object, **variables: object) -> None:
    made = box.umgate("calibrate", runs, "--output", "bounds/mine.toml", **variables)
    assert made.code == 0, made.err


def test_the_same_evidence_gets_the_same_verdict_from_every_command(
    box: Sandbox, machine: Machine
) -> None:
    machine.limits("bounds/limits.toml")
    before = machine.baseline("before")
    calibrate(box, before)
    rng = machine.rng
    for factor in (1, rng.choice([1.4, 3])):
        slow = dict.fromkeys(machine.some(list(machine.parts)), factor)
        skipped = rng.choice(machine.scenarios)
        run = machine.run(slow, skipped=rng.choice([[], [skipped.name]]))
        options = {
            "thresholds": "bounds",
            "results": run.parent,
            "require": skipped.group,
            "strict": rng.choice([0, 0, 1]),
        }
        commands = [("summary",), ("report", run, "--gate"), ("compare", before, run)]
        expected = box.umgate("check", run, **options).code
        assert expected != 2
        assert [box.umgate(*words, **options).code for words in commands] == [expected] * 3
        if expected != 0:
            assert box.umgate("publish", run, **options).code == expected


def test_losses_do_not_cancel(box: Sandbox, machine: Machine) -> None:
    calibrate(box, machine.baseline("before"))
    rng, parts = machine.rng, machine.parts
    chain = [arm for arm in machine.scenarios[0].parts if arm in parts]
    loose = list(rng.choice(machine.scenarios[1:]).parts)
    losses = [
        # Above a constant, the margin is enough, whichever arms share the loss.
        dict.fromkeys(machine.some(chain), WIDEST_MARGIN * 1.02),
        {arm: BERTHS[parts[arm]] * rng.uniform(1.02, 2) for arm in machine.some(list(parts))},
        # Every ratio of this scenario holds still.
        dict.fromkeys(loose, max(BERTHS[parts[arm]] for arm in loose) * 1.02),
    ]
    assert box.umgate("check", machine.run(), thresholds="bounds").code == 0
    for loss in losses:
        for power in (1, 3):
            run = machine.run({arm: factor**power for arm, factor in loss.items()})
            assert box.umgate("check", run, thresholds="bounds").code == 1, (loss, power)


def test_a_calibration_turns_no_red_green(box: Sandbox, machine: Machine) -> None:
    machine.limits("bounds/limits.toml")
    rng, arms = machine.rng, list(machine.parts)
    changes = [{arm: 4 ** rng.uniform(-1, 1) for arm in machine.some(arms)} for _ in range(3)]
    runs = [machine.run(change) for change in changes]

    def failed() -> set[tuple[int, str]]:
        return {
            (number, ratio["id"])
            for number, run in enumerate(runs)
            for ratio in box.umgate("check", run, thresholds="bounds", format="json").json["ratios"]
            if ratio["verdict"] == "fail"
        }

    uncalibrated = failed()
    assert uncalibrated
    # The calibration is even made on one of the faults, by someone who had not named the limits.
    calibrate(box, machine.baseline("before", changes[0]))
    assert uncalibrated <= failed()


def test_calibrating_some_scenarios_keeps_the_others(box: Sandbox, machine: Machine) -> None:
    calibrate(box, machine.baseline("before"))
    *again, other = machine.rng.sample(machine.scenarios, machine.rng.randint(2, 3))
    calibrate(box, machine.run(into="again", only=[scenario.name for scenario in again]))
    slow = {next(iter(other.parts)): WIDEST_MARGIN * 1.02}
    assert box.umgate("check", machine.run(slow), thresholds="bounds").code == 1

    partial = box.umgate("check", machine.run(skipped=[other.name]), thresholds="bounds")
    assert other.group in partial.out.strip().splitlines()[-1]
