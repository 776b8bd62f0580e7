"""The docs keep step with the program."""

import re

import pytest
from harness import SOURCE, Sandbox

PAGES = [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]


def page(name: str) -> str:
    return (SOURCE / name).read_text()


def test_every_command_and_shared_option_is_listed(box: Sandbox) -> None:
    reference = page("docs/commands.md")
    commands = re.findall(r"^  ([a-z]+) ", box.umgate("--help").out, re.MULTILINE)
    assert set(re.findall(r"^\| `umgate (\w+)", reference, re.MULTILINE)) == set(commands)
    helps = (box.umgate(command, "--help").out for command in commands)
    shared = "".join(text.partition("Shared options")[2] for text in helps)
    listed = set(re.findall(r"^\| `(--[a-z-]+)`", reference, re.MULTILINE))
    assert listed == {"--format", *re.findall(r"^  (--[a-z-]+)", shared, re.MULTILINE)}


def test_the_readmes_output_is_the_recorded_runs(box: Sandbox) -> None:
    output = box.umgate("check", SOURCE / "examples" / "h100-run").out
    real = [line.split() for line in output.splitlines()]
    shown = page("README.md").split("```text\n")[1].split("```")[0].splitlines()
    assert len(shown) > 5
    assert [line for line in shown if line.split() not in real] == []


@pytest.mark.parametrize("name", [str(path.relative_to(SOURCE)) for path in PAGES])
def test_links_lead_somewhere(name: str) -> None:
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        path = (SOURCE / name).parent / target if target else SOURCE / name
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert name == "README.md" or f"({name})" in page("README.md")
