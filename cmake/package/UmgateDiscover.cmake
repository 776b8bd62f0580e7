# Read by ctest, not by cmake. It asks ${umgate_program} for its scenarios, so that a scenario's own
# declaration is the only list of them. It must work with old versions of ctest.

# A program's path is never put into a list here, since it may hold a semicolon or a bracket.

# Sets `lines` to "name label..." for each scenario that `program` lists for the words in `names`. If
# there are none, it notes the program as broken.
macro(_umgate_list program names)
  execute_process(COMMAND "${${program}}" list --format ctest ${${names}} OUTPUT_VARIABLE lines
                  ERROR_QUIET RESULT_VARIABLE status TIMEOUT 60)
  if(status EQUAL 0 AND lines MATCHES "^[^ ]+ unified-memory ")
    string(REGEX MATCHALL "[^\n]+" lines "${lines}")
  else()
    set(lines "")
    set(umgate_broken "${${program}}")
    set(umgate_broken "${${program}}" PARENT_SCOPE)
    set(umgate_broken_names "${${names}}")
    set(umgate_broken_names "${${names}}" PARENT_SCOPE)
  endif()
endmacro()

# Sets `out` to the seconds in an environment variable, without their fraction.
function(_umgate_seconds out variable default)
  if("$ENV{${variable}}" STREQUAL "")
    set(${out} ${default} PARENT_SCOPE)
  elseif("$ENV{${variable}}" MATCHES "^0*([0-9]?[0-9]?[0-9]?[0-9]?[0-9])(\\.[0-9]*)?$")
    set(${out} ${CMAKE_MATCH_1} PARENT_SCOPE)
  else()
    set(${out} 86400 PARENT_SCOPE) # The most that the program takes, however it is spelt.
  endif()
endfunction()

# The program must end a test itself, so that it can record why. It may need three processes that
# each nearly time out, and all of its patience.
function(_umgate_test_timeout out)
  _umgate_seconds(process UMGATE_TIMEOUT 300)
  _umgate_seconds(patience UMGATE_PATIENCE 180)
  math(EXPR seconds "3 * ${process} + ${patience} + 120")
  if(seconds LESS 1200)
    set(seconds 1200)
  endif()
  set(${out} ${seconds} PARENT_SCOPE)
endfunction()

# umgate_select([LISTER <program>] [SCENARIOS <name|label>...] [LABELS <label>...]
#               [GROUPS <label>...])
# Chooses scenarios, and gives them labels. GROUPS are labels that they are expected to declare.
function(umgate_select)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" LISTER "SCENARIOS;LABELS;GROUPS")
  if(NOT arg_LISTER)
    set(arg_LISTER "${umgate_program}")
  endif()
  _umgate_list(arg_LISTER arg_SCENARIOS)
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^[^ ]+" name "${line}")
    set(umgate_labels_of_${name} ${umgate_labels_of_${name}} unified-memory ${arg_LABELS}
        PARENT_SCOPE)
  endforeach()
  set(umgate_labels ${umgate_labels} ${arg_LABELS} PARENT_SCOPE)
  set(umgate_groups ${umgate_groups} ${arg_GROUPS} PARENT_SCOPE)
endfunction()

# umgate_discover(RESULTS <dir> [THRESHOLDS <path>...])
# Adds a test for each chosen scenario, between the two fixtures.
function(umgate_discover)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" RESULTS THRESHOLDS)
  # ci/gate-gpus lists the GPUs with this program, so the tests must run the same one.
  if(NOT "$ENV{UMGATE_GATED_PROGRAM}" STREQUAL "")
    set(umgate_program "$ENV{UMGATE_GATED_PROGRAM}")
  endif()
  set(labels unified-memory ${umgate_labels})
  set(no_names "")
  _umgate_list(umgate_program no_names)
  if(umgate_broken)
    # With no tests at all, ctest would pass. This one always fails, and shows why.
    add_test(umgate.info "${umgate_broken}" list --format ctest ${umgate_broken_names})
    list(APPEND labels quick managed transfer addressing multi-gpu custom ${umgate_groups})
    set_tests_properties(umgate.info PROPERTIES LABELS "${labels}" FAIL_REGULAR_EXPRESSION "^"
                         TIMEOUT 60)
    return()
  endif()

  # These are only defaults: a flag would win over the variable that a user sets.
  set(options --ctest)
  if("$ENV{UMGATE_RESULTS}" STREQUAL "")
    list(APPEND options --results "${arg_RESULTS}")
  endif()
  if("$ENV{UMGATE_THRESHOLDS}" STREQUAL "")
    foreach(path IN LISTS arg_THRESHOLDS)
      list(APPEND options --thresholds "${path}")
    endforeach()
  endif()

  set(suite "")
  foreach(line IN LISTS lines)
    string(REPLACE " " ";" words "${line}")
    list(GET words 0 name)
    list(REMOVE_AT words 0)
    if(DEFINED umgate_labels_of_${name})
      list(APPEND suite ${name})
      list(APPEND umgate_labels_of_${name} ${words})
    endif()
  endforeach()

  _umgate_test_timeout(timeout)
  set(common RUN_SERIAL TRUE SKIP_RETURN_CODE 77 TIMEOUT ${timeout})
  string(REPLACE ";" "," names "${suite}")
  add_test(umgate.info "${umgate_program}" info ${options} --suite "${names}")
  foreach(name IN LISTS suite)
    add_test(umgate.${name} "${umgate_program}" run ${name} ${options})
    set_tests_properties(umgate.${name} PROPERTIES ${common} LABELS "${umgate_labels_of_${name}}"
                         FIXTURES_REQUIRED umgate)
  endforeach()
  add_test(umgate.summary "${umgate_program}" summary ${options})
  set_tests_properties(umgate.info PROPERTIES ${common} LABELS "${labels}" FIXTURES_SETUP umgate)
  set_tests_properties(umgate.summary PROPERTIES ${common} LABELS "${labels}"
                       FIXTURES_CLEANUP umgate)
endfunction()
