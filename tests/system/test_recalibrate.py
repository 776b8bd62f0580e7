"""Calibrating into a file that exists: its drift, its history, and all that its owner put there."""

import subprocess
import time
from pathlib import Path

import pytest
from harness import SIM, Outcome, Sandbox

SETTINGS = {"size": "256KiB", "patience": 0}
FILE = "bounds/mine.toml"


def calibrate(box: Sandbox, *words: object, **variables: object) -> Outcome:
    words = words or ("--scenarios", "cold", "--runs", 1)
    return box.sim("calibrate", *words, "--output", FILE, **{**SETTINGS, **variables})


def run(box: Sandbox, factor: float, *words: object, **variables: object) -> Outcome:
    settings = {"thresholds": "bounds", **SETTINGS, **variables}
    return box.sim("run", "cold", *words, sim_fault=f"slow-fault:{factor}", **settings)


@pytest.fixture
def file(box: Sandbox) -> Path:
    assert calibrate(box, results="first").code == 0
    return box.folder / FILE


def test_a_creep_survives_calibrating_until_it_is_accepted(box: Sandbox, file: Path) -> None:
    again = calibrate(box, sim_fault="slow-fault:1.07")
    assert (again.code, again.out.split("ratio")[1].split()[:3]) == (0, ["first", "was", "value"])
    within = run(box, 1.07)
    assert (within.code, "total drift" in within.out) == (0, True)
    (drift,) = run(box, 1.07, "--format=json").json["runs"][0]["drift"]
    assert (drift["arm"], drift["change"]) == ("cold", pytest.approx(0.07, abs=0.02))
    past = run(box, 1.15, "--format=json")
    assert (past.code, "first" in past.ratio("cold/upload")["bound"]["source"]) == (1, True)
    assert past.ratio("cold/upload")["loss"]["factor"] == pytest.approx(1.15, abs=0.02)
    before = file.read_text()
    refused = calibrate(box, sim_fault="slow-fault:1.15")
    assert (refused.code, file.read_text()) == (1, before)
    advice = refused.err.partition("again: umgate ")[2].split()
    assert box.sim(*advice, **SETTINGS).code == 0
    assert calibrate(box, sim_fault="slow-fault:1.15").code == 0
    assert [run(box, factor).code for factor in (1.15, 1.3)] == [0, 1]


@pytest.mark.parametrize(("end", "code"), [(4, 0), (1000, 1)])
def test_a_slow_spell_is_waited_out_and_not_drift(box: Sandbox, end: int, code: int) -> None:
    words = ("--scenarios", "link", "--runs", 1)
    assert calibrate(box, *words).code == 0
    box.write("spell.csv", f"seconds,pinned-in\n0,1.2\n{end},1\n1e9,1\n")
    assert calibrate(box, *words, sim_replay="spell.csv", patience=10).code == code
    assert box.sim("check", "results/latest", thresholds="bounds").code == code


def test_a_history_gives_its_green_runs_on_the_present_driver(box: Sandbox, file: Path) -> None:
    run(box, 1, sim_driver="570.1")
    assert [run(box, factor).code for factor in (1, 1.5, 1, 1, 1.5)] == [0, 1, 0, 0, 1]
    done = calibrate(box, "results")
    assert (done.code, "cold/upload" in done.err) == (0, True)
    assert "runs = 3\n" in file.read_text()
    # The green runs are now of another level than the accepted one.
    box.sim("accept", "results", "--output", FILE, "--reason", "known", **SETTINGS)
    done = calibrate(box, "results")
    assert (done.code, "cold/upload" in done.err) == (0, False)
    assert "runs = 2\n" in file.read_text()
    assert [run(box, factor).code for factor in (1.5, 1.8)] == [0, 1]


@pytest.mark.parametrize(
    "other",
    [{"machine": "pool"}, {"sim_node": "other"}, {"size": "128KiB"}],
    ids=lambda other: next(iter(other)),
)
def test_a_file_is_not_taken_from_what_it_judges(
    box: Sandbox, file: Path, other: dict[str, str]
) -> None:
    before = file.read_text()
    refused = calibrate(box, "--scenarios", "cold", **other)
    assert (refused.code, FILE in refused.err) == (2, True)
    assert [path.read_text() for path in file.parent.iterdir()] == [before]
    assert len(list(box.results.glob("2*"))) == 1


@pytest.mark.parametrize("text", ["format = 1\n# my limits", "format = 99", "notes"])
def test_another_file_is_not_replaced(box: Sandbox, text: str) -> None:
    mine = box.write(FILE, text)
    assert (calibrate(box).code, mine.read_text()) == (2, text)


def test_nothing_is_written_that_would_not_load(box: Sandbox, file: Path) -> None:
    words = ("calibrate", "first", "--output", "bounds/other.toml")
    assert box.sim(*words, thresholds="bounds").code == 2
    assert box.sim(*words, machine="caf\udce9").code == 2
    assert list(file.parent.iterdir()) == [file]


def test_a_date_that_cannot_be_ordered_is_refused(box: Sandbox, file: Path) -> None:
    file.write_text(file.read_text().replace('date = "', 'date = "on ', 1))
    refused = run(box, 1)
    assert (refused.code, f"{file.name}:" in refused.err) == (2, True)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_stay_where_they_were(box: Sandbox, file: Path, newline: str) -> None:
    text = file.read_text().replace('"cold/upload" =', '# ticket "42"\n"cold/upload" =', 1)
    text = text.replace("simulated = true", "simulated = true # rack 4")
    text = text.replace(" }", ', source = "see #7" }', 1) + "# the end\n"
    file.write_bytes(text.replace("\n", newline).encode())
    assert calibrate(box).code == 0
    words = ("results", "cold/upload", "--output", FILE, "--reason", '# "no"\ncomment\\')
    assert box.sim("accept", *words, **SETTINGS).code == 0
    assert box.sim("accept", "--withdraw", "--output", FILE).code == 0
    text = file.read_text()
    for kept in ('# ticket "42"\n"cold/upload" = { min', "true  # rack 4\n", '"see #7" }\n'):
        assert kept in text
    assert (text.endswith("# the end\n"), text.count("#")) == (True, 5)


def test_a_change_made_while_measuring_is_kept(box: Sandbox, file: Path) -> None:
    box.sim("run", "pageable", results="other", **SETTINGS)
    words = ("calibrate", "--scenarios", "cold", "--runs", "15", "--output", FILE)
    with subprocess.Popen([SIM, *words], env=box.environment(SETTINGS), cwd=box.folder) as slow:
        while slow.poll() is None and not (box.results / "latest").exists():
            time.sleep(0.005)
        assert calibrate(box, "other").code == 0
    assert slow.returncode == 0
    assert "pageable-in/pinned-in" in file.read_text()


def test_a_named_calibration_does_not_judge_another_gpu(box: Sandbox, file: Path) -> None:
    named = {"thresholds": file, "sim_node": "other"}
    new_card = run(box, 1.3, "--format=json", **named)
    assert new_card.ratio("cold/upload")["bound"] is None
    assert "umgate calibrate" in " ".join(new_card.json["runs"][0]["notes"])
    assert run(box, 1, require="calibration", **named).code == 3
    assert run(box, 1, require="calibration", thresholds=file).code == 0
