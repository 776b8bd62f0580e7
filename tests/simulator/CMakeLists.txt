file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(umgate_simulator STATIC ${sources})
umgate_set_flags(umgate_simulator)
umgate_export(simulator)
target_include_directories(umgate_simulator PRIVATE ..)
target_link_libraries(umgate_simulator PRIVATE "$<BUILD_INTERFACE:umgate_cuda_headers>" fmt::fmt
                      Threads::Threads)
target_precompile_headers(umgate_simulator PRIVATE ${umgate_common_headers} <fmt/format.h>)
# These loops stand in for kernels over large buffers, so even a debug build needs them fast.
set_source_files_properties(arithmetic.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
