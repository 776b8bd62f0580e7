"""A tiny gate for the scripts in ci/ to run, and a stand-in for GitHub's runner."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, SIM, SOURCE, Outcome, Sandbox, ctest_file

CI = SOURCE / "ci"
RATIO = "cold/prefetched"
# Takes cold/prefetched to about 1.
BROKEN = "prefetch-ignored"


def make_gate(box: Sandbox) -> Path:
    """A tree with one scenario, and a thresholds folder, `bounds`, that judges it."""
    box.write(
        "bounds/tiny.toml",
        f'format = 1\nsize = "64KiB"\n[ratios]\n"{RATIO}" = {{ min = 2, basis = "reasoned", '
        'source = "cold pages cross the link" }\n',
    )
    tree = box.write("the tree/CTestTestfile.cmake", ctest_file("umgate-results", "cold")).parent
    (tree / "bin").mkdir()
    (tree / "bin/umgate").symlink_to(SIM)
    return tree


def make_source(box: Sandbox) -> Path:
    """Puts ci/ in a project that builds in no time, beside the tree of `make_gate`. Its umgate
    measures one scenario, and has the fault that the toolkit's folder is named for."""
    shutil.copytree(CI, box.folder / "source/ci")
    write_program(
        box,
        "source/umgate.in",
        'toolkit="@CUDAToolkit_ROOT@"\n'
        "[[ $toolkit == *:* ]] && export UMGATE_SIM_FAULT=${toolkit##*/}\n"
        '[[ $1 == run ]] && set -- "$@" cold\n'
        '[[ $1 == calibrate ]] && set -- "$@" --runs 1\n'
        '[[ $1 == calibrate && $* != *--scenarios* ]] && set -- "$@" --scenarios cold\n'
        f'exec "{SIM}" "$@"\n',
    )
    box.write(
        "source/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.22)\nproject(quick NONE)\n"
        "configure_file(umgate.in program @ONLY)\n"
        f'configure_file("{box.folder}/the tree/CTestTestfile.cmake" . COPYONLY)\n'
        "add_custom_target(umgate COMMAND ${CMAKE_COMMAND} -E copy program bin/umgate)\n",
    )
    write_program(box, "source/scripts/setup", f'touch "{box.folder}/set-up"\n')
    box.write("source/scripts/tools.sh", f'use_toolchain() {{ touch "{box.folder}/chosen"; }}\n')
    return box.folder / "source"


def spy_on_patience(box: Sandbox) -> Path:
    """Makes the tree of `make_gate` note the patience of each `umgate run`, for `patiences`."""
    note = f'[[ $1 == run ]] && echo "${{UMGATE_PATIENCE:-default}}" >>"{box.folder}/patiences"\n'
    spy = write_program(box, "spy", f'{note}exec "{SIM}" "$@"\n')
    return box.write("the tree/CTestTestfile.cmake", ctest_file("out", "cold", program=spy)).parent


def patiences(box: Sandbox) -> list[str]:
    return (box.folder / "patiences").read_text().split()


def find_tool(name: str) -> str | None:
    """A program of .ci/test-tools.yml, from where CI installs it or else from the PATH."""
    return shutil.which(name, path=f"{SOURCE}/.env/test-tools/bin:{os.environ['PATH']}")


@dataclass
class Stop:
    """A signal for a script's top process alone, as GitHub's runner sends it, and its moment."""

    how: signal.Signals
    when: Callable[[], bool]


def session_members(session: int) -> list[int]:
    """The live processes of a session. Zombies only wait for init."""
    members = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, its_session = path.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session and state != "Z":
                members.append(int(path.parent.name))
    return members


def run_and_stop(
    box: Sandbox, stop: Stop, words: list[str], variables: dict[str, object]
) -> Outcome:
    """Fails the test if any process outlives the script."""
    log = box.folder / "stopped.log"
    with log.open("w") as stream:
        script = subprocess.Popen(
            # A test that was started in the background would pass on that it ignores SIGINT.
            ["env", "--default-signal", *words],
            cwd=box.folder,
            env=box.environment(variables),
            stdout=stream,
            stderr=stream,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 120
        while not stop.when():
            assert script.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        script.send_signal(stop.how)
        code = script.wait(timeout=120)
        assert session_members(script.pid) == [], log.read_text()
    finally:
        for member in session_members(script.pid):
            with suppress(ProcessLookupError):
                os.kill(member, signal.SIGKILL)
    return Outcome(code, log.read_text(), "")


def run_script(box: Sandbox, *words: object, **variables: object) -> Outcome:
    """The last word may be a `Stop`, which then ends the script early."""
    variables = {
        "CUDA_VISIBLE_DEVICES": "0,1",
        "size": "64KiB",
        # With a folder, every process would read the shipped files too.
        "thresholds": "bounds/tiny.toml",
        "results": "",
        "SLURM_JOB_ID": "",
        **variables,
    }
    if isinstance(words[-1], Stop):
        return run_and_stop(box, words[-1], [str(word) for word in words[:-1]], variables)
    return box.call(*words, **variables)


def write_program(box: Sandbox, name: str, text: str) -> Path:
    path = box.write(name, "#!/usr/bin/env bash\n" + text)
    path.chmod(0o755)
    return path


def git(box: Sandbox, folder: Path, *words: object) -> str:
    who = ("-c", "user.name=test", "-c", "user.email=test@invalid", "-c", "commit.gpgsign=false")
    done = box.call("git", "-C", folder, *who, *words)
    assert done.code == 0, done.text
    return done.out


def make_origin(box: Sandbox, checkout: Path) -> Path:
    """Makes `checkout` a repository with one commit, and returns the bare one that it came from."""
    origin = box.folder / "origin.git"
    git(box, box.folder, "init", "--bare", origin)
    git(box, checkout, "init")
    git(box, checkout, "checkout", "-b", "main")
    git(box, checkout, "commit", "--allow-empty", "--message", "Start")
    git(box, checkout, "remote", "add", "origin", origin)
    git(box, checkout, "push", "origin", "main")
    return origin


# Makes the benchmarks of `commit_benchmarks` quick, and their verdict rest on no real time.
EXACT = {"options": "--metric values", "arguments": "--benchmark_filter=^sum/(4096|8192)$"}


def commit_benchmarks(box: Sandbox, checkout: Path, work: float, before: str = "") -> None:
    """A CMake project that builds `benchmarks`, whose sum/8192 does `work` times its usual work."""
    (plain,) = BUILD.rglob("umgate-plain-benchmarks")
    script = f'{before}\nMORE_WORK="8192 {work}" exec "{plain}" "$@"\n'
    write_program(box, str(checkout / "benchmarks.sh"), script)
    (checkout / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user NONE)\n"
        "configure_file(benchmarks.sh benchmarks COPYONLY)\n"
    )
    git(box, checkout, "add", "CMakeLists.txt", "benchmarks.sh")
    git(box, checkout, "commit", "--allow-empty", "--message", "Change the work")


def runs_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.rglob("cold.json"))


@dataclass
class Step:
    """What GitHub would make of one use of the action."""

    code: int
    log: str
    summary: str
    outputs: dict[str, str]

    @property
    def folder(self) -> Path:
        return Path(self.outputs["folder"])

    @property
    def commands(self) -> list[str]:
        """The lines of the log that the runner would obey."""
        obeyed = []
        resume = None
        for line in map(str.lstrip, self.log.splitlines()):
            if resume:
                resume = None if line == resume else resume
            elif line.startswith("::stop-commands::"):
                resume = f"::{line.split('::')[2]}::"
            elif line.startswith("::") or "##[" in line:
                obeyed.append(line)
        assert resume is None, "commands stay off for the rest of the job"
        return obeyed

    @property
    def errors(self) -> str:
        return "\n".join(line for line in self.commands if line.startswith("::error"))


@dataclass
class Runner:
    """A persistent runner, which cleans nothing between jobs."""

    box: Sandbox
    action: Path = CI / "action"
    attempt: int = 1

    @property
    def temp(self) -> Path:
        path = self.box.folder / "runner temp"
        path.mkdir(exist_ok=True)
        return path

    def use(self, inputs: dict[str, object], *stop: Stop, **variables: object) -> Step:
        """Takes the defaults and the variables' names from action.yml, so that it is tested too."""
        text = (self.action / "action.yml").read_text()
        defaults = dict(re.findall(r"^  (\S+):\n.*\n    default: '?(.*?)'?$", text, re.MULTILINE))
        assert inputs.keys() <= defaults.keys()
        passed = re.findall(r"(INPUT_\w+): \$\{\{ inputs\.(\S+) }}", text)
        files = Path(tempfile.mkdtemp(dir=self.temp))
        for name in ("summary", "output"):
            (files / name).touch()
        (line,) = re.findall(r"^      run: (.*)", text, re.MULTILINE)
        (files / "step").write_text(line + "\n")
        done = run_script(
            self.box,
            "bash",
            files / "step",
            *stop,
            GITHUB_ACTION_PATH=self.action,
            GITHUB_OUTPUT=files / "output",
            GITHUB_RUN_ATTEMPT=self.attempt,
            GITHUB_RUN_ID=7,
            GITHUB_STEP_SUMMARY=files / "summary",
            GITHUB_SERVER_URL="file://",
            RUNNER_TEMP=self.temp,
            **{variable: inputs.get(name, defaults[name]) for variable, name in passed},
            **variables,
        )
        outputs = dict(line.split("=", 1) for line in (files / "output").read_text().splitlines())
        return Step(done.code, done.text, (files / "summary").read_text(), outputs)

    def download(self, *steps: Step) -> None:
        """Merges the steps' artifacts where action.yml tells download-artifact to."""
        text = (self.action / "action.yml").read_text()
        (pattern,) = re.findall(r"pattern: (\S+)\*", text)
        (name,) = re.findall(r"path: \$\{\{ runner.temp }}/(.*)", text)
        name = name.replace("${{ github.run_id }}", "7")
        name = name.replace("${{ github.run_attempt }}", str(self.attempt))
        for step in steps:
            assert step.outputs["artifact"].startswith(pattern)
            shutil.copytree(step.outputs["upload"], self.temp / name, dirs_exist_ok=True)
