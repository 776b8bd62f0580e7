"""The action's task `compare`, on two commits of a repository."""

from xml.etree import ElementTree

import pytest
from ci_harness import EXACT, Runner, Step, commit_benchmarks, git, make_gate, make_origin
from harness import Sandbox


@pytest.fixture
def runner(box: Sandbox) -> Runner:
    make_gate(box)
    make_origin(box, box.folder)
    commit_benchmarks(box, box.folder, 1)
    return Runner(box)


def compare(runner: Runner, **inputs: str) -> Step:
    usual = {"tree": "the tree", "build": "cp benchmarks.sh built", "program": "built", **EXACT}
    return runner.use({"task": "compare", **usual, **inputs}, thresholds="")


@pytest.mark.parametrize(("work", "code"), [(1, 0), (1.2, 1)])
def test_every_report_has_the_jobs_verdict(runner: Runner, work: float, code: int) -> None:
    commit_benchmarks(runner.box, runner.box.folder, work)
    step = compare(runner)
    assert step.code == code, step.log
    assert "| sum/8192 |" in step.summary and ("sum/8192" in step.errors) == bool(code)
    assert len(ElementTree.parse(step.folder / "junit.xml").findall(".//failure")) == code


def test_a_merge_is_held_against_the_base_as_it_stands_now(runner: Runner) -> None:
    box, here = runner.box, runner.box.folder
    git(box, here, "checkout", "-b", "proposal")
    git(box, here, "commit", "--allow-empty", "--message", "Change nothing")
    git(box, here, "checkout", "main")
    commit_benchmarks(box, here, 1.2)
    git(box, here, "merge", "--no-edit", "proposal")
    assert compare(runner).code == 0
    assert compare(runner, before="proposal").code == 1


def test_turns_that_passed_before_a_crash_are_no_report(runner: Runner) -> None:
    crash = 'echo >>turns; (($(wc -l <turns) < 9)) || { echo "::error::obeyed"; exit 7; }'
    commit_benchmarks(runner.box, runner.box.folder, 1, before=crash)
    step = compare(runner)
    assert step.code == 3 and step.errors and "obeyed" not in step.errors, step.log
    assert "sum/8192" not in step.summary and not (step.folder / "junit.xml").exists()


@pytest.mark.parametrize(
    ("inputs", "code", "cause"),
    [
        ({"build": ""}, 2, "'build'"),
        ({"before": "HEAD~9"}, 2, "fetch-depth"),
        ({"before": "HEAD"}, 2, "same commit"),
        ({"build": "false; touch built"}, 3, "base did not build"),
        ({"program": "other"}, 2, "made no other"),
        ({"options": "--no-such-option"}, 2, "nothing was compared"),
    ],
)
def test_what_cannot_be_compared_is_red(
    runner: Runner, inputs: dict[str, str], code: int, cause: str
) -> None:
    commit_benchmarks(runner.box, runner.box.folder, 1)
    step = compare(runner, **inputs)
    assert step.code == code and cause in step.errors, step.log
