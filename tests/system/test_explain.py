"""`umgate explain`, on every name that a report can show."""

from harness import Sandbox, catalog

VERDICTS = ["pass", "improved", "reported", "fail", "inconclusive", "error", "skipped"]


def test_every_scenario_arm_ratio_and_verdict_is_explained(box: Sandbox) -> None:
    names = {(verdict, "a verdict") for verdict in [*VERDICTS, "not measured"]}
    for scenario in catalog():
        names |= {(scenario["name"], "a scenario"), (scenario["labels"][1], "a group")}
        names |= {(arm, "an arm") for arm in scenario["arms"]}
        names |= {(ratio, "a ratio") for ratio in scenario["ratios"]}
    for name, kind in names:
        done = box.umgate("explain", *name.split())
        assert done.code == 0 and f"{name} is {kind}" in done.out, done.text
        assert max(map(len, done.out.splitlines())) <= 120
        assert "no declared kind" not in done.words, name
        assert kind not in ("an arm", "a ratio") or "What moves" in done.out


def test_a_ratio_names_what_moves_it_and_a_misspelling_gets_a_hint(box: Sandbox) -> None:
    words = box.umgate("explain", "Cold/Upload").words
    assert "rises when cold slows, and falls when upload does" in words
    assert "nvidia_uvm" in words and "PCIe" in words
    misspelt = box.umgate("explain", "cold/uplaod")
    assert misspelt.code == 2 and "did you mean 'cold/upload'" in misspelt.err
    assert box.umgate("explain").code == 2
