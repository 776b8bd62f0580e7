"""Where the pages are when each arm's clock starts, and what moves while it runs.

Amounts are in buffers of the run's size. Whatever an entry leaves out must be 0.
"""

from typing import Any

import pytest
from harness import SMALL, Sandbox, catalog, read_trace

BUFFER = 4 << 20
# The simulator moves and charges whole chunks of 64 KiB.
CHUNK = 1 / 64

Amounts = dict[str, float]
NOTHING: tuple[Amounts, Amounts] = ({}, {})
COLD: tuple[Amounts, Amounts] = ({"host": 3}, {"faulted_in": 3})
RESIDENT: tuple[Amounts, Amounts] = ({"gpu": 3}, {})
REMOTE: Amounts = {"remote_read": 2, "remote_written": 1}
COPY_IN: tuple[Amounts, Amounts] = ({}, {"copied_in": 1})
COPY_OUT: tuple[Amounts, Amounts] = ({}, {"copied_out": 1})
PREFETCH_IN: tuple[Amounts, Amounts] = ({"host": 1}, {"prefetched_in": 1})
PIPELINE: tuple[Amounts, Amounts] = ({}, {"copied_in": 2, "copied_out": 1})
QUARTER_PIPELINE: tuple[Amounts, Amounts] = ({}, {"copied_in": 0.5, "copied_out": 0.25})

# An arm's name means the same in every scenario, so one entry serves them all.
ARMS: dict[str, tuple[Amounts, Amounts]] = {
    "explicit": NOTHING,
    "resident": RESIDENT,
    "prefetched": RESIDENT,
    "cold": COLD,
    "upload": ({}, {"copied_in": 3}),
    "prefetch-in": PREFETCH_IN,
    "prefetch-out": ({"gpu": 1}, {"prefetched_out": 1}),
    "prefetch-all": ({"host": 3}, {"prefetched_in": 3}),
    "prefetch-batch": ({"host": 3}, {"prefetched_in": 3}),
    "preferred-gpu": COLD,
    "preferred-host": ({"host": 3}, REMOTE),
    "partial": ({"gpu": 2, "host": 1}, {"faulted_in": 1}),
    "prefetch-behind": PREFETCH_IN,
    "prefetch-beside": PREFETCH_IN,
    "fill-untouched": ({"unbacked": 1}, {}),
    "fill-host-born": ({"host": 1}, {"faulted_in": 1}),
    "gpu-born": RESIDENT,
    "read-faulting": ({"gpu": 1}, {"faulted_out": 1}),
    "read-prefetched": ({"gpu": 1}, {"prefetched_out": 1}),
    "read-preferred": ({"gpu": 1}, {"faulted_out": 1}),
    "read-unadvised": ({"gpu": 1}, {"faulted_out": 1}),
    "read-few": ({"gpu": 1}, {"faulted_out": 2 * CHUNK}),
    "chase-cold": ({"host": 16}, {"faulted_in": 32 * CHUNK}),
    "chase-resident": ({"gpu": 16}, {}),
    "turns-shared": ({"host": 1}, {"faulted_in": 2, "faulted_out": 1}),
    "turns-apart": ({"gpu": 1, "host": 1}, {}),
    "rally-pinned": ({}, {"remote_read": 64 * 32 / BUFFER, "remote_written": 64 * 32 / BUFFER}),
    "reads-migrating": ({"host": 1}, {"faulted_in": 1, "faulted_out": 1}),
    "reads-duplicated": ({"duplicated": 1}, {}),
    # These use half of one of the driver's 2 MiB blocks.
    "write-duplicated": ({"duplicated": 0.25, "unbacked": 0.25}, {}),
    "write-unshared": ({"host": 0.25, "unbacked": 0.25}, {}),
    "accessed-by": ({"host": 3}, REMOTE),
    "accessed-again": ({"host": 3}, REMOTE),
    "launch": NOTHING,
    "launch-4096-idle": NOTHING,
    "launch-64-touched": NOTHING,
    "launch-4096-touched": NOTHING,
    "stores-4096": ({"host": 4}, {}),
    "trip-managed": ({"host": 3}, {"faulted_in": 3, "faulted_out": 1}),
    "trip-hinted": ({"host": 3}, {"prefetched_in": 3, "prefetched_out": 1}),
    "trip-explicit": PIPELINE,
    "malloc-cold": COLD,
    "malloc-prefetched": RESIDENT,
    "mmap-cold": COLD,
    "mmap-prefetched": RESIDENT,
    "output-prefetched": ({"gpu": 2, "host": 1}, {"prefetched_in": 1}),
    "output-discarded": ({"gpu": 2, "host": 1}, {}),
    "sweep-evicting": ({"gpu": 16, "host": 8}, {"faulted_in": 24, "evicted": 24}),
    "sweep-fitting": ({"gpu": 8}, {}),
    "pinned-in": COPY_IN,
    "pinned-out": COPY_OUT,
    "pinned-both": ({}, {"copied_in": 1, "copied_out": 1}),
    "kernel-in": ({}, {"remote_read": 1}),
    "kernel-out": ({}, {"remote_written": 1}),
    "pageable-in": COPY_IN,
    "pageable-out": COPY_OUT,
    "registered-in": COPY_IN,
    "portable-in": COPY_IN,
    "combined-in": COPY_IN,
    "combined-read": NOTHING,
    "pinned-read": NOTHING,
    "pin-and-free": NOTHING,
    "pageable-enqueue": COPY_IN,
    "pinned-enqueue": COPY_IN,
    "zero-copy": ({}, REMOTE),
    "mapped-once": ({}, {"remote_read": 1}),
    "mapped-sparse": ({}, {"remote_read": 32 / 4096}),
    "mapped-repeated": ({}, {"remote_read": 4}),
    "copied-once": COPY_IN,
    "copied-sparse": COPY_IN,
    "copied-repeated": COPY_IN,
    "serial": PIPELINE,
    "overlapped": PIPELINE,
    "serial-pageable": QUARTER_PIPELINE,
    "overlapped-pageable": QUARTER_PIPELINE,
    "copy-behind": COPY_IN,
    "copy-beside": COPY_IN,
    "small-in": ({}, {"copied_in": 4096 / BUFFER}),
    "small-out": ({}, {"copied_out": 4096 / BUFFER}),
    "chase-spread": ({}, {"remote_read": 1024 * 32 / BUFFER}),
    "chase-dense": ({}, {"remote_read": 1024 * 32 / BUFFER}),
    "chase-device": NOTHING,
    "pieces-in": COPY_IN,
    "batch-in": COPY_IN,
    "graph-in": COPY_IN,
    "pieces-within": NOTHING,
    "batch-within": NOTHING,
    "graph-within": NOTHING,
    "copy-within": NOTHING,
    "engine-within": NOTHING,
    "one-thread": COPY_IN,
    "four-threads": COPY_IN,
    "host-pool-warm": NOTHING,
    "host-pool-released": NOTHING,
    "device-attribute": NOTHING,
    "pageable-attribute": NOTHING,
    "pool-warm": NOTHING,
    "pool-released": NOTHING,
    "device-malloc": NOTHING,
    "device-query": NOTHING,
    "pinned-query": NOTHING,
    "pageable-query": NOTHING,
    "peer-copy": ({}, {"copied_peer": 1}),
    "staged-copy": ({}, {"copied_out": 1, "copied_in": 1}),
    "chase-peer": ({}, {"remote_read": 1024 * 32 / BUFFER}),
    "chase-local": NOTHING,
    "peer-faults": ({"peer": 1}, {"faulted_peer": 1}),
    "peer-prefetch": ({"peer": 1}, {"prefetched_peer": 1}),
    "both-migrating": ({"gpu": 1}, {"faulted_peer": 2}),
    "both-duplicated": ({"duplicated": 1}, {}),
}
# Two are not timed. How often the rally's page moves depends on timing, so it has a test below.
LEFT_OUT = {"dram-floor", "link-floor", "rally-managed"}


def ranges(box: Sandbox, scenario: str, machine: str, *words: str) -> list[Any]:
    run = box.sim("run", scenario, "--size", SMALL, *words, sim=machine, sim_trace="trace")
    assert run.code == 0, run.text
    return [line for line in read_trace(box.folder / "trace") if "range" in line]


def in_buffers(amounts: dict[str, int]) -> Amounts:
    return {key: value / BUFFER for key, value in amounts.items() if value}


@pytest.mark.parametrize("scenario", [s for s in catalog() if s["arms"]], ids=lambda s: s["name"])
def test_every_sample_starts_and_moves_as_its_name_says(box: Sandbox, scenario: Any) -> None:
    machine = "dual-gpu" if "multi-gpu" in scenario["labels"] else "t4"
    samples = ranges(box, scenario["name"], machine, "--allow-oversubscription")
    for arm in set(scenario["arms"]) - LEFT_OUT:
        own = [line for line in samples if line["range"] == f"{scenario['name']}:{arm}"]
        # Ten rounds and the warm-up.
        assert len(own) >= 11, arm
        for line in own:
            start, moved = ARMS[arm]
            # The ballast leaves up to one 2 MiB block more room than was asked for.
            slack = 0.5 if arm == "sweep-evicting" else 0
            assert in_buffers(line["start"]) == pytest.approx(start, abs=slack), arm
            assert in_buffers(line["moved"]) == moved, arm


@pytest.mark.parametrize(
    ("scenario", "fault", "complaint"),
    [
        ("cold", "prefetch-lost", "LastPrefetchLocation is none, and should be the host"),
        ("preferred-location", "advice-lost", "PreferredLocation is none, and should be the host"),
        ("preferred-location", "advice-sticks", "PreferredLocation is GPU 0, and should be none"),
        ("accessed-by", "advice-lost", "AccessedBy is none, and should be GPU 0"),
        ("read-mostly", "advice-sticks", "ReadMostly is set, and should be unset"),
    ],
)
def test_an_arm_that_cannot_start_as_it_must_is_an_error(
    box: Sandbox, scenario: str, fault: str, complaint: str
) -> None:
    run = box.sim("run", scenario, size="64KiB", sim_fault=fault)
    assert (run.code, complaint in run.words) == (3, True), run.text


@pytest.mark.parametrize("driver", ["580.142", "590.48.01"])
def test_a_rally_outlasts_thrash_protection(box: Sandbox, driver: str) -> None:
    box.sim("run", "ping-pong", size="64KiB", sim_driver=driver, sim_trace="trace")
    lines = read_trace(box.folder / "trace")
    rallies = [line["moved"] for line in lines if line.get("range") == "ping-pong:rally-managed"]
    assert len(rallies) >= 11
    for moved in rallies:
        # The page migrates at first. Once it is pinned on the host, the GPU reads it there.
        assert (moved["faulted_in"] > 3 * 65536, moved["remote_read"] > 0) == (True, True), moved


def test_short_work_is_held_but_no_prefetch_and_no_first_launch(box: Sandbox) -> None:
    samples = ranges(box, "prefetch-bandwidth", "t4")

    def held(arm: str) -> list[bool]:
        return [line["held"] for line in samples if line["range"].endswith(":" + arm)]

    assert held("pinned-in") == [False] + [True] * 10
    assert held("prefetch-in") == [False] * 11


def test_a_limited_platform_moves_touched_pages_at_the_launch(box: Sandbox) -> None:
    moved: dict[str, set[int]] = {}
    for line in ranges(box, "launch-overhead", "wsl2", "--time-limited"):
        moved.setdefault(line["range"].split(":")[1], set()).add(line["moved"]["faulted_in"])
    assert moved["launch-4096-touched"] == {4096 * 4096}
    assert moved["launch-64-touched"] == {64 * 4096}
    assert moved["launch-4096-idle"] == moved["launch"] == {0}


def test_only_the_rally_meets_the_thrash_window_that_r590_adapts(box: Sandbox) -> None:
    old, new = (
        box.sim("run", "ping-pong", "--format", "json", size=SMALL, sim_driver=driver)
        for driver in ("580.142", "590.48.01")
    )
    moved = [
        abs(new.ratio(name)["value"] / old.ratio(name)["value"] - 1) > 0.03
        for name in ("turns-shared/turns-apart", "rally-managed/rally-pinned")
    ]
    assert moved == [False, True]
