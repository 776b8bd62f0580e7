"""The installed tree, and umgate as part of another CMake project.

Compiling umgate again would take minutes, so a subproject is only configured here. CI builds one.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, Outcome, Sandbox, catalog

FRAME = {"umgate.info", "umgate.summary"}
SIMULATED = {"CUDA_VISIBLE_DEVICES": "0", "size": "256KiB", "results": ""}
FIND = "find_package(umgate 0.1 REQUIRED)\n"
SUBDIRECTORY = f'add_subdirectory("{SOURCE}" umgate)\n'

SCENARIO = """
#include <umgate/umgate.hpp>
using namespace umgate;
static void body(Arms& arms) {
  auto& copy = arms.own<Copy>(Memory::pinned, Memory::device);
  arms.add("NAME-once").time([&] { copy.run(); });
  arms.add("NAME-many").time([&] { for (int i = 0; i < TIMES; ++i) copy.run(); });
}
static const Registration registration = Scenario("NAME", body).group("NAME-group")
    .arm("NAME-once").arm("NAME-many").ratio("NAME-many/NAME-once");
"""


@pytest.fixture(scope="module")
def tree(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Installed in one place and then moved, so that no path of the first can serve."""
    folder = tmp_path_factory.mktemp("tree")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved tree")


def copy_with_program(box: Sandbox, tree: Path, program: str) -> Path:
    """A copy of the tree whose tests run this shell script."""
    copy = box.folder / "other tree"
    shutil.copytree(tree, copy, symlinks=True, ignore=shutil.ignore_patterns("*.a", "*.o"))
    (copy / "bin/umgate-sim").rename(copy / "bin/simulator")
    for name in ("umgate", "umgate-sim"):
        box.write(f"other tree/bin/{name}", f"#!/bin/sh\n{program}\n").chmod(0o755)
    return copy


@pytest.fixture
def simulated_tree(box: Sandbox, tree: Path) -> Path:
    return copy_with_program(box, tree, 'exec "$(dirname "$0")/simulator" "$@"')


def configure(box: Sandbox, text: str, *settings: str) -> Outcome:
    head = "cmake_minimum_required(VERSION 3.22)\nproject(parent LANGUAGES CXX)\n"
    box.write("parent/CMakeLists.txt", head + text)
    return box.call("cmake", "-S", "parent", "-B", "the build", "-DUMGATE_SIMULATE=ON", *settings)


def build(box: Sandbox, tree: Path, text: str) -> None:
    configured = configure(
        box, text, f"-DCMAKE_PREFIX_PATH={tree}", "-DCMAKE_CUDA_ARCHITECTURES=90"
    )
    assert configured.code == 0, configured.text
    built = box.call("cmake", "--build", "the build")
    assert built.code == 0, built.text


def ctest(box: Sandbox, *words: str, folder: object = "the build", **variables: object) -> Outcome:
    command = ("ctest", "--test-dir", folder, "--no-tests=error", "--output-on-failure")
    return box.call(*command, *words, **{**SIMULATED, **variables})


def labels_by_test(box: Sandbox, folder: object = "the build") -> dict[str, set[str]]:
    tests = ctest(box, "--show-only=json-v1", folder=folder).json["tests"]
    labels = {
        test["name"]: {v for p in test["properties"] if p["name"] == "LABELS" for v in p["value"]}
        for test in tests
    }
    assert len(labels) == len(tests), "a test was added twice"
    return labels


def bound(box: Sandbox, file: str, ratio: str, most: float) -> None:
    box.write(file, f'format = 1\nsize = "256KiB"\n[ratios]\n"{ratio}" = {{ max = {most} }}\n')


def test_moved_tree_has_every_test_and_its_own_libraries(box: Sandbox, tree: Path) -> None:
    assert set(labels_by_test(box, tree)) == FRAME | {f"umgate.{s['name']}" for s in catalog()}
    lines = box.call("ldd", tree / "bin/umgate").out.splitlines()
    foreign = {line.split()[0] for line in lines if "=>" in line and str(tree) not in line}
    assert "libc.so.6" in foreign
    assert {name.split(".")[0] for name in foreign} <= {
        "libc",
        "libm",
        "libdl",
        "librt",
        "libpthread",
    }
    shown = box.call(tree / "bin/umgate", "thresholds", "--gpu", "Tesla T4")
    assert f"{tree}/share/umgate/thresholds/tesla-t4.toml" in shown.out


def test_ctest_in_the_tree_prints_the_summary(box: Sandbox, simulated_tree: Path) -> None:
    run = ctest(box, "-L", "quick", folder=simulated_tree)
    assert run.code == 0, run.text
    assert "concurrentManagedAccess 1" in run.out
    assert (simulated_tree / "umgate-results/latest/cold.json").exists()


def test_launcher_leaves_the_tree_alone(box: Sandbox, simulated_tree: Path) -> None:
    before = sorted(simulated_tree.rglob("*"))
    (box.folder / "gate").symlink_to(simulated_tree / "bin/umgate-ctest")
    run = box.call("./gate", "-R", "pageable", **SIMULATED)
    assert run.code == 0, run.text
    assert "pageable-in/pinned-in" in run.out
    assert sorted(simulated_tree.rglob("*")) == before
    bound(box, "wide.toml", "pageable-in/pinned-in", 100)
    assert box.sim("check", "umgate-results", thresholds="wide.toml").code == 0


def test_launcher_takes_paths_from_the_callers_folder(box: Sandbox, simulated_tree: Path) -> None:
    bound(box, "tight.toml", "pageable-in/pinned-in", 1)
    bound(box, "wide.toml", "pageable-out/pinned-out", 100)
    launcher = simulated_tree / "bin/umgate-ctest"
    variables = {**SIMULATED, "results": "my results", "thresholds": "wide.toml:tight.toml"}
    for words in (["-R", "pageable"], ["--rerun-failed"]):
        run = box.call(launcher, *words, **variables)
        assert run.code != 0
        assert "umgate.pageable (Failed)" in run.out
        assert "tight.toml:4" in run.out
    assert (box.folder / "my results/latest/pageable.json").exists()
    assert box.call(launcher, "-R", "no-such-test", **variables).code != 0


@pytest.mark.parametrize("program", ["exit 0", "exit 77", "echo noise", "kill -SEGV $$", None])
def test_broken_program_is_red_under_every_label(
    box: Sandbox, tree: Path, program: str | None
) -> None:
    broken = copy_with_program(box, tree, program or "")
    if program is None:
        shutil.rmtree(broken / "bin")
    for label in {label for scenario in catalog() for label in scenario["labels"]}:
        run = ctest(box, "-L", label, folder=broken)
        assert run.code != 0
        assert "1 tests failed out of 1" in run.out


def test_calls_add_up_to_one_suite(box: Sandbox, tree: Path) -> None:
    bound(box, "parent/sub/tight.toml", "pageable-in/pinned-in", 1)
    box.write(
        "parent/sub/CMakeLists.txt",
        FIND
        + "umgate_add_tests(SCENARIOS pageable cold THRESHOLDS tight.toml LABELS b RESULTS out)",
    )
    build(
        box,
        tree,
        FIND + "umgate_add_tests(SCENARIOS addressing cold LABELS a)\nadd_subdirectory(sub)",
    )
    labels = labels_by_test(box)
    chosen = ("cold", "pageable", "memory-pool", "pointer-kinds")
    assert set(labels) == FRAME | {f"umgate.{name}" for name in chosen}
    assert labels["umgate.cold"] == {"unified-memory", "managed", "quick", "a", "b"}
    assert labels["umgate.pageable"] == {"unified-memory", "transfer", "b"}
    assert "CUDA" not in (box.folder / "the build/CMakeCache.txt").read_text().replace(
        "CMAKE_CUDA_ARCHITECTURES", ""
    ), "tests alone need no Toolkit"

    run = ctest(box, "-L", "b")
    assert "umgate.pageable (Failed)" in run.out
    # The project pasted nothing, and the summary still follows the tests.
    assert (box.folder / "the build/sub/out/latest/summary.txt").read_text() in run.out
    assert "sub/tight.toml:4" in run.out
    assert (box.folder / "the build/sub/out/latest/cold.json").exists()
    # The second call's file has not taken the shipped bounds from the first call's tests.
    run = ctest(box, "-R", "umgate.cold", size="", sim_fault="prefetch-ignored")
    assert "umgate.cold (Failed)" in run.out
    assert "share/umgate/thresholds" in run.out


def test_misspelt_scenario_is_red(box: Sandbox, tree: Path) -> None:
    build(box, tree, FIND + "umgate_add_tests(SCENARIOS link cld LABELS nightly)")
    run = ctest(box, "-L", "nightly")
    assert run.code != 0
    assert "'cold'" in run.out


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("umgate_add_tests(SCENARIO cold)", "follows no keyword"),
        ("umgate_add_tests(RESULTS a)\numgate_add_tests(RESULTS b)", "one RESULTS folder"),
        ("umgate_add_scenarios(mine LABELS a)", "at least one source"),
    ],
)
def test_bad_call_stops_cmake(box: Sandbox, tree: Path, call: str, complaint: str) -> None:
    configured = configure(box, FIND + call, f"-DCMAKE_PREFIX_PATH={tree}")
    assert configured.code != 0
    assert complaint in " ".join(configured.err.split())


def test_own_scenarios_from_two_directories(box: Sandbox, tree: Path) -> None:
    box.write("parent/one.cpp", SCENARIO.replace("NAME", "one"))
    box.write("parent/sub/two.cpp", SCENARIO.replace("NAME", "two"))
    bound(box, "parent/bounds/one.toml", "one-many/one-once", 4)
    bound(box, "parent/bounds/two.toml", "two-many/two-once", 4)
    box.write(
        "parent/sub/CMakeLists.txt",
        "add_library(eight INTERFACE IMPORTED)\n"
        "target_compile_definitions(eight INTERFACE TIMES=8)\n"
        "umgate_add_scenarios(SOURCES two.cpp LIBRARIES eight LABELS b)\n",
    )
    text = FIND + (
        "add_subdirectory(sub)\n"
        "umgate_add_scenarios(mine one.cpp THRESHOLDS bounds LABELS a)\n"
        "target_compile_definitions(mine PRIVATE TIMES=2)\n"
    )
    build(box, tree, text)
    labels = labels_by_test(box)
    assert set(labels) == FRAME | {"umgate.one", "umgate.two"}
    assert labels["umgate.one"] == {"unified-memory", "one-group", "a"}
    assert labels["umgate.two"] == {"unified-memory", "two-group", "b"}
    assert ctest(box, "-L", "^a$").code == 0
    assert "umgate.two (Failed)" in ctest(box, "-L", "^b$").out

    program = box.folder / "the build/umgate/bin/umgate-sim"
    words = ("calibrate", "--scenarios", "two,pageable", "--runs", 1, "--output", "c.toml")
    calibrated = box.call(program, *words, **SIMULATED)
    assert calibrated.code == 0, calibrated.text
    assert ctest(box, thresholds=box.folder / "c.toml").code == 0

    program.unlink()
    assert "1 tests failed out of 1" in ctest(box, "-L", "two-group").out


def test_first_releases_example_builds_on_the_installed_package(box: Sandbox, tree: Path) -> None:
    """api-1 is that release's examples/own-scenario. It must never be edited."""
    shutil.copytree(SOURCE / "tests/system/api-1", box.folder / "parent/example")
    build(box, tree, "add_subdirectory(example)")
    run = ctest(box, "-L", "unified-memory")
    assert run.code == 0, run.text
    assert "out of 5" in run.out
    assert "umgate.reversal (Skipped)" in run.out
    assert "pageable-in/pinned-in" in run.out

    build(box, tree, "set(UMGATE_SIMULATE OFF)\nadd_subdirectory(example)")
    run = ctest(box, "-R", "reversal", CUDA_VISIBLE_DEVICES="", strict=1)
    assert "umgate.info (Failed)" in run.out
    assert "SIMULATED" not in run.out
    bounds = ("thresholds", "--thresholds", "parent/example/thresholds.toml", "--gpu", "any")
    assert "reverse/device-copy" in box.call("the build/umgate/bin/umgate", *bounds).out


def test_subproject_changes_nothing_of_the_parent(box: Sandbox) -> None:
    box.write("parent/app.cpp", "int main() {}\n")
    shutil.copy(SOURCE / "examples/own-scenario/reverse.cu", box.folder / "parent")
    app = (
        "add_executable(app app.cpp)\n"
        'file(WRITE "${CMAKE_BINARY_DIR}/seen" "${CMAKE_BUILD_TYPE}|${CMAKE_CUDA_ARCHITECTURES}|'
        '${CMAKE_CUDA_COMPILER_LOADED}|${BUILD_TESTING}")\n'
    )
    folder = box.folder / "the build"

    def parent_state(text: str) -> tuple[str, str]:
        settings = ("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DUMGATE_BUILD_TESTS=ON")
        configured = configure(box, text, *settings)
        assert configured.code == 0, configured.text
        commands = json.loads((folder / "compile_commands.json").read_text())
        (command,) = [c["command"] for c in commands if c["file"].endswith("app.cpp")]
        assert not [c for c in commands if "/tests/unit/" in c["file"]]
        return command, (folder / "seen").read_text()

    alone = parent_state(app)
    custom = box.write("the build/CTestCustom.cmake", "# The parent's.\n")
    calls = "umgate_add_scenarios(reverse.cu)\numgate_add_tests()\n"
    assert parent_state(SUBDIRECTORY + calls + app) == alone
    assert custom.read_text() == "# The parent's.\n"
    assert not (folder / "CPackConfig.cmake").exists()
    assert box.call("cmake", "--install", folder, "--prefix", "prefix").code == 0
    assert not (box.folder / "prefix").exists()
    assert "1 tests failed out of 1" in ctest(box).out, "nothing is built yet"


@pytest.fixture(scope="module")
def own_code(tree: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The build of a project with parameters and with linked benchmarks."""
    box = Sandbox(tmp_path_factory.mktemp("own-code"))
    build(box, tree, f'add_subdirectory("{SOURCE}/tests/system/own-code" own)')
    return box.folder / "the build"


def own(box: Sandbox, folder: Path, *words: object, **variables: object) -> Outcome:
    return box.call(folder / "umgate/bin/umgate-sim", *words, **{**SIMULATED, **variables})


def test_a_ratio_for_each_combination_of_parameters(box: Sandbox, own_code: Path) -> None:
    run = own(box, own_code, "run", "pieces", "--format", "json")
    assert run.code == 0, run.text
    assert len(run.json["ratios"]) == 4
    for count in (2, 4):
        ratio = run.ratio(f"several-{count}-pinned/single-{count}-pinned")
        assert ratio["value"] == pytest.approx(count, rel=0.1)
    assert "too slow" in json.dumps(run.ratio("several-4-pageable/single-4-pageable"))


@pytest.mark.parametrize(("value", "complaint"), [("", "at least one value"), ("a/b", "'a/b'")])
def test_a_bad_parameter(box: Sandbox, own_code: Path, value: str, complaint: str) -> None:
    run = own(box, own_code, "list", VALUE=value)
    assert (run.code, complaint in run.err) == (2, True)


def test_a_linked_benchmark_is_calibrated_and_gated(box: Sandbox, own_code: Path) -> None:
    run = own(box, own_code, "run", "table", "--format", "json", BENCHMARK_FILTER="none")
    assert run.ratio("lookup-100/spin-100")["value"] == pytest.approx(1, rel=0.05)
    assert run.ratio("lookup-1000/spin-1000")["value"] == pytest.approx(10, rel=0.05)
    samples = json.loads((box.folder / "umgate-results/latest/table.json").read_text())
    firsts = {row["name"] for row in samples["benchmarks"][::4]}
    assert len(firsts) > 1, "the rounds are shuffled"

    calibrated = own(box, own_code, "calibrate", "--scenarios", "table", "--output", "c.toml")
    assert calibrated.code == 0, calibrated.text
    gate = {"folder": own_code, "thresholds": box.folder / "c.toml", "patience": 0}
    assert ctest(box, "-R", "table", **gate).code == 0
    assert "umgate.table (Failed)" in ctest(box, "-R", "table", TABLE_LOSS=1.2, **gate).out


def test_a_benchmark_that_reports_only_statistics(box: Sandbox, own_code: Path) -> None:
    run = own(box, own_code, "run", "chosen", "--format", "json", CHOSEN="repeated<char*>")
    assert run.ratio("chosen/reference")["value"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("name", "code", "text"),
    [
        ("plain", 0, "chosen/reference"),
        ("threaded/threads:2", 0, "chosen/reference"),
        ("threaded", 3, "names several benchmarks"),
        ("brokn", 3, "did you mean 'broken'"),
        ("broken", 3, "the table is missing"),
        ("unfinished", 3, "work escaped the clock"),
    ],
)
def test_a_benchmark_by_its_name(
    box: Sandbox, own_code: Path, name: str, code: int, text: str
) -> None:
    run = own(box, own_code, "run", "chosen", "--max-time", 0, CHOSEN=name)
    assert (run.code, text in " ".join(run.out.split())) == (code, True), run.text


def test_linked_benchmarks_are_offered_if_their_needs_are_met(box: Sandbox, own_code: Path) -> None:
    words = ("benchmark", "table", "migrating")
    run = own(box, own_code, *words, "--benchmark_out=out.json", "--benchmark_min_time=0.001")
    assert (run.code, "migrating ran" in run.out) == (0, True)
    saved = json.loads((box.folder / "out.json").read_text())["benchmarks"]
    assert [row["name"].removesuffix("/manual_time") for row in saved] == [
        *("Table/Lookup/100", "Table/Lookup/1000", "migrating/iterations:1"),
        *("table:spin-100", "table:spin-1000"),
    ]
    run = own(box, own_code, "benchmark", "migrating", managed_limit=0)
    assert (run.code, "migrating ran" in run.out) == (77, False)
