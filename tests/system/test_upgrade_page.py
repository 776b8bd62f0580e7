"""The operator's page works as it is printed, on a small fleet."""

import json
import re
from datetime import date

from ci_harness import CI, make_gate, write_program
from harness import SIM, SOURCE, Sandbox


def test_each_command_ends_as_the_page_says(box: Sandbox) -> None:
    tree = make_gate(box)
    (tree / "bin/umgate-sim").symlink_to(SIM)
    (tree / "share/umgate/ci").mkdir(parents=True)
    less_work = {
        "calibrate-gpus": "--scenarios cold --runs 1",
        "gate-gpus": "",
        "simulate-fleet": "--nodes 3",
    }
    for name, words in less_work.items():
        script = f'UMGATE_SIZE=64KiB exec "{CI / name}" "$@" {words}\n'
        write_program(box, f"{tree.name}/share/umgate/ci/{name}", script)
    page = (SOURCE / "docs/upgrade.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    lines.insert(-1, "umgate report fleet --format json >fleet.json")
    script = "".join(f'{line}\necho $? >>"{box.folder}/codes"\n' for line in lines)
    done = box.call("bash", "-c", f'tree="{tree}"\n{script}', CUDA_VISIBLE_DEVICES="0")
    stated = [(line, "".join(re.findall(r"# exit (\d)", line)) or "0") for line in lines]
    codes = (box.folder / "codes").read_text().split()
    assert list(zip(lines, codes, strict=True)) == stated, done.text
    # The acceptance turned node01 green, and node02 stayed red.
    assert re.findall(r"week 18, .*red: (.*)", done.out) == ["node02"]
    assert len(list(box.folder.glob("rehearsal/thresholds/GPU-*.toml"))) == 4
    # Each event is found within two runs, and the harmless driver is blamed for nothing.
    weeks = {("node01", "driver.release"): 16, ("node02",): 4}
    weeks |= {("node03",): 19, ("node03", "gpu.uuid"): 23}
    found = set()
    for change in json.loads((box.folder / "rehearsal/fleet.json").read_text())["level_changes"]:
        event = (change["machine"], *(fact["key"] for fact in change["with"]))
        days = (date.fromisoformat(change["from"][:10]) - date(2026, 1, 5)).days
        assert abs(days / 7 - weeks[event]) <= 2, change
        found.add(event)
    assert found == weeks.keys()


def test_a_folder_of_the_users_is_not_played_in(box: Sandbox) -> None:
    mine = box.write("mine/thresholds/a.toml", "format = 1")
    refused = box.call(CI / "simulate-fleet", SIM.parents[1], "mine")
    assert (refused.code, list((box.folder / "mine").iterdir())) == (2, [mine.parent])
