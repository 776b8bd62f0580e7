"""`umgate prune`, which removes or packs old runs and touches nothing else."""

import fcntl
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from harness import Sandbox, ctest, gate_tree
from made_history import Runner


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


def test_a_run_that_was_renamed_or_whose_report_was_edited_stays(box: Sandbox) -> None:
    renamed, edited, written, plain = older_copies(box, 4)
    renamed = renamed.rename(str(renamed).replace("0a1b2c3d", "baseline"))
    with (edited / "summary.md").open("a") as file:
        file.write("my notes\n")
    (written / "umgate.verdict").unlink()
    (written / "summary.md").write_text("my notes\n")
    assert box.umgate("prune", "--keep", 1).code == 0
    assert [run.exists() for run in (renamed, edited, written, plain)] == [True, True, True, False]


@pytest.mark.parametrize("words", [("--keep", 1), ("--pack",)])
def test_a_run_that_was_added_to_or_linked_stays(box: Sandbox, words: tuple[object, ...]) -> None:
    *kept, plain = older_copies(box, 7)
    copied, dated, noted, mixed, linked, linked_into = kept
    shutil.copy(copied / "correctness.json", copied / "correctness-before-bios.json")
    shutil.copy(dated / "correctness.json", dated / "correctness.20260301.json")
    info = noted / "info.json"
    info.write_text(info.read_text().replace('"context": {', '"context": {"note": "mine",'))
    assert box.sim("run", "cold", size="64KiB", results="other").code == 0
    shutil.copy(box.folder / "other/latest/cold.json", mixed)
    (box.results / "baseline").symlink_to(linked.name)
    (box.results / "notes").mkdir()
    (box.results / "notes/good").symlink_to(linked_into / "info.json")
    (box.results / "loop").symlink_to("loop")
    assert box.umgate("prune", *words).code == 0
    assert [run for run in (*kept, plain) if run.exists()] == kept


def test_sweeps_repeats_and_earlier_releases_are_packed(box: Sandbox) -> None:
    assert box.sim("run", "cold", "latency", size="64KiB,128KiB").code == 0
    gate_tree(box, "correctness")
    assert ctest(box, "--repeat", "until-fail:2", size="64KiB")[0].code == 0
    (box.results / "latest").unlink()
    for day, name in enumerate(("format-1/busy-host", "format-2/h200-run"), 1):
        run = box.results / f"2020010{day}T000000.000Z-0a1b2c3d"
        shutil.copytree(Path(__file__).parent / name, run, ignore=shutil.ignore_patterns("*.toml"))
    done = box.umgate("prune", "--pack")
    assert {path.suffix for path in box.results.iterdir()} == {".pack", ".shared"}, done.text


def test_a_pack_has_the_owner_and_the_readers_of_its_run(box: Sandbox) -> None:
    node = Runner(box.results)
    private, public = node.run(), node.run()
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for run, mode in ((private, 0o700), (public, 0o750)):
        os.chown(run, *owner)
        run.chmod(mode)
        for file in run.iterdir():
            file.chmod(0o644)
    assert box.umgate("prune", "--pack").code == 0
    files = [Path(f"{private}.pack"), Path(f"{public}.pack"), *box.results.glob("*.shared")]
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600, 0o640, 0o640]
    assert {(file.stat().st_uid, file.stat().st_gid) for file in files} == {owner}


def test_a_run_in_progress_stays(box: Sandbox) -> None:
    locked, begun, killed = older_copies(box, 3)
    for run in (begun, killed):
        info = run / "info.json"
        info.write_text(info.read_text().replace('summary": false', 'summary": true'))
    os.utime(killed, (0, 0))
    lock = os.open(locked, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_SH)
    assert box.umgate("prune", "--keep", 1).code == 0
    os.close(lock)
    assert [run.exists() for run in (locked, begun, killed)] == [True, True, False]


@pytest.mark.parametrize("layout", ["{}", "{{night}}T020000Z-k3Xa/{}/{{uuid}}"])
@pytest.mark.parametrize("more", [[], ["--pack"]])
def test_a_fleet_keeps_both_sides_of_each_change(
    box: Sandbox, layout: str, more: list[str]
) -> None:
    quiet, changed = (Runner(box.folder / "fleet" / layout.format(name), name) for name in "ab")
    quiet.run(30)
    changed.run(8)
    changed.facts["driver.release"] = "590.2"
    changed.run(10)
    changed.run(12, faults=1.3)

    def seen() -> tuple[list[list[int]], list[Any]]:
        done = box.umgate("report", "fleet", format="json")
        runs = [box.folder.glob(f"fleet/**/{name}/**/*-0a1b2c3d*") for name in "ab"]
        nights = [sorted(int(run.name[6:8]) - 1 for run in own) for own in runs]
        return nights, [
            (c["arm"], c["from"], c["to"], c["with"]) for c in done.json["level_changes"]
        ]

    changes = seen()[1]
    assert len(changes) == 1
    for _ in range(2):
        assert box.umgate("prune", "fleet", "--keep", 2, *more).code == 0
        assert seen() == ([[28, 29], [*range(5, 11), *range(15, 21), 28, 29]], changes)


def test_a_packed_run_is_judged_as_it_was(box: Sandbox) -> None:
    settings = {"size": "64KiB", "thresholds": box.folder / "own.toml"}
    words = ("--runs=1", "--scenarios=cold,link", "--output=own.toml")
    assert box.sim("calibrate", *words, size="64KiB", results="calibration").code == 0
    gate_tree(box, "correctness", "cold", "link", "peer-access")
    ctest(box, **settings)
    ctest(box, sim_fault="slow-link:1.2", sim_seed="other", **settings)
    (box.results / "latest").unlink()
    runs = sorted(box.results.iterdir())
    spare = shutil.copytree(runs[0], box.folder / "spare")

    def judged(*more: str) -> tuple[Any, Any]:
        done = box.umgate("report", "results", "--gate", *more, format="json")
        rows = [(r["id"], r["verdict"], r["samples"], r["note"]) for r in done.json["ratios"]]
        keys = ("date", "verdict", "verdict_today", "scenarios", "environment", "missing")
        wholes = [[run[key] for key in keys] for run in done.json["runs"]]
        return (done.code, rows, wholes), [r["value"] or 0 for r in done.json["ratios"]]

    cases = [[], ["--thresholds=own.toml"]]
    before = [judged(*more) for more in cases]
    assert box.umgate("prune", "--pack").code == 0
    assert not any(run.exists() for run in runs)
    assert len({json.loads(Path(f"{run}.pack").read_text())["declarations"] for run in runs}) == 1
    for more, (verdicts, values) in zip(cases, before, strict=True):
        assert judged(*more) == (verdicts, pytest.approx(values, rel=2e-4))
    assert box.umgate("check", f"{runs[1]}.pack", **settings).code == 1

    packed = {path: path.read_bytes() for path in box.results.iterdir()}
    shutil.copytree(spare, runs[0])
    assert judged()[0] == before[0][0]
    assert box.umgate("prune", "--pack").code == 0
    assert {path: path.read_bytes() for path in box.results.iterdir()} == packed


def test_shared_files_go_with_their_last_pack_and_are_missed_by_name(box: Sandbox) -> None:
    node = Runner(box.results)
    node.run(only="paging")
    node.run(2)
    mine = box.write("results/0123456789abcdef.shared", "mine")
    assert box.umgate("prune", "--pack").code == box.umgate("prune", "--keep", 2).code == 0
    (shared,) = set(box.results.glob("*.shared")) - {mine}
    assert mine.exists()
    older, newer = sorted(box.results.glob("*.pack"))
    older.write_text(older.read_text()[:99])
    assert box.umgate("prune", "--keep", 1).code == 0 and older.exists()
    shared.unlink()
    for pack, named in ((older, older), (newer, shared)):
        done = box.umgate("report", pack)
        assert done.code == 2 and named.name in done.err


def test_a_drift_is_still_gradual_after_pruning(box: Sandbox) -> None:
    node = Runner(box.results)
    node.run(15)
    for night in range(80):
        node.run(faults=1.004**night)
    node.run(15, faults=1.004**80)
    for _ in range(2):
        assert box.umgate("prune", "--keep", 2).code == 0
        (change,) = box.umgate("report", "results", format="json").json["level_changes"]
        assert (change["gradual"], change["change"]) == (True, pytest.approx(0.37, abs=0.04))
    assert len(list(box.results.iterdir())) < 40


def test_a_gpu_that_fell_silent_keeps_its_newest_run_in_a_shared_folder(box: Sandbox) -> None:
    silent = Runner(box.results, "silent").run(2)
    Runner(box.results, "alive", nights=2).run(5)
    assert box.umgate("prune", "--keep", 2).code == 0
    assert (silent.exists(), len(list(box.results.iterdir()))) == (True, 3)


def test_a_broken_threshold_file_does_not_let_the_disk_fill(box: Sandbox) -> None:
    Runner(box.results).run(3)
    done = box.umgate("prune", "--keep", 1, thresholds=box.write("bad.toml", "format ="))
    assert (done.code, "bad.toml" in done.err, len(list(box.results.iterdir()))) == (0, True, 1)


def test_prunes_at_one_moment_lose_no_run(box: Sandbox) -> None:
    Runner(box.results).run(30)
    with ThreadPoolExecutor() as pool:
        codes = list(pool.map(lambda _: box.umgate("prune", "--pack").code, range(4)))
    assert codes == [0] * 4
    assert len(box.umgate("report", "results", format="json").json["runs"]) == 30


def test_a_pack_is_read_under_another_name_and_from_a_wildcard(box: Sandbox) -> None:
    Runner(box.results).run(3)
    assert box.umgate("prune", "--pack").code == 0
    min(box.results.glob("*.pack")).rename(box.results / "baseline.pack")
    box.write("results/objects.pack", "PACK of another program")
    named = [path for path in box.results.iterdir() if path.name != "objects.pack"]
    for operands in (["results"], named):
        assert len(box.umgate("report", *operands, format="json").json["runs"]) == 3
