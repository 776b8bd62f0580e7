"""What the workflows promise, checked on their text."""

import re
import shutil
from pathlib import Path

import pytest
from ci_harness import CI, find_tool
from harness import SOURCE, Sandbox

SHIPPED = sorted((CI / "workflows").glob("*.yml"))
COMPARE = CI / "pull-requests/umgate-compare.yml"
OWN = sorted((SOURCE / ".github/workflows").glob("*.yml"))
ACTIONLINT = find_tool("actionlint")


def block(path: Path, key: str) -> list[str]:
    """The lines under a top-level key."""
    (text,) = re.findall(rf"^{key}:\n((?:  .*\n)+)", path.read_text(), re.MULTILINE)
    return str(text).splitlines()


def test_only_people_with_write_access_can_reach_a_gpu_runner() -> None:
    assert len(SHIPPED) == 3
    for path in SHIPPED:
        events = {line.strip(" :") for line in block(path, "on") if line[2] != " "}
        assert events <= {"workflow_dispatch", "schedule", "push"}, path
    for path in OWN:
        assert set(re.findall(r"runs-on: (.*)", path.read_text())) == {"ubuntu-24.04"}, path


def test_only_the_history_job_can_write_and_no_token_is_left_on_a_runner() -> None:
    writers = []
    for path in [*SHIPPED, *OWN, COMPARE]:
        text = path.read_text()
        assert block(path, "permissions") == ["  contents: read"], path
        assert text.count("actions/checkout@") == text.count("persist-credentials: false"), path
        jobs = re.findall(r"^  (\w+):\n((?:    .*\n)+)", text, re.MULTILINE)
        own = [(name, job) for name, job in jobs if "permissions:" in job]
        assert text.count("permissions:") == 1 + len(own), path
        writers += [(name, re.findall(r"runs-on: (.*)", job)) for name, job in own]
    assert writers == [("history", ["ubuntu-24.04"])]


def test_a_pull_request_never_gets_the_base_repositorys_secrets() -> None:
    assert block(COMPARE, "on") == ["  pull_request:"]
    assert not re.search(r"secrets\.\w|github\.token", COMPARE.read_text())


def test_no_expression_is_spliced_into_a_shell_line() -> None:
    for path in [*SHIPPED, *OWN, COMPARE, CI / "action/action.yml"]:
        for line in re.findall(r"\brun: (.*)", path.read_text()):
            # A script of several lines would escape this check, and belongs in a file.
            assert "${{" not in line and line[0] not in "|>", path


def test_all_are_strict_alike_and_only_one_calibrates() -> None:
    for path in SHIPPED:
        assert block(path, "env") == block(SHIPPED[0], "env")
        assert {"  UMGATE_STRICT: '1'", "  UMGATE_REQUIRE: managed"} <= set(block(path, "env"))
        assert "fail-fast: false" in path.read_text()
    (calibrating,) = [path for path in SHIPPED if "task: calibrate" in path.read_text()]
    assert [line for line in block(calibrating, "on") if line[2] != " "] == ["  workflow_dispatch:"]


def test_a_job_that_may_wait_tells_the_action_its_time_limit() -> None:
    for name in ("umgate.yml", "umgate-calibrate.yml"):
        job = (CI / "workflows" / name).read_text().split("runs-on: ${{ matrix.runner.label }}")[1]
        assert re.findall(r"job-minutes: (\d+)", job) == re.findall(r"minutes: (\d+)", job)[:1]


@pytest.mark.skipif(not ACTIONLINT, reason="actionlint is not installed")
def test_actionlint_passes(box: Sandbox) -> None:
    # As a local action, its inputs and outputs are checked too.
    shutil.copytree(CI / "action", box.folder / "action")
    for path in [*SHIPPED, *OWN, COMPARE]:
        text = path.read_text().replace("YOUR-ORG/umgate/ci/action@main", "./action")
        box.write(f".github/workflows/{path.name}", text)
    (box.folder / ".git").mkdir()
    done = box.call(ACTIONLINT)
    assert done.code == 0, done.text
