# The dashboard script, which gate-gpus runs once for each GPU in a copy of this folder.
cmake_minimum_required(VERSION 3.22)

if("$ENV{UMGATE_CDASH_URL}" STREQUAL "" OR "$ENV{UMGATE_TREE}" STREQUAL "")
  message(FATAL_ERROR "Set UMGATE_CDASH_URL to your CDash project's address, and run gate-gpus")
endif()

set(CTEST_SOURCE_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}")
set(CTEST_BINARY_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}")
# CDash plots a measurement over the builds that share a site and a name. The driver's version is
# therefore in neither: the plot has to span an upgrade.
set(CTEST_BUILD_NAME "umgate-${GPU}")
set(CTEST_SITE "$ENV{UMGATE_MACHINE}")
if(CTEST_SITE STREQUAL "")
  cmake_host_system_information(RESULT CTEST_SITE QUERY HOSTNAME)
endif()
# The default of 1 KiB would cut the environment and the summary short.
set(CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE 262144)

ctest_start(Experimental)
ctest_test(INCLUDE_LABEL "${LABEL}" RETURN_VALUE tests)

if(NOT "$ENV{UMGATE_CDASH_TOKEN}" STREQUAL "")
  set(header HTTPHEADER "Authorization: Bearer $ENV{UMGATE_CDASH_TOKEN}")
endif()
# Without QUIET, CTest prints the header and so the token.
ctest_submit(SUBMIT_URL "$ENV{UMGATE_CDASH_URL}" ${header} QUIET RETURN_VALUE submission)

# CDash 3.1 and older refuse a file with HTTP 200. CTest then returns 0, and only its log tells.
file(GLOB log "${CTEST_BINARY_DIRECTORY}/Testing/Temporary/LastSubmit*.log")
if(log)
  file(STRINGS "${log}" refusals REGEX "Errors occurred during submission")
endif()
if(refusals OR NOT submission EQUAL 0)
  message(FATAL_ERROR "The results did not reach CDash")
endif()
message("Submitted to CDash as ${CTEST_BUILD_NAME} on ${CTEST_SITE}")
# A script's exit code ignores failed tests.
if(NOT tests EQUAL 0)
  message(FATAL_ERROR "The gate is red")
endif()
