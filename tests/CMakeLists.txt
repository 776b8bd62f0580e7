find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(umgate-unit ${unit_sources})
umgate_set_flags(umgate-unit)
umgate_precompile(umgate-unit <gtest/gtest.h>)
# Optimising the tests' own code would take far longer than running them does.
target_compile_options(umgate-unit PRIVATE -O0)
target_include_directories(umgate-unit PRIVATE .)
target_link_libraries(umgate-unit PRIVATE umgate_cli_headers umgate_core umgate_simulator
                      GTest::gtest_main)
gtest_discover_tests(umgate-unit TEST_PREFIX unit. PROPERTIES LABELS self-test
                     DISCOVERY_MODE PRE_TEST)

# Compiles only if umgate's own declarations of NVML agree with NVIDIA's. Not every Toolkit has the
# header, so CI builds this target by its name.
find_path(UMGATE_NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(UMGATE_NVML_INCLUDE_DIR)
  add_library(umgate_nvml_abi_check OBJECT nvml_abi_check.cpp)
  umgate_set_flags(umgate_nvml_abi_check)
  target_link_libraries(umgate_nvml_abi_check PRIVATE umgate_cuda_headers)
  target_include_directories(umgate_nvml_abi_check SYSTEM PRIVATE "${UMGATE_NVML_INCLUDE_DIR}")
endif()

# One CTest test a file, so that they run side by side. CTest starts those of the highest cost first,
# so the longest files start early and the unit tests fill the gaps at the end.
set(longest package sensitivity machines calibrate ci_action ci_act)
find_program(UMGATE_PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(file IN LISTS system_tests)
  cmake_path(GET file STEM name)
  string(REPLACE "test_" "system." name "${name}")
  add_test(NAME ${name} COMMAND "${UMGATE_PYTEST}" -q -p no:cacheprovider "${file}")
  string(REPLACE "system." "" topic "${name}")
  set(cost 10)
  if(topic IN_LIST longest)
    set(cost 100)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS self-test TIMEOUT 900 COST ${cost}
    ENVIRONMENT "TEST_BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
