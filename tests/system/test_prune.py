"""`umgate prune`, which removes old runs and nothing else."""

import shutil
from pathlib import Path

from harness import Sandbox, ctest, gate_tree


def older_copies(box: Sandbox, count: int) -> list[Path]:
    """Copies of one ctest's run, with all that it leaves, the oldest first."""
    gate_tree(box, "correctness")
    assert ctest(box, size="64KiB")[0].code == 0
    names = [f"2020010{day + 1}T000000.000Z-0a1b2c3d" for day in range(count)]
    return [Path(shutil.copytree(box.latest, box.results / name)) for name in names]


def test_only_the_oldest_runs_go(box: Sandbox) -> None:
    copies = older_copies(box, 3)
    dry = box.umgate("prune", "--keep", 2, "--dry-run")
    assert "would remove 2 of 4 runs" in dry.out and all(run.exists() for run in copies)
    for words in ([], ["--keep", 0], ["--keep", 1, "results", "absent"]):
        assert box.umgate("prune", *words).code == 2
    assert box.umgate("prune", "--keep", 2).code == 0
    assert [run.exists() for run in [*copies, box.latest]] == [False, False, True, True]


def test_what_umgate_did_not_write_stays(box: Sandbox) -> None:
    noted, foreign, nested, renamed, linked, latest, plain = older_copies(box, 7)
    (noted / "notes.txt").write_text("mine")
    box.table(f"results/{foreign.name}/mine.json", {"cold": 1})
    (nested / "profiles").mkdir()
    renamed.rename(box.results / f"before-{renamed.name}")
    linked.symlink_to(linked.rename(box.folder / "elsewhere"))
    (box.results / "latest").unlink()
    (box.results / "latest").symlink_to(latest.name)
    box.write("results/thesis/chapter.tex", "mine")
    box.write("results/20190101T000000.000Z-0a1b2c3d", "a file with a run's name")

    before = set(box.folder.rglob("*"))
    removed = {plain, *plain.iterdir()}
    done = box.umgate("prune", box.results, "--keep", 1)
    assert done.code == 0 and "umgate did not write its notes.txt" in done.out
    assert before - set(box.folder.rglob("*")) == removed
