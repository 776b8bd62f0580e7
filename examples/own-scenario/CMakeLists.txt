cmake_minimum_required(VERSION 3.22)
project(own_scenario LANGUAGES CXX)

# A project needs only one of these two ways to get umgate.
set(UMGATE_GIT_URL "" CACHE STRING "Fetch umgate from here, in place of an installed one")
set(UMGATE_GIT_TAG main CACHE STRING "The tag, branch or commit to fetch")
if(UMGATE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(umgate GIT_REPOSITORY "${UMGATE_GIT_URL}" GIT_TAG "${UMGATE_GIT_TAG}")
  FetchContent_MakeAvailable(umgate)
else()
  find_package(umgate 0.1 REQUIRED)
endif()

umgate_add_tests(SCENARIOS link pageable)
umgate_add_scenarios(SOURCES reverse.cu THRESHOLDS thresholds.toml LABELS example)
