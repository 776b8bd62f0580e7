"""`compare --run`: two programs take turns. No verdict here rests on a real time."""

import json
import shlex
from pathlib import Path

import pytest
from harness import BUILD, Outcome, Sandbox

PLAIN = next(BUILD.rglob("umgate-plain-benchmarks"), Path("umgate-plain-benchmarks"))
SUMS = ("--metric", "values", "--", "--benchmark_filter=^sum/(4096|8192)$")


def script(box: Sandbox, name: str, text: str) -> str:
    box.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return name


def plain(box: Sandbox, name: str, more_work: str = "") -> str:
    return script(box, name, f'MORE_WORK="{more_work}" exec {shlex.quote(str(PLAIN))} "$@"')


def in_turns(box: Sandbox, *words: object, **variables: object) -> Outcome:
    return box.umgate("compare", "--format=json", "--run", *words, **variables)


def kept(box: Sandbox) -> Path:
    return (box.results / "turns/latest").resolve()


def turns_of(box: Sandbox, side: str) -> list[set[str]]:
    files = sorted((kept(box) / side).glob("*.json"))
    return [{row["run_name"] for row in json.loads(f.read_text())["benchmarks"]} for f in files]


def test_a_loss_is_red_and_the_kept_files_repeat_the_verdict(box: Sandbox) -> None:
    run = in_turns(box, plain(box, "base"), plain(box, "head", "8192 1.1"), *SUMS)
    verdicts = {entry["name"]: entry["verdict"] for entry in run.json["entries"]}
    assert (run.code, verdicts) == (1, {"sum/4096": "pass", "sum/8192": "fail"})
    # A failure among several entries needs more turns than a pass, and only its entry gets them.
    turns = turns_of(box, "head")
    assert (turns[0], turns[-1]) == (set(verdicts), {"sum/8192"})
    assert turns == turns_of(box, "base")
    sides = (kept(box) / "base", kept(box) / "head")
    again = box.umgate("compare", *sides, "--format=json", "--strict", *SUMS[:2])
    assert again.json == run.json


def test_a_program_passes_against_itself(box: Sandbox) -> None:
    run = in_turns(box, PLAIN, PLAIN, "--strict", *SUMS)
    assert (run.code, len(turns_of(box, "head")), str(kept(box)) in run.err) == (0, 10, True)


def test_turns_are_no_run_of_the_gates_history(box: Sandbox) -> None:
    box.sim("run", "cold", size="64KiB")
    gate = box.latest
    assert in_turns(box, PLAIN, PLAIN, *SUMS).code == 0
    assert (box.latest, box.umgate("summary").code) == (gate, 0)
    assert len(box.umgate("report", "results", format="json").json["runs"]) == 1
    assert "turns" not in box.umgate("prune", "--keep", 1).text.replace(str(box.folder), "")


def test_the_programs_get_their_own_variables(box: Sandbox) -> None:
    head = plain(box, "head", "8192 $BENCHMARK_SCALE")
    assert in_turns(box, PLAIN, head, *SUMS, BENCHMARK_SCALE=2).code == 1


def test_threshold_files_apply_though_later_turns_lack_their_entries(box: Sandbox) -> None:
    box.write(
        "t.toml",
        'format = 1\n[ratios]\na = { numerator = "sum/4096", denominator = "sum/8192", max = 9 }\n'
        '[benchmarks]\n"sum/8192" = { gate = false }',
    )
    run = in_turns(box, PLAIN, plain(box, "head", "4096 1.1"), "--thresholds=t.toml", *SUMS)
    verdicts = {entry["name"]: entry["verdict"] for entry in run.json["entries"]}
    assert (run.code, verdicts) == (1, {"sum/4096": "fail", "sum/8192": "reported"})
    assert any("ratio" in note for note in run.json["notes"])


def test_the_patience_ends_what_stays_undecided(box: Sandbox) -> None:
    flip = 'if rm slow 2>/dev/null; then export MORE_WORK="8192 2"; else touch slow; fi'
    head = script(box, "head", f'{flip}; exec {shlex.quote(str(PLAIN))} "$@"')
    run = in_turns(box, PLAIN, head, *SUMS, patience=0)
    assert (run.code, len(turns_of(box, "head"))) == (4, 20)


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ("echo out of cheese; exit 7", 3, "out of cheese"),
        ("kill -SEGV $$", 3, "signal 11"),
        ("true", 2, "wrote no results"),
        ('for w; do case $w in --benchmark_out=*) echo { >"${w#*=}";; esac; done', 2, "cut short"),
    ],
)
def test_a_program_that_fails_is_named(box: Sandbox, text: str, code: int, cause: str) -> None:
    run = in_turns(box, PLAIN, script(box, "head", text), *SUMS)
    assert (run.code, run.out, cause in run.err, "head" in run.err) == (code, "", True, True)


def test_a_program_that_hangs_is_stopped(box: Sandbox) -> None:
    hangs = script(box, "hangs", '[ "$1" = --help ] || sleep 600')
    run = in_turns(box, hangs, hangs, timeout=0.5)
    assert (run.code, "timed out" in run.err) == (3, True)


def test_bad_operands_are_refused(box: Sandbox) -> None:
    run = in_turns(box, PLAIN, "absent")
    assert (run.code, "absent: cannot be run" in run.err) == (2, True)
    # What follows "--" is the programs' business, and asks umgate for no help.
    assert box.umgate("compare", "--run", PLAIN, "absent", "--", "--help").code == 2
    assert in_turns(box, PLAIN).code == in_turns(box, PLAIN, PLAIN, "--before", "x").code == 2


def test_nvbench_is_driven_by_its_own_options(box: Sandbox) -> None:
    for side, time in (("base", "1"), ("head", "1.2")):
        benchmarks = {}
        for name, value in (("copy", "1"), ("scan", time)):
            mean = {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": value}]}
            state = {"name": "T=U8", "is_skipped": False, "summaries": [mean]}
            benchmarks[name] = {"name": name, "states": [state]}
        meta = {"argv": [side], "version": {"json": {"major": 1}, "nvbench": {}}}
        for file, names in (("all", ["copy", "scan"]), ("scan", ["scan"])):
            root = {"meta": meta, "benchmarks": [benchmarks[name] for name in names]}
            box.write(f"{side}.{file}", json.dumps(root))
        script(
            box,
            side,
            f'[ "$1" = --help ] && echo --jsonbin && exit; echo "$*" >>{side}.calls\n'
            f'case "$*" in *"-d 0 --benchmark scan") f=scan;; *) f=all;; esac; cp {side}.$f "$4"',
        )
    run = in_turns(box, "base", "head", "--", "-d", "0")
    verdicts = {entry["name"]: entry["verdict"] for entry in run.json["entries"]}
    assert (run.code, verdicts) == (1, {"copy/T=U8": "pass", "scan/T=U8": "fail"})
    calls = (box.folder / "head.calls").read_text().splitlines()
    assert calls[0].startswith("--timeout 0.1 --json ")
    assert calls[-1].endswith("-d 0 --benchmark scan")
