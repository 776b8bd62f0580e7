"""The docs keep step with the program."""

import re
import shlex
import shutil

import pytest
from harness import BUILD, SIM, SOURCE, Sandbox

PAGES = [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]
ELSEWHERE = [SOURCE / "bench" / "README.md", SOURCE / "tests" / "simulator" / "README.md"]
BENCHMARKS = BUILD / "benchmarks" / "umgate-plain-benchmarks"
OTHER_PROGRAMS_OPTIONS = {"--help", "--json", "--jsonbin", "--interactive-debug-mode"}


def page(name: str) -> str:
    return (SOURCE / name).read_text()


def test_every_command_is_listed_and_every_option_named_exists(box: Sandbox) -> None:
    commands = re.findall(r"^  ([a-z]+) ", box.umgate("--help").out, re.MULTILINE)
    listed = re.findall(r"^\| `umgate (\w+)", page("docs/commands.md"), re.MULTILINE)
    assert listed == commands
    helps = "".join(box.umgate(command, "--help").out for command in commands)
    known = set(re.findall(r"^  (--[a-z-]+)", helps, re.MULTILINE)) | OTHER_PROGRAMS_OPTIONS
    for path in PAGES:
        assert set(re.findall(r"`(--[a-z-]+)[ `=]", path.read_text())) <= known, path.name


def test_the_readmes_output_is_the_recorded_runs(box: Sandbox) -> None:
    command, *shown = page("README.md").split("```text\n$ ")[1].split("```")[0].splitlines()
    (box.folder / "examples").symlink_to(SOURCE / "examples")
    real = box.umgate(*command.split()[1:]).out.splitlines()
    assert len(shown) > 3
    assert [line for line in shown if line not in real] == []


@pytest.mark.parametrize("name", ["README", "docs/comparing", "docs/publishing", "docs/reports"])
def test_the_umgate_commands_that_a_page_shows_work(box: Sandbox, name: str) -> None:
    """The other pages' commands are run by the tests of their topics."""
    recorded = SOURCE / "examples"
    for folder in ("results/run", "fleet/node1/run", "build/umgate-results/run", "h100-results"):
        shutil.copytree(recorded / "h100-run", box.folder / folder)
    (box.results / "latest").symlink_to("run")
    shutil.copytree(recorded / "h100-run", box.folder / "t4-results")
    for side, driver in (("old", "580"), ("new", "595")):
        shutil.copytree(recorded / "h100-drivers" / driver, box.folder / side)
    programs = {"base/bin/umgate": SIM, "base/bench": BENCHMARKS, "head/bench": BENCHMARKS}
    for path, program in programs.items():
        (box.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (box.folder / path).symlink_to(program)
    box.write("lesson.md", "<!-- umgate:begin -->\n<!-- umgate:end -->\n")
    (box.folder / "thresholds").mkdir()

    blocks = "".join(re.findall(r"```sh\n(.*?)```", page(f"{name}.md"), re.DOTALL))
    lines = re.findall(r"^(?:build/bin/)?umgate (.*)", blocks, re.MULTILINE)
    assert lines
    for line in lines:
        words = shlex.split(line, comments=True)
        # Simulating the default size is slow, and stored runs have their own.
        small = {"size": "64KiB", "max_time": 0} if words[0] in ("run", "calibrate") else {}
        run = box.sim(*words, results="umgate-results", **small)
        assert run.code != 2, (line, run.text)


@pytest.mark.parametrize("name", [str(path.relative_to(SOURCE)) for path in PAGES + ELSEWHERE])
def test_links_lead_somewhere(name: str) -> None:
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        path = (SOURCE / name).parent / target if target else SOURCE / name
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert name == "README.md" or f"({name})" in page("README.md")
