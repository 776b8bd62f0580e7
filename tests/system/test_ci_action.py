"""The action's tasks, run as GitHub would run them."""

import json
import re
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from ci_harness import (
    BROKEN,
    CI,
    RATIO,
    Runner,
    Step,
    Stop,
    make_gate,
    make_source,
    patiences,
    runs_in,
    spy_on_patience,
    write_program,
)
from harness import SIM, SOURCE, Sandbox

LIST = ".github/umgate/runners.txt"


@pytest.fixture
def runner(box: Sandbox) -> Runner:
    make_gate(box)
    return Runner(box)


def gate(runner: Runner, label: str = "gpu-1", **variables: object) -> Step:
    return runner.use({"label": label, "tree": "the tree"}, sim_node=label, **variables)


def fleet(runner: Runner, *sent: Step, result: str = "success") -> Step:
    runner.box.write(LIST, "gpu-1\ngpu-2\n")
    runner.download(*sent)
    return runner.use({"task": "fleet", "tree": "the tree", "gate-result": result})


def silent(step: Step) -> list[str]:
    lines = [line for line in step.errors.splitlines() if "sent nothing" in line]
    return [label for label in ("gpu-1", "gpu-2") if any(label in line for line in lines)]


def junit_failures(step: Step) -> int:
    report = ElementTree.parse(step.folder / "junit.xml")
    assert report.findall(".//testcase")
    return len(report.findall(".//failure"))


def test_a_red_job_keeps_its_evidence_and_the_next_job_starts_afresh(runner: Runner) -> None:
    bounds = list((runner.box.folder / "bounds").iterdir())
    red = gate(runner, sim_fault=BROKEN)
    assert red.code == 1, red.log
    assert RATIO in red.errors
    assert RATIO in red.summary
    assert junit_failures(red) > 0
    assert len(runs_in(Path(red.outputs["upload"]))) == 1
    assert not list(red.folder.rglob("latest"))

    green = gate(runner, results=red.folder / "results")
    assert (green.code, green.errors, junit_failures(green)) == (0, "", 0), green.log
    assert len(runs_in(Path(green.outputs["upload"]))) == 1
    exported = json.loads((green.folder / "benchmark.json").read_text())
    assert any(RATIO in entry["name"] for entry in exported)
    assert RATIO in (green.folder / "report.html").read_text()
    assert list((runner.box.folder / "bounds").iterdir()) == bounds


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"sim": "no-driver"}, "no NVIDIA driver"),
        ({"managed_limit": 0}, "--require managed"),
        ({"gpu_count": 2}, "a GPU is missing"),
        ({"thresholds": "absent"}, "'absent' does not exist"),
        ({"size": "large"}, "no test ran"),
    ],
)
def test_a_job_that_measured_too_little_is_red_by_default(
    runner: Runner, variables: dict[str, object], words: str
) -> None:
    step = gate(runner, "gpu-1", **variables)
    assert step.code != 0
    assert words in step.errors, step.log
    assert words in step.summary.replace("\\", "")


@pytest.mark.parametrize("name", ["task", "label", "tree", "patience", "job-minutes"])
def test_inputs_stay_text(runner: Runner, name: str) -> None:
    step = runner.use({"tree": "the tree", name: "$(touch ran) 5%0A\n::notice::hello\n# title"})
    assert step.code == 2
    (command,) = step.commands
    assert "$(touch ran) 5%250A ::notice::hello # title" in command
    assert [line[:4] for line in step.summary.splitlines() if "title" in line] == [" " * 4]
    assert not (runner.box.folder / "ran").exists()


def test_the_runner_list_becomes_a_matrix(runner: Runner) -> None:
    runner.box.write(LIST, "\ufeff# racks\r\ngpu-1\r\n\n  gpu-2 gpus=4 # new\ncloud.t4\tpool")
    entries = [
        {"label": "gpu-1", "machine": "", "gpus": ""},
        {"label": "gpu-2", "machine": "", "gpus": "4"},
        {"label": "cloud.t4", "machine": "cloud.t4", "gpus": ""},
    ]
    assert json.loads(runner.use({"task": "plan"}).outputs["runners"]) == entries
    some = runner.use({"task": "plan", "only": "cloud.t4, gpu-2"})
    assert json.loads(some.outputs["runners"]) == entries[1:]


@pytest.mark.parametrize(
    ("text", "only", "words"),
    [
        ((CI / "runners.txt").read_text(), "", "lists no runner"),
        ("a\nA\n", "", "runners.txt:2: 'A' is listed twice"),
        ("a b\n", "", "runners.txt:1: 'b' is neither"),
        ("a gpus=0\n", "", "'gpus=0' is neither"),
        ('../a"\n', "", "must start with a letter"),
        ("a\n", "b", "'b' is not in"),
    ],
)
def test_a_bad_runner_list_is_refused(runner: Runner, text: str, only: str, words: str) -> None:
    runner.box.write(LIST, text)
    step = runner.use({"task": "plan", "only": only})
    assert (step.code, step.outputs) == (2, {})
    assert words in step.errors


def test_the_fleet_through_an_outage_and_its_reruns(runner: Runner) -> None:
    nobody = fleet(runner, result="cancelled")
    assert (nobody.code, silent(nobody)) == (3, ["gpu-1", "gpu-2"]), nobody.log

    first = gate(runner, "gpu-1")
    offline = fleet(runner, first, result="failure")
    assert (offline.code, silent(offline)) == (3, ["gpu-2"]), offline.log
    assert "sent nothing" in offline.summary

    runner.attempt = 2
    slow = gate(runner, "gpu-2", sim_fault=BROKEN)
    red = fleet(runner, first, slow, result="failure")
    assert (red.code, silent(red)) == (1, []), red.log
    assert RATIO in red.errors

    runner.attempt = 3
    mended = gate(runner, "gpu-2")
    assert mended.outputs["artifact"] != slow.outputs["artifact"]
    green = fleet(runner, first, slow, mended)
    assert (green.code, green.errors) == (0, ""), green.log
    assert len(runs_in(green.folder)) == 2
    assert "`gpu-1` are from attempt 1" in green.summary

    # A job was run again and sent nothing, so only its earlier results are there.
    runner.attempt = 4
    stale = fleet(runner, first, slow, mended, result="failure")
    assert (stale.code, "the gate jobs ended in 'failure'" in stale.errors) == (3, True)


def with_source(runner: Runner) -> Runner:
    return Runner(runner.box, make_source(runner.box) / "ci/action")


def test_with_no_tree_it_builds_and_installs_only_when_asked(runner: Runner) -> None:
    runner = with_source(runner)
    for setup in ("false", "true"):
        step = runner.use({"setup": setup})
        assert step.code == 0, step.log
        for mark in ("set-up", "chosen"):
            assert (runner.box.folder / mark).exists() == (setup == "true")


def test_a_committed_calibration_catches_a_slower_driver(runner: Runner) -> None:
    runner = with_source(runner)
    machine = {"sim": "dual-gpu", "require": "managed,calibration", "thresholds": "bounds"}
    made = runner.use(
        {"task": "calibrate", "label": "gpu-1"}, sim_node="gpu-1", sim_driver="570.1", **machine
    )
    assert made.code == 0, made.log
    files = list(made.folder.glob("*.toml"))
    assert len(files) == 2
    for file in files:
        assert file.name in made.summary
        shutil.copy(file, runner.box.folder / "bounds")
    assert gate(runner, "gpu-1", sim_driver="590.2", **machine).code == 0
    slower = gate(runner, "gpu-1", sim_driver="590.2", sim_fault="slow-fault:1.3", **machine)
    assert slower.code == 1
    assert "570.1" in slower.summary
    assert "590.2" in slower.summary


def test_calibrating_starts_from_the_committed_file(runner: Runner) -> None:
    runner = with_source(runner)
    first = runner.use({"task": "calibrate"}, thresholds="bounds")
    (file,) = first.folder.glob("*.toml")
    committed = Path(shutil.copy(file, runner.box.folder / "bounds"))

    again = runner.use({"task": "calibrate", "scenarios": "pageable"}, thresholds="bounds")
    assert again.code == 0, again.log
    merged = (again.folder / file.name).read_text()
    assert (RATIO in merged, "pageable-in/pinned-in" in merged) == (True, True)
    assert not runs_in(again.folder)
    assert committed.read_text() == file.read_text()

    broken = runner.use({"task": "calibrate"}, thresholds="bounds", sim_fault=BROKEN)
    assert (broken.code, list(broken.folder.glob("*.toml"))) == (1, [])


@pytest.mark.parametrize("task", ["gate", "calibrate"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_cancelled_job_leaves_its_summary_and_no_process(
    runner: Runner, task: str, how: signal.Signals
) -> None:
    stop = Stop(how, lambda: bool(runs_in(runner.temp)))
    step = runner.use({"task": task, "tree": "the tree"}, stop, sim_fault="hang")
    assert step.code == 3, step.log
    assert f"stopped by {how.name}" in step.errors
    assert f"stopped by {how.name}" in step.summary
    assert runs_in(Path(step.outputs["upload"]))
    if task == "gate":
        assert "cold" in step.summary
        assert "cold" in (step.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("inputs", "least", "most"),
    [
        ({}, 40, 40),
        ({"patience": 7}, 7, 7),
        ({"patience": 900, "job-minutes": 10}, 200, 300),
    ],
)
def test_the_patience_reaches_umgate_and_fits_in_the_job(
    runner: Runner, inputs: dict[str, object], least: int, most: int
) -> None:
    step = runner.use({"tree": spy_on_patience(runner.box), **inputs}, patience=40)
    assert step.code == 0, step.log
    (patience,) = patiences(runner.box)
    assert least <= int(patience) <= most


def test_a_broken_machine_is_not_calibrated(runner: Runner) -> None:
    step = with_source(runner).use({"task": "calibrate"}, sim_fault=BROKEN)
    assert (step.code, list(step.folder.glob("*.toml"))) == (1, [])
    assert "not every GPU was calibrated" in step.errors


@pytest.mark.parametrize(
    ("after", "code", "words"),
    [
        ("new", 0, RATIO),
        ("slow-fault:1.3", 1, "something is worse"),
        ("link", 2, "the same toolkit"),
        ("absent", 2, "no bin/nvcc"),
    ],
)
def test_toolkits(runner: Runner, after: str, code: int, words: str) -> None:
    for name in ("old", "new", "slow-fault:1.3"):
        write_program(runner.box, f"{name}/bin/nvcc", "")
    (runner.box.folder / "link").symlink_to("old")
    step = with_source(runner).use({"task": "toolkits", "before": "old", "after": after}, turns=2)
    assert step.code == code, step.log
    assert words in step.summary
    assert bool(step.errors) == (code != 0)


def test_the_manuals_acceptance_fits_the_fleets_artifact(runner: Runner) -> None:
    box, settings = runner.box, ".github/umgate"
    shutil.copytree(box.folder / "bounds", box.folder / settings)
    slow = {"thresholds": settings, "sim_fault": BROKEN}
    merged = fleet(runner, gate(runner, **slow), gate(runner, "gpu-2", **slow), result="failure")
    (commands,) = re.findall(r"gh run download [^`]*", (SOURCE / "docs/ci.md").read_text())
    artifact, upload = merged.outputs["artifact"], merged.outputs["upload"]
    gh = f'gh() {{ [[ $5 == {artifact} ]] && cp -R "{upload}" "$7"; }}'
    done = box.call("bash", "-ec", f'{gh}; umgate() {{ "{SIM}" "$@"; }}; {commands}')
    assert done.code == 0, done.text
    again = gate(runner, **slow)
    assert again.code == 0, again.log
