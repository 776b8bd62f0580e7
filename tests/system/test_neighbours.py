"""A neighbour is a process that is using the GPU, whatever NVML can and cannot tell."""

import pytest
from harness import Outcome, Sandbox

USING = "another process is using the GPU: "
DAEMONS = "gnome-remote-de (pid 4194307), gnome-shell (pid 4194306)"


def measure(box: Sandbox, machine: str, fault: str, *words: str) -> Outcome:
    # Two scenarios, so that the second may find the context and the load of the first.
    command = ("run", "link", "pageable", "--size", "64KiB", "--format", "json", *words)
    return box.sim(*command, sim=machine, sim_fault=fault)


@pytest.mark.parametrize("fault", ["", "container", "no-process-loads,container"])
def test_idle_contexts_disturb_nothing(box: Sandbox, fault: str) -> None:
    run = measure(box, "desktop", fault, "--strict")
    assert run.code == 0, run.text
    assert run.scenario("link")["disturbances"] == run.scenario("pageable")["disturbances"] == []


def test_a_desktop_can_be_calibrated(box: Sandbox) -> None:
    words = ("calibrate", "--scenarios", "link", "--runs", 1, "--output", "c.toml")
    assert box.sim(*words, sim="desktop", size="64KiB").code == 0
    refused = box.sim(*words, sim="desktop", size="64KiB", sim_fault="game")
    assert (refused.code, "game (pid 4194308)" in refused.text) == (4, True), refused.text


def test_idleness_that_cannot_be_watched_is_noted(box: Sandbox) -> None:
    notes = measure(box, "desktop", "no-process-loads").scenario("link")["notes"]
    assert f"this driver cannot tell whether these stayed idle on the GPU: {DAEMONS}" in notes


@pytest.mark.parametrize(
    ("machine", "fault", "names"),
    [
        ("desktop", "game", "game (pid 4194308)"),
        ("desktop", "neighbour", "trainer (pid 4194305)"),
        ("t4", "late-neighbour,no-loads", "trainer (pid 4194305)"),
        # The name that this id has inside the container is another process's.
        ("t4", "neighbour,container", "pid 4194305"),
        ("t4", "neighbour,container,no-process-loads", "pid 4194305"),
        ("desktop", "game,container,no-process-loads", "pid 4194307 or pid 4194306 or pid 4194308"),
        # With no figure at all, any context that can compute is suspect.
        ("desktop", "no-loads", "gnome-remote-de (pid 4194307)"),
    ],
)
def test_a_busy_process_is_named(box: Sandbox, machine: str, fault: str, names: str) -> None:
    run = measure(box, machine, fault)
    for scenario in ("link", "pageable"):
        assert run.scenario(scenario)["disturbances"] == [USING + names]


def test_strict_says_whom_it_waited_for(box: Sandbox) -> None:
    run = measure(box, "desktop", "game", "--strict")
    assert (run.code, "after 60 s: game (pid 4194308)" in run.text) == (4, True), run.text
