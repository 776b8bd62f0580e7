"""Which threshold files apply, and what is said of a wrong one."""

from pathlib import Path
from typing import Any

import pytest
from harness import Outcome, Sandbox, shipped_files

HEAD = "format = 1\n"
COLD = '[ratios]\n"cold/prefetched" = '


def stems(run: Outcome) -> list[str]:
    assert run.code == 0, run.text
    return [Path(path).stem for path in run.json["files"]]


def for_t4(box: Sandbox, *paths: object) -> Outcome:
    words = [word for path in paths for word in ("--thresholds", path)]
    return box.umgate("thresholds", "--gpu", "Tesla T4", "--format", "json", *words)


def bound(run: Outcome, ratio: str) -> Any:
    return next(found for found in run.json["bounds"] if found["id"] == ratio)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("Tesla T4", "tesla-t4 discrete"),
        ("NVIDIA T400 4GB", "discrete"),
        ("GRID T4-16Q", "discrete"),
        ("NVIDIA H100 80GB HBM3", "h100 discrete"),
        ("h100 80gb hbm3", "h100 discrete"),
        ("NVIDIA H100 80GB HBM3 MIG 1g.10gb", "discrete"),
        ("NVIDIA H100 PCIe", "discrete"),
        ("NVIDIA H200", "h200 discrete"),
        ("NVIDIA GH200 480GB", "coherent"),
        ("NVIDIA GB200", "coherent"),
        ("NVIDIA B200", "discrete"),
        ("NVIDIA GB10", "integrated"),
        ("Orin", "integrated"),
        ("Tesla P100-PCIE-16GB", "tesla-p100 discrete"),
        ("Tesla V100-SXM2-32GB", "tesla-v100 discrete"),
    ],
)
def test_a_name_finds_its_files(box: Sandbox, name: str, files: str) -> None:
    assert stems(box.umgate("thresholds", "--gpu", name, "--format", "json")) == files.split()


@pytest.mark.parametrize(("machine", "file"), [("gh200", "coherent"), ("gb10", "integrated")])
def test_attributes_give_the_class(box: Sandbox, machine: str, file: str) -> None:
    assert stems(box.sim("thresholds", "--format", "json", sim=machine)) == [file]


def test_a_vgpu_is_not_a_whole_card(box: Sandbox) -> None:
    box.write("mine/grid.toml", HEAD + 'gpus = ["GRID T4-16Q"]')
    run = box.sim("thresholds", "--format", "json", sim="no-managed", thresholds="mine")
    assert stems(run) == ["discrete"]


def test_every_shipped_bound_has_a_basis_and_a_source(box: Sandbox) -> None:
    for path in shipped_files():
        for found in for_t4(box, path).json["bounds"]:
            assert found["basis"] in ("measured", "published", "reasoned") and found["source"]


def test_a_named_file_applies_as_it_is(box: Sandbox) -> None:
    file = box.write(
        "a.toml", HEAD + 'gpus = ["Other"]\n' + COLD + "{ near = 10, tolerance = 0.1 }"
    )
    run = for_t4(box, file)
    assert stems(run) == ["a"]
    assert [bound(run, "cold/prefetched")[side] for side in ("min", "max")] == pytest.approx(
        [9, 11]
    )


def test_a_file_of_rules_for_benchmarks_hides_no_limit(box: Sandbox) -> None:
    file = box.write("a.toml", HEAD + "[benchmarks.BM_a]\ngate = false")
    assert stems(for_t4(box, file)) == ["a", "tesla-t4", "discrete"]
    listed = box.umgate("thresholds", "--gpu", "Tesla T4", thresholds=file).out
    assert ["BM_a", "none"] in [line.split()[:2] for line in listed.splitlines()]


def test_the_nearer_file_wins_ratio_by_ratio(box: Sandbox) -> None:
    run = for_t4(box, box.write("a.toml", HEAD + 'extends = "tesla-t4"\n' + COLD + "{ min = 7 }"))
    assert stems(run) == ["a", "tesla-t4", "discrete"]
    assert (bound(run, "cold/prefetched")["min"], bound(run, "cold/prefetched")["max"]) == (7, None)
    assert bound(run, "resident/explicit")["basis"] == "published"


def test_a_folder_lies_over_the_shipped_files(box: Sandbox) -> None:
    box.write("mine/site.toml", HEAD + COLD + "{ report = true }")
    box.write("mine/other.toml", HEAD + 'gpus = ["A10"]')
    assert stems(for_t4(box, "mine")) == ["site", "tesla-t4", "discrete"]
    table = box.table("t.json", {"cold": 1, "prefetched": 1, "explicit": 1})
    run = box.umgate("check", table, gpu="Tesla T4", thresholds="mine", format="json")
    assert (run.code, run.ratio("cold/prefetched")["verdict"]) == (0, "reported")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + 'gpu = ["A"]', ":2: unknown key 'gpu'; did you mean 'gpus'?"),
        (HEAD + COLD + "{ mim = 2 }", ":3: unknown key 'mim'; did you mean 'min'?"),
        (HEAD + '[ratios]\n"cold/prefetch" = { min = 2 }', "did you mean 'cold/prefetched'?"),
        (HEAD + COLD + "{ min = 3, max = 2 }", ":3: the range of 'cold/prefetched' is empty"),
        (HEAD + COLD + "{ }", ":3: 'cold/prefetched' needs either a range"),
        (HEAD + COLD + "{ min = nan }", ":3: 'min' must be a finite number"),
        (HEAD + COLD + '{ min = "2" }', ":3: 'min' must be a finite number"),
        (HEAD + COLD + "{ min = 1,5 }", ":3: not valid TOML"),
        (HEAD + COLD + "{ near = 1 }", ":3: 'tolerance' is missing"),
        (HEAD + COLD + "{ near = 1, tolerance = 10 }", ":3: 'tolerance' is a fraction"),
        (HEAD + COLD + '{ min = 2, basis = "publishd" }', "did you mean 'published'?"),
        (HEAD + COLD + '{ min = 2, numerator = "a" }', ":3: 'cold/prefetched' needs both"),
        (
            HEAD + 'extends = "discreet"',
            ":2: unknown file to extend 'discreet'; did you mean 'disc",
        ),
        (HEAD + 'extends = "bad"', ':2: extends = "bad" closes a cycle'),
        (HEAD + 'size = "4MB"', ":2: '4MB' is not a size"),
        (COLD + "{ min = 2 }", "'format = 1' is missing"),
        ("format = 4\nnovelty = 1", ":1: umgate 0."),
        (HEAD + "a = " + "[" * 1000, ":2: nested more than 32 deep"),
        (HEAD + "a = [" + '["]",\n' * 20_000, "nested more than 32 deep"),
        (HEAD + "#\n" * 200_000, "larger than the limit"),
        (HEAD + '[benchmarks."a/*"]', ":2: 'a/*' needs a 'tolerance'"),
        (HEAD + "[benchmarks.a]\ntolerance = 10", ":3: 'tolerance' is a fraction"),
        (HEAD + '[benchmarks.a]\ngate = "no"', ":3: 'gate' must be true or false"),
        (HEAD + "[benchmarks.a]\ngated = false", "did you mean 'gate'?"),
    ],
    ids=range(24),
)
def test_a_mistake_is_named_with_its_line(box: Sandbox, text: str, message: str) -> None:
    run = for_t4(box, box.write("bad.toml", text))
    assert (run.code, "bad.toml" in run.err, message in run.err) == (2, True, True), run.err


def test_a_cycle_through_two_files_is_an_error(box: Sandbox) -> None:
    box.write("a.toml", HEAD + 'extends = "b"')
    run = for_t4(box, box.write("b.toml", HEAD + 'extends = "a"'))
    assert (run.code, "cycle" in run.err) == (2, True)


def test_two_files_for_one_gpu_are_an_error(box: Sandbox) -> None:
    box.write("mine/a.toml", HEAD + 'gpus = ["NVIDIA A10"]')
    box.write("mine/b.toml", HEAD + 'gpus = ["a10"]')
    run = for_t4(box, "mine")
    assert (run.code, "a.toml:2" in run.err, "b.toml:2" in run.err) == (2, True, True)


def test_a_bad_file_stops_a_run_before_it_measures(box: Sandbox) -> None:
    assert box.sim("run", "--thresholds", box.write("bad.toml", "format =")).code == 2
    assert box.sim("run", "--thresholds", "absent").code == 2
    assert not box.results.exists()


def test_no_shipped_file_waives_a_ratio() -> None:
    """A waiver lifts a calibration too, and only a person may do that."""
    assert [path.name for path in shipped_files() if "report =" in path.read_text()] == []
