# umgate_add_folder(<name> [TIMED] [LINKS <folder>...] [USES <library>...] [EXCEPT <regex>])
#
# Compiles a folder of bench/ as the object library umgate_<name>. The target umgate_<name>_headers
# lets others write #include "<name>/file.hpp". Its include path is a directory that holds nothing
# but a link to the folder, so including a folder that was not linked does not compile.
# TIMED marks a folder whose code runs while a clock does.
function(umgate_add_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg TIMED EXCEPT "LINKS;USES")
  set(include_path "${CMAKE_CURRENT_BINARY_DIR}/headers/${name}")
  file(MAKE_DIRECTORY "${include_path}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${name}" "${include_path}/${name}" SYMBOLIC)
  list(TRANSFORM arg_LINKS REPLACE ".+" "umgate_\\0_headers")
  add_library(umgate_${name}_headers INTERFACE)
  target_include_directories(umgate_${name}_headers INTERFACE "${include_path}")
  target_link_libraries(umgate_${name}_headers INTERFACE umgate_api fmt::fmt ${arg_LINKS})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  add_library(umgate_${name} OBJECT ${sources})
  umgate_set_flags(umgate_${name})
  umgate_precompile(umgate_${name})
  if(arg_TIMED)
    umgate_optimise_less(umgate_${name} -O1)
  else()
    umgate_optimise_less(umgate_${name} -Og)
  endif()
  target_compile_definitions(umgate_${name} PRIVATE UMGATE_VERSION="${umgate_VERSION}")
  target_link_libraries(umgate_${name} PRIVATE umgate_${name}_headers ${arg_USES})
  set_property(DIRECTORY APPEND PROPERTY UMGATE_FOLDER_OBJECTS "$<TARGET_OBJECTS:umgate_${name}>")
endfunction()
