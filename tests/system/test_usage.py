"""The command line itself: help, mistakes, variables and colour."""

import os
import pty
import re
import subprocess

import pytest
from harness import SIM, Sandbox


def test_every_command_has_help_with_an_example(box: Sandbox) -> None:
    commands = re.findall(r"^  ([a-z]+) ", box.umgate("--help").out, re.MULTILINE)
    assert len(commands) >= 9
    for command in commands:
        run = box.umgate(command, "--help")
        assert (run.code, f"Example:\n  umgate {command}" in run.out) == (0, True)
    assert re.fullmatch(r"umgate [\d.]+ \(CUDA Toolkit [\d.]+\)\n", box.umgate("--version").out)


def test_help_lists_what_acts_on_a_command_and_the_rest_is_still_taken(box: Sandbox) -> None:
    assert "--rounds" in box.umgate("run", "--help").out
    for command in ("prune", "check", "list"):
        assert "--rounds" not in box.umgate(command, "--help").out
    assert box.umgate("list", "--rounds", 20).code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rnu", "did you mean 'run'?"),
        ("run clod", "did you mean 'cold'?"),
        ("run --strikt", "did you mean '--strict'?"),
        ("run --str", "unknown option"),
        ("run --require manged", "did you mean 'managed'?"),
        ("run --tolerance 1%", "acts only with --against"),
        ("run --size 12", "under the least size"),
        ("run --rounds 3", "from 10 to"),
        ("run --format yaml", "not one of text, json"),
        ("compare a b --host-tolerance 10", "would mean 1000%; write 10% or 0.1"),
        ("compare a b --tolerance 5", "would mean 500%; write 5% or 0.05"),
        ("compare a b --tolerance 120%", "not from 0.1% to 99%"),
        ("compare a b --tolerance 5%%", "not from 0.1% to 99%"),
        ("run --patience -1", "not a number from 0 to"),
        ("info extra", "takes no operand"),
        ("check", "at least one result"),
        ("check absent.json", "absent.json: cannot read"),
        ("calibrate", "give --output"),
        ("compare one", "give BEFORE and AFTER"),
    ],
)
def test_bad_usage_is_exit_2(box: Sandbox, words: str, message: str) -> None:
    run = box.sim(*words.split())
    assert (run.code, message in run.err) == (2, True), run.err
    assert not box.results.exists()


def test_a_flag_wins_over_its_variable_and_an_empty_variable_is_unset(box: Sandbox) -> None:
    assert box.umgate("list", format="json").out.startswith("{")
    assert not box.umgate("list", "--format", "text", format="json").out.startswith("{")
    assert box.sim("info", sim="no-driver", strict="", device="").code == 77
    assert box.sim("info", strict="maybe").code == 2


def on_a_terminal(box: Sandbox, **variables: object) -> bytes:
    reader, terminal = pty.openpty()
    words = [str(SIM), "run", "correctness", "--size", "64KiB"]
    environment = box.environment({"TERM": "xterm", "NO_COLOR": "", **variables})
    subprocess.run(words, env=environment, stdout=terminal, stderr=terminal, check=True)
    shown = b""
    while b"scenarios:" not in shown:
        shown += os.read(reader, 1 << 16)
    os.close(reader)
    os.close(terminal)
    return shown


def test_colour_and_progress_are_for_terminals(box: Sandbox) -> None:
    shown = on_a_terminal(box)
    assert b"\x1b[1;32mpass" in shown and b"[1/1] correctness" in shown
    assert b"\x1b[1;" not in on_a_terminal(box, NO_COLOR=1)
    assert "\x1b" not in box.sim("run", "correctness", size="64KiB").text


def test_a_misspelt_variable_is_pointed_out(box: Sandbox) -> None:
    run = box.sim("run", "correctness", size="64KiB", requires="managed", sim="t4", label="mine")
    assert run.err == (
        "umgate: warning: unknown variable 'UMGATE_REQUIRES'; did you mean 'UMGATE_REQUIRE'?\n"
    )
