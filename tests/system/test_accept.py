"""A calibration over months: merging, accepting a loss, and the verdicts that runs keep."""

import json

import pytest
from harness import Outcome, Sandbox, shipped_bounds_at
from made_history import Runner

SETTINGS = {"size": "1MiB", "patience": 0, "thresholds": "bounds"}
FILE = "bounds/mine.toml"


def run(box: Sandbox, fault: str, *words: object) -> Outcome:
    return box.sim("run", *(words or ["cold"]), sim_fault=fault, **SETTINGS)


def calibrate(box: Sandbox, scenarios: str, fault: str = "") -> Outcome:
    words = ("--scenarios", scenarios, "--runs", 1, "--output", FILE)
    return box.sim("calibrate", *words, sim_fault=fault, **SETTINGS)


def accept(box: Sandbox, *words: object) -> Outcome:
    return box.sim("accept", box.latest, "--output", FILE, *words, **SETTINGS)


def test_an_accepted_loss_passes_with_its_reason_and_a_further_one_fails(box: Sandbox) -> None:
    calibrate(box, "cold")
    assert run(box, "slow-fault:1.4").code == 1
    assert accept(box, "--reason", 'the "IOMMU" is on', "--until", "2999-12-31").code == 0
    again = run(box, "slow-fault:1.4")
    assert (again.code, 'the "IOMMU" is on' in again.out, "2999-12-31" in again.out) == (0, 1, 1)
    assert run(box, "slow-fault:1.8").code == 1
    file = box.folder / FILE
    file.write_text(file.read_text().replace("2999-12-31", "2001-12-31"))
    ended = run(box, "slow-fault:1.4")
    assert (ended.code, "ended on 2001-12-31" in ended.words) == (1, True)


def test_only_the_ratios_named_are_accepted(box: Sandbox) -> None:
    calibrate(box, "cold")
    run(box, "slow-fault:1.4")
    made = accept(box, "cold/upload", "--reason", "known")
    assert (made.code, "is: fail" in made.out) == (0, True)
    again = run(box, "slow-fault:1.4", "cold", "--format=json")
    verdicts = [again.ratio(name)["verdict"] for name in ("cold/upload", "cold/prefetched")]
    assert verdicts == ["pass", "fail"]


def test_a_healthy_machine_that_breaks_a_limit_can_be_calibrated(box: Sandbox) -> None:
    box.write("bounds/a.toml", 'format = 1\nsize = "1MiB"\n[ratios]\n"cold/upload" = { max = 1 }')
    refused = calibrate(box, "cold")
    assert (refused.code, "umgate accept" in refused.err) == (1, True)
    assert accept(box, "--reason", "a slow slot").code == 0
    assert calibrate(box, "cold").code == 0
    assert [run(box, fault).code for fault in ("", "slow-fault:1.2")] == [0, 1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "--reason"),
        (("--reason", "x", "--until", "2027-02-30"), "not a day"),
        (("--reason", "x", "cold/uplod"), "cold/upload"),
        (("--reason", "x"), "nothing to accept"),
        (("--reason", "x" * 4000, "cold/upload"), "--reason"),
        (("--reason", "caf\udce9", "cold/upload"), "UTF-8"),
        (("--withdraw",), "has no acceptance"),
    ],
)
def test_a_mistake_changes_nothing(box: Sandbox, words: tuple[str, ...], cause: str) -> None:
    calibrate(box, "cold")
    before = (box.folder / FILE).read_text()
    refused = accept(box, *words)
    assert (refused.code, cause in refused.err) == (2, True)
    assert (box.folder / FILE).read_text() == before


def test_another_gpus_calibration_takes_no_acceptance(box: Sandbox) -> None:
    calibrate(box, "cold")
    box.sim("run", "cold", sim_node="other", **SETTINGS)
    refused = accept(box, "cold/upload", "--reason", "x")
    assert (refused.code, "another GPU" in refused.err) == (2, True)


def test_refused_managed_memory_is_a_lost_capability_until_it_is_accepted(box: Sandbox) -> None:
    calibrate(box, "cold,link")
    lost = run(box, "managed-refused", "cold", "link")
    assert (lost.code, "no longer measured" in lost.words) == (1, True)
    assert accept(box, "--reason", "not in this container").code == 0
    assert run(box, "managed-refused", "cold", "link").code == 0


def test_advice_that_moves_pages_is_no_gain_once_calibrated(box: Sandbox) -> None:
    shipped_bounds_at(box, "1MiB")
    assert calibrate(box, "preferred-location").code == 0
    assert run(box, "advice-moves", "preferred-location").code == 1


@pytest.mark.parametrize(
    ("machine", "fault", "scenario"),
    [("t4", "slow-all:3", "cold"), ("gb10", "slow-all:1.49", "link")],
)
def test_a_loss_that_every_arm_shares_is_red(
    box: Sandbox, machine: str, fault: str, scenario: str
) -> None:
    words = ("--scenarios", scenario, "--runs", 1, "--output", FILE)
    assert box.sim("calibrate", *words, sim=machine, **SETTINGS).code == 0
    # The fault slows the host's memory too, which would pass for a busy host. This undoes that.
    quiet = box.write("quiet.csv", "seconds,memory-latency\n0,0.3\n1e9,0.3\n")
    slow = {"sim": machine, "sim_fault": fault, "sim_replay": quiet}
    assert box.sim("run", scenario, **slow, **SETTINGS).code == 1


def test_an_inconclusive_ratio_meets_no_requirement(box: Sandbox) -> None:
    calibrate(box, "cold")
    unmet = run(box, "throttle,slow-fault:10", "cold", "--require", "managed")
    assert (unmet.code, "--require managed" in unmet.out) == (3, True)


def test_calibrate_says_how_to_apply_a_file_that_nothing_loads(box: Sandbox) -> None:
    assert "UMGATE_THRESHOLDS" not in calibrate(box, "cold").out
    made = box.sim("calibrate", box.latest, "--output", "elsewhere/mine.toml")
    assert f"export UMGATE_THRESHOLDS='{box.folder}/elsewhere/mine.toml'" in made.out


@pytest.mark.parametrize("order", [("cold", "latency"), ("latency", "cold")])
def test_a_scenario_without_a_size_merges_at_any(box: Sandbox, order: tuple[str, str]) -> None:
    assert [calibrate(box, scenario).code for scenario in order] == [0, 0]
    assert run(box, "slow-fault:1.4").code == 1
    assert run(box, "slow-translation:1.5", "latency").code == 1


def test_calibrate_says_why_only_data_was_checked(box: Sandbox) -> None:
    words = ("--scenarios", "correctness,link", "--output", FILE)
    refused = box.sim("calibrate", *words, sim="wsl2", size="1MiB")
    assert (refused.code, "--time-limited" in refused.err) == (2, True)
    assert not (box.folder / FILE).exists()


def test_a_history_is_not_repainted_by_a_new_calibration(box: Sandbox) -> None:
    def history(*words: object) -> tuple[int, list[str]]:
        report = box.sim("report", "results", "--format=json", "--gate", *words, **SETTINGS)
        return report.code, [one["verdict"] for one in report.json["runs"]]

    calibrate(box, "cold")
    assert run(box, "slow-fault:1.4").code == 1
    red = box.latest
    assert accept(box, "--reason", "known").code == 0
    assert box.sim("calibrate", red, "--output", FILE).code == 0
    assert run(box, "slow-fault:1.4").code == 0
    assert (history()[0], history()[1][1:]) == (0, ["fail", "pass"])
    assert history("--rejudge")[1][1:] == ["pass", "pass"]

    kept = red / "umgate.verdict"
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"verdict": "mauve"}))
    broken = box.sim("report", "results", **SETTINGS)
    assert (broken.code, str(kept.name) in broken.err) == (2, True)


def test_the_advice_to_accept_works_for_a_users_own_limit(box: Sandbox) -> None:
    limit = '"mine" = { numerator = "BM_new", denominator = "BM_old", max = 1.05 }'
    box.write("mine.toml", f"format = 1\n[ratios]\n{limit}\n")
    box.table("times.json", {"BM_new": 2, "BM_old": 1})
    failed = box.umgate("check", "times.json", "--thresholds", "mine.toml")
    advice = failed.words.partition("To accept it: ")[2].splitlines()[0].split()
    assert "run is: pass" in box.umgate(*advice[1:]).out


def test_one_acceptance_covers_a_fleet_and_can_be_withdrawn(box: Sandbox) -> None:
    def gate(**faults: str) -> list[int]:
        nodes = [{"sim_node": n, "sim_host": n, "results": f"fleet/{n}"} for n in "abc"]
        return [
            box.sim("run", "cold", sim_fault=faults.get(name, ""), **node, **SETTINGS).code
            for name, node in zip("abc", nodes, strict=True)
        ]

    def change(*words: str) -> int:
        return box.sim("accept", *words, "--output", "bounds", size="1MiB").code

    (box.folder / "bounds").mkdir()
    gate()
    assert box.sim("calibrate", *box.folder.glob("fleet/*"), "--output", "bounds").code == 0
    before = {path: path.read_text() for path in (box.folder / "bounds").iterdir()}
    assert len(before) == 3
    assert gate(c="slow-gpu:1.2") == [0, 0, 1]
    slow = {"a": "slow-fault:1.4", "b": "slow-fault:1.6"}
    assert gate(**slow) == [1, 1, 0]
    assert change("fleet", "cold/uplod", "--reason", "driver") == 2
    assert change("fleet", "--reason", "driver") == 0
    assert sum(path.read_text() != text for path, text in before.items()) == 2
    assert gate(**slow) == [0, 0, 0]
    assert gate(a=slow["b"], c="slow-gpu:1.2") == [1, 0, 1]
    assert change("--withdraw", "--reason", "another") == 2
    assert change("--withdraw", "--reason", "driver") == 0
    assert {path: path.read_text() for path in (box.folder / "bounds").iterdir()} == before


def failed_fleet(box: Sandbox) -> list[Runner]:
    nodes = [Runner(box.folder / "fleet" / name, name) for name in "abc"]
    for node in nodes:
        node.run(3)
    assert box.umgate("calibrate", "fleet", "--output", "bounds").code == 0
    for node in nodes:
        node.run(faults=1.3)
    return nodes


def test_a_fleet_is_not_accepted_into_one_gpus_file(box: Sandbox) -> None:
    failed_fleet(box)
    words = ("accept", "fleet", "--reason", "x", "--thresholds", "bounds", "--output")
    for file in ("new.toml", box.write("empty", ""), *box.folder.glob("bounds/*")):
        assert box.umgate(*words, file).code == 2
    assert box.umgate(*words, "new").code == 0
    assert len(list(box.folder.glob("new/*.toml"))) == 3


def test_a_withdrawal_keeps_to_the_machine_and_the_gpu_named(box: Sandbox) -> None:
    def withdraw(*words: str) -> tuple[int, list[bool]]:
        code = box.umgate("accept", "--withdraw", "--output", "bounds", *words).code
        return code, ["driver 590" in f.read_text() for f in sorted(box.folder.glob("bounds/*"))]

    failed_fleet(box)
    assert box.umgate("accept", "fleet", "--output", "bounds", "--reason", "driver 590").code == 0
    assert withdraw("--machine", "b", "--gpu", "Other") == (2, [True, True, True])
    assert withdraw("--machine", "b") == (0, [True, False, True])
    assert withdraw("--gpu", "Made GPU") == (0, [False, False, False])


@pytest.mark.parametrize("until", [(), ("--until", "2999-12-31")])
def test_an_earlier_acceptance_is_kept_or_named(box: Sandbox, until: tuple[str, ...]) -> None:
    node = failed_fleet(box)[0]
    words = ("accept", "fleet", "--output", "bounds", "--reason")
    assert box.umgate(*words, "ticket 42").code == 0
    node.run(faults=1.8)
    named = "ticket 42" in box.umgate(*words, "ticket 43", *until).out
    kept = "ticket 42" in (box.folder / "bounds/GPU-a.toml").read_text()
    assert (kept, named) == (bool(until), not until)


def test_the_slowest_of_a_pools_runs_sets_what_is_accepted(box: Sandbox) -> None:
    pool = {"machine": "pool", "sim": "dual-gpu", **SETTINGS}
    box.sim("calibrate", "--scenarios", "cold", "--runs", 1, "--output", FILE, **pool)
    for device, fault in enumerate(("slow-fault:1.8", "slow-fault:1.4")):
        box.sim("run", "cold", device=device, sim_fault=fault, results=f"pool/{device}", **pool)
    words = ("pool/0/latest", "pool/1/latest")
    assert box.sim("accept", *words, "--output", FILE, "--reason", "x", **pool).code == 0
    assert [box.sim("check", word, **pool).code for word in words] == [0, 0]
