"""`umgate report` over months: what changed, since when and with what, and which run answers."""

import csv
import re
import xml.etree.ElementTree as ET
from datetime import date, datetime, timedelta, timezone
from typing import Any

import pytest
from harness import SOURCE, Outcome, Sandbox
from made_history import FIRST_DAY, Runner, night_of

LIMITS = 'format = 1\n[ratios]\n"copy/kernel" = { max = 15 }\n"fault/upload" = { max = 20 }\n'


@pytest.fixture(autouse=True)
def limits(box: Sandbox) -> None:
    box.write("bounds/limits.toml", LIMITS.replace("[ratios]", 'gpus = ["Made GPU"]\n[ratios]'))


def runner(box: Sandbox, name: str = "node", **more: Any) -> Runner:
    return Runner(box.folder / "fleet" / name, name, **more)


def calibrate(box: Sandbox, name: str = "node") -> None:
    done = box.umgate("calibrate", f"fleet/{name}", "--output", f"bounds/{name}.toml")
    assert done.code == 0, done.text


def report(box: Sandbox, *words: object, form: str = "json") -> Outcome:
    return box.umgate("report", "fleet", "--gate", *words, format=form, thresholds="bounds")


def blamed(change: Any) -> dict[str, str]:
    return {fact["key"]: fact["after"] for fact in change["with"]}


def effects(done: Outcome) -> dict[str, tuple[str, str | None]]:
    (rollout,) = done.json["fleet"]["rollout"]
    return {m: (e["kind"], e["part"]) for e in rollout["effects"] for m in e["machines"]}


@pytest.mark.parametrize(
    "fact", [{}, {"driver.release": "590.2"}, {"driver.library": "590.2"}, {"host.kernel": "6.9"}]
)
def test_a_step_is_dated_and_blamed_on_what_fell_with_it(
    box: Sandbox, fact: dict[str, str]
) -> None:
    node = runner(box, facts={"driver.library": "580.1"})
    node.run(5)
    node.facts["host.iommu"] = "harmless"
    node.run(5)
    node.facts |= fact
    node.run(5, faults=1.3)
    (change,) = report(box).json["level_changes"]
    assert (change["arm"], change["gradual"]) == ("fault", False)
    assert change["change"] == pytest.approx(0.3, abs=0.02)
    assert (night_of(change["from"]), night_of(change["to"])) == (9, 10)
    assert fact.items() <= blamed(change).items() and bool(fact) == bool(change["with"])
    assert "host.iommu" not in blamed(change)


@pytest.mark.parametrize("upgrade", [6, 10, 20])
def test_a_creep_is_not_blamed_on_a_harmless_driver(box: Sandbox, upgrade: int) -> None:
    node = runner(box)
    node.run(7)
    calibrate(box)
    for week in range(1, 27):
        node.facts["driver.release"] = "590.2" if week >= upgrade else "580.1"
        node.run(link=1.01**week)
    changes = report(box).json["level_changes"]
    assert {change["arm"] for change in changes} == {"copy", "upload"} and len(changes) == 2
    for change in changes:
        assert change["gradual"] and not change["with"] and abs(night_of(change["from"]) - 6) <= 2
        assert change["change"] == pytest.approx(1.01**26 - 1, abs=0.03)
    fleet = report(box, "--fleet")
    assert (fleet.code, effects(fleet)) == (1, {"node": ("slower otherwise", None)})
    assert "from 580.1 to 590.2" not in report(box, form="text").words


def test_a_small_step_is_found_and_a_single_slow_night_is_not(box: Sandbox) -> None:
    node = runner(box)
    node.run(8)
    node.run(link=1.2)
    node.run(8)
    assert report(box).json["level_changes"] == []
    node.run(4, link=1.03)
    assert [night_of(change["to"]) for change in report(box).json["level_changes"]] == [17, 17]


def test_a_busy_link_is_too_noisy_to_date(box: Sandbox) -> None:
    node = runner(box, noise=0.05)
    node.run(20)
    node.facts["driver.release"] = "590.2"
    node.run(20)
    done = report(box)
    assert done.json["level_changes"] == [] and done.json["too_noisy"][0]["least_change"] > 0.1
    assert "too noisy to date" in report(box, form="text").out


@pytest.mark.parametrize("host", ["h100-bursts", "h100-steps"])
def test_a_recorded_hosts_spells_are_blamed_on_no_driver(box: Sandbox, host: str) -> None:
    lines = (SOURCE / "tests/simulator/series" / f"{host}.csv").read_text().splitlines()
    rows = list(csv.DictReader(line for line in lines if not line.startswith("#")))
    node = runner(box, gap=timedelta(seconds=8))
    for night, row in enumerate(rows[::12]):
        node.facts["driver.release"] = f"{580 + night // 10}.1"
        node.run(link=float(row["pinned-in"]))
    done = report(box)
    assert done.json["too_noisy"] and not any(map(blamed, done.json["level_changes"]))


def test_libraries_that_take_turns_are_two_drivers(box: Sandbox) -> None:
    node = runner(box)
    for _ in range(6):
        for library, factor in (("580.1", 1), ("595.4", 2)):
            node.facts["driver.library"] = library
            node.run(faults=factor)
    (change,) = report(box).json["level_changes"]
    assert blamed(change) == {"driver.library": "595.4"}
    assert change["change"] == pytest.approx(1, abs=0.03)
    text = report(box, form="text").out
    assert re.search(r"^ratio +580\.1 +580\.1 with libcuda 595\.4 +last change$", text, re.M)


def test_a_history_states_a_failure_once_and_shows_it_over_time(box: Sandbox) -> None:
    node = runner(box)
    node.run(4)
    calibrate(box)
    node.facts["driver.release"] = "590.2"
    node.run(4, faults=1.5)
    text = report(box, form="text").words
    assert re.match(r"fault: \d\d% slower between 2026-01-04 and 2026-01-05, with driver 590", text)
    assert len(re.findall(r"fault is \d+% slower", text)) == 1
    assert re.search(r"^fault/upload( +7\.\d+){4}( +1[01]\.\d){4}$", text, re.M)
    for words in ([], ["--fleet"]):
        assert report(box, *words, form="html").out.count("level-change") == 2


def test_a_rollout_holds_each_node_against_its_own_runs(box: Sandbox) -> None:
    for name, before, after, nights in (("a", 1, 1.25, 4), ("b", 1, 1.25, 1), ("c", 1.4, 1.4, 4)):
        node = runner(box, name)
        node.run(nights, faults=before)
        node.facts["driver.release"] = "590.2"
        node.run(nights, faults=after)
    runner(box, "d").run(8)
    assert effects(report(box)) == {
        "a": ("slower", "faults"),
        "b": ("slower", "faults"),
        "c": ("unchanged", None),
        "d": ("uncalibrated", None),
    }


def test_an_accepted_loss_is_still_the_drivers(box: Sandbox) -> None:
    node = runner(box)
    node.run(4)
    calibrate(box)
    node.facts["driver.release"] = "590.2"
    red = node.run(3, faults=1.3)
    accepted = box.umgate("accept", red, "--reason=known", "--output=bounds/node.toml")
    assert accepted.code == 0, accepted.text
    done = report(box, "--fleet")
    assert (done.code, effects(done)) == (0, {"node": ("slower", "faults")})
    calibration = done.json["fleet"]["machines"][0]["calibration"]
    assert calibration["driver"] == "580.1" and calibration["age_days"] >= 0
    assert [one["reason"] for one in calibration["acceptances"]] == ["known"]
    (trend,) = done.json["trends"]
    values = next(row["values"] for row in trend["ratios"] if row["id"] == "fault/upload")
    assert values[-1] / values[0] == pytest.approx(1.3, abs=0.03)


@pytest.mark.parametrize("layout", ["node", "node/{uuid}", "{night}T020000Z-k3Xa/node/{uuid}"])
def test_a_replaced_card_no_longer_counts(box: Sandbox, layout: str) -> None:
    node = Runner(box.folder / "fleet" / layout)
    node.run(4)
    node.run(4, link=2)
    assert report(box).code == report(box, "--fleet").code == 1
    node.facts["gpu.uuid"] = "GPU-new"
    node.run(3, faults=1.15)
    history = report(box)
    assert (history.code, history.json["kind"], len(history.json["runs"])) == (0, "history", 11)
    assert blamed(history.json["level_changes"][-1]) == {"gpu.uuid": "GPU-new"}
    removed = history.json["runs"][7]
    assert (removed["verdict"], removed["verdict_today"]) == ("fail", "reported")
    assert ET.fromstring(report(box, form="junit").out).attrib["failures"] == "0"
    assert box.umgate("check", "fleet", thresholds="bounds").code == 0

    for name in "ab":
        runner(box, name).run()
    done = report(box, "--expect=node")
    fleet = done.json["fleet"]
    assert done.code == 0 and [m["name"] for m in fleet["machines"]] == ["a", "b", "node"]
    assert night_of(fleet["machines"][2]["new_card"]) == 8
    assert [difference["machines"] for difference in fleet["differences"]] == [["node"]]
    assert "calibrate the new one" in report(box, form="text").words


@pytest.mark.parametrize(
    "other",
    [{"gpu.pci": "0000:02:00.0"}, {"host.name": "other"}, {"gpu.all": "GPU-node GPU-new"}],
)
def test_only_a_card_in_the_same_place_replaces_a_red_one(
    box: Sandbox, other: dict[str, str]
) -> None:
    node = runner(box)
    node.run(link=2)
    node.facts |= {"gpu.uuid": "GPU-new"} | other
    node.run()
    done = report(box)
    assert done.code == 1 and len(done.json["fleet"]["machines"]) == 2


def test_a_silent_runner_is_red_past_its_age(box: Sandbox) -> None:
    runner(box, "gone").run()
    assert [report(box, *age).code for age in ([], ["--max-age=36h"])] == [0, 3]
    runner(box, "alive", nights=(date.today() - FIRST_DAY).days).run()
    done = report(box, "--max-age=3d", "--expect=gone")
    assert (done.code, done.json["fleet"]["silent"]) == (3, ["gone"])
    assert [machine["verdict"] for machine in done.json["fleet"]["machines"]] == ["pass", "error"]
    assert report(box, "--max-age=9999w").code == 0
    for bad in ("", "7", "d", "0d", "-1d", "1.2.3h", "7 days"):
        assert report(box, f"--max-age={bad}").code == 2, bad


def test_a_run_that_is_dated_in_the_future_hides_no_silence(box: Sandbox) -> None:
    runner(box, nights=(date.today() - FIRST_DAY).days + 400).run()
    assert [report(box, *age).code for age in ([], ["--max-age=7d"])] == [0, 3]


def test_a_fleets_first_calibration_makes_a_folder(box: Sandbox) -> None:
    for name in "ab":
        runner(box, name).run(3)
    assert box.umgate("calibrate", "fleet", "--output", "one.toml").code == 2
    assert box.umgate("calibrate", "fleet", "--output", "new").code == 0
    assert len(list(box.folder.glob("new/*.toml"))) == 2


def test_what_the_newest_run_lacks_is_named_and_red_if_strict(box: Sandbox) -> None:
    node = runner(box)
    node.run()
    node.run(only="copying")
    for words in (["report", "--gate"], ["report", "--gate", "--fleet"], ["check"]):
        done = box.umgate(*words, "fleet", format="json", thresholds="bounds")
        assert done.code == 0 and "paging" in done.json["runs"][-1]["notes"][-1]
        assert box.umgate(*words, "fleet", "--strict", thresholds="bounds").code == 1


def test_no_older_pass_answers_for_a_run_that_found_no_gpu(box: Sandbox) -> None:
    box.write("t.toml", 'format = 1\nsize = "64KiB"\n[ratios]\n"cold/prefetched" = { min = 2 }\n')

    def codes(folder: str, machine: str) -> list[int]:
        box.sim("run", "cold", size="64KiB", results=f"r/{folder}", sim=machine)
        commands = (["check"], ["report", "--gate"], ["report", "--gate", "--fleet"])
        return [box.umgate(*words, "r", thresholds="t.toml").code for words in commands]

    assert codes("", "t4") == [0, 0, 0]
    assert codes("no-gpu", "no-driver") == [2, 77, 77]
    assert codes("", "t4") == [0, 0, 0]


@pytest.mark.parametrize(("then", "today", "code"), [(999, 1, 1), (1, 999, 0)])
def test_a_history_has_one_verdict_in_every_format(
    box: Sandbox, then: int, today: int, code: int
) -> None:
    bounds = 'format = 1\nsize = "64KiB"\n[ratios]\n"cold/prefetched" = {{ max = {} }}\n'
    for _ in range(2):
        box.sim("run", "cold", size="64KiB", thresholds=box.write("t.toml", bounds.format(then)))
    box.write("t.toml", bounds.format(today))
    out = {}
    for form in ("json", "junit", "csv", "prometheus", "annotations", "text"):
        done = box.umgate("report", "results", "--gate", format=form, thresholds="t.toml")
        assert done.code == code
        out[form] = done.out
    assert ET.fromstring(out["junit"]).attrib["failures"] == str(2 * code)
    assert "\nfail: " in out["text"]
    assert ("::error" in out["annotations"]) == bool(code)
    verdicts = {row["verdict"] for row in csv.DictReader(out["csv"].splitlines())}
    assert verdicts - {"reported"} == {"fail" if code else "pass"}
    gauges = r"^umgate_(?:status|history_status|ratio_status(?=.*cold/prefetched))\{.* (\d+)$"
    assert re.findall(gauges, out["prometheus"], re.M) == [str(code)] * 3


def test_csv_and_prometheus_say_what_a_pass_could_miss(box: Sandbox) -> None:
    runner(box).run(4)
    calibrate(box)
    blunt = report(box, "--fleet").ratio("copy/kernel")["could_miss"]
    rows = csv.DictReader(report(box, "--fleet", form="csv").out.splitlines())
    (cell,) = [row["could_miss"] for row in rows if row["ratio"] == "copy/kernel"]
    gauges = report(box, form="prometheus").out
    (gauge,) = re.findall(r"^umgate_ratio_could_miss\{.*copy/kernel.* (.*)", gauges, re.M)
    assert [float(cell), float(gauge)] == pytest.approx([blunt, blunt], rel=1e-4)


@pytest.mark.parametrize("form", ["json", "benchmark-action"])
def test_a_report_inside_a_run_leaves_the_run_readable(box: Sandbox, form: str) -> None:
    output = runner(box).run() / "report.json"
    assert [report(box, "--output", output, form=form).code for _ in range(2)] == [0, 0]
    assert box.umgate("check", "fleet", thresholds="bounds").code == 0
    assert report(box, "--output", output.with_name("text.json"), form="text").code == 2


def machines(done: Outcome) -> dict[str, str]:
    return {machine["name"]: machine["verdict"] for machine in done.json["fleet"]["machines"]}


def level_changes(box: Sandbox, arm: str) -> list[Any]:
    return [change for change in report(box).json["level_changes"] if change["arm"] == arm]


@pytest.mark.parametrize("folder", ["{}", "shared"])
@pytest.mark.parametrize("lag", [0, 2])
def test_a_runner_that_gave_up_its_card_is_silent(box: Sandbox, folder: str, lag: int) -> None:
    taker, giver = (Runner(box.folder / "fleet" / folder.format(name), name) for name in "ab")
    giver.gap += timedelta(seconds=1)
    giver.nights = 1
    taker.run(4)
    giver.run(2 + lag)
    taker.facts["gpu.uuid"] = "GPU-b"
    taker.nights = (date.today() - FIRST_DAY).days - 2
    taker.run(2)
    done = report(box, "--max-age=7d")
    assert (done.code, machines(done)) == (3, {"a": "pass", "b": "error"})


def test_runners_that_swap_cards_keep_their_histories(box: Sandbox) -> None:
    for name, other, factor in (("a", "b", 1.3), ("b", "a", 1)):
        node = runner(box, name)
        node.run(6)
        node.facts["gpu.uuid"] = f"GPU-{other}"
        node.run(4, link=factor)
    (change,) = level_changes(box, "copy")
    assert (change["machine"], blamed(change)) == ("a", {"gpu.uuid": "GPU-b"})


@pytest.mark.parametrize(("cards", "code"), [("aaabbbaaa", 0), ("abaca", 0), ("ababa", 1)])
def test_a_loan_ends_but_clones_take_turns(box: Sandbox, cards: str, code: int) -> None:
    node = runner(box)
    for card in cards:
        node.facts["gpu.uuid"] = f"GPU-{card}"
        node.run(link=1 if card == "a" else 2)
    assert report(box).code == report(box, "--fleet").code == code


def test_a_new_card_may_first_be_tried_in_another_folder(box: Sandbox) -> None:
    node = runner(box)
    node.run(2, link=2)
    node.facts["gpu.uuid"] = "GPU-new"
    for folder in ("trial", "node"):
        node.folder = box.folder / "fleet" / folder
        node.run(2)
    assert machines(report(box, "--fleet")) == {"node": "pass"}


def test_a_host_may_number_its_slots_anew(box: Sandbox) -> None:
    for first, card in enumerate("ab"):
        node = runner(box, nights=first, facts={"gpu.uuid": f"GPU-{card}"})
        for slot in (first, first, first + 1):
            node.facts["gpu.pci"] = f"0000:0{slot}:00.0"
            node.run()
            node.nights += 1
    assert [machine["new_card"] for machine in report(box).json["fleet"]["machines"]] == [None] * 2


@pytest.mark.parametrize(
    ("fact", "nights", "factors"),
    [
        ("host.kernel", 2, [1] * 6 + [1.3] * 6),
        ("driver.release", 10, [1.06**step for step in range(5)]),
        ("driver.release", 1, [1.15**step for step in range(6)]),
    ],
)
def test_what_differs_is_listed_where_nothing_is_blamed(
    box: Sandbox, fact: str, nights: int, factors: list[float]
) -> None:
    node = runner(box)
    for number, factor in enumerate(factors):
        node.facts[fact] = f"{580 + number}.1"
        node.run(nights, faults=factor)
    (change,) = level_changes(box, "fault")
    assert (change["with"], change["meanwhile"]) == ([], [fact])
    assert "nothing changed" not in report(box, form="text").words


@pytest.mark.parametrize("spell", [2, 4])
def test_a_rare_spell_is_no_change_and_hides_none(box: Sandbox, spell: int) -> None:
    node = runner(box, gap=timedelta(hours=4))
    node.run(20)
    node.run(spell, faults=1.3)
    node.run(50)
    node.facts["driver.release"] = "590.2"
    node.run(10, faults=1.3)
    assert list(map(blamed, level_changes(box, "fault"))) == [{"driver.release": "590.2"}]


def test_an_upgrade_that_is_tried_twice_is_found_twice(box: Sandbox) -> None:
    node = runner(box)
    for _ in range(2):
        for driver, nights, factor in (("580.1", 4, 1), ("590.2", 2, 1.3)):
            node.facts["driver.release"] = driver
            node.run(nights, faults=factor)
    found = [blamed(change)["driver.release"] for change in level_changes(box, "fault")]
    assert found == ["590.2", "580.1", "590.2"]


@pytest.mark.parametrize("cost", [1, 1.2])
@pytest.mark.parametrize("gradual", [False, True])
def test_drivers_that_take_turns_are_compared_at_like_times(
    box: Sandbox, cost: float, gradual: bool
) -> None:
    node = runner(box)
    for night in range(30):
        node.facts["driver.release"] = "590.2" if night % 2 else "580.1"
        node.run(link=1.2 ** (night / 29 if gradual else night // 15) * cost ** (night % 2))
    found = [(bool(c["with"]), c["gradual"], c["change"]) for c in level_changes(box, "copy")]
    loss = pytest.approx(0.2, abs=0.025)
    assert sorted(found) == [(False, gradual, loss)] + [(True, False, loss)] * (cost > 1)


@pytest.mark.parametrize("outage", [10, 45])
@pytest.mark.parametrize(("creep", "step"), [(1.004, 1), (1, 1.05), (1.004, 1.2)])
def test_a_creep_goes_on_through_an_outage(
    box: Sandbox, outage: int, creep: float, step: float
) -> None:
    node = runner(box)
    for driver, factor in (("580.1", 1), ("590.2", step)):
        node.facts["driver.release"] = driver
        for _ in range(25):
            node.run(link=factor * creep**node.nights)
        node.nights += outage
    changes = level_changes(box, "copy")
    assert any(map(blamed, changes)) == (step > 1)
    assert any(change["gradual"] for change in changes) == (creep > 1)


@pytest.mark.parametrize(
    ("before", "newest", "code"), [(1.1, 1, 0), (1.1, 1.1, 1), (2, 1, 1)], ids=str
)
def test_only_the_newest_run_fails_by_a_later_calibration(
    box: Sandbox, before: float, newest: float, code: int
) -> None:
    node = runner(box)
    node.run(3, link=before)
    node.facts["driver.release"] = "590.2"
    node.run(7)
    calibrate(box)
    node.run(link=newest)
    forms = ("text", "json", "junit", "csv", "prometheus", "annotations")
    done = {form: report(box, form=form) for form in forms}
    assert {one.code for one in done.values()} == {code}
    assert box.umgate("check", "fleet", thresholds="bounds").code == code
    assert done["json"].json["verdict"] == ("fail" if code else "pass")
    assert (ET.fromstring(done["junit"].out).attrib["failures"] != "0") == bool(code)
    assert ("fail" in done["csv"].out) == ("::error" in done["annotations"].out) == bool(code)


def test_a_later_calibration_excuses_no_run_that_an_earlier_one_fails(box: Sandbox) -> None:
    node = runner(box)
    node.run(7)
    calibrate(box)
    file = box.folder / "bounds/node.toml"
    file.write_text(file.read_text().replace(f"{datetime.now(timezone.utc).date()}", "2026-01-07"))
    node.run(link=1.2)
    node.facts["driver.release"] = "590.2"
    node.run(7)
    calibrate(box)
    assert (report(box).code, report(box, "--fleet").code) == (1, 0)


def test_a_run_from_before_a_gain_keeps_its_verdict_and_fails_nothing(box: Sandbox) -> None:
    box.write("t.toml", 'format = 1\nsize = "64KiB"\n[ratios]\n"cold/prefetched" = { min = 2 }\n')
    box.sim("run", "cold", size="64KiB", sim_fault="slow-link:1.5", thresholds="t.toml")
    words = ("--runs=1", "--scenarios=cold", "--output=own.toml")
    assert box.sim("calibrate", *words, size="64KiB", results="calibration").code == 0
    assert box.umgate("check", "results", thresholds="own.toml").code == 1
    box.sim("run", "cold", size="64KiB", thresholds="own.toml")
    done = box.umgate("report", "results", "--gate", format="json", thresholds="own.toml")
    assert (done.code, [run["verdict"] for run in done.json["runs"]]) == (0, ["pass", "pass"])


@pytest.mark.parametrize("creep", [1, 1.002])
def test_frequent_pruning_leaves_a_slow_creep_to_be_found(box: Sandbox, creep: float) -> None:
    node = runner(box)
    for _ in range(40):
        for _ in range(3):
            node.run(faults=creep**node.nights)
        assert box.umgate("prune", "fleet", "--pack", "--keep", 8).code == 0
    found = [(change["gradual"], change["change"] > 0.15) for change in level_changes(box, "fault")]
    assert found == [(True, True)] * (creep > 1)
    assert len(list(node.folder.glob("*.pack"))) <= (30 if found else 8 + 3)


def test_a_rollout_calls_no_faster_node_unchanged(box: Sandbox) -> None:
    runner(box, "old").run(8)
    node = runner(box)
    node.run(4)
    node.facts["driver.release"] = "590.2"
    node.run(4, faults=0.7)
    done = report(box)
    assert effects(done)["node"] == ("unchanged", None)
    assert "on 590.2 is no slower" in done.json["fleet"]["rollout"][0]["text"]
