cmake_minimum_required(VERSION 3.22)
project(umgate VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A gate on the cost of CUDA unified memory and host transfers")

option(UMGATE_SIMULATE "Point the CTest tests at umgate-sim" OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(UMGATE_BUILD_TESTS "Build umgate's own tests" OFF)
  option(UMGATE_FAST_BUILD "Optimise fully only the loops that are timed" OFF)
  option(UMGATE_NATIVE_BUILD "Compile kernels only for this machine's GPUs" OFF)
  option(UMGATE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  # The build tree is laid out as the installed one is. Through a link, an edit to a threshold file
  # needs no build.
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/umgate")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/thresholds"
       "${PROJECT_BINARY_DIR}/share/umgate/thresholds" SYMBOLIC)
  set_property(GLOBAL PROPERTY UMGATE_PROGRAM_DIR "${PROJECT_BINARY_DIR}/bin")
  set_property(GLOBAL PROPERTY UMGATE_SHIPPED_THRESHOLDS ../share/umgate/thresholds)
else()
  # A parent builds only the program that its tests run.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
  set_property(GLOBAL PROPERTY UMGATE_PROGRAM_DIR "${CMAKE_BINARY_DIR}/umgate/bin")
  set_property(GLOBAL PROPERTY UMGATE_SHIPPED_THRESHOLDS "${PROJECT_SOURCE_DIR}/thresholds")
endif()
set_property(GLOBAL PROPERTY UMGATE_MAIN_SOURCE "${PROJECT_SOURCE_DIR}/bench/cli/main.cpp")

# One unit a folder is several times as fast to build as one a file.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

include(cmake/FastBuild.cmake)
if(UMGATE_NATIVE_BUILD AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  include(cmake/package/UmgateCuda.cmake)
  umgate_narrow_architectures()
else()
  include(cmake/package/UmgateCuda.cmake)
endif()
include(cmake/package/UmgatePrograms.cmake)
include(cmake/package/UmgateTests.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Flags.cmake)
include(cmake/Folders.cmake)

add_subdirectory(kernels)
add_subdirectory(bench)
add_subdirectory(tests/simulator)

if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  umgate_add_tests()
  include(cmake/Install.cmake)
  include(cmake/Pack.cmake)
  if(UMGATE_BUILD_TESTS)
    add_subdirectory(benchmarks)
    add_subdirectory(tests)
  endif()
else()
  _umgate_build_program()
endif()
