"""All that a lesson prints stays true: times, attributes, chosen rows, sentences and columns."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from harness import SOURCE, UMGATE, Sandbox
from test_publish import CHECK, END, FIRST, PAIR, SECOND, failed, publish, published

HERE = Path(__file__).parent
H100 = SOURCE / "examples/h100-run"


def quote(name: str, value: str = "") -> str:
    return f'<span data-umgate="{name}">{value}</span>'


def record(lesson: Path) -> Any:
    return json.loads(re.findall(r"umgate:begin [^{]*(.*) -->", lesson.read_text())[0])


def test_times_are_checked_though_every_ratio_holds(box: Sandbox) -> None:
    lesson = published(box)
    slower = {name: 1.5 * ms for name, ms in FIRST.items()}
    done = publish(box, slower, "--into", lesson, *CHECK)
    assert (done.code, set(failed(done))) == (1, set(FIRST))
    (cold,) = [row for row in done.json["rows"] if row["name"] == "cold"]
    assert (cold["published"], cold["now"]) == ("69.9 ms", "104.9 ms")
    assert cold["change"] == pytest.approx(0.5, abs=0.001)
    assert publish(box, slower, "--into", lesson, "--check", "--tolerance", "60%").code == 1
    assert publish(box, FIRST, "--into", lesson, "--time-tolerance", "60%").code == 0
    assert publish(box, slower, "--into", lesson, "--check").code == 0


def test_a_run_that_breaks_a_limit_fails_with_the_values_that_moved(box: Sandbox) -> None:
    lesson = published(box, "--rows", "explicit,cold")
    done = publish(box, {**FIRST, "cold": 0.8}, "--into", lesson, *CHECK)
    assert (done.code, failed(done)) == (1, ["cold"])
    unprinted = publish(box, {**FIRST, "prefetched": 5}, "--into", lesson, *CHECK)
    assert (unprinted.code, failed(unprinted), unprinted.json["verdict"]) == (1, [], "fail")


def test_a_lost_attribute_fails_the_pages_that_print_it(box: Sandbox) -> None:
    pages = [box.write(name, PAIR) for name in ("usual.md", "chosen.md")]
    box.sim("run", "cold", size="64KiB", sim_driver="595.84")
    assert box.sim("publish", box.latest, "--into", pages[0]).code == 0
    assert box.sim("publish", box.latest, "--into", pages[1], "--rows", "cold").code == 0
    box.sim("run", "cold", size="64KiB", sim_driver="580.173.02", sim_fault="hmm-off")
    usual, chosen = (box.sim("publish", box.latest, "--into", page, *CHECK) for page in pages)
    assert (usual.code, failed(usual)) == (1, ["pageableMemoryAccess", "paradigm"])
    assert any("595.84" in line and "580.173.02" in line for line in usual.json["changes"])
    assert (chosen.code, chosen.json["changes"]) == (0, usual.json["changes"])


def test_the_sentence_on_correct_results_needs_a_run_that_checked_them(box: Sandbox) -> None:
    into = ("--into", box.write("lesson.md", PAIR))
    box.sim("run", "correctness", "cold", size="64KiB")
    assert box.sim("publish", box.latest, *into).code == 0
    box.sim("run", "cold", size="64KiB")
    done = box.sim("publish", box.latest, *into, *CHECK)
    assert (done.code, failed(done)) == (1, ["correctness"])


def test_chosen_rows_are_all_that_is_shown_until_the_author_says_otherwise(box: Sandbox) -> None:
    rows = ["cold/prefetched", "cold", "explicit"]
    lesson = published(box, "--rows", ",".join(rows))
    assert publish(box, SECOND, "--into", lesson).code == 0
    chosen = lesson.read_text()
    assert re.findall(r"^\| ([a-z/-]+)", chosen, re.MULTILINE) == rows
    done = publish(box, {**SECOND, "prefetch-out": 16}, "--into", lesson, *CHECK)
    assert (done.code, [row["name"] for row in done.json["rows"]]) == (0, rows)
    assert publish(box, FIRST, "--into", lesson, "--rows", "cold,clod").code == 2
    assert lesson.read_text() == chosen
    assert publish(box, FIRST, "--into", lesson, "--rows", "usual").code == 0
    assert lesson.read_text() == publish(box, FIRST).out


def test_values_in_sentences_are_written_checked_and_moved(box: Sandbox) -> None:
    code = f"data-umgate `{quote('none')}`\n```\n{quote('none')}\n```\n"

    def sentences(cold: str, ratio: str) -> str:
        return f"{quote('cold', cold)} é,\n{code}or {quote('cold/prefetched', ratio)} times.\n"

    lesson = box.write("lesson.md", sentences("", "88") + PAIR)
    assert publish(box, FIRST, "--into", lesson, "--rows", "explicit").code == 0
    assert lesson.read_text().startswith(sentences("69.9 ms", "87.7"))
    done = publish(box, {**FIRST, "cold": 120}, "--into", lesson, *CHECK)
    assert (done.code, failed(done)) == (1, ["cold", "cold/prefetched"])

    lesson.write_text(lesson.read_text().replace(">69.9 ms<", ">70 ms<"))
    edited = publish(box, FIRST, "--into", lesson, *CHECK)
    assert (edited.code, failed(edited), len(edited.json["problems"])) == (1, [], 1)
    moved = publish(box, SECOND, "--into", lesson)
    assert re.search(r"cold: .*69\.9 ms.*83\.3 ms.*lesson\.md:1$", moved.out, re.MULTILINE)
    assert lesson.read_text().startswith(sentences("83.3 ms", "105.2"))
    assert publish(box, SECOND, "--into", lesson, "--check").code == 0


@pytest.mark.parametrize(
    "marker",
    [
        quote("clod"),
        quote("wsl:cold"),
        quote("cold", "<b>1</b>"),
        '<span data-umgate="cold">1',
        quote("cold").replace("=", " = "),
        quote("cold").replace("data", "DATA"),
    ],
)
def test_a_bad_quote_is_refused_with_its_line(box: Sandbox, marker: str) -> None:
    text = f"{PAIR}\nIt takes {marker}.\n"
    done = publish(box, FIRST, "--into", box.write("lesson.md", text))
    assert done.code == 2 and "lesson.md:4: " in done.err
    assert (box.folder / "lesson.md").read_text() == text


@pytest.mark.parametrize(
    "code",
    [
        "1. Step\n   - Write:\n\n     ```md\n     {0}\n\n     {0}\n     ```\n",
        "- a\n    - ~~~\n      {0}\n      ~~~\n",
        "> ```\n> {0}\n>\n> > ```\n> {0}\n> ```\n",
        "- >```\n  >{0}\n\n",
        "```\n> ```\n    ```\n{0}\n```\n",
        "    ```\n\n",
    ],
)
def test_a_fence_hides_its_quotes_and_no_others(box: Sandbox, code: str) -> None:
    code = code.format(quote("cold"))
    lesson = box.write("lesson.md", f"{code}{quote('cold')}\n{PAIR}")
    assert publish(box, FIRST, "--into", lesson).code == 0
    assert lesson.read_text().startswith(code + quote("cold", "69.9 ms"))


def test_text_between_the_markers_is_kept_in_a_copy(box: Sandbox) -> None:
    lesson = published(box)
    assert publish(box, SECOND, "--into", lesson).code == 0
    assert not list(box.folder.glob("*.old*"))
    mine = lesson.read_text().replace(END, f"My own paragraph.\n\n{END}")
    lesson.write_text(mine)
    done = publish(box, FIRST, "--into", lesson)
    (copy,) = box.folder.glob("*.old*")
    assert (done.code, copy.read_text(), copy.name in done.out) == (0, mine, True)


def test_a_quoted_name_stays_text(box: Sandbox) -> None:
    lesson, gpu = box.write("lesson.md", quote("gpu") + "\n" + PAIR), "</span><b>`*x*`|"
    for words in ((), ("--check",), ("--column", gpu), ("--check",)):
        assert publish(box, FIRST, "--into", lesson, *words, gpu=gpu).code == 0
    assert lesson.read_text().count("</span>") == 1 and "<b>" not in lesson.read_text()


def test_a_new_term_gets_a_column_and_the_old_one_stays(box: Sandbox) -> None:
    lesson = box.write("lesson.md", f"{quote('cold@Autumn')} {quote('cold@Spring')}\n{PAIR}")
    into = ("--into", lesson)
    assert publish(box, FIRST, *into, "--column", "Autumn").code == 0
    assert publish(box, FIRST, *into, "--check").code == 1
    assert publish(box, {**FIRST, "cold": 120}, *into, "--column", "Spring").code == 0
    assert publish(box, SECOND, *into).code == 0
    assert re.findall(r">([\d.]+) ms<", lesson.read_text()) == ["69.9", "83.3"]
    assert "| 69.9 ms | 83.3 ms |" in lesson.read_text()
    slow = {**SECOND, "cold": 100}
    newest = publish(box, slow, *into, *CHECK)
    assert (newest.code, newest.json["unchecked"]) == (0, ["Autumn"])
    assert publish(box, slow, *into, "--check", "--column", "Autumn").code == 1
    assert publish(box, slow, *into, "--check", "--column", "Winter").code == 2


def test_two_gpus_make_two_columns_and_each_is_checked_against_its_own(box: Sandbox) -> None:
    lesson, t4 = box.write("lesson.md", PAIR), box.table("t4.json", FIRST)
    words = ("--gpu", "Tesla T4", "--into", lesson)
    assert box.umgate("publish", t4, H100, *words, "--column", "one").code == 2
    assert box.umgate("publish", t4, H100, *words, "--rows", "explicit,cold").code == 0
    (other,) = record(lesson)["more_columns"]
    assert (record(lesson)["gpu"], "H100" in other["gpu"]) == ("Tesla T4", True)
    both = box.umgate("publish", H100, t4, *words, *CHECK)
    assert (both.code, len(both.json["rows"]), both.json["unchecked"]) == (0, 3, [])
    assert publish(box, FIRST, "--into", lesson, "--check", gpu="NVIDIA L4").code == 1
    assert publish(box, FIRST, "--into", lesson, gpu="NVIDIA L4").code == 2


def test_what_is_left_out_or_ignored_is_said(box: Sandbox) -> None:
    for _ in range(2):
        box.sim("run", "cold", size="64KiB")
    done = box.sim("publish", box.results, "--format", "csv")
    assert done.code == 0 and "newest of 2 runs" in done.err and "--format csv" in done.err
    assert box.sim("publish", box.latest).out == done.out
    assert '"more_columns"' in box.sim("publish", *box.results.iterdir()).out


def test_one_column_is_checked_against_the_newest_of_several_runs(box: Sandbox) -> None:
    into = ("--into", box.write("lesson.md", PAIR))
    box.sim("run", "cold", size="64KiB")
    assert box.sim("publish", box.latest, *into).code == 0
    for fault, code in (("slow-fault:2", 1), ("", 0)):
        box.sim("run", "cold", size="64KiB", sim_fault=fault)
        assert box.sim("publish", *box.results.iterdir(), *into, "--check").code == code


def test_publications_at_one_moment_all_reach_the_page(box: Sandbox) -> None:
    names = [f"t{number}" for number in range(8)]
    lesson = box.write("lesson.md", "".join(f"<!-- umgate:begin {n} -->\n{END}\n" for n in names))
    words = ("publish", box.table("t4.json", FIRST), "--gpu", "Tesla T4", "--into", lesson)
    with ThreadPoolExecutor(len(names)) as pool:
        codes = list(pool.map(lambda name: box.umgate(*words, "--name", name).code, names))
    assert (codes, lesson.read_text().count('"ratios"')) == ([0] * len(names), len(names))


@pytest.mark.parametrize("release", ["format-1", "format-1 without digests", "format-2"])
def test_pages_of_every_release_check_and_update(box: Sandbox, release: str) -> None:
    shutil.copytree(HERE / release.split()[0] / "lesson", box.folder, dirs_exist_ok=True)
    lesson = box.folder / "lesson.md"
    # The first release wrote the same tables, and no digest.
    if "without" in release:
        lesson.write_text(re.sub(r',"\w*digest":"\w+"', "", lesson.read_text()))
    t4 = ("--into", lesson, "--name", "t4")
    h100 = box.umgate("publish", H100, "--into", lesson, "--name", "h100", *CHECK)
    assert h100.code == 0, h100.text
    names = {row["name"] for row in h100.json["rows"]}
    assert names >= {"explicit", "pinned-in/explicit", "pageableMemoryAccess"}
    assert publish(box, SECOND, *t4, "--check").code == 0
    slower = {name: 1.5 * ms for name, ms in FIRST.items()}
    assert "explicit" in failed(publish(box, slower, *t4, *CHECK))
    figure = (box.folder / "times.svg").read_text()
    assert publish(box, slower, *t4).code == 0 and publish(box, slower, *t4, "--check").code == 0
    assert (box.folder / "times.svg").read_text() != figure


def test_the_example_lesson_is_what_its_commands_write(box: Sandbox) -> None:
    example = SOURCE / "examples/lesson"
    shutil.copytree(example, box.folder / "lesson")
    (box.folder / "h100-run").symlink_to(H100)
    text = (example / "README.md").read_text()
    (commands,) = re.findall(r"```sh\n(.*)```", text, re.DOTALL)
    bare = re.sub(r" \{.*?\} -->.*?(?=<!--)", " -->\n", text, flags=re.DOTALL)
    box.write("lesson/README.md", re.sub(r">[^<]*</span>", "></span>", bare))
    (box.folder / "lesson/times.svg").unlink()
    checks = re.sub(r"--rows .*", "--check", commands)
    script = f'umgate() {{ "{UMGATE}" "$@"; }}\ncd lesson\n{commands}{checks}'
    done = box.call("bash", "-ec", script)
    assert done.code == 0, done.text
    for name in ("README.md", "times.svg"):
        assert (box.folder / "lesson" / name).read_text() == (example / name).read_text()
