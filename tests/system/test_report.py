"""`umgate report` on one run and on a history, in every format."""

import csv
import json
import re
import shlex
import shutil
import socket
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from harness import SIM, UMGATE, Outcome, Sandbox, ctest, gate_tree
from made_history import Runner

FORMATS = ["text", "markdown", "html", "svg", "json", "junit", "annotations", "benchmark-action"]
FORMATS += ["prometheus", "csv", "bug"]
T4 = ("--gpu", "Tesla T4")
GOOD = {"cold": 70, "prefetched": 0.8, "explicit": 0.78}
BAD = {**GOOD, "cold": 0.9}
TINY = "64KiB"


def calibrated(box: Sandbox, driver: str = "580.1") -> Path:
    words = ("--runs", 1, "--scenarios", "cold,link", "--output", "own.toml")
    done = box.sim("calibrate", *words, size=TINY, sim_driver=driver, results="calibration")
    assert done.code == 0, done.text
    return box.folder / "own.toml"


def junit_outcomes(text: str) -> dict[str, str]:
    return {
        case.attrib["name"]: next((c.tag for c in case if c.tag != "system-out"), "pass")
        for case in ET.fromstring(text).iter("testcase")
    }


@pytest.mark.parametrize("form", FORMATS)
def test_only_the_gate_turns_a_failure_into_an_exit_code(box: Sandbox, form: str) -> None:
    words = ("report", box.table("bad.json", BAD), *T4, "--format", form)
    printed = box.umgate(*words)
    assert printed.code == 0 and "cold/prefetched" in printed.out and "fail" in printed.out
    assert "simulated" not in re.sub(r'\.simulated\{|"simulated": ?false', "", printed.out.lower())
    written = box.umgate(*words, "--gate", "--output", "out")
    assert (written.code, written.out) == (1, "")
    assert (box.folder / "out").read_text() == printed.out


@pytest.mark.parametrize("form", FORMATS)
def test_simulated_results_are_marked(box: Sandbox, form: str) -> None:
    box.sim("run", "cold", size=TINY)
    done = box.umgate("report", box.results, "--format", form)
    if form == "json":
        assert done.json["simulated"] is True
    else:
        assert re.search(r"SIMULATED|simulated cold/", done.out)


@pytest.mark.parametrize("fleet", [False, True])
@pytest.mark.parametrize("form", FORMATS)
def test_hostile_names_stay_text(box: Sandbox, form: str, fleet: bool) -> None:
    evil = "<img src=x>]]>'\"&[a](b)|`c`\n::error::x\r##[group]%0A\x1b[31m\x01\u009b\u202e\uffff"
    rows = [{"name": n, "real_time": t, "time_unit": "ms"} for n, t in ((evil, 2), ("old", 1))]
    result = box.write("r.json", json.dumps({"context": {"host_name": evil}, "benchmarks": rows}))
    name = json.dumps(evil)
    bounds = (
        f'format = 1\n[ratios]\n{name} = {{ numerator = {name}, denominator = "old", max = 1 }}'
    )
    words = ["--thresholds", box.write("t.toml", bounds), "--gpu", evil + "\udcff\udcc3"]
    words += ["--expect", evil, "--expect", evil + "2"] if fleet else []
    done = box.umgate("report", result, *words, "--format", form, "--output", "out")
    if form == "svg" and fleet:
        assert done.code == 2 and "draws one run" in done.err
        return
    assert done.code == 0, done.text
    text = (box.folder / "out").read_bytes().decode()
    assert "img src=x" in text and "##[" not in text
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\uffff]", text)
    commands = [line for line in text.splitlines() if line.lstrip().startswith("::")]
    if form == "annotations":
        assert len(commands) == len(text.splitlines()) == (2 if fleet else 1)
        assert all(re.fullmatch(r"::error title=[^:,]*::.*", line) for line in commands)
        assert "%0A" not in text and "%250A" in text
    else:
        assert not commands
    if form not in ("text", "annotations", "prometheus", "csv"):
        assert "<img" not in text
    if form == "markdown":
        assert "[a](b)" not in text and "|`" not in text
    if form in ("svg", "junit"):
        assert "<img src=x>" in "".join(ET.fromstring(text).itertext())
    if form == "json":
        assert json.loads(text)["ratios"][0]["id"] == evil


def test_junit_has_a_case_for_each_scenario(box: Sandbox) -> None:
    bounds = f'format = 1\nsize = "{TINY}"\n[ratios]\n"cold/prefetched" = {{ max = 2 }}\n'
    own = box.write("t.toml", bounds)
    box.sim("run", "correctness", "cold", "resident", "peer-access", size=TINY, thresholds=own)
    done = box.umgate("report", box.results, format="junit", thresholds=own)
    outcomes = {name.split()[0]: kind for name, kind in junit_outcomes(done.out).items()}
    assert outcomes == {
        "umgate.cold": "failure",
        "umgate.correctness": "pass",
        "umgate.resident": "skipped",
        "umgate.peer-access": "skipped",
    }
    root = ET.fromstring(done.out)
    # The schema junit-10.xsd allows `skipped` on a suite alone.
    assert root.attrib == {"name": "umgate", "tests": "4", "failures": "1", "errors": "0"}
    assert root[0].attrib["skipped"] == "2"


def test_junit_is_red_for_a_finding_about_the_whole_run(box: Sandbox) -> None:
    table = box.table("good.json", GOOD)
    done = box.umgate("report", table, *T4, "--require", "calibration", "--gate", format="junit")
    assert done.code == 3 and junit_outcomes(done.out)["umgate.summary"] == "error"


def test_a_pass_has_no_annotation_and_a_skip_has_a_warning(box: Sandbox) -> None:
    assert box.umgate("report", box.table("good.json", GOOD), *T4, format="annotations").out == ""
    box.sim("run", "cold", sim="no-driver")
    done = box.umgate("report", box.results, "--gate", format="annotations")
    assert done.code == 77 and done.out.startswith("::warning ")
    for form in ("text", "markdown", "junit"):
        text = box.umgate("report", "results", format=form).out
        assert "skipped" in text and "pass" not in text


def test_benchmark_action_gets_the_measured_ratios(box: Sandbox) -> None:
    done = box.umgate("report", box.table("good.json", GOOD), *T4, format="benchmark-action")
    assert {e["name"]: (e["value"], e["unit"]) for e in done.json} == {
        "cold/prefetched": (pytest.approx(87.5), "ratio"),
        "prefetched/explicit": (pytest.approx(0.8 / 0.78), "ratio"),
    }


def test_markdown_shows_both_drivers_and_the_cause(box: Sandbox) -> None:
    own = calibrated(box)
    box.sim("run", "cold", size=TINY, thresholds=own, sim_driver="590.2", sim_fault="slow-fault")
    text = box.umgate("report", box.results, thresholds=own, format="markdown").out
    assert text.startswith("## umgate: ❌ fail")
    assert "calibrated on driver 580.1, now on 590.2" in text and "Page faults cost more" in text


def test_markdown_fits_a_job_summary(box: Sandbox) -> None:
    expected = [f"--expect={number}{'x' * 1000}" for number in range(600)]
    text = box.umgate("report", "absent", *expected, format="markdown").out
    assert 900_000 < len(text.encode()) < 1 << 20
    assert "600 sent nothing" in text[:200] and "Cut here" in text[-200:]


def test_a_history_is_by_date_and_driver(box: Sandbox) -> None:
    own = calibrated(box)
    for folder, driver, fault in (
        ("z", "580.1", ""),
        ("y", "580.1", ""),
        ("x", "590.2", "slow-fault"),
    ):
        box.sim(
            "run",
            "cold",
            size=TINY,
            thresholds=own,
            results=f"h/{folder}",
            sim_driver=driver,
            sim_fault=fault,
        )
    done = box.umgate("report", "h", "--gate", thresholds=own)
    assert done.code == 1 and "runs: 1 fail, 2 pass; the newest: fail" in done.out
    assert re.search(r"^580\.1 .* 2 +2 +pass\n590\.2 .* 1 +0 +fail$", done.out, re.MULTILINE)
    assert re.search(r"^cold/upload .* \+(9\d|10\d)\.\d%$", done.out, re.MULTILINE)
    assert box.umgate("report", "h", thresholds=own, format="json").json["kind"] == "history"
    exported = box.umgate("report", "h", thresholds=own, format="benchmark-action").json
    assert len(exported) == 2 and all("590.2" in entry["extra"] for entry in exported)
    for form in ("markdown", "html"):
        assert "Before against after" in box.umgate("report", "h", format=form).out
        compared = box.umgate("compare", "h/z", "h/x", format=form)
        assert compared.code == 1 and "Page faults cost more" in compared.out


def test_bad_input_leaves_the_earlier_report(box: Sandbox) -> None:
    old = box.write("report.md", "earlier")
    done = box.umgate("report", box.write("broken.json", "{"), "--output", old)
    assert done.code == 2 and old.read_text() == "earlier"
    assert box.umgate("report", "absent").code == 2
    assert box.umgate("report", box.table("good.json", GOOD), *T4, "--output", ".").code == 2


def test_the_summary_leaves_reports_and_ends_its_line_under_ctest(box: Sandbox) -> None:
    box.write(
        "CTestTestfile.cmake",
        f'add_test(info "{SIM}" info --ctest)\nadd_test(run "{SIM}" run correctness --ctest)\n'
        f'add_test(summary "{SIM}" summary --ctest)\n',
    )
    box.write("CTestCustom.cmake", f'set(CTEST_CUSTOM_POST_TEST [["{SIM}" summary --reprint]])\n')
    done = box.call("ctest", "--no-tests=error", size=TINY, CUDA_VISIBLE_DEVICES="0")
    assert done.code == 0 and re.search(r"verdict: pass .*\)\n+\Z", done.out), done.text
    others = {path.name for path in box.latest.iterdir()} - {"info.json", "correctness.json"}
    assert others == {"summary.txt", "summary.md", "report.html", "umgate.verdict"}
    assert "partial run" in (box.latest / "summary.md").read_text()


def awkward_fleet(box: Sandbox, form: str) -> str:
    """A failed sweep, and silent machines whose names mean something in some format."""
    box.sim("run", "cold", "correctness", size=f"{TINY},128KiB", machine='=a,"b"\\\n{c}')
    bounds = f'format = 1\nsize = "{TINY}"\n[ratios]\n"cold/prefetched" = {{ min = 1, max = 2 }}\n'
    bounds += '"cold/upload" = { report = true }\n'
    names = [f"--expect={name}" for name in ("@SUM(A1)", " -1+1", "007")]
    done = box.umgate(
        "report", box.results, *names, format=form, thresholds=box.write("t.toml", bounds)
    )
    assert done.code == 0, done.text
    return done.out


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_promtool_accepts_the_metrics(box: Sandbox) -> None:
    text = awkward_fleet(box, "prometheus")
    assert "umgate_consent_info{" in text and "umgate_ratio_upper_bound{" in text
    done = box.call("sh", "-c", 'promtool check metrics < "$0"', box.write("umgate.prom", text))
    assert done.code == 0, done.text


def test_no_series_is_exported_twice(box: Sandbox) -> None:
    lines = awkward_fleet(box, "prometheus").splitlines()
    series = [line.rsplit(" ", 1)[0] for line in lines if not line.startswith("#")]
    assert len(series) == len(set(series)) > 20
    assert all(re.fullmatch(r'\w+\{(\w+="([^"\\]|\\["\\])*",?)+\}', name) for name in series)


def test_a_spreadsheet_finds_no_formula_among_the_names(box: Sandbox) -> None:
    rows = list(csv.DictReader(awkward_fleet(box, "csv").splitlines(), strict=True))
    assert {row["machine"] for row in rows} == {"'@SUM(A1)", "' -1+1", "007", '\'=a,"b"\\\\x0a{c}'}
    assert all(None not in row and None not in row.values() for row in rows)
    (failed,) = [row for row in rows if row["ratio"] and row["verdict"] == "fail"]
    assert (failed["ratio"], failed["size"], failed["max"]) == ("cold/prefetched", "65536", "2")
    quotient = float(failed["numerator_seconds"]) / float(failed["denominator_seconds"])
    assert float(failed["value"]) == pytest.approx(quotient, rel=0.02)


def test_a_failure_is_answered_on_one_screen_with_commands_that_work(box: Sandbox) -> None:
    own = calibrated(box)
    fault = {"sim_driver": "590.2", "sim_fault": "slow-link:2"}
    gate_tree(box, "cold", "link")
    assert ctest(box, size=TINY, thresholds=own, **fault)[0].code != 0
    for name in ("summary.md", "summary.txt"):
        text = (box.latest / name).read_text()
        assert len(text.splitlines()) <= 40 and max(map(len, text.splitlines())) <= 120
        assert re.search(r"pinned-in is \d+% slower than calibrated.* GB/s", text)
    again, explain, accept = re.findall(
        r"^To .*: umgate-sim (.*)", Outcome(0, text, "").words, re.MULTILINE
    )
    assert again.startswith("run link --size 64KiB")
    codes = [box.sim(*shlex.split(step), **fault).code for step in (again, explain, accept, again)]
    assert codes == [1, 0, 0, 0]


def test_a_red_run_does_not_turn_green_in_silence_without_its_calibration(box: Sandbox) -> None:
    box.sim(
        "run", "correctness", "cold", size=TINY, thresholds=calibrated(box), sim_fault="slow-fault"
    )
    done = box.umgate("report", box.latest)
    assert "the run got 'fail' when it was made" in done.out and "--thresholds" in done.err
    assert "1 run got a worse verdict" in box.umgate("report", box.results, "--fleet").err
    for command in ("report", "check", "publish"):
        assert "1 run got a worse verdict" in box.sim(command, box.latest).err, command
        for words in (["--rejudge"], ["--thresholds", "own.toml"]):
            assert "when" not in box.sim(command, box.latest, *words).err


def test_a_history_compares_under_the_same_tolerance_as_compare(box: Sandbox) -> None:
    box.sim("run", "cold", size=TINY, results="h/a")
    box.sim("run", "cold", size=TINY, results="h/b", sim_fault="slow-fault:1.3")
    for tolerance, code, verdict in (("", 1, "fail"), ("50%", 0, "pass")):
        assert box.umgate("compare", "h/a", "h/b", tolerance=tolerance).code == code
        assert (
            f"\n{verdict}: 2 ratios compared" in box.umgate("report", "h", tolerance=tolerance).out
        )


def test_anonymous_holds_for_every_command_that_prints_a_run(box: Sandbox) -> None:
    settings = {"size": TINY, "machine": "secret-pool", "results": "secret-folder"}
    box.sim("calibrate", "--runs=1", "--scenarios=cold", "--output=secret-file.toml", **settings)
    (first,) = box.folder.glob("secret-folder/2*")
    settings |= {"thresholds": "secret-file.toml", "sim_fault": "slow-fault"}
    host = re.escape(socket.gethostname())
    private = re.compile(rf'secret|GPU-[0-9a-f]{{8}}|(on |"|  ){host}\b')
    for words in (
        ["run", "cold"],
        ["info"],
        ["summary"],
        ["check", "secret-folder", "--format=json"],
        ["compare", first, "secret-folder/latest"],
        ["report", "secret-folder", "--format=html"],
        ["report", "secret-folder/latest", "--format=bug"],
    ):
        assert private.search(box.sim(*words, **settings).out), words
        assert not private.findall(box.sim(*words, "--anonymous", **settings).out), words


def test_the_bug_page_of_one_drivers_history_is_its_failed_runs(box: Sandbox) -> None:
    Runner(box.folder / "healthy").run(3)
    assert box.umgate("calibrate", "healthy", "--output", "own.toml").code == 0
    node = Runner(box.results)
    newest = node.run(4, faults=1.3).relative_to(box.folder)
    words = ("--thresholds", "own.toml", "--format=bug")
    assert box.umgate("report", "results", *words).out == box.umgate("report", newest, *words).out
    node.facts["driver.release"] = "590.2"
    node.run(faults=1.8)
    assert "- before: " in box.umgate("report", "results", *words).out


def test_the_output_replaces_neither_a_log_nor_an_input(box: Sandbox) -> None:
    table, log = box.table("runs/good.json", GOOD), box.write("job.log", "earlier\n")
    own = box.write("t.toml", 'format = 1\n[ratios]\n"cold/prefetched" = { min = 2 }\n')
    words = ("report", "runs", *T4, "--thresholds", own, "--output")
    assert box.call("sh", "-c", '"$@" >> job.log', "sh", UMGATE, *words, "/dev/stdout").code == 0
    assert log.read_text().startswith("earlier\n") and "verdict: pass" in log.read_text()
    (box.folder / "link").symlink_to("runs")
    before = (table.read_text(), own.read_text())
    for output in (table, "link/good.json", own):
        assert box.umgate(*words, output).code == 2
    assert (table.read_text(), own.read_text()) == before
