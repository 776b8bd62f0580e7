"""The shipped workflows, unchanged, under nektos/act on the simulator.

act opens a socket to a public address as it starts, so it runs only in a network namespace of its
own, where there is no route to anywhere.
"""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from ci_harness import (
    BROKEN,
    CI,
    EXACT,
    RATIO,
    commit_benchmarks,
    find_tool,
    git,
    make_gate,
    make_origin,
    make_source,
    run_script,
    runs_in,
    write_program,
)
from harness import Sandbox

ACT = find_tool("act")

# Stand-ins for GitHub's artifact actions. An artifact is a folder under $ARTIFACTS.
ARTIFACT_ACTION = """
name: stand-in
description: stand-in
inputs:
  name: {{description: name}}
  path: {{description: path, required: true}}
  pattern: {{description: pattern}}
  merge-multiple: {{description: merge}}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{{{ inputs.name }}}}
        FOLDER: ${{{{ inputs.path }}}}
        PATTERN: ${{{{ inputs.pattern }}}}
        MERGE: ${{{{ inputs.merge-multiple }}}}
      run: {script}
"""
# GitHub refuses a second artifact of the same name.
UPLOAD = 'mkdir "$ARTIFACTS/$NAME" && cp -RL "$FOLDER/." "$ARTIFACTS/$NAME"'
DOWNLOAD = (
    'shopt -s nullglob; test "$MERGE" = true; mkdir -p "$FOLDER"; '
    'for each in "$ARTIFACTS"/$PATTERN; do cp -R "$each/." "$FOLDER"; done'
)


@pytest.fixture(scope="module")
def isolated() -> list[str]:
    """The words that start a command in a new network namespace."""
    if not ACT:
        pytest.skip("act is not installed; .ci/test-tools.yml names it")
    for words in (["unshare", "-n"], ["unshare", "-n", "--map-root-user"]):
        if shutil.which("unshare") and subprocess.run([*words, "true"]).returncode == 0:
            return words
    pytest.skip("act was not run, since no network namespace can be made here")


@dataclass
class Workflow:
    """One run of a workflow."""

    code: int
    log: str
    artifacts: Path

    @property
    def jobs(self) -> dict[str, str]:
        """Each job's last word: succeeded or failed."""
        ends = re.findall(r"^\[[^/\]]+/(.*?) *\] .*Job (succeeded|failed)$", self.log, re.MULTILINE)
        return dict(ends)

    @property
    def errors(self) -> str:
        return "\n".join(line for line in self.log.splitlines() if "::error" in line)

    def artifact(self, name: str) -> Path:
        return self.artifacts / f"umgate-{name}-attempt-1"


@dataclass
class Repository:
    """A user's repository, set up as docs/ci.md says, with one runner."""

    box: Sandbox
    isolated: list[str]
    runs: int = 0

    @property
    def settings(self) -> Path:
        return self.box.folder / "repository/.github/umgate"

    def run(self, workflow: str, *options: str, **variables: object) -> Workflow:
        """Sends the one event that the workflow has besides a schedule and a push."""
        event = "pull_request" if workflow == "umgate-compare" else "workflow_dispatch"
        folder = self.box.folder
        self.runs += 1
        artifacts = folder / f"artifacts-{self.runs}"
        artifacts.mkdir()
        done = run_script(
            self.box,
            *(*self.isolated, ACT, event, "--directory", folder / "repository"),
            *("--workflows", f".github/workflows/{workflow}.yml", *options),
            *("-P", "ubuntu-24.04=-self-hosted", "-P", "gpu-01=-self-hosted"),
            *("--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-"),
            *("--local-repository", f"YOUR-ORG/umgate@main={folder}/source"),
            *("--local-repository", f"actions/upload-artifact@v6={folder}/upload"),
            *("--local-repository", f"actions/download-artifact@v7={folder}/download"),
            ARTIFACTS=artifacts,
            HOME=folder,
            XDG_CACHE_HOME=folder / "cache",
            XDG_CONFIG_HOME=folder / "config",
            ACT_DISABLE_VERSION_CHECK=1,
            # No engine listens there, so act cannot reach this machine's.
            DOCKER_HOST=f"unix://{folder}/no-docker",
            # act would otherwise ask `gh` for the user's token.
            GITHUB_TOKEN="none",
            **variables,
        )
        return Workflow(done.code, done.text, artifacts)


@pytest.fixture
def repository(box: Sandbox, isolated: list[str]) -> Repository:
    make_gate(box)
    make_source(box)
    box.write("upload/action.yml", ARTIFACT_ACTION.format(script=UPLOAD))
    box.write("download/action.yml", ARTIFACT_ACTION.format(script=DOWNLOAD))
    made = Repository(box, isolated)
    shutil.copytree(CI / "workflows", made.settings.parent / "workflows")
    shutil.copytree(box.folder / "bounds", made.settings)
    (made.settings / "runners.txt").write_text((CI / "runners.txt").read_text() + "gpu-01\n")
    return made


def test_green(repository: Repository) -> None:
    run = repository.run("umgate")
    assert run.code == 0, run.log
    assert run.jobs == dict.fromkeys(["plan", "gate gpu-01", "fleet"], "succeeded")
    assert run.errors == ""
    assert len(runs_in(run.artifact("fleet") / "results/gpu-01")) == 1
    assert RATIO in (run.artifact("fleet") / "report.html").read_text()


@pytest.mark.parametrize(
    ("variables", "words"),
    [({"sim_fault": BROKEN}, RATIO), ({"sim": "no-driver"}, "no NVIDIA driver")],
    ids=["regression", "no-driver"],
)
def test_red(repository: Repository, variables: dict[str, str], words: str) -> None:
    run = repository.run("umgate", **variables)
    assert run.code != 0, run.log
    assert run.jobs == {"plan": "succeeded", "gate gpu-01": "failed", "fleet": "failed"}, run.log
    assert words in run.errors
    assert words in (run.artifact("gate-gpu-01") / "gpu-01/attempt-1/report.html").read_text()
    assert words in (run.artifact("fleet") / "report.html").read_text()


def test_a_calibration_from_the_workflow_catches_a_small_loss(repository: Repository) -> None:
    made = repository.run("umgate-calibrate", "--input", "scenarios=cold")
    assert made.jobs == dict.fromkeys(["plan", "calibrate gpu-01"], "succeeded"), made.log
    (file,) = made.artifact("calibration-gpu-01").glob("*.toml")
    shutil.copy(file, repository.settings)
    slower = repository.run("umgate", sim_fault="slow-fault:1.3")
    assert slower.jobs["gate gpu-01"] == "failed", slower.log
    assert RATIO in slower.errors


def test_a_slower_toolkit_is_red(repository: Repository) -> None:
    options = []
    for side, name in (("before", "old"), ("after", "slow-fault:1.3")):
        toolkit = write_program(repository.box, f"{name}/bin/nvcc", "").parents[1]
        options += ["--input", f"{side}={toolkit}"]
    run = repository.run("umgate-toolkits", *options, turns=2)
    assert run.jobs == {"plan": "succeeded", "toolkits gpu-01": "failed"}, run.log
    assert "something is worse" in run.errors
    (comparison,) = run.artifact("toolkits-gpu-01").glob("*/comparison.md")
    assert "cold:cold" in comparison.read_text()


def test_the_history_branch_keeps_a_red_run(repository: Repository) -> None:
    box = repository.box
    origin = make_origin(box, box.folder / "repository")
    run = repository.run("umgate", "--var", "UMGATE_HISTORY_BRANCH=history", sim_fault=BROKEN)
    assert (run.jobs["fleet"], run.jobs["history"]) == ("failed", "succeeded"), run.log
    git(box, box.folder, "clone", "--branch", "history", origin, "kept")
    assert RATIO in (box.folder / "kept/docs/index.html").read_text()
    assert box.umgate("report", "kept/results", "--gate", thresholds="bounds").code == 1


def test_a_slower_pull_request_is_red_and_a_forks_stays_off_the_runner(
    repository: Repository,
) -> None:
    box, checkout = repository.box, repository.box.folder / "repository"
    text = (CI / "pull-requests/umgate-compare.yml").read_text()
    for name, value in EXACT.items():
        text = text.replace(f"{name}: ''", f"{name}: '{value}'")
    (checkout / ".github/workflows/umgate-compare.yml").write_text(text)
    make_origin(box, checkout)
    for work in (1, 1.5):
        commit_benchmarks(box, checkout, work)

    def propose(source: str, runner: str) -> Workflow:
        event = {"pull_request": {"head": {"repo": {"full_name": source}}}}
        return repository.run(
            "umgate-compare",
            *("--eventpath", str(box.write("event.json", json.dumps(event)))),
            *("--var", f"UMGATE_RUNNER={runner}", "--env", "GITHUB_REPOSITORY=our/library"),
            thresholds="",
        )

    for run in (propose("a/fork", ""), propose("our/library", "gpu-01")):
        assert run.jobs == {"compare": "failed"} and "sum/8192" in run.errors, run.log
        assert "<failure" in (run.artifact("compare-runner") / "junit.xml").read_text()
    skipped = propose("a/fork", "gpu-01")
    assert (skipped.code, skipped.jobs) == (0, {}), skipped.log
