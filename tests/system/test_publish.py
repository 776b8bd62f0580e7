"""`umgate publish`, on figures typed in from the lesson and on the simulator."""

import json
import os
import re
import socket
import xml.etree.ElementTree as ET
from itertools import pairwise
from pathlib import Path

import pytest
from harness import Outcome, Sandbox

BEGIN = "<!-- umgate:begin -->"
END = "<!-- umgate:end -->"
PAIR = f"{BEGIN}\n{END}\n"
# "100 Days of GPU", day 19, with CUDA 12.6 and with CUDA 13.0.
FIRST = {
    "explicit": 0.776,
    "resident": 0.776,
    "cold": 69.916,
    "preferred-gpu": 75.640,
    "prefetched": 0.797,
    "prefetch-all": 17.349,
    "prefetch-out": 9.922,
}
SECOND = {
    "explicit": 0.768,
    "resident": 0.793,
    "cold": 83.336,
    "preferred-gpu": 80.572,
    "prefetched": 0.792,
    "prefetch-all": 24.214,
    # The second run gives no figure for this row, so the first one's stands in.
    "prefetch-out": FIRST["prefetch-out"],
}
CHECK = ("--check", "--format", "json")


def failed(check: Outcome) -> list[str]:
    return [row["name"] for row in check.json["rows"] if row["verdict"] != "pass"]


def publish(
    box: Sandbox, times: dict[str, float], *words: object, gpu: str = "Tesla T4"
) -> Outcome:
    return box.umgate("publish", box.table("table.json", times), "--gpu", gpu, *words)


def published(box: Sandbox, *words: object) -> Path:
    lesson = box.write("leçon 19.md", PAIR)
    done = publish(box, FIRST, "--into", lesson, *words)
    assert done.code == 0, done.text
    return lesson


def test_typed_figures_give_the_lessons_rows_and_no_others(box: Sandbox) -> None:
    done = publish(box, FIRST)
    rows = dict(
        re.findall(r"^\| [^|]+ \| ([a-z-]+) \| ([\d.]+) \| - \| 1 \|$", done.out, re.MULTILINE)
    )
    assert {name: float(ms) for name, ms in rows.items()} == FIRST
    assert "| cold/prefetched | 87.7 |" in done.out and "Not measured: upload" in done.out


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "before", ["\ufeff", f"# Día\n```md\n{PAIR}```\n~~~~\n~~~\n{BEGIN}\n~~~~\n    {END}\n"]
)
def test_only_the_marked_part_changes(box: Sandbox, ending: str, before: str) -> None:
    head = before.replace("\n", ending).encode()
    tail = f" <!--umgate:end--> {ending}mixed\nends\r\n`{END}`".encode() + b"\xff no last line end"
    lesson = box.folder / "lesson.md"
    lesson.write_bytes(head + f"{BEGIN}{ending}stale{ending}".encode() + tail)
    assert publish(box, FIRST, "--into", lesson).code == 0
    once = lesson.read_bytes()
    block = publish(box, FIRST).out.removesuffix(END + "\n")
    assert once == head + block.replace("\n", ending).encode() + tail
    assert publish(box, FIRST, "--into", lesson).code == 0 and lesson.read_bytes() == once


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no umgate:begin"),
        (f"a\n```\n{PAIR}```\n", 5, "line 3 is in code"),
        (f"- ```\n  {BEGIN}\n  {END}\n  ```\n", 4, "line 2 is in code"),
        (f"a\n{BEGIN}\nb\n", 2, "no umgate:end follows"),
        (f"a\n{END}\n{BEGIN}\n", 2, "comes before"),
        (f"{BEGIN}\n{PAIR}", 2, "a second umgate:begin marker; the first is on line 1"),
        (f"{PAIR}{END}\n", 3, "a second umgate:end"),
        (f"{BEGIN} words\n{END}\n", 1, "one whole line"),
        (f"<!-- umgate:begin {{oops -->\n{END}\n", 1, "record is broken"),
        (f'<!-- umgate:begin {{"format":3}} -->\n{END}\n', 1, "format 3"),
        (PAIR.encode("utf-16-le").decode(), 1, "not UTF-8"),
    ],
)
def test_bad_markers_are_refused(box: Sandbox, text: str, line: int, cause: str) -> None:
    lesson = box.write("lesson.md", text)
    done = publish(box, FIRST, "--into", "lesson.md")
    assert done.code == 2 and f"lesson.md:{line}: " in done.err and cause in done.err
    assert BEGIN in done.err and END in done.err and lesson.read_bytes() == text.encode()


def test_the_lessons_second_run_bears_out_its_first(box: Sandbox) -> None:
    lesson = published(box)
    before = lesson.read_bytes()
    assert publish(box, SECOND, "--into", lesson, "--check").code == 0
    done = publish(box, {**FIRST, "cold": 45, "preferred-gpu": 48}, "--into", lesson, *CHECK)
    assert (done.code, failed(done)) == (1, ["cold/prefetched"])
    assert lesson.read_bytes() == before


def test_the_tolerance_stays_in_the_marker(box: Sandbox) -> None:
    lesson = published(box, "--tolerance", 0.1)
    assert publish(box, FIRST, "--into", lesson).code == 0
    assert publish(box, SECOND, "--into", lesson, "--check").code == 1
    assert publish(box, SECOND, "--into", lesson, "--check", "--tolerance", 0.25).code == 0


def test_a_marker_of_format_1_stays_readable(box: Sandbox) -> None:
    record = (
        '{"format":1,"tolerance":0.3,"gpu":"Tesla T4","size":67111308,"simulated":false,'
        '"ratios":{"cold/prefetched":87.7}}'
    )
    lesson = box.write("lesson.md", f"<!-- umgate:begin {record} -->\n{END}\n")
    assert publish(box, SECOND, "--into", lesson, "--check").code == 0
    assert publish(box, {**FIRST, "cold": 95}, "--into", lesson, "--check").code == 1


def test_the_check_never_passes_on_missing_evidence(box: Sandbox) -> None:
    check = ("--into", published(box), "--check")
    fewer = publish(box, {k: v for k, v in FIRST.items() if k != "resident"}, *check)
    assert fewer.code == 1 and "resident/explicit was published" in fewer.out
    other = publish(box, FIRST, *check, gpu="NVIDIA L4")
    assert other.code == 1 and "this run is of a NVIDIA L4" in other.out
    assert publish(box, FIRST, "--into", box.write("bare.md", PAIR), "--check").code == 2
    assert publish(box, FIRST, "--check").code == 2
    box.sim("run", "cold", sim="no-driver")
    assert box.sim("publish", box.results, *check).code == 1
    box.sim("run", "cold", size="64KiB")
    simulated = box.sim("publish", box.results, *check)
    assert simulated.code == 1 and "only one is simulated" in simulated.out


def test_a_name_cannot_leave_the_marker(box: Sandbox) -> None:
    gpu = f"x --> <b>\n{END}\n```"
    lesson = box.write("lesson.md", PAIR)
    for words in ((), ("--check",)):
        assert publish(box, FIRST, "--into", lesson, *words, gpu=gpu).code == 0
    text = lesson.read_text()
    assert text.count("-->") == 2 and "<b>" not in text
    assert json.loads(text[text.index("{") : text.index(" -->")])["gpu"] == gpu


def test_only_the_simulator_publishes_a_simulated_run(box: Sandbox) -> None:
    for driver in ("580.1", "590.2"):
        box.sim("run", "quick", size="64KiB", sim_driver=driver)
    refused = box.umgate("publish", box.results)
    assert (refused.code, refused.out) == (2, "") and "simulated" in refused.err
    text = box.sim("publish", box.results).out
    for words in ("SIMULATED", "driver 590.2", "| managedMemory | 1 |", "paradigm", "bit for bit"):
        assert words in text
    assert len(re.findall(r"\d to [\d.]+ \| \d\d+ \|$", text, re.MULTILINE)) == 18
    box.sim("run", "cold", size="64KiB", sim_node="other")
    several = box.sim("publish", box.results)
    assert several.code == 2 and "different GPUs" in several.err


@pytest.mark.parametrize(
    ("variables", "code"),
    [({"sim_fault": "throttle"}, 4), ({"sim_fault": "corrupt"}, 3), ({"sim": "no-driver"}, 77)],
)
def test_an_unfit_run_is_not_published(box: Sandbox, variables: dict[str, str], code: int) -> None:
    lesson = box.write("lesson.md", PAIR)
    box.sim("run", "cold", size="64KiB", **variables)
    done = box.sim("publish", box.results, "--into", lesson)
    assert done.code == code and "not published" in done.err and lesson.read_text() == PAIR


def test_failing_irrelevant_or_undated_figures_are_not_published(box: Sandbox) -> None:
    assert publish(box, {**FIRST, "cold": 0.8}).code == 1
    assert publish(box, {"serial": 2, "overlapped": 1}).code == 2
    box.table("undated/a.json", FIRST)
    box.table("undated/b.json", SECOND)
    two = box.umgate("publish", "undated", "--gpu", "Tesla T4")
    assert two.code == 2 and "which is newer" in two.err


def test_skipped_timing_is_said_and_gives_no_rows(box: Sandbox) -> None:
    box.sim("run", "quick", size="64KiB", sim="wsl2")
    done = box.sim("publish", box.results)
    assert done.code == 0 and "Timing was skipped" in done.out
    assert "| concurrentManagedAccess | 0 |" in done.out
    assert "| ms |" not in done.out and '"ratios":{}' in done.out


def test_an_edited_table_fails_the_check_until_it_is_published_again(box: Sandbox) -> None:
    lesson = published(box)
    check = ("--into", lesson, "--check")
    lesson.write_text("A new introduction.\n" + lesson.read_text(), newline="\r\n")
    assert publish(box, FIRST, *check).code == 0
    lesson.write_text(lesson.read_text().replace("69.916", "59.916"))
    edited = publish(box, FIRST, *check)
    assert edited.code == 1 and "the visible table was edited" in edited.out
    assert publish(box, FIRST, "--into", lesson).code == 0 and publish(box, FIRST, *check).code == 0


def bars(figure: Path) -> dict[float, float]:
    """The length of each bar, by the milliseconds written at its end."""
    shapes = list(ET.parse(figure).getroot())
    return {
        float(str(label.text).removesuffix(" ms")): float(bar.attrib["width"])
        for bar, label in pairwise(shapes)
        if bar.get("class") == "bar"
    }


def test_an_edited_or_missing_figure_fails_the_check(box: Sandbox) -> None:
    lesson, figure = box.write("days/19.md", PAIR), box.folder / "times.svg"
    check = ("--into", lesson, "--check")
    assert publish(box, FIRST, "--into", lesson, "--figure", figure).code == 0
    assert publish(box, FIRST, *check).code == 0
    figure.write_text(figure.read_text().replace("69.9", "9.9"))
    edited = publish(box, FIRST, *check)
    assert (edited.code, "times.svg was edited" in edited.out) == (1, True)
    figure.unlink()
    assert "times.svg is missing" in publish(box, FIRST, *check).out


def test_a_misspelt_row_is_named(box: Sandbox) -> None:
    assert "prefetchd" in publish(box, {"explicit": 0.776, "cold": 69.9, "prefetchd": 0.8}).err


def test_the_figure_has_one_scale_and_follows_its_table(box: Sandbox) -> None:
    lesson = box.write("days/19.md", PAIR)
    figure = box.folder / "images" / "day 19.svg"
    assert publish(box, FIRST, "--into", lesson, "--figure", figure).code == 0
    assert "](../images/day%2019.svg)" in lesson.read_text()
    lengths = bars(figure)
    assert set(lengths) == {0.776, 69.9, 75.6, 0.797, 17.3, 9.92}
    for ms, length in lengths.items():
        assert length == pytest.approx(lengths[75.6] * ms / 75.6, rel=0.02)
    assert "prefers-color-scheme:dark" in figure.read_text()

    fewer = publish(box, {k: v for k, v in SECOND.items() if k != "resident"}, "--into", lesson)
    assert fewer.code == 0 and "dropped: resident/explicit" in fewer.out
    assert 83.3 in bars(figure)


def test_the_authors_own_figure_is_kept_unless_asked(box: Sandbox) -> None:
    lesson, own = box.write("lesson.md", PAIR), box.write("own.svg", "<svg/>")
    words = ("--into", lesson, "--figure", own)
    assert publish(box, FIRST, *words).code == 2
    assert (lesson.read_text(), own.read_text()) == (PAIR, "<svg/>")
    assert publish(box, FIRST, *words, "--replace").code == 0 and bars(own)
    assert publish(box, FIRST, "--into", lesson, "--figure", lesson, "--replace").code == 2


def test_a_t4_and_a_wsl_laptop_share_a_page(box: Sandbox) -> None:
    box.sim("run", "round-trip", "--time-limited", size="64KiB", sim="wsl2", machine="laptop")
    lesson = published(box, "--figure", "t4.svg")
    t4 = lesson.read_text()
    wsl = ("publish", box.results, "--into", lesson)
    refused = box.sim(*wsl)
    assert refused.code == 2 and "--name" in refused.err and lesson.read_text() == t4

    lesson.write_text(f"{t4}<!-- umgate:begin wsl -->\n{END}\n")
    assert box.sim(*wsl, "--name", "wsl", "--figure", "t4.svg").code == 2
    assert box.sim(*wsl, "--name", "wsl", "--figure", "wsl.svg").code == 0
    both = lesson.read_text()
    assert both.startswith(t4) and "| trip-managed/trip-explicit |" in both
    drawn = (box.folder / "wsl.svg").read_text()
    assert "SIMULATED" in drawn and len(bars(box.folder / "wsl.svg")) == 3
    assert f"on {socket.gethostname()}" not in both + drawn and "laptop" not in both + drawn
    assert box.sim(*wsl, "--name", "wsl", "--check").code == 0
    assert publish(box, SECOND, "--into", lesson, "--check").code == 0

    lesson.write_text(t4)
    assert box.sim(*wsl, "--replace").code == 0 and "Tesla T4" not in lesson.read_text()


def test_no_older_run_stands_in_for_one_that_left_an_empty_folder(box: Sandbox) -> None:
    lesson = box.write("lesson.md", PAIR)
    box.sim("run", "correctness", "cold", size="64KiB")
    assert box.sim("publish", box.results, "--into", lesson).code == 0
    (box.results / "29990101T000000.000Z-0a1b2c3d").mkdir()
    runs = box.results.glob("2*")
    for words in (
        ["publish", box.results, "--into", lesson],
        ["publish", box.results, "--into", lesson, "--check"],
        ["report", box.results, "--gate"],
        ["report", *runs, "--gate", "--expect", "results"],
    ):
        done = box.sim(*words)
        assert (done.code, "unfinished" in done.text) == (3, True), (words, done.text)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_leaves_a_lesson_and_its_figure_to_their_owner(box: Sandbox) -> None:
    lesson = published(box, "--figure", "times.svg")
    files = (lesson, box.folder / "times.svg")
    for file in files:
        os.chown(file, 1234, 1234)
    assert publish(box, SECOND, "--into", lesson).code == 0 and "83.336" in lesson.read_text()
    assert {(file.stat().st_uid, file.stat().st_gid) for file in files} == {(1234, 1234)}
