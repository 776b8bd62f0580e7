"""Making a calibration, and where it then applies."""

import struct
from pathlib import Path

import pytest
from harness import Outcome, Sandbox, shipped_bounds_at
from lesson import FIRST_RUN, SECOND_RUN

SIZE = "1MiB"


def calibrate(box: Sandbox, *words: object, **variables: object) -> Outcome:
    fresh = ("--scenarios", "cold", "--runs", 3, "--rounds", 10, "--output", "mine/t4.toml")
    return box.sim("calibrate", *fresh, *words, size=SIZE, **variables)


def cold(box: Sandbox, **variables: object) -> Outcome:
    return box.sim("run", "cold", "--format", "json", size=SIZE, thresholds="mine", **variables)


def tables(box: Sandbox, *colds: float) -> list[Path]:
    return [box.table(f"{i}.json", {"cold": time, "prefetched": 1}) for i, time in enumerate(colds)]


def test_the_lessons_second_run_fails_on_the_first(box: Sandbox) -> None:
    first, second = box.table("1.json", FIRST_RUN), box.table("2.json", SECOND_RUN)
    made = box.umgate("calibrate", first, "--gpu", "Tesla T4", "--output", "mine/t4.toml")
    assert (made.code, "fewer than 3 runs" in made.err) == (0, True)
    assert box.umgate("check", first, gpu="Tesla T4", thresholds="mine").code == 0
    run = box.umgate("check", second, gpu="Tesla T4", thresholds="mine", format="json")
    assert (run.code, run.ratio("cold/prefetched")["bound"]["basis"]) == (1, "calibrated")


@pytest.mark.parametrize(
    ("colds", "tolerance", "top"),
    [
        ((100, 100.1, 99.9), 0.05, 105),
        ((100, 100.1, 99.9), 0.2, 120),
        ((90, 110), 0.05, 105),
        # Student's t of 9.925 for two degrees of freedom, times 0.02 * sqrt(4 / 3).
        ((98, 100, 102), 0.05, 125.8),
    ],
)
def test_the_margin_follows_the_runs_but_never_under_the_tolerance(
    box: Sandbox, colds: tuple[float, ...], tolerance: float, top: float
) -> None:
    words = ("--tolerance", tolerance, "--output", "c.toml", "--gpu", "Tesla T4")
    assert box.umgate("calibrate", *tables(box, *colds), *words).code == 0
    (bound,) = box.umgate("thresholds", thresholds="c.toml", format="json").json["bounds"]
    assert bound["max"] == pytest.approx(top, abs=0.1)


@pytest.mark.parametrize(
    ("colds", "tolerance", "warned"),
    [((98, 100, 102), 0.05, True), ((98, 100, 102), 0.3, False), ((99.4, 100, 100.6), 0.05, False)],
)
def test_a_margin_that_the_runs_widened_past_a_tenth_is_pointed_out(
    box: Sandbox, colds: tuple[float, ...], tolerance: float, warned: bool
) -> None:
    words = ("--tolerance", tolerance, "--output", "c.toml", "--gpu", "Tesla T4")
    made = box.umgate("calibrate", *tables(box, *colds), *words)
    assert (made.code, "cold/prefetched (" in made.err) == (0, warned)


def test_a_calibration_follows_its_gpu_through_a_new_driver(box: Sandbox) -> None:
    assert calibrate(box).code == 0
    run = cold(box, sim_driver="600.1")
    assert run.ratio("cold/upload")["bound"]["basis"] == "calibrated"
    assert run.json["runs"][0]["changes"] == [
        {"key": "driver.release", "before": "580.173.02", "after": "600.1"}
    ]
    assert cold(box, sim_node="other").ratio("cold/upload")["bound"] is None


def test_a_pool_shares_a_calibration_by_name_and_model(box: Sandbox) -> None:
    assert calibrate(box, machine="pool").code == 0
    assert cold(box, machine="pool", sim_node="other").ratio("cold/upload")["verdict"] == "pass"
    assert cold(box, machine="pool", sim="h100").ratio("cold/upload")["bound"] is None
    assert cold(box, machine="elsewhere").ratio("cold/upload")["bound"] is None


def test_a_gain_is_green_and_a_slow_denominator_is_not(box: Sandbox) -> None:
    calibrate(box)
    gain = cold(box, sim_fault="slow-fault:0.7")
    assert (gain.code, gain.ratio("cold/prefetched")["verdict"]) == (0, "improved")
    assert "calibrate again" in gain.json["runs"][0]["notes"][0]
    loss = cold(box, sim_fault="slow-gpu:1.4")
    assert (loss.code, loss.ratio("cold/prefetched")["verdict"]) == (1, "fail")


def test_the_old_file_is_kept_as_private_as_it_was_and_does_not_load(box: Sandbox) -> None:
    calibrate(box)
    file = box.folder / "mine/t4.toml"
    file.chmod(0o640)
    old = file.read_text()
    for _ in range(2):
        assert calibrate(box, thresholds="mine", sim_fault="slow-fault:0.7").code == 0
    assert (box.folder / "mine/t4.toml.old").read_text() == old
    assert [path.stat().st_mode & 0o777 for path in file.parent.iterdir()] == [0o640] * 3
    assert cold(box).code == 1


@pytest.mark.parametrize(
    ("fault", "code"), [("neighbour", 4), ("throttle", 4), ("corrupt", 3), ("prefetch-ignored", 1)]
)
def test_a_disturbed_or_failing_run_is_refused(box: Sandbox, fault: str, code: int) -> None:
    kept = box.write("mine/t4.toml", "format = 1")
    run = calibrate(box, sim_fault=fault, thresholds=shipped_bounds_at(box, SIZE, "discrete"))
    assert (run.code, "not calibrated" in run.err, kept.read_text()) == (code, True, "format = 1")


def test_a_busy_second_gpu_is_left_out_and_the_first_is_calibrated(box: Sandbox) -> None:
    made = calibrate(box, "--scenarios", "peer-access", sim="dual-gpu", sim_fault="second-gpu-busy")
    assert (made.code, "peer-access is left out" in made.err) == (0, True)
    assert "cold/upload" in made.out


def test_calibrating_waits_out_a_spell_that_began_during_it(box: Sandbox) -> None:
    """The link is 20% slow from the third run on, for half a minute of simulated time."""
    words = ("calibrate", "--scenarios", "link", "--runs", 7, "--output", "c.toml")
    variables = {"size": SIZE, "sim_replay": "spell.csv"}
    box.write("spell.csv", "seconds,pinned-in\n0,1\n1e9,1\n")
    box.sim("calibrate", "--scenarios", "link", "--runs", 1, "--output", "one.toml", **variables)
    one_run = struct.unpack("d", next(box.folder.glob("*.clock")).read_bytes())[0]
    box.write("spell.csv", f"seconds,pinned-in\n0,1\n{3 * one_run},1.2\n30,1\n1e9,1\n")
    made = box.sim(*words, patience=180, **variables)
    assert (made.code, "the host is busy" in made.err, "warning" in made.err) == (0, True, False)
    slow = box.sim("run", "link", thresholds="c.toml", sim_fault="slow-link:1.06", **variables)
    assert slow.code == 1


def test_no_gpu_calibrates_nothing(box: Sandbox) -> None:
    assert calibrate(box, sim="no-driver").code == 77
    assert not (box.folder / "mine/t4.toml").exists()


def test_simulated_times_never_become_real_bounds(box: Sandbox) -> None:
    calibrate(box)
    run = box.umgate("calibrate", box.latest, "--output", "real.toml")
    assert (run.code, "simulated" in run.err) == (2, True)
    run = box.umgate("check", *tables(box, 90), thresholds="mine/t4.toml")
    assert (run.code, "simulated" in run.err) == (2, True)


def test_runs_of_two_gpus_or_two_sizes_do_not_mix(box: Sandbox) -> None:
    box.sim("run", "cold", size="64KiB,128KiB", results="sizes")
    for node in ("a", "b"):
        box.sim("run", "cold", size="64KiB", sim_node=node, results="nodes")
    for folder, cause in (("sizes", "one size"), ("nodes", "gpu.uuid")):
        run = box.sim("calibrate", folder, "--output", "c.toml")
        assert (run.code, cause in run.err) == (2, True)


@pytest.mark.parametrize(
    ("old", "new"),
    [("revision = 1", "revision = 99"), ("cold", "retired")],
    ids=["revised", "gone"],
)
def test_an_outdated_entry_is_set_aside(box: Sandbox, old: str, new: str) -> None:
    calibrate(box)
    file = box.folder / "mine/t4.toml"
    file.write_text(file.read_text().replace(old, new))
    run = cold(box, sim_fault="slow-fault:1.3")
    assert (run.code, "calibrate again" in run.words) == (0, True)


def test_strict_fails_a_calibrated_ratio_that_is_skipped(box: Sandbox) -> None:
    calibrate(box)
    assert cold(box, managed_limit=0).code == 77
    run = cold(box, managed_limit=0, strict=1)
    assert (run.code, "calibrated, and no longer measured" in run.words) == (1, True)


def test_a_ratio_that_follows_the_host_gets_a_wider_margin(box: Sandbox) -> None:
    box.sim("run", "pageable", size=SIZE, results="baseline")
    for words, code in (((), 0), (("--host-tolerance", 0.05), 1)):
        assert box.sim("calibrate", "baseline", "--output", "c.toml", *words).code == 0
        run = box.sim(
            "run", "pageable", size=SIZE, thresholds="c.toml", sim_fault="slow-staging:1.1"
        )
        assert run.code == code


def test_a_call_of_microseconds_may_drift_but_not_block(box: Sandbox) -> None:
    variables = {"size": SIZE, "thresholds": shipped_bounds_at(box, SIZE, "discrete")}
    box.sim("run", "async-copy", "link", results="baseline", **variables)
    assert box.sim("calibrate", "baseline", "--output", "bounds/mine.toml").code == 0
    assert "enqueue" not in (box.folder / "bounds" / "mine.toml").read_text()
    assert box.sim("run", "async-copy", sim_fault="slow-staging:3", **variables).code == 0
    assert box.sim("run", "async-copy", sim_fault="pinned-staged", **variables).code == 1


def test_work_that_stopped_happening_is_no_gain(box: Sandbox) -> None:
    variables = {"size": SIZE, "thresholds": shipped_bounds_at(box, SIZE, "discrete")}
    box.sim("run", "prefetch-bandwidth", results="before", **variables)
    assert box.sim("calibrate", "before", "--output", "bounds/mine.toml").code == 0
    run = box.sim(
        "run", "prefetch-bandwidth", sim_fault="prefetch-ignored", format="json", **variables
    )
    assert (run.code, run.ratio("prefetch-in/pinned-in")["bound"]["basis"]) == (1, "reasoned")
    for name in ("text", "html", "markdown"):
        assert box.sim("compare", "before", box.latest, format=name, **variables).code == 1


def test_a_redefined_ratio_leaves_its_calibration_behind(box: Sandbox) -> None:
    table = box.table("t.json", {"old": 1, "new": 1, "newer": 9})
    bounds = 'format = 1\n[ratios]\nmine = { numerator = "new", denominator = "old", max = 2 }'
    box.write("own/mine.toml", bounds)
    assert box.umgate("calibrate", table, "--output", "own/c.toml", thresholds="own").code == 0
    assert "calibrated" in box.umgate("check", table, thresholds="own").out
    box.write("own/mine.toml", bounds.replace('"new"', '"newer"'))
    assert box.umgate("check", table, thresholds="own").code == 1


def test_a_calibration_of_another_gpu_is_pointed_out(box: Sandbox) -> None:
    calibrate(box)
    assert "none for this GPU" in cold(box, sim_node="other").out
    assert "none for this GPU" not in cold(box).out
