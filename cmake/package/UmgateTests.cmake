# umgate_add_tests and umgate_add_scenarios; docs/writing-a-scenario.md describes them. The calls in a
# build add up to one suite, kept in global properties and written out as one script for ctest.

cmake_policy(VERSION 3.22)

function(umgate_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 umgate "" RESULTS "SCENARIOS;THRESHOLDS;LABELS")
  if(DEFINED umgate_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "umgate_add_tests: '${umgate_UNPARSED_ARGUMENTS}' follows no keyword; the "
                        "keywords are SCENARIOS, THRESHOLDS, LABELS and RESULTS")
  endif()
  if(DEFINED umgate_RESULTS)
    cmake_path(ABSOLUTE_PATH umgate_RESULTS BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    get_property(earlier GLOBAL PROPERTY UMGATE_SUITE_RESULTS)
    if(earlier AND NOT earlier STREQUAL umgate_RESULTS)
      message(FATAL_ERROR "umgate_add_tests: a build has one RESULTS folder, and an earlier call "
                          "chose ${earlier}")
    endif()
    set_property(GLOBAL PROPERTY UMGATE_SUITE_RESULTS "${umgate_RESULTS}")
  endif()
  if(NOT umgate_THRESHOLDS)
    set_property(GLOBAL PROPERTY UMGATE_SUITE_KEEPS_SHIPPED TRUE)
  endif()
  _umgate_quote(scenarios ${umgate_SCENARIOS})
  _umgate_extend_suite("SCENARIOS${scenarios}" "${umgate_LABELS}" "${umgate_THRESHOLDS}")
endfunction()

function(umgate_add_scenarios)
  cmake_parse_arguments(PARSE_ARGV 0 umgate "" "" "SOURCES;THRESHOLDS;LABELS;LIBRARIES")
  get_property(calls GLOBAL PROPERTY UMGATE_SCENARIO_TARGETS)
  list(LENGTH calls number)
  set(umgate_target umgate_own_${number})
  if(ARGC GREATER 0 AND DEFINED umgate_UNPARSED_ARGUMENTS AND ARGV0 MATCHES "^[A-Za-z0-9_+-]+$")
    list(POP_FRONT umgate_UNPARSED_ARGUMENTS umgate_target)
  endif()
  set(umgate_lister ${umgate_target}-list)
  set_property(GLOBAL APPEND PROPERTY UMGATE_SCENARIO_TARGETS ${umgate_target})

  set(umgate_sources "")
  set(umgate_sources_with_main "")
  set(groups "")
  foreach(source IN LISTS umgate_UNPARSED_ARGUMENTS umgate_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND umgate_sources "${source}")
    # If the program does not build, a test under each of its labels must still fail.
    if(EXISTS "${source}")
      file(READ "${source}" text)
      string(REGEX MATCHALL "group\\(\"[A-Za-z0-9_-]+\"\\)" found "${text}")
      list(TRANSFORM found REPLACE "group\\(\"(.*)\"\\)" "\\1")
      list(APPEND groups ${found})
      if(text MATCHES "BENCHMARK_MAIN")
        list(APPEND umgate_sources_with_main "${source}")
      endif()
    endif()
  endforeach()
  if(NOT umgate_sources)
    message(FATAL_ERROR "umgate_add_scenarios: name at least one source file")
  endif()

  set(folder "${CMAKE_BINARY_DIR}/umgate/own/${umgate_target}")
  add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/scenarios" "${folder}")
  _umgate_quote(lister "${folder}/${umgate_lister}")
  _umgate_quote(groups ${groups})
  _umgate_extend_suite("LISTER${lister} GROUPS${groups}" "${umgate_LABELS}" "${umgate_THRESHOLDS}")
endfunction()

function(_umgate_program out)
  get_property(folder GLOBAL PROPERTY UMGATE_PROGRAM_DIR)
  if(UMGATE_SIMULATE)
    set(${out} "${folder}/umgate-sim" PARENT_SCOPE)
  else()
    set(${out} "${folder}/umgate" PARENT_SCOPE)
  endif()
endfunction()

# Puts the tests' program in the default build, even from a directory that is left out of it.
function(_umgate_build_program)
  _umgate_program(program)
  cmake_path(GET program FILENAME target)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL FALSE)
  endif()
endfunction()

function(_umgate_quote out)
  set(text "")
  foreach(word IN LISTS ARGN)
    string(APPEND text " [==[${word}]==]")
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_umgate_extend_suite selection labels thresholds)
  _umgate_quote(labels ${labels})
  set_property(GLOBAL APPEND_STRING PROPERTY UMGATE_SUITE_SELECTIONS
               "umgate_select(${selection} LABELS${labels})\n")
  foreach(path IN LISTS thresholds)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    set_property(GLOBAL APPEND PROPERTY UMGATE_SUITE_THRESHOLDS "${path}")
  endforeach()
  _umgate_build_program()

  # In the top directory and the caller's, so that ctest finds the suite from either.
  set(script "${CMAKE_BINARY_DIR}/umgate-tests.cmake")
  foreach(directory "${CMAKE_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
    get_property(scripts DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
    if(NOT script IN_LIST scripts)
      set_property(DIRECTORY "${directory}" APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
    endif()
  endforeach()
  # Without it there would be no tests, and ctest would pass.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL enable_testing)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _umgate_print_summary)
  _umgate_write_suite("${script}")
endfunction()

# CTest reads one such file, so a project that has its own keeps it.
function(_umgate_print_summary)
  set(custom "${CMAKE_BINARY_DIR}/CTestCustom")
  if(NOT EXISTS "${custom}.cmake" AND NOT EXISTS "${custom}.ctest")
    file(WRITE "${custom}.cmake" "include(\"\${CMAKE_CURRENT_LIST_DIR}/umgate-summary.cmake\")\n")
  endif()
endfunction()

function(_umgate_write_suite script)
  get_property(selections GLOBAL PROPERTY UMGATE_SUITE_SELECTIONS)
  get_property(results GLOBAL PROPERTY UMGATE_SUITE_RESULTS)
  if(NOT results)
    set(results "${CMAKE_BINARY_DIR}/umgate-results")
  endif()
  get_property(thresholds GLOBAL PROPERTY UMGATE_SUITE_THRESHOLDS)
  get_property(keeps_shipped GLOBAL PROPERTY UMGATE_SUITE_KEEPS_SHIPPED)
  # Files alone replace the shipped bounds. One call's file must not unbound another call's tests.
  if(thresholds AND keeps_shipped)
    get_property(shipped GLOBAL PROPERTY UMGATE_SHIPPED_THRESHOLDS)
    list(APPEND thresholds "${shipped}")
  endif()
  list(REMOVE_DUPLICATES thresholds)
  _umgate_quote(thresholds ${thresholds})
  _umgate_program(program)
  file(WRITE "${script}"
    "if(COMMAND umgate_discover)\n  return()\nendif()\n"
    "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/UmgateDiscover.cmake]==])\n"
    "set(umgate_program [==[${program}]==])\n"
    "${selections}"
    "umgate_discover(RESULTS [==[${results}]==] THRESHOLDS${thresholds})\n")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/umgate-summary.cmake.in"
                 "${CMAKE_BINARY_DIR}/umgate-summary.cmake" @ONLY)
endfunction()
