"""The action's task `history`, against a repository in a folder."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ci_harness import BROKEN, Runner, Step, git, make_gate, make_origin, write_program
from harness import Sandbox
from test_ci_action import LIST, gate

TOKEN = "a-secret-token"


@pytest.fixture
def runner(box: Sandbox) -> Runner:
    make_gate(box)
    make_origin(box, box.folder)
    box.write(LIST, "gpu-1\ngpu-2\n")
    return Runner(box)


def keep(runner: Runner, *sent: Step, branch: str = "history") -> Step:
    runner.download(*sent)
    return runner.use({"task": "history", "tree": "the tree", "branch": branch, "token": TOKEN})


def kept(box: Sandbox) -> Path:
    shutil.rmtree(box.folder / "kept", ignore_errors=True)
    git(box, box.folder, "clone", "--branch", "history", "origin.git", "kept")
    return box.folder / "kept"


def verdicts(box: Sandbox, label: str) -> list[str]:
    report = box.umgate("report", kept(box) / "results" / label, format="json", thresholds="bounds")
    return [run["verdict"] for run in report.json["runs"]]


def silent_on_page(box: Sandbox) -> list[str]:
    page = (kept(box) / "docs/index.html").read_text()
    return sorted(set(re.findall(r"(gpu-\d)[^<]* sent nothing", page)))


def test_a_night_on_which_no_runner_answers_still_draws_the_page(runner: Runner) -> None:
    step = keep(runner)
    assert (step.code, silent_on_page(runner.box)) == (0, ["gpu-1", "gpu-2"]), step.log


def test_each_run_is_added_once_and_a_silent_runner_is_on_the_page(runner: Runner) -> None:
    box = runner.box
    main = git(box, box.folder / "origin.git", "rev-parse", "main")
    red = gate(runner, sim_fault=BROKEN)
    first = keep(runner, red)
    assert (first.code, first.errors) == (0, ""), first.log
    assert silent_on_page(box) == ["gpu-2"]
    runner.attempt = 2
    assert keep(runner, red, gate(runner), gate(runner, "gpu-2")).code == 0
    assert (verdicts(box, "gpu-1"), verdicts(box, "gpu-2")) == (["fail", "pass"], ["pass"])
    assert git(box, box.folder / "origin.git", "rev-parse", "main") == main
    assert TOKEN not in first.log and box.call("grep", "-r", TOKEN, runner.temp).code == 1


def test_two_runs_that_push_at_once_both_get_in(runner: Runner) -> None:
    box = runner.box
    # Neither push is let through until both have been made from the same commit.
    both = "(($(ls | grep -c pushed-) >= 2))"
    hook = f'touch "pushed-$$"; until {both} || ((SECONDS > 60)); do sleep 0.05; done; {both}\n'
    write_program(box, "origin.git/hooks/pre-receive", hook)
    jobs = [(Runner(box, attempt=n), f"gpu-{n}") for n in (1, 2)]
    with ThreadPoolExecutor() as pool:
        steps = list(pool.map(lambda job: keep(job[0], gate(*job)), jobs))
    assert [step.code for step in steps] == [0, 0], [step.log for step in steps]
    assert (verdicts(box, "gpu-1"), verdicts(box, "gpu-2")) == (["pass"], ["pass"])
    assert silent_on_page(box) == []


def test_results_that_cannot_be_read_do_not_spoil_the_history(runner: Runner) -> None:
    sent = [gate(runner, label) for label in ("gpu-1", "gpu-2")]
    next(sent[1].folder.rglob("cold.json")).write_text("{")
    step = keep(runner, *sent)
    assert step.code == 3 and "gpu-2" in step.errors, step.log
    assert [path.name for path in (kept(runner.box) / "results").iterdir()] == ["gpu-1"]


@pytest.mark.parametrize(("branch", "code"), [("main", 2), ("", 2), ("a b", 2), ("guarded", 3)])
def test_a_branch_that_cannot_take_it_is_left_alone(runner: Runner, branch: str, code: int) -> None:
    box = runner.box
    write_program(box, "origin.git/hooks/update", "[[ $1 != */guarded ]]\n")
    before = git(box, box.folder / "origin.git", "show-ref")
    step = keep(runner, gate(runner), branch=branch)
    assert step.code == code and f"'{branch}'" in step.errors, step.log
    assert git(box, box.folder / "origin.git", "show-ref") == before
