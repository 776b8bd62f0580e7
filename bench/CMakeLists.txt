# The public headers.
add_library(umgate_api INTERFACE)
target_include_directories(umgate_api INTERFACE
                           "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(umgate_api INTERFACE CUDA::toolkit)
target_compile_features(umgate_api INTERFACE cxx_std_17)

# What umgate's own code and tests include besides them.
add_library(umgate_internal INTERFACE)
target_include_directories(umgate_internal INTERFACE . ../kernels)
target_link_libraries(umgate_internal INTERFACE umgate_api fmt::fmt)

# All but the scenarios, main, and what the simulator stands in for.
file(GLOB core_sources CONFIGURE_DEPENDS cli/*.cpp cuda/*.cpp judge/*.cpp measure/*.cpp report/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/(cli/main|cuda/platform[a-z_]*)\\.cpp$")
add_library(umgate_core STATIC ${core_sources})
target_compile_definitions(umgate_core PRIVATE UMGATE_VERSION="${PROJECT_VERSION}")
# Users of the installed package need none of what is only headers.
target_link_libraries(umgate_core PRIVATE benchmark::benchmark Boost::program_options fmt::fmt
  Threads::Threads
  "$<BUILD_INTERFACE:umgate_internal;Boost::headers;nlohmann_json::nlohmann_json;toml11::toml11>")
# With CMAKE_UNITY_BUILD, each folder is compiled and linted as one file, in a third of the time.
set_target_properties(umgate_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS core_sources)
  string(REGEX REPLACE ".*/([a-z]+)/[^/]+$" "\\1" folder "${source}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
endforeach()
# The host's loops are timed, so they are optimised alike in every build type.
set_source_files_properties(cuda/buffer.cpp cuda/platform_memory.cpp
                            PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(umgate_core PRIVATE ${umgate_common_headers} <fmt/format.h>)

# Objects, since nothing refers to a scenario and a linker would leave it in an archive.
file(GLOB scenario_sources CONFIGURE_DEPENDS scenarios/*.cpp)
add_library(umgate_scenarios OBJECT ${scenario_sources})
target_link_libraries(umgate_scenarios PRIVATE umgate_api)
# One unit is as fast as a precompiled header, which would be installed with the objects.
set_target_properties(umgate_scenarios PROPERTIES UNITY_BUILD ON)

add_library(umgate_hardware STATIC cuda/platform.cpp cuda/platform_memory.cpp)
target_link_libraries(umgate_hardware PRIVATE "$<BUILD_INTERFACE:umgate_internal>" umgate_kernels
                      CUDA::cudart_static ${CMAKE_DL_LIBS})

umgate_add_program(umgate umgate::hardware)
umgate_add_program(umgate-sim umgate::simulator)

foreach(target umgate_core umgate_scenarios umgate_hardware umgate umgate-sim)
  umgate_set_flags(${target})
endforeach()
foreach(name api core scenarios hardware)
  umgate_export(${name})
endforeach()
