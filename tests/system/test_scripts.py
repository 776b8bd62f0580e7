"""The set-up scripts, in a copy of the checkout, with stand-ins for what would install or build."""

import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import SIM, SOURCE, UMGATE, Outcome, Sandbox, ctest_file

BASIC_TOOLS = "bash basename cat cmp cp dirname env head mkdir rm sed sort tail uname"


@dataclass
class Machine:
    """Has Debian's package tools, root and CUDA 12.4, until a test changes that."""

    box: Sandbox

    def tool(self, name: str, script: str) -> None:
        self.box.write(f"path/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def logged_tool(self, name: str, script: str = "") -> None:
        self.tool(name, f'echo "{name} $*" >> "{self.box.folder}/log"\n{script}')

    def conda(self) -> None:
        self.logged_tool("micromamba", 'mkdir -p "$3"')

    def remove(self, name: str) -> None:
        (self.box.folder / "path" / name).unlink()

    def lacks(self, package: str) -> None:
        self.tool("dpkg-query", f'[ "$4" != {package} ] && echo installed')

    @property
    def log(self) -> str:
        return (self.box.folder / "log").read_text()

    def call(self, script: str, *words: str, **variables: object) -> Outcome:
        unset = dict.fromkeys(["CUDACXX", "MAMBA_EXE", "CONDA_EXE"], "")
        places = {"PATH": self.box.folder / "path", "CUDA_PATH": self.box.folder / "none"}
        script = f"check out/scripts/{script}"
        return self.box.call(self.box.folder / script, *words, **unset, **places, **variables)


@pytest.fixture
def machine(box: Sandbox) -> Machine:
    checkout = box.folder / "check out"
    shutil.copytree(SOURCE / "scripts", checkout / "scripts")
    shutil.copy(SOURCE / "environment.yml", checkout)
    box.write("log", "")
    made = Machine(box)
    made.tool("id", "echo 0")
    made.tool("nvcc", "echo 'Cuda compilation tools, release 12.4, V12.4.131'")
    made.lacks("nothing")
    made.logged_tool("apt-get")
    for name in [*BASIC_TOOLS.split(), "ctest"]:
        (box.folder / "path" / name).symlink_to(str(shutil.which(name)))
    return made


def test_setup_installs_only_what_is_missing(machine: Machine) -> None:
    machine.lacks("libgtest-dev")
    assert machine.call("setup").code == 0
    assert machine.log == ""
    done = machine.call("setup", "--tests")
    assert done.code == 0
    assert "installing with apt-get: libgtest-dev\n" in done.err
    assert machine.log.endswith("--no-install-recommends libgtest-dev\n")


def test_setup_uses_sudo(machine: Machine) -> None:
    machine.lacks("cmake")
    machine.tool("id", "echo 1000")
    machine.logged_tool("sudo")
    assert machine.call("setup").code == 0
    assert machine.log.splitlines()[-1].startswith("sudo env ")
    assert machine.log.endswith(" cmake\n")


@pytest.mark.parametrize(
    ("problem", "complaint"),
    [
        ("no toolkit", "found no CUDA Toolkit"),
        ("old toolkit", "is from CUDA 11.8"),
        ("no root", "only root can do this: apt-get install libfmt-dev"),
        ("no apt", "has no apt-get"),
    ],
)
def test_setup_turns_to_conda(machine: Machine, problem: str, complaint: str) -> None:
    machine.lacks("libfmt-dev")
    if problem == "no toolkit":
        machine.remove("nvcc")
    elif problem == "old toolkit":
        machine.tool("nvcc", "echo 'Cuda compilation tools, release 11.8, V11.8.89'")
    elif problem == "no root":
        machine.tool("id", "echo 1000")
        machine.tool("sudo", "exit 1")
    else:
        machine.remove("apt-get")

    stuck = machine.call("setup")
    assert stuck.code == 1
    assert complaint in stuck.err
    assert "found no micromamba" in stuck.err

    machine.conda()
    for _ in range(2):
        assert machine.call("setup").code == 0
    (only_call,) = machine.log.splitlines()
    # With `env create`, conda would consult Anaconda's channels whatever the file says.
    assert only_call.startswith("micromamba create ")
    assert " --override-channels --channel conda-forge cuda-version=12.9 cuda-nvcc " in only_call
    assert only_call.endswith(" pytest")
    assert "#" not in only_call


def test_failed_conda_install_is_tried_again(machine: Machine) -> None:
    machine.remove("nvcc")
    machine.logged_tool("micromamba", 'mkdir -p "$3"; exit 1')
    assert machine.call("setup").code == 1
    machine.conda()
    assert machine.call("setup").code == 0
    assert len(machine.log.splitlines()) == 2


@pytest.fixture
def built(machine: Machine) -> Machine:
    """With a build tree in which the program is the simulator."""
    machine.logged_tool("cmake")
    checkout = machine.box.folder / "check out"
    (checkout / "examples").symlink_to(SOURCE / "examples")
    machine.box.write("check out/build/CTestTestfile.cmake", ctest_file("results"))
    (checkout / "build/bin").mkdir()
    for name in ("umgate", "umgate-sim"):
        (checkout / "build/bin" / name).symlink_to(SIM)
    return machine


def test_run_with_no_gpu_shows_the_recorded_run(built: Machine) -> None:
    done = built.call("run", "-L", "quick", sim="no-driver")
    assert done.code == 0, done.text
    reason, _, example = done.out.partition("Nothing was measured")[2].partition("recorded run")
    assert "driver" in reason
    assert "H100" in example
    assert "verdict: pass" in example

    strict = built.call("run", "-L", "quick", sim="no-driver", strict=1)
    assert strict.code != 0
    assert "recorded run" not in strict.out


def test_run_gives_the_gates_verdict(built: Machine) -> None:
    settings = {"CUDA_VISIBLE_DEVICES": "0", "size": "64KiB"}
    healthy = built.call("run", "-R", "pageable", **settings)
    assert healthy.code == 0, healthy.text
    assert "recorded run" not in healthy.out
    assert built.call("run", "-R", "pageable", sim_fault="corrupt", **settings).code != 0


def test_run_stops_at_a_failed_build(built: Machine) -> None:
    built.tool("cmake", 'echo "chatter of $1"; [ "$1" != --build ]')
    done = built.call("run", "-R", "pageable")
    assert done.code != 0
    assert "umgate.info" not in done.out
    # Only the step that failed is heard.
    assert "chatter of --build" in done.err
    assert "chatter of --preset" not in done.text


def test_the_demo_catches_a_simulated_regression(built: Machine) -> None:
    for _ in range(2):
        done = built.call("demo", managed_limit=0, sim="no-driver")
        assert done.code == 0, done.text
    assert "SIMULATED" in done.out.splitlines()[0]
    for words in ("cold/", "580.65", "590.44", "caught the simulated regression"):
        assert words in done.out
    assert "--target umgate-sim" in built.log


def test_the_demo_fails_if_the_gate_stays_green(built: Machine) -> None:
    program = built.box.folder / "check out/build/bin/umgate-sim"
    program.unlink()
    program.symlink_to(str(shutil.which("true")))
    done = built.call("demo")
    assert (done.code, "caught" in done.out) == (1, False)


def test_glibc_check(box: Sandbox) -> None:
    def check(limit: str, file: Path) -> Outcome:
        with tarfile.open(box.folder / "a.tar", "w") as tarball:
            tarball.add(file, f"top/with space/{file.name}")
        return box.call(SOURCE / "scripts/check-glibc", limit, "a.tar")

    needed = check("99", UMGATE)
    assert needed.code == 0, needed.text
    assert check(needed.out.split()[-1], UMGATE).code == 0
    # As text, 2.9 would come after every version in use.
    assert "newer than 2.9" in check("2.9", UMGATE).err
    assert check("2.9", UMGATE).code == 1
    assert check("99", SOURCE / "environment.yml").code == 1
