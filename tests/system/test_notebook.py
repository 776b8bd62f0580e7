"""The cells of examples/colab.ipynb, in order, on the simulator."""

import json
import os
import sys

import pytest
from harness import SIM, SOURCE, Outcome, Sandbox, ctest_file

NOTEBOOK = json.loads((SOURCE / "examples" / "colab.ipynb").read_text())
CELLS = {c["id"]: "".join(c["source"]) for c in NOTEBOOK["cells"] if c["cell_type"] == "code"}

# A cell shows what it is given, and this prints it.
DISPLAY = """
from pathlib import Path
display, Markdown = print, str
def SVG(filename): return Path(filename).read_text()
"""


def make_repository(box: Sandbox) -> None:
    """A copy of umgate whose build is already done. Its scripts/run is the real one."""
    box.write("origin/scripts/run", (SOURCE / "scripts" / "run").read_text()).chmod(0o755)
    box.write("origin/scripts/tools.sh", 'cd "$(dirname "$0")/.."\nbuild_fast() { :; }\n')
    results = box.folder / "umgate" / "build" / "umgate-results"
    box.write("origin/build/CTestTestfile.cmake", ctest_file(str(results), "cold", "latency"))
    (box.folder / "origin/build/bin").mkdir()
    (box.folder / "origin/build/bin/umgate").symlink_to(SIM)
    git = ("git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (["init"], ["add", "--force", "."], ["commit", "--no-gpg-sign", "-m", "built"]):
        assert box.call(*git, *words).code == 0


def run_cell(box: Sandbox, name: str, **variables: object) -> Outcome:
    cell = CELLS[name]
    words = ("bash", "-c", cell.removeprefix("%%bash\n"))
    if not cell.startswith("%%bash\n"):
        words = (sys.executable, "-c", cell)
    return box.call(*words, results="", size="64KiB", CUDA_VISIBLE_DEVICES="0", **variables)


def test_the_cells_publish_a_lesson_and_check_it(
    box: Sandbox, monkeypatch: pytest.MonkeyPatch
) -> None:
    make_repository(box)
    box.write("IPython/display.py", DISPLAY)
    first, *rest = CELLS
    unset = run_cell(box, rest[0], SOURCE="")
    assert unset.code != 0 and "set it in the cell above" in unset.err

    monkeypatch.setenv("SOURCE", "")
    exec(CELLS[first].replace('""', repr((box.folder / "origin").as_uri()), 1), {})
    assert os.environ["SOURCE"].startswith("file://")
    shown = {}
    for name in rest:
        done = run_cell(box, name)
        assert done.code == 0, (name, done.text)
        shown[name] = done.out
    assert "umgate.cold" in shown["gate"] and "umgate.latency" not in shown["gate"]
    assert shown["show"].startswith("<svg") and "| cold/prefetched |" in shown["show"]
    assert "](times.svg)" not in shown["show"] and "verdict: pass" in shown["check"]

    slower = run_cell(box, "check", sim_fault="slow-fault:3")
    assert slower.code == 1 and "cold/prefetched no longer holds" in slower.out
