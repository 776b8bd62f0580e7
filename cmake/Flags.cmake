# What umgate's own targets share.

# umgate_precompile(<target> [<header>...])
# In a build that goes file by file, parsing the common headers is most of a small file's time.
function(umgate_precompile target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <cmath> <filesystem>
      <functional> <map> <memory> <optional> <set> <string> <variant> <vector> <fmt/format.h>
      ${ARGN})
  endif()
endfunction()

# umgate_always_optimise(<source>...): compiles these files alike in every build type.
function(umgate_always_optimise)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endfunction()

function(umgate_set_flags target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF UNITY_BUILD_BATCH_SIZE 0)
  # Under a parent's -Werror, more warnings would only be more ways to break its build.
  if(umgate_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
      "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;-Wno-deprecated-gpu-targets>")
  endif()
  # GCC 12 sees overlapping copies in plain std::string operations (GCC bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
  endif()
  if(UMGATE_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
      "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
endfunction()

# One name, umgate::NAME, for a library in this build and in the installed package.
function(umgate_export name)
  add_library(umgate::${name} ALIAS umgate_${name})
  set_target_properties(umgate_${name} PROPERTIES EXPORT_NAME ${name})
endfunction()
