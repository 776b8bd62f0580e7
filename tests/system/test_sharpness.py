"""A pass says what it could miss, and waiting clears no loss that lasts."""

import json
from pathlib import Path

import pytest
from harness import Outcome, Sandbox, ctest, gate_tree

MACHINE = {"sim": "h100", "size": "1MiB", "max_time": 0}
COPY = "pinned-in/link-floor"


def calibrate(box: Sandbox, scenarios: str, *words: object, **variables: object) -> None:
    words = ("--scenarios", scenarios, "--runs", 3, "--output", "mine.toml", *words)
    run = box.sim("calibrate", *words, **MACHINE, **variables)
    assert run.code == 0, run.text


def gate(box: Sandbox, *words: object, **variables: object) -> Outcome:
    return box.sim("run", *words, "--format=json", thresholds="mine.toml", **MACHINE, **variables)


def test_a_loss_a_little_past_could_miss_fails(box: Sandbox) -> None:
    calibrate(box, "link", "--tolerance", "8%")
    figure = gate(box, "link").ratio(COPY)["could_miss"]
    assert 0.08 <= figure < 0.1
    assert gate(box, "link", sim_fault=f"slow-link:{1 + figure - 0.03}").code == 0
    assert gate(box, "link", sim_fault=f"slow-link:{1 + figure + 0.03}").code == 1


def test_a_calibration_from_a_slow_spell_shows_in_could_miss(box: Sandbox) -> None:
    calibrate(box, "link", sim_fault="slow-link:1.2")
    run = gate(box, "link")
    assert (run.code, run.ratio(COPY)["could_miss"] > 0.2) == (0, True)
    assert gate(box, "link", must_catch="15%").code == 4


def test_must_catch_gives_one_verdict_in_every_command(box: Sandbox) -> None:
    calibrate(box, "link", "--tolerance", "8%")
    assert gate(box, "link", must_catch="20%").code == 0
    run = gate(box, "link", must_catch="5%")
    assert (run.code, run.ratio(COPY)["verdict"]) == (4, "inconclusive")
    for words in (["check", box.latest], ["summary"], ["report", box.latest, "--gate"]):
        assert box.umgate(*words, thresholds="mine.toml", must_catch="5%").code == 4, words
    assert box.sim("run", "link", must_catch="5%", **MACHINE).code == 4, "it has no calibration"


def test_the_verdicts_line_says_what_it_could_miss(box: Sandbox) -> None:
    calibrate(box, "link", "--tolerance", "8%")
    run = box.sim("run", "link", thresholds="mine.toml", **MACHINE)
    assert "; could miss " in run.words.splitlines()[-1]


def recording(box: Sandbox, *steps: tuple[float, float]) -> dict[str, Path]:
    """The link takes each step's factor from its second on, by a clock that starts now."""
    lines = [f"{second},{factor}" for second, factor in (*steps, (1e9, 1))]
    series = box.write("series.csv", "\n".join(["seconds,pinned-in", *lines]))
    return {"sim_replay": series, "sim_clock": box.folder / "new.clock"}


def test_a_slow_denominator_clears_no_miss(box: Sandbox) -> None:
    calibrate(box, "pageable")
    spell = recording(box, (0, 1), (10, 1.2))
    run = gate(box, "pageable", sim_fault="slow-staging:1.3", patience=30, **spell)
    assert run.code in (1, 4)
    assert run.ratio("pageable-in/pinned-in")["verdict"] != "pass"


def test_one_good_moment_clears_no_lasting_miss(box: Sandbox) -> None:
    calibrate(box, "link")
    run = gate(box, "link", patience=30, **recording(box, (0, 1.15), (14, 1), (16, 1.15)))
    assert run.code == 1


@pytest.mark.parametrize(("every", "code"), [(10, 1), (1000, 0)])
def test_stalls_fail_though_both_levels_hold(box: Sandbox, every: int, code: int) -> None:
    calibrate(box, "link")
    assert gate(box, "link", "--max-time=4").code == 0
    result = json.loads((box.latest / "link.json").read_text())
    for sample in result["benchmarks"]:
        if sample["name"] == "link:pinned-in" and sample["round"] % every == 5:
            sample["real_time"] *= 3
    stalled = box.write("stalled.json", json.dumps(result))
    run = box.umgate("check", stalled, "--format=json", thresholds="mine.toml", size="1MiB")
    assert (run.code, bool((run.ratio(COPY)["loss"] or {}).get("stalls"))) == (code, code == 1)


def test_repeating_the_failed_tests_does_not_finish_a_stopped_run(box: Sandbox) -> None:
    calibrate(box, "pageable,zero-copy")
    gate_tree(box, "pageable", "zero-copy")
    strict = {"thresholds": box.folder / "mine.toml", "strict": 1, **MACHINE}
    stopped, _ = ctest(box, "--stop-on-failure", sim_fault="slow-staging:1.5", **strict)
    assert stopped.code != 0
    again = box.call(
        *("ctest", "--test-dir", "gate", "--rerun-failed"), CUDA_VISIBLE_DEVICES="0", **strict
    )
    assert again.code != 0, "zero-copy never ran"
