"""`umgate report` on several machines."""

import pytest
from harness import Sandbox

BOUNDS = 'format = 1\nsize = "256KiB"\n[ratios]\n"cold/prefetched" = { min = 2 }\n'
WORDED = ["text", "markdown", "html", "json"]


@pytest.fixture(autouse=True)
def bounds(box: Sandbox) -> None:
    box.write("t.toml", BOUNDS)


def gate(box: Sandbox, node: str, **variables: object) -> None:
    own = {"sim_node": node, "sim_seed": node, "results": f"fleet/{node}", **variables}
    box.sim("run", "cold", "link", size="256KiB", thresholds="t.toml", **own)


def report(*expected: str) -> list[str]:
    names = [f"--expect={name}" for name in expected]
    return ["report", "fleet", "--thresholds", "t.toml", "--gate", *names]


def test_a_healthy_fleet_is_quiet(box: Sandbox) -> None:
    gate(box, "a")
    gate(box, "b")
    gate(box, "c", sim_fault="slow-link:1.1")
    gate(box, "d", sim_fault="noisy:0.1")
    gate(box, "e", sim="h100")
    done = box.umgate(*report(), format="json")
    assert (done.code, done.json["kind"]) == (0, "fleet")
    assert len(done.json["fleet"]["machines"]) == 5 and done.json["fleet"]["differences"] == []


def test_the_odd_machine_and_the_silent_one_are_named(box: Sandbox) -> None:
    gate(box, "a")
    gate(box, "b", sim_fault="link-gen1")
    gate(box, "c")
    for form in [*WORDED, "annotations"]:
        done = box.umgate(*report("a", "b", "c", "gone"), format=form)
        assert done.code == 3
        assert done.out.count("differs from its peers with a Tesla T4") == 1
        assert "b differs" in done.out and "PCIe Gen1 x16 against PCIe Gen3 x16" in done.out
        assert ('"silent":["gone"]' if form == "json" else "gone: sent nothing") in done.out
    assert box.umgate(*report("a", "b", "c")).code == 0


def test_two_peers_only_differ(box: Sandbox) -> None:
    gate(box, "a")
    gate(box, "b", sim_fault="slow-link:1.5")
    (difference,) = box.umgate(*report("a", "b"), format="json").json["fleet"]["differences"]
    assert difference["machines"] == ["a", "b"] and "differ from each other" in difference["text"]


@pytest.mark.parametrize("made", [False, True])
@pytest.mark.parametrize("form", [*WORDED, "junit", "annotations"])
def test_nothing_arrived(box: Sandbox, form: str, made: bool) -> None:
    if made:
        box.write("fleet/node-a/job.log", "")
    done = box.umgate(*report("node-a", "node-b"), format=form)
    assert done.code == 3 and "node-a" in done.out and "node-b" in done.out
    assert box.umgate("report", "fleet", "--expect", "node-a", format=form).code == 0
    assert box.umgate("report", "fleet", "--fleet", format=form).code == 2


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ({"sim_fault": "prefetch-ignored"}, {}, 0),
        ({}, {"sim_fault": "prefetch-ignored"}, 1),
        ({"sim": "driver-mismatch"}, {}, 0),
        ({}, {"sim": "driver-mismatch"}, 3),
        ({}, {"sim": "no-driver"}, 77),
    ],
)
def test_the_newest_run_counts(
    box: Sandbox, first: dict[str, str], second: dict[str, str], code: int
) -> None:
    gate(box, "a", **first)
    gate(box, "a", **second)
    done = box.umgate(*report(), "--fleet", format="json")
    assert done.code == code and len(done.json["runs"]) == 1


def test_each_gpu_of_a_machine_is_kept(box: Sandbox) -> None:
    gate(box, "a", sim="dual-gpu", machine="rack", device=0, sim_fault="prefetch-ignored")
    gate(box, "a", sim="dual-gpu", machine="rack", device=1)
    done = box.umgate(*report(), format="json")
    names = {machine["name"] for machine in done.json["fleet"]["machines"]}
    assert done.code == 1 and len(names) == 2 and all(n.startswith("rack (GPU-") for n in names)


def test_a_name_matches_the_machine_a_folder_or_the_host_and_only_one(box: Sandbox) -> None:
    gate(box, "a", machine="pool")
    host = box.umgate(*report(), format="json").json["runs"][0]["environment"]["host.name"]
    for name in ("pool", "a", host):
        fleet = box.umgate(*report(name), format="json").json["fleet"]
        assert fleet["silent"] == [] and fleet["machines"][0]["name"] == name
    silent = box.umgate(*report("pool", "a", "fle"), format="json").json["fleet"]["silent"]
    assert silent == ["a", "fle"]
    assert box.umgate(*report(), "--expect", "").code == 2


def test_attributes_alone_are_no_result(box: Sandbox) -> None:
    gate(box, "a")
    for command in ("info", "summary"):
        box.sim(command, "--ctest", sim_node="b", results="fleet/b")
    done = box.umgate(*report("a", "b"))
    assert done.code == 3 and "b: sent nothing to judge" in done.out
