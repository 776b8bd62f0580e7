"""`umgate run --against`: two programs that take turns."""

import fcntl
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from harness import SIM, SOURCE, Outcome, Sandbox, ctest, gate_tree, read_trace

TINY = {"size": "64KiB", "CUDA_VISIBLE_DEVICES": "0,1"}
ROW = "link:pinned-in"
FORMAT_3 = Path(__file__).parent / "format-3"

# An older umgate refuses the option with which turns by sample begin.
OLDER = "[[ $* == *--guest* ]] && exit 2\n"
NEWER = "export UMGATE_SIM_LIBRARY=595.58.03"


def other(box: Sandbox, before: str = "", fault: str = "", command: str = "") -> Path:
    """The other side: the simulator with noise and faults of its own, behind some shell code."""
    start = f'export UMGATE_SIM_SEED=$$ UMGATE_SIM_FAULT={fault}\necho $$ >>"{box.folder}/pids"\n'
    command = command or f'exec {SIM} "$@"'
    path = box.write("the other", f"#!/usr/bin/env bash\n{start}{before}\n{command}\n")
    path.chmod(0o755)
    return path


def replying(text: str) -> str:
    """Shell code that answers the runner's first request with these bytes."""
    return f"[[ $1 == measure ]] && {{ read -rn1 <&199 && printf '{text}' >&199; exit 0; }}"


def against(box: Sandbox, program: Path, *words: object, **variables: object) -> Outcome:
    return box.sim("run", *words, "--against", program, "--format", "json", **TINY | variables)


def stored(box: Sandbox, scenario: str) -> Any:
    return json.loads((box.latest / f"{scenario}.json").read_text())["context"]["umgate"]


def comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def all_have_ended(box: Sandbox) -> bool:
    def has_ended(pid: str) -> bool:
        try:
            return ") Z " in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return True

    return comes_true(lambda: all(map(has_ended, (box.folder / "pids").read_text().split())))


def test_an_unchanged_build_passes_and_its_sides_take_turns(box: Sandbox) -> None:
    program = other(box, "echo a banner")
    run = against(box, program, "link", "pageable", sim_trace="trace")
    assert run.code == 0, run.text
    row = run.ratio(ROW)
    assert (row["verdict"], row["bound"]["max"]) == ("pass", pytest.approx(1.02))
    assert 0.02 <= row["could_miss"] <= 0.04
    assert run.ratio("pageable:pageable-in")["bound"]["max"] == pytest.approx(1.05)
    assert stored(box, "link")["processes"][0]["end"] == "went on to another scenario"
    # After the warm-up, each sample of one side is next to the same arm's of the other.
    held = [line["range"] for line in read_trace(box.folder / "trace") if line.get("held")]
    held = [name for name in held if name.startswith("link:")]
    assert len(held) >= 120 and held[::2] == held[1::2]


def test_a_loss_that_both_arms_share_is_red_in_every_format(box: Sandbox) -> None:
    run = against(box, other(box), "link", sim_fault="slow-link:1.05")
    assert (run.code, run.ratio(ROW)["verdict"]) == (1, "fail"), run.text
    assert run.ratio(ROW)["value"] == pytest.approx(1.04, abs=0.01)
    assert run.ratio("link:explicit")["verdict"] == "pass"
    assert len(stored(box, "link")["processes"]) == 7
    assert [cause["name"] for cause in run.json["runs"][0]["causes"]] == ["link"]
    again = box.umgate("check", box.latest, "--format", "json")
    assert again.code == 1
    for row in run.json["ratios"]:
        kept = again.ratio(row["id"])
        assert (kept["verdict"], kept["value"]) == (row["verdict"], pytest.approx(row["value"]))
    for form in ("text", "markdown", "html", "csv", "junit", "prometheus", "bug"):
        report = box.umgate("report", box.latest, "--gate", "--anonymous", "--format", form)
        assert (report.code, ROW in report.out) == (1, True), form
        assert str(box.folder) not in report.out, form
    assert "--against" in box.umgate("check", box.latest).out
    accepted = box.sim("accept", box.latest, "--output", "c.toml", "--reason", "fine")
    assert (accepted.code, (box.folder / "c.toml").exists()) == (2, False), accepted.text


def test_later_pairs_sample_only_what_is_undecided_and_serve_several_scenarios(
    box: Sandbox,
) -> None:
    program = other(box, "echo $1 >>commands")
    run = against(box, program, "pageable", "async-copy", sim_fault="slow-staging:1.5")
    assert (run.code, run.ratio("pageable:pageable-in")["verdict"]) == (1, "fail"), run.text
    entries = json.loads((box.latest / "pageable.json").read_text())["benchmarks"]
    later = {entry["name"].split(":")[-1] for entry in entries if entry["process"] > 0}
    assert later == {"pageable-in", "pageable-out"}
    assert [len(stored(box, name)["processes"]) for name in ("pageable", "async-copy")] == [7, 7]
    # The first of these only finds out whether the other side can take turns.
    assert (box.folder / "commands").read_text().split().count("measure") == 1 + 7
    assert box.umgate("check", box.latest, "--rejudge").code == 1


def test_a_broken_limit_is_confirmed_though_its_arms_pass(box: Sandbox) -> None:
    limit = '"pageable-in/pinned-in" = { max = 0.01 }'
    limits = box.write("limits.toml", f'format = 1\nsize = "64KiB"\n[ratios]\n{limit}\n')
    run = against(box, other(box), "pageable", thresholds=limits)
    assert (run.code, run.ratio("pageable:pageable-in")["verdict"]) == (1, "pass"), run.text
    entries = json.loads((box.latest / "pageable.json").read_text())["benchmarks"]
    later = {entry["name"].split(":")[-1] for entry in entries if entry["process"] > 0}
    assert later == {"pageable-in", "pinned-in"}


def test_patience_ends_a_comparison_that_noise_leaves_open(box: Sandbox) -> None:
    # The other side's processes are faster and slower than this side's by turns.
    program = other(box, "(($(wc -l <pids) % 2)) && UMGATE_SIM_FAULT=slow-staging:2")
    for patience, pairs in ((0, 7), (180, 23)):
        run = against(box, program, "pageable", patience=patience, sim_fault="slow-staging:1.5")
        assert (run.code, len(stored(box, "pageable")["processes"])) == (4, pairs), run.text


def test_a_baseline_process_that_is_slow_by_itself_hides_no_loss(box: Sandbox) -> None:
    # The first of these only finds out whether the other side can take turns.
    first_pair = "echo $1 >>commands; (($(grep -c measure commands) == 2))"
    fault = "slow-pointer-query:1.3"
    program = other(box, f"{first_pair} && UMGATE_SIM_FAULT={fault}")
    run = against(box, program, "pointer-kinds", sim_fault=fault, patience=180)
    assert (run.code, run.ratio("pointer-kinds:pageable-query")["verdict"]) == (1, "fail"), run.text
    assert len(stored(box, "pointer-kinds")["processes"]) == 11


def test_options_set_how_sharp_it_is(box: Sandbox) -> None:
    program = other(box)
    loose = against(box, program, "link", "--tolerance", "20%", sim_fault="slow-link:1.04", pairs=2)
    assert (loose.code, len(stored(box, "link")["processes"])) == (0, 2)
    assert box.umgate("check", box.latest).code == 0
    assert box.umgate("check", box.latest, "--must-catch", "10%").code == 4


def test_limits_still_apply(box: Sandbox) -> None:
    limit = '"cold/prefetched" = { min = 2 }'
    limits = box.write("limits.toml", f'format = 1\nsize = "64KiB"\n[ratios]\n{limit}\n')
    fault = "prefetch-ignored"
    run = against(box, other(box, fault=fault), "cold", sim_fault=fault, thresholds=limits)
    assert (run.code, run.ratio("cold/prefetched")["verdict"]) == (1, "fail")
    assert run.ratio("cold:prefetched")["verdict"] == "pass"


def test_the_other_side_takes_the_place_of_a_calibration(box: Sandbox) -> None:
    box.sim("run", "pageable", **TINY)
    assert box.sim("calibrate", box.latest, "--output", "c.toml", **TINY).code == 0
    fault = "slow-staging:3"
    options = TINY | {"sim_fault": fault, "thresholds": "c.toml", "patience": 0}
    assert box.sim("run", "pageable", **options).code == 1
    run = against(box, other(box, fault=fault), "pageable", **options)
    assert (run.code, run.json["runs"][0]["calibrated_driver"]) == (0, None), run.text
    assert any("calibration" in note for note in run.json["runs"][0]["notes"])
    assert box.umgate("check", box.latest, "--rejudge", "--thresholds", "c.toml").code == 0
    assert box.sim("calibrate", box.latest, "--output", "d.toml").code == 2


def test_compare_gives_no_pass_to_runs_that_it_cannot_compare(box: Sandbox) -> None:
    box.sim("run", "pageable", results="before", **TINY)
    fault = "slow-staging:3"
    assert against(box, other(box, fault=fault), "pageable", sim_fault=fault).code == 0
    for sides in (("before", box.latest), (box.latest, "before")):
        run = box.umgate("compare", *sides)
        assert (run.code, "--against" in run.err) == (2, True), run.text


def test_an_empty_word_does_not_turn_the_comparison_off(box: Sandbox) -> None:
    assert box.sim("run", "pageable", "--against", "", **TINY).code == 2
    assert box.sim("run", "pageable", against="", **TINY).code == 0


def test_the_offered_command_repeats_a_red_at_its_own_tolerance(box: Sandbox) -> None:
    words = ("--against", other(box, fault="slow-link:1.1"), "--tolerance=1%")
    run = box.sim("run", "link", *words, sim_fault="slow-link:1.3", **TINY)
    assert (run.code, "--tolerance 1%" in run.out, " accept " in run.out) == (1, True, False)


def test_a_variable_for_other_commands_does_not_need_another_side(box: Sandbox) -> None:
    assert box.sim("run", "pageable", tolerance="10%", **TINY).code == 0


def test_what_differs_between_the_sides_is_named(box: Sandbox) -> None:
    program = other(box, NEWER)
    run = against(box, program, "pointer-kinds", "--machine", "pool")
    changed = {change["key"] for change in run.json["runs"][0]["changes"]}
    assert (run.code, changed - {"driver.cuda"}) == (0, {"driver.library"})


@pytest.mark.parametrize("older", ["", OLDER])
@pytest.mark.parametrize("newer_here", [False, True])
@pytest.mark.parametrize(("newer_is_slow", "verdict"), [(True, "fail"), (False, "improved")])
def test_the_newer_library_is_judged_on_either_side(
    box: Sandbox, older: str, newer_here: bool, newer_is_slow: bool, verdict: str
) -> None:
    old, new = "580.95.05", "580.173.02"
    here, there = (new, old) if newer_here else (old, new)
    slow_here = newer_here == newer_is_slow
    fault = "slow-pointer-query:2"
    program = other(box, f"{older}export UMGATE_SIM_LIBRARY={there}", "" if slow_here else fault)
    run = against(
        box, program, "pointer-kinds", sim_library=here, sim_fault=fault if slow_here else ""
    )
    again = box.umgate("check", box.latest, "--rejudge", "--format", "json")
    for seen in (run, again):
        row = seen.ratio("pointer-kinds:pageable-query")
        assert (seen.code, row["verdict"]) == (int(newer_is_slow), verdict), seen.text
        assert {"key": "driver.library", "before": old, "after": new} in seen.json["runs"][0][
            "changes"
        ]


def test_what_the_newer_library_has_lost_is_red_and_what_it_gained_is_not(box: Sandbox) -> None:
    for fault, words in (("hmm-off", ["link"]), ("managed-refused", ["cold", "link", "--strict"])):
        assert against(box, other(box, NEWER, fault), *words).code == 1
    assert against(box, other(box, NEWER), "link", sim_fault="hmm-off").code == 0
    gained = against(box, other(box, NEWER), "cold", "--strict", sim_fault="managed-refused")
    assert gained.scenario("cold")["verdict"] == "skipped"


def test_a_bug_page_has_the_versions_of_both_sides(box: Sandbox) -> None:
    against(box, other(box, NEWER, "slow-pointer-query:2"), "pointer-kinds")
    page = box.umgate("report", box.latest, "--format", "bug").out
    assert "| driver.library | 580.173.02 | 595.58.03 |" in page
    # An arm that held is the reader's control.
    assert "| pointer-kinds:device-query |" in page
    assert "LD\\_LIBRARY\\_PATH" in page


def test_keep_sides_judges_the_older_library(box: Sandbox) -> None:
    words = ("pointer-kinds", "--keep-sides")
    assert against(box, other(box, NEWER), *words, sim_fault="slow-pointer-query:2").code == 1
    again = box.umgate("check", box.latest, "--rejudge")
    assert (again.code, "--keep-sides" in again.out) == (1, True)
    assert against(box, other(box, NEWER, "slow-pointer-query:2"), *words).code == 0


def test_each_scenario_stays_a_test_of_its_own(box: Sandbox) -> None:
    gate_tree(box, "link", "pointer-kinds", "correctness")
    done, statuses = ctest(box, against=other(box), sim_fault="slow-pointer-query", **TINY)
    failed = {name for name, status in statuses.items() if status != "Passed"}
    assert failed == {"pointer-kinds", "summary"}, done.text


def test_an_older_umgate_takes_turns_by_process(box: Sandbox) -> None:
    program = other(box, OLDER)
    run = box.sim("run", "link", "--format", "json", against=program, **TINY)
    assert (run.code, run.err, run.ratio(ROW)["verdict"]) == (0, "", "pass"), run.text
    assert len(stored(box, "link")["processes"]) == 7
    assert against(box, program, "link", sim_fault="slow-link:1.2").code == 1


def test_what_one_side_lacks_is_named(box: Sandbox) -> None:
    # Without NVML the link's peak rate is unknown, so the sides do not have the same arms.
    program = other(box, "export UMGATE_MANAGED_LIMIT=0", "no-nvml")
    lacks = against(box, program, "link", "cold")
    assert lacks.code == 0, lacks.text
    assert lacks.ratio(ROW)["verdict"] == "pass"
    assert "the other side skipped it" in lacks.ratio("cold:cold")["note"]

    listing = "[[ $1 == list ]] && echo retired unified-memory && exit"
    run = against(box, other(box, listing), "link")
    assert (run.code, "no such scenario" in run.ratio(ROW)["note"]) == (4, True)
    assert "only the other side has retired" in run.scenario("link")["notes"]

    revise = """sed -i 's/"revision": /&9/' "$(dirname "$0")"/tmp/*/latest/link.json"""
    (box.folder / "tmp").mkdir()
    revised = other(box, OLDER, command=f'{SIM} "$@"\n[[ $1 == list ]] || {revise}')
    run = against(box, revised, "link", TMPDIR=box.folder / "tmp")
    assert (run.code, "revision" in run.ratio(ROW)["note"]) == (4, True)
    assert list((box.folder / "tmp").iterdir()) == []


def test_what_this_side_has_lost_is_red(box: Sandbox) -> None:
    program = other(box)
    run = against(box, program, "link", sim_fault="hmm-off")
    assert (run.code, run.ratio(ROW)["verdict"]) == (1, "pass")
    assert "attribute.pageableMemoryAccess" in [c["key"] for c in run.json["runs"][0]["changes"]]
    refused = against(box, program, "cold", "--strict", sim_fault="managed-refused")
    assert (refused.code, refused.scenario("cold")["verdict"]) == (1, "fail")


@pytest.mark.parametrize("older", ["", OLDER])
def test_finding_no_gpu_is_a_skip_only_if_both_sides_do(box: Sandbox, older: str) -> None:
    assert against(box, other(box, older), "pageable", sim="no-driver").code == 77
    gate_tree(box, "pageable")
    program = other(box, older + "export UMGATE_SIM=t4")
    done, statuses = ctest(box, against=program, sim="no-driver", **TINY)
    assert (done.code != 0, statuses["pageable"]) == (True, "Failed"), done.text
    assert stored(box, "pageable")["status"] == "error"


@pytest.mark.parametrize("older", ["", OLDER])
def test_a_limit_of_0_holds_on_both_sides(box: Sandbox, older: str) -> None:
    words = ("pointer-kinds", "cold", "--managed-limit", 0)
    assert against(box, other(box, older), *words, sim_trace="trace").code == 0
    trace = read_trace(box.folder / "trace")
    assert trace and not any("call" in line for line in trace)


@pytest.mark.parametrize(("limit", "by_process"), [("12MiB", False), ("6MiB", True)])
def test_the_sides_share_one_managed_limit(box: Sandbox, limit: str, by_process: bool) -> None:
    """Each side holds three blocks of 2 MiB."""
    run = against(box, other(box), "resident", "--managed-limit", limit)
    assert (run.code, run.ratio("resident:resident")["verdict"]) == (0, "pass")
    assert bool(stored(box, "resident")["against"]["why_by_process"]) == by_process


def test_only_one_side_at_a_time_oversubscribes(box: Sandbox) -> None:
    """The other side is started alone, and fails here, so the slow scenario runs only once."""
    program = other(box, "echo $1 >>commands; [[ $1 == run ]] && exit 9")
    run = against(box, program, "oversubscription", "--allow-oversubscription")
    assert (run.code, "exit 9" in run.scenario("oversubscription")["reason"]) == (3, True)
    assert (box.folder / "commands").read_text().split() == ["list", "measure", "run"]


def test_a_gpu_that_refuses_a_second_context_serves_one_side_at_a_time(box: Sandbox) -> None:
    program = other(box, "[[ $1 == measure ]] && export UMGATE_SIM_FAULT=second-gpu-reserved")
    run = against(box, program, "pageable", "--device", 1, sim="dual-gpu")
    assert (run.code, run.ratio("pageable:pinned-in")["verdict"]) == (0, "pass"), run.text
    assert stored(box, "pageable")["against"]["why_by_process"]


def test_the_sides_wait_for_one_lock(box: Sandbox) -> None:
    assert box.sim("run", "link", **TINY).code in (0, 77)
    (lock,) = box.folder.glob("*.lock")
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        run = against(box, other(box), "link", "--wait", 0.1, sim_trace="trace")
    assert (run.code, "another umgate held" in run.scenario("link")["reason"]) == (4, True)
    assert read_trace(box.folder / "trace") == []


@pytest.mark.parametrize(
    ("fault", "seen"),
    [("container,late-neighbour", False), ("late-neighbour", True), ("container,neighbour", True)],
)
def test_the_other_side_is_no_neighbour(box: Sandbox, fault: str, seen: bool) -> None:
    """In a container, the one process that arrives late can only be the other side."""
    against(box, other(box, fault=fault), "link", "--tolerance", "90%", sim_fault=fault)
    assert stored(box, "link")["processes"][0]["neighbour"] == seen


@pytest.mark.parametrize(
    ("before", "fault", "words"),
    [
        ("echo rubbish; exit", "", "is no working umgate"),
        ("exec yes", "", "is no working umgate"),
        ("sleep 600 & echo $! >>pids; wait", "", "timed out"),
        ("timeout 600 sleep 600 & echo $! >>pids; wait", "", "timed out"),
        ("", "hang", "timed out"),
        (
            f'timeout 600 bash -c \'echo $$ >>pids; exec "$@"\' - {SIM} "$@"; exit',
            "hang",
            "timed out",
        ),
        ("", "crash-at-exit", "after it had measured"),
        ("", "corrupt", "wrong data"),
        ("export UMGATE_SIM=no-driver", "", "could not measure"),
        ("export UMGATE_SIM_NODE=elsewhere", "", "another GPU"),
        ("[[ $1 == measure ]] && exit 9", "", "exit 9"),
        (replying("rubbish and more"), "", "with no result"),
        (replying(r"\1\0\0\0\0\0\0\0{"), "", "its reply"),
        (replying(r"\6\0\0\0\0\0\0\0turn x"), "", "without a number"),
        (OLDER + "[[ $1 == run ]] && kill -SEGV $$", "", "signal 11"),
    ],
)
def test_a_broken_side_is_named(box: Sandbox, before: str, fault: str, words: str) -> None:
    program = other(box, before, fault)
    timeout = 1.5 if words == "timed out" else 60
    run = against(box, program, "pageable", "--timeout", timeout)
    reason = run.scenario("pageable")["reason"]
    assert (run.code, str(program) in reason, words in reason) == (3, True, True), reason
    assert all_have_ended(box)


def test_this_sides_own_fault_is_not_blamed_on_the_other(box: Sandbox) -> None:
    run = against(box, other(box), "link", sim_fault="corrupt")
    assert (run.code, "other side" in run.scenario("link")["reason"]) == (3, False)


def test_a_side_that_refuses_the_gpu_is_named(box: Sandbox) -> None:
    program = other(box, "export UMGATE_SIM=t4")
    run = against(box, program, "pageable", "--device", 1, sim="dual-gpu")
    assert (run.code, str(program) in run.err) == (2, True), run.text
    assert all_have_ended(box)


def test_a_missing_program_is_bad_input(box: Sandbox) -> None:
    run = against(box, box.folder / "absent", "link")
    assert (run.code, "absent: cannot be run" in run.err) == (2, True)
    assert box.umgate("check", box.latest).code == 3


def test_a_killed_run_leaves_no_process(box: Sandbox) -> None:
    program = other(box, "sleep 600 & echo $! >>pids; touch started; wait")
    words = [str(SIM), "run", "link", "--against", str(program)]
    with subprocess.Popen(words, cwd=box.folder, env=box.environment(TINY)) as run:
        assert comes_true((box.folder / "started").exists)
        run.kill()
    assert all_have_ended(box)


def test_only_a_run_with_another_side_has_format_3(box: Sandbox) -> None:
    box.sim("run", "pageable", **TINY)
    assert stored(box, "pageable")["format"] == 2
    against(box, other(box), "pageable")
    assert stored(box, "pageable")["format"] == 3


def test_a_real_run_whose_arms_stopped_at_different_times_keeps_its_verdict(box: Sandbox) -> None:
    run = box.umgate("check", SOURCE / "examples" / "h200-toolkits", "--format", "json")
    rows = {row["id"]: row["verdict"] for row in run.json["ratios"]}
    assert run.code == 1
    assert [name for name, verdict in rows.items() if verdict == "fail"] == [
        "pointer-kinds:pinned-query"
    ]
    assert rows["pinned-query/device-query"] == rows["pointer-kinds:pageable-attribute"] == "pass"


def test_results_of_format_3_open_whole(box: Sandbox) -> None:
    """A simulated run whose pageable copies are slower. It is never regenerated."""
    run = box.umgate("check", FORMAT_3, "--rejudge", "--format", "json")
    row = run.ratio("async-copy:pageable-enqueue")
    assert (run.code, row["verdict"], row["samples"]) == (1, "fail", 70)
    assert run.ratio("async-copy:pinned-enqueue")["verdict"] == "pass"
    assert "driver.library" in [change["key"] for change in run.json["runs"][0]["changes"]]
