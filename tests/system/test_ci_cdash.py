"""Submissions to a receiver on loopback that stands in for CDash."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest
from ci_harness import BROKEN, CI, RATIO, make_gate, run_script, runs_in
from harness import SOURCE, Outcome, Sandbox


@dataclass
class Receiver:
    url: str = ""
    status: int = 200
    answer: bytes = b"<cdash><status>OK</status></cdash>"
    sites: list[ElementTree.Element] = field(default_factory=list)
    authorizations: list[str | None] = field(default_factory=list)


@pytest.fixture
def cdash() -> Iterator[Receiver]:
    receiver = Receiver()

    class Handler(BaseHTTPRequestHandler):
        # With HTTP/1.0, curl would wait a second for "100 Continue".
        protocol_version = "HTTP/1.1"

        def do_PUT(self) -> None:
            document = ElementTree.fromstring(self.rfile.read(int(self.headers["Content-Length"])))
            if document.find("Testing") is not None:
                receiver.sites.append(document)
                receiver.authorizations.append(self.headers["Authorization"])
            answer = receiver.answer if receiver.status == 200 else b""
            self.send_response(receiver.status)
            self.send_header("Content-Length", str(len(answer)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(answer)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        receiver.url = f"http://127.0.0.1:{server.server_port}/submit.php?project=umgate"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield receiver
        server.shutdown()


def submit(box: Sandbox, url: str, **variables: object) -> Outcome:
    words = [CI / "gate-gpus", make_gate(box), "out"]
    return run_script(box, *words, cdash_url=url, NO_PROXY="127.0.0.1", **variables)


def test_each_gpus_ratios_arrive_as_measurements(box: Sandbox, cdash: Receiver) -> None:
    done = submit(box, cdash.url, sim="dual-gpu", machine="rack-1", cdash_token="hush-hush")
    assert done.code == 0, done.text
    assert len(cdash.sites) == 2
    for site in cdash.sites:
        assert site.attrib["Name"] == "rack-1"
        (run,) = runs_in(box.folder / "out" / site.attrib["BuildName"].removeprefix("umgate-"))
        stored = box.sim("check", run, "--format", "json", thresholds="bounds").json["ratios"]
        arrived = {
            measurement.attrib["name"]: float(measurement.findtext("Value", ""))
            for measurement in site.iterfind(".//NamedMeasurement[@type='numeric/double']")
        }
        assert RATIO in [ratio["id"] for ratio in stored]
        for ratio in stored:
            name = f"simulated {ratio['id']} at 64.0 KiB"
            assert arrived[name] == pytest.approx(ratio["value"], rel=1e-4)
    assert cdash.authorizations == ["Bearer hush-hush"] * 2
    kept = [path.read_text() for path in (box.folder / "out").rglob("*.json")]
    sent = [ElementTree.tostring(site, "unicode") for site in cdash.sites]
    assert not [text for text in [done.text, *kept, *sent] if "hush-hush" in text]


def test_a_red_run_is_submitted_and_stays_red(box: Sandbox, cdash: Receiver) -> None:
    done = submit(box, cdash.url, sim_fault=BROKEN)
    assert done.code == 1, done.text
    (site,) = cdash.sites
    failed = [name.text for name in site.iterfind(".//Test[@Status='failed']/Name")]
    assert "umgate.cold" in failed
    assert cdash.authorizations == [None]


def test_a_refused_submission_is_red(box: Sandbox, cdash: Receiver) -> None:
    cdash.status = 403
    done = submit(box, cdash.url)
    assert (done.code, "did not reach CDash" in done.text) == (1, True), done.text


def test_an_old_cdashs_refusal_with_http_200_is_red(box: Sandbox, cdash: Receiver) -> None:
    cdash.answer = b"<cdash><status>ERROR</status><message>Invalid Token</message></cdash>"
    done = submit(box, cdash.url)
    assert (done.code, "did not reach CDash" in done.text) == (1, True), done.text
    assert "Submitted" not in done.text


def test_a_dashboard_of_no_tests_is_red(box: Sandbox, cdash: Receiver) -> None:
    done = submit(box, cdash.url, label="no-such-label")
    assert (done.code, "No tests were found" in done.text) == (1, True), done.text


def test_the_script_does_nothing_until_a_server_is_named(box: Sandbox) -> None:
    script = box.write("dashboard.cmake", (CI / "ctest/dashboard.cmake").read_text())
    done = run_script(box, "ctest", "-S", script, tree=make_gate(box))
    assert done.code != 0
    assert "Set UMGATE_CDASH_URL" in done.err
    assert not (box.folder / "Testing").exists()


def test_ctests_own_dashboard_goes_only_where_it_is_told(box: Sandbox, cdash: Receiver) -> None:
    tests = make_gate(box) / "CTestTestfile.cmake"
    box.write("source/CTestConfig.cmake", (SOURCE / "CTestConfig.cmake").read_text())
    box.write(
        "source/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.22)\nproject(quick NONE)\ninclude(CTest)\n"
        f'set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES "{tests}")\n',
    )
    assert box.call("cmake", "-S", "source", "-B", "build").code == 0
    assert "SubmitURL: http://\n" in (box.folder / "build/DartConfiguration.tcl").read_text()

    assert box.call("cmake", "build", f"-DUMGATE_CDASH_URL={cdash.url}").code == 0
    steps = ["ctest", "--test-dir", "build", "-T", "Start", "-T", "Test", "-T", "Submit"]
    steps += ["--interactive-debug-mode", "0"]
    bounds = box.folder / "bounds"
    done = run_script(box, *steps, thresholds=bounds, sim_fault=BROKEN, NO_PROXY="127.0.0.1")
    assert done.code != 0
    (site,) = cdash.sites
    assert site.find(f".//NamedMeasurement[@name='simulated {RATIO} at 64.0 KiB']") is not None
