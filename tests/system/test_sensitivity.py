"""Every timed scenario can fail: a fault moves its ratio, and every shipped bound can go red."""

import re

import pytest
from harness import SMALL, Sandbox, catalog, shipped_bounds_at, shipped_files

# Scenario, machine, fault, and the ratios that it must turn red under the shipped bounds.
RED = [
    ("resident", "t4", "force-sysmem", "resident/explicit"),
    ("cold", "t4", "prefetch-ignored", "cold/prefetched"),
    ("cold", "h100", "slow-fault:10", "cold/upload"),
    ("prefetched", "t4", "prefetch-ignored", "prefetched/explicit"),
    (
        "prefetch-bandwidth",
        "t4",
        "prefetch-ignored",
        "prefetch-in/pinned-in prefetch-out/pinned-out prefetch-all/upload",
    ),
    ("preferred-location", "t4", "advice-ignored", "preferred-host/explicit"),
    ("preferred-location", "t4", "advice-moves", "preferred-gpu/cold"),
    ("partial-prefetch", "t4", "prefetch-ignored", "partial/prefetched cold/partial"),
    ("first-touch", "t4", "force-sysmem", "gpu-born/explicit"),
    ("read-back", "t4", "greedy-faults", "read-faulting/read-few"),
    ("read-back", "t4", "slow-fault:30", "read-faulting/read-prefetched"),
    ("fault-latency", "t4", "prefetch-ignored", "chase-cold/chase-resident"),
    ("read-mostly", "t4", "advice-ignored", "reads-migrating/reads-duplicated"),
    ("accessed-by", "t4", "advice-ignored", "accessed-again/zero-copy"),
    ("accessed-by", "t4", "lazy-mapping", "accessed-by/zero-copy"),
    # A T4's bound on the first ratio leaves room for an x4 slot, which is as slow as Gen1 x16.
    ("link", "t4", "link-gen1", "pinned-in/link-floor"),
    ("link", "h100", "link-gen1", "pinned-in/explicit pinned-in/link-floor"),
    ("link", "t4", "slow-gpu:2", "explicit/dram-floor"),
    ("link", "h100", "slow-remote:3", "kernel-in/pinned-in kernel-out/pinned-out"),
    ("link", "h100", "slow-out:4", "pinned-out/pinned-in pinned-both/pinned-in"),
    ("pageable", "h100", "pinned-staged", "pageable-in/pinned-in pageable-out/pinned-out"),
    (
        "host-flags",
        "h100",
        "flagged-staged",
        "registered-in/pinned-in portable-in/pinned-in combined-in/pinned-in",
    ),
    ("host-flags", "h100", "slow-pinning:50", "pin-and-free/pinned-in"),
    ("async-copy", "t4", "pinned-staged", "pageable-enqueue/pinned-enqueue"),
    ("zero-copy", "h100", "slow-remote:5", "zero-copy/explicit"),
    ("overlap", "h100", "no-overlap", "copy-behind/copy-beside"),
    ("overlap", "h100", "slow-wake:200", "serial/overlapped"),
    ("latency", "h100", "slow-wake", "small-in/chase-device small-out/chase-device"),
    ("latency", "t4", "slow-wake:1000", "small-in/chase-device small-out/chase-device"),
    ("latency", "h100", "slow-remote:4", "chase-dense/chase-device"),
    ("latency", "t4", "slow-translation:20", "chase-spread/chase-dense"),
    ("memory-pool", "t4", "pool-uncached", "pool-warm/device-malloc"),
    ("memory-pool", "h100", "slow-pool-growth:10", "pool-released/device-malloc"),
    ("pointer-kinds", "h100", "slow-pointer-query:10", "pinned-query/device-query"),
]

# The same, for limits that are wide enough to hold at a size that is quick to simulate.
RED_AT_ANY_SIZE = [
    ("pointer-kinds", "h100", "slow-pointer-query:20", "pageable-attribute/device-attribute"),
    ("memory-pool", "t4", "pool-uncached", "host-pool-warm/pool-warm"),
    ("memory-pool", "t4", "slow-pinning:200", "host-pool-released/device-malloc"),
    ("copies", "h100", "slow-wake:30", "pieces-in/pinned-in"),
    (
        "copies",
        "h100",
        "slow-batch:20,slow-graph:50,slow-threads:200",
        "batch-in/pieces-in batch-within/pieces-in graph-in/pieces-in graph-within/pieces-in "
        "four-threads/one-thread",
    ),
    ("copies", "h100", "slow-within:5000", "pieces-within/pieces-in copy-within/explicit"),
    ("busy-stream", "t4", "no-overlap", "prefetch-behind/prefetch-beside"),
    ("discard", "t4", "discard-ignored", "output-prefetched/output-discarded"),
    ("discard", "t4", "slow-batch:10000", "prefetch-batch/prefetch-all"),
    ("ping-pong", "t4", "slow-fault:300", "rally-managed/rally-pinned"),
    ("read-back", "t4", "slow-preferred:1000", "read-preferred/read-unadvised"),
    ("launch-overhead", "t4", "launch-walks", "launch-4096-idle/launch"),
    ("round-trip", "t4", "slow-fault:50", "trip-managed/trip-explicit"),
    ("round-trip", "t4", "slow-prefetch:200", "trip-hinted/trip-explicit"),
    ("system-allocated", "t4", "system-stays", "malloc-cold/malloc-prefetched"),
    ("system-allocated", "gh200", "system-stays,slow-remote:40", "malloc-prefetched/prefetched"),
    ("oversubscription", "t4", "force-sysmem", "sweep-evicting/sweep-fitting"),
    ("peer-access", "dual-gpu", "slow-peer:30", "peer-copy/staged-copy"),
    ("peer-migration", "dual-gpu", "slow-fault:300", "peer-faults/peer-prefetch"),
]

# Losses that no shipped bound sees: red once they are calibrated.
CALIBRATED = [
    ("ping-pong", "t4", "slow-fault:2", "turns-shared/turns-apart"),
    ("launch-overhead", "t4", "slow-launch:2", "stores-4096/launch"),
    ("round-trip", "t4", "slow-fault:2", "trip-managed/trip-explicit"),
    ("system-allocated", "gh200", "slow-remote:1.3", "malloc-cold/cold mmap-cold/cold"),
    ("discard", "t4", "slow-prefetch:1.3", "output-prefetched/output-discarded"),
    ("oversubscription", "t4", "slow-fault:1.3", "sweep-evicting/sweep-fitting"),
    ("latency", "t4", "slow-wake:2", "small-in/chase-device small-out/chase-device"),
    ("copies", "h100", "slow-engine:18.6", "engine-within/copy-within"),
    ("memory-pool", "t4", "slow-pool-growth:1.3", "pool-released/device-malloc"),
    ("peer-access", "dual-gpu", "slow-peer:1.3", "peer-copy/staged-copy chase-peer/chase-local"),
    ("peer-migration", "dual-gpu", "advice-ignored", "both-migrating/both-duplicated"),
]


def assert_red(box: Sandbox, scenario: str, fault: str, ratios: str, **variables: object) -> None:
    run = box.sim("run", scenario, "--format", "json", sim_fault=fault, **variables)
    assert run.code == 1, run.text
    verdicts = {ratio: run.ratio(ratio)["verdict"] for ratio in ratios.split()}
    assert verdicts == dict.fromkeys(ratios.split(), "fail")


@pytest.mark.parametrize(("scenario", "machine", "fault", "ratios"), RED)
def test_a_shipped_bound_goes_red(
    box: Sandbox, scenario: str, machine: str, fault: str, ratios: str
) -> None:
    # test_default_size.py shows that the same bounds pass without the fault.
    assert_red(box, scenario, fault, ratios, sim=machine, max_time=0)


@pytest.mark.parametrize(("scenario", "machine", "fault", "ratios"), RED_AT_ANY_SIZE)
def test_a_wide_limit_goes_red(
    box: Sandbox, scenario: str, machine: str, fault: str, ratios: str
) -> None:
    # test_machines.py shows that the same limits pass without the fault.
    small = {"size": SMALL, "thresholds": shipped_bounds_at(box, SMALL), "max_time": 0}
    assert_red(box, scenario, fault, ratios, sim=machine, allow_oversubscription=1, **small)


@pytest.mark.parametrize(("scenario", "machine", "fault", "ratios"), CALIBRATED)
def test_a_calibrated_bound_goes_red(
    box: Sandbox, scenario: str, machine: str, fault: str, ratios: str
) -> None:
    variables = {"sim": machine, "size": "1MiB", "allow_oversubscription": 1, "max_time": 0}
    assert box.sim("run", scenario, **variables).code == 0
    assert box.sim("calibrate", box.latest, "--output", "c.toml").code == 0
    assert box.sim("check", box.latest, "--thresholds", "c.toml").code == 0
    assert_red(box, scenario, fault, ratios, thresholds="c.toml", **variables)


def test_the_tables_leave_nothing_out() -> None:
    red = RED + RED_AT_ANY_SIZE
    assert {case[0] for case in red} == {s["name"] for s in catalog() if s["arms"]}
    shipped = "".join(path.read_text() for path in shipped_files())
    bounded = set(re.findall(r'^"(\S+)" =', shipped, re.MULTILINE))
    assert bounded == {ratio for case in red for ratio in case[3].split()}


@pytest.mark.parametrize("scenario", [s["name"] for s in catalog()])
def test_wrong_data_is_an_error(box: Sandbox, scenario: str) -> None:
    machine = {"launch-overhead": "wsl2"}.get(scenario, "dual-gpu")
    run = box.sim(
        *("run", scenario, "--size", "256KiB", "--allow-oversubscription"),
        sim="t4" if scenario == "system-allocated" else machine,
        sim_fault="corrupt",
    )
    # A damaged list leads the GPU to a wild address.
    cause = "illegal memory access" if scenario == "fault-latency" else "wrong data"
    assert (run.code, cause in run.words) == (3, True), run.text
