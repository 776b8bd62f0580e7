"""gate-slurm, with stand-ins for Slurm's commands that make each node a simulated machine."""

import os
import signal
import time

import pytest
from ci_harness import (
    BROKEN,
    CI,
    RATIO,
    Stop,
    make_gate,
    patiences,
    run_script,
    runs_in,
    spy_on_patience,
    write_program,
)
from harness import Outcome, Sandbox

# A node's name says what it is like.
SALLOC = f"""
options=()
while [[ $1 == --* ]]; do
  [[ $1 == --nodelist=* ]] && node=${{1#*=}}
  options+=("$1")
  shift
done
echo "${{options[@]}}" >"$node.options"
export UMGATE_SIM_NODE=$node SLURM_JOB_ID=12
case $node in
  ${{DOWN:-down}}) echo "salloc: error: Unable to allocate resources" >&2; exit 1 ;;
  dual) export UMGATE_SIM=dual-gpu ;;
  slow) export UMGATE_SIM_FAULT={BROKEN} ;;
  hung) export UMGATE_SIM_FAULT=hang ;;
  cpu) export UMGATE_SIM=no-driver ;;
esac
# As the real one may, when it is killed.
"$@" || true
"""


@pytest.fixture(autouse=True)
def slurm(box: Sandbox) -> None:
    make_gate(box)
    write_program(box, "slurm/sinfo", "cat nodes\n")
    write_program(box, "slurm/squeue", '[[ $SLURM_TIME_FORMAT == %s ]] && echo "${ENDS:-NONE}"\n')
    write_program(box, "slurm/salloc", SALLOC)
    write_program(box, "slurm/srun", 'while [[ $1 == --* ]]; do shift; done\nexec "$@"\n')


def gate(box: Sandbox, nodes: str, *options: object, **variables: object) -> Outcome:
    box.write("nodes", nodes)
    own = {"PATH": f"{box.folder / 'slurm'}:{os.environ['PATH']}", "SLURM_JOB_ID": "", **variables}
    return run_script(box, CI / "gate-slurm", "the tree", "gpu", "out", *options, **own)


def test_every_gpu_of_every_node_is_merged(box: Sandbox) -> None:
    nodes = "one gpu:1,mps:100\ndual gpu:v100:1(S:0,1),gpu:2g.10gb:1(S:1)\nplain (null)\n"
    done = gate(box, nodes, "--account=ops")
    assert done.code == 0, done.text
    (folder,) = (box.folder / "out").iterdir()
    assert [len(runs_in(folder / node)) for node in ("one", "dual", "plain")] == [1, 2, 1]
    options = (box.folder / "dual.options").read_text().split()
    assert {"--exclusive", "--gres=gpu:2", "--partition=gpu"} <= set(options)
    # Last, where it overrides the script's own.
    assert options[-1] == "--account=ops"
    assert "--gres" not in (box.folder / "plain.options").read_text()
    for report in ("report.md", "report.html"):
        assert "Tesla V100" in (folder / report).read_text()


def test_a_slow_node_is_red(box: Sandbox) -> None:
    done = gate(box, "one gpu:1\nslow gpu:1\n")
    assert done.code == 1, done.text
    assert "slow: its job failed" in done.out
    assert "one: its job failed" not in done.out
    assert RATIO in done.out


def test_names_that_differ_in_a_zero_are_two_nodes(box: Sandbox) -> None:
    done = gate(box, "gpu1 gpu:1\ngpu01 gpu:1\ngpu1 gpu:1\n")
    assert done.code == 0, done.text
    assert sorted(run.parts[-3] for run in runs_in(box.folder / "out")) == ["gpu01", "gpu1"]


@pytest.mark.parametrize(
    ("gres", "variables", "code"),
    [
        ("gpu:nvidia_a100_1g.5gb:7(S:0)", {}, 0),
        ("gpu:slice:7", {"gpu_count": 1}, 0),
        ("gpu:1g.5gb:7", {"gpu_count": 2}, 3),
    ],
)
def test_mig_slices_are_not_missing_gpus(
    box: Sandbox, gres: str, variables: dict[str, object], code: int
) -> None:
    done = gate(box, f"one {gres}\n", **variables)
    assert done.code == code, done.text
    assert "--gres=gpu:7" in (box.folder / "one.options").read_text()


def test_waiting_fits_in_the_jobs_time(box: Sandbox) -> None:
    spy_on_patience(box)
    done = gate(box, "one gpu:1\n", patience=180, ENDS=int(time.time()) + 200)
    assert done.code == 0, done.text
    (patience,) = patiences(box)
    assert 0 < int(patience) <= 100


def test_an_interrupt_ends_the_jobs_and_still_reports(box: Sandbox) -> None:
    stop = Stop(signal.SIGINT, lambda: bool(runs_in(box.folder / "out")))
    done = gate(box, "hung gpu:1\n", stop)
    assert (done.code, "stopped by SIGINT" in done.text) == (3, True), done.text
    (report,) = (box.folder / "out").glob("*/report.md")
    assert "hung" in report.read_text()


def test_earlier_results_do_not_speak_for_a_node_that_is_down(box: Sandbox) -> None:
    assert gate(box, "out gpu:1\n").code == 0
    done = gate(box, "one gpu:1\nout gpu:1\n", DOWN="out")
    assert done.code == 3
    assert "Unable to allocate resources" in done.out
    assert [line for line in done.out.splitlines() if "sent nothing" in line and "out" in line]


@pytest.mark.parametrize(
    ("nodes", "variables", "code", "words"),
    [
        ("one gpu:2\n", {}, 3, "not every job did"),
        ("cpu (null)\n", {}, 3, "no NVIDIA driver"),
        ("one gpu:1\n", {"managed_limit": 0}, 3, "--require managed"),
        ("", {}, 2, "lists no node"),
        ("one gpu:1\n", {"SLURM_JOB_ID": 12}, 2, "outside a job"),
    ],
)
def test_a_partition_that_was_not_measured_is_not_green(
    box: Sandbox, nodes: str, variables: dict[str, object], code: int, words: str
) -> None:
    done = gate(box, nodes, **variables)
    assert (done.code, words in done.text) == (code, True), done.text
