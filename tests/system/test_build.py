"""The rules of umgate's own build, tried on tiny projects that use its CMake modules."""

import os

import pytest
from ci_harness import write_program
from harness import SOURCE, Sandbox

FOLDERS = f"""
cmake_minimum_required(VERSION 3.22)
project(house CXX)
set(CMAKE_UNITY_BUILD ON)
add_library(umgate_api INTERFACE)
add_library(fmt::fmt INTERFACE IMPORTED)
foreach(module FastBuild Flags Folders)
  include("{SOURCE}/cmake/${{module}}.cmake")
endforeach()
umgate_add_folder(low)
umgate_add_folder(middle LINKS low)
umgate_add_folder(high LINKS middle)
umgate_add_folder(aside LINKS low)
"""


def test_a_folder_can_include_only_the_folders_that_it_links(box: Sandbox) -> None:
    box.write("CMakeLists.txt", FOLDERS)
    includes = {"low": "high", "middle": "low", "high": "low", "aside": "middle"}
    for folder, other in includes.items():
        box.write(f"{folder}/file.hpp", "")
        box.write(f"{folder}/file.cpp", f'#include "{other}/file.hpp"\n')
    configured = box.call("cmake", "-B", "build")
    assert configured.code == 0, configured.text
    for folder, other in includes.items():
        built = box.call("cmake", "--build", "build", "--target", f"umgate_{folder}")
        refused = folder in ("low", "aside")
        assert (built.code != 0, f"{other}/file.hpp" in built.text) == (refused, refused), (
            built.text
        )


@pytest.mark.parametrize(
    ("nvidia_smi", "architectures"),
    [
        ("printf '9.0\\n8.0\\n9.0\\n'", "90;80"),
        # The Toolkit does not know the GPU, or the driver does not answer: all stay.
        ("echo 13.0", "75-real;90"),
        ("echo '[N/A]'", "75-real;90"),
        ("echo 9.0; exit 9", "75-real;90"),
        ("true", "75-real;90"),
    ],
)
def test_the_fast_build_is_for_this_machines_gpus(
    box: Sandbox, nvidia_smi: str, architectures: str
) -> None:
    path = write_program(box, "path/nvidia-smi", nvidia_smi).parent
    nvcc = write_program(box, "path/nvcc", "printf 'sm_%s\\n' 75 80 90")
    script = box.write(
        "narrow.cmake",
        f'include("{SOURCE}/cmake/FastBuild.cmake")\n'
        f'set(CMAKE_CUDA_COMPILER "{nvcc}")\n'
        "set(CMAKE_CUDA_ARCHITECTURES 75-real 90)\n"
        "umgate_narrow_architectures()\n"
        'message("${CMAKE_CUDA_ARCHITECTURES}")\n',
    )
    done = box.call("cmake", "-P", script, PATH=f"{path}:{os.environ['PATH']}")
    assert done.err == architectures + "\n"
