# umgate_add_scenarios adds this directory once for each call. It inherits the caller's flags and
# sees its imported targets, and what is enabled or found here stays here.
cmake_minimum_required(VERSION 3.22)

enable_language(CXX)
include(../UmgateCuda.cmake)
include(../UmgatePrograms.cmake)
if(NOT TARGET umgate::core)
  include(../UmgateLibraries.cmake)
endif()
# The sources may hold BENCHMARK()s, and a subproject's imported targets are not visible here.
if(NOT TARGET benchmark::benchmark)
  find_package(benchmark REQUIRED)
endif()
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)

# An installed program has none of the user's scenarios, so this build makes its own.
if(NOT TARGET umgate)
  set_property(GLOBAL PROPERTY UMGATE_PROGRAM_DIR "${CMAKE_BINARY_DIR}/umgate/bin")
  umgate_add_program(umgate umgate::hardware)
  umgate_add_program(umgate-sim umgate::simulator)
endif()

# Objects, since nothing refers to a scenario and a linker would leave it in an archive.
add_library(${umgate_target} OBJECT ${umgate_sources})
target_compile_features(${umgate_target} PRIVATE cuda_std_17)
target_link_libraries(${umgate_target} PRIVATE umgate::api benchmark::benchmark
                      ${umgate_LIBRARIES})
# The program's main is umgate's, so that of BENCHMARK_MAIN() gets a name that nothing calls. The
# property belongs to this directory, so the user's own benchmark program keeps its main.
foreach(source IN LISTS umgate_sources_with_main)
  string(MD5 tag "${source}")
  set_source_files_properties("${source}" PROPERTIES COMPILE_DEFINITIONS main=umgate_unused_${tag})
endforeach()

# Only a program with no other scenarios can say which ones these sources declare.
if(UMGATE_SIMULATE)
  _umgate_add_command_line(${umgate_lister} umgate::simulator "${CMAKE_CURRENT_BINARY_DIR}")
else()
  _umgate_add_command_line(${umgate_lister} umgate::hardware "${CMAKE_CURRENT_BINARY_DIR}")
endif()

foreach(program umgate umgate-sim ${umgate_lister})
  target_link_libraries(${program} PRIVATE ${umgate_target})
endforeach()
add_dependencies(umgate ${umgate_lister})
add_dependencies(umgate-sim ${umgate_lister})
